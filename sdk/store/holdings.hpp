// Who held which blocks at one moment, for a read that is too long for one transaction. A block
// keeps its id through a merge, and an id is never reused, so none is missed or read twice.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "store/connection.hpp"
#include "store/timeline.hpp"

namespace footpath::store {

struct Holding {
  Owner owner;
  std::string blocks;  // their ids, as a JSON array
};

// Block ids mean the same for as long as this stays the same: until the content is replaced.
std::int64_t read_lineage(Connection& db);

// Of every owner, in order of their earliest event.
std::vector<Holding> read_holdings(Connection& db);
Holding read_holding(Connection& db, const Owner& owner);

// Those of its events that have not been erased or expired since, whoever holds them now.
Timeline read_timeline(Connection& db, const Holding& holding);

}  // namespace footpath::store
