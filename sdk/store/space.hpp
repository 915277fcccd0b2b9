// The room that a database takes on the disk, and how much of it is idle.
#pragma once

#include <cstdint>

#include "store/connection.hpp"

namespace footpath::store {

// In bytes.
struct Space {
  std::int64_t pages = 0;
  std::int64_t free_pages = 0;
  std::int64_t models = 0;
  std::int64_t log = 0;
};

Space read_space(Connection& db);

}  // namespace footpath::store
