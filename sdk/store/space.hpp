// The room that a database takes on the disk, and giving back what is idle.
#pragma once

#include <cstdint>

#include "store/connection.hpp"

namespace footpath::store {

class Store;

// In bytes.
struct Space {
  std::int64_t pages = 0;
  std::int64_t free_pages = 0;  // that can be given back
  std::int64_t log = 0;
};

Space read_space(Connection& db);

// Less is not worth the moving of pages.
inline constexpr std::int64_t least_space_to_give_back = 1 << 20;

// Moves the file's last pages into its free ones, in short stages, and cuts it short.
void give_back_free_pages(Store& store);

}  // namespace footpath::store
