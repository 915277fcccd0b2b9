// Hashes of erased users, which keep their past from being imported again.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "store/connection.hpp"
#include "store/records.hpp"

namespace footpath::store {

struct Tombstone {
  std::int64_t owner;  // visitor_mark()
  std::int64_t time;   // of the erasure
};

// Before the erasure, since it covers the visitors that were merged into the user too.
void add_tombstones(Connection& db, std::string_view name);

std::vector<Tombstone> read_tombstones(Connection& db);  // in order of owner
void put_tombstones(Connection& db, std::span<const Tombstone> tombstones);

bool was_erased(Connection& db, std::string_view user);

// Takes out what was done before an erasure, or at no known time. Returns how many events.
std::uint64_t remove_erased(std::span<Block> blocks, std::span<const Tombstone> tombstones);

}  // namespace footpath::store
