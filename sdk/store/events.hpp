// Blocks of events: writing, reading by owner, and expiry.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "store/connection.hpp"
#include "store/packed_events.hpp"
#include "store/timeline.hpp"

namespace footpath::store {

class Store;

// A row of the table of blocks. Packing is slow enough to be worth doing outside the write lock.
struct PackedBlock {
  const Block* block = nullptr;
  PackedEvents packed;
};

// Appends one row for the block, or several if it is long.
void pack_block(const Block& block, std::vector<PackedBlock>& rows);

// `import` and `source` are 0 for blocks that readers are to see at once. Returns the first one's
// id.
std::int64_t insert_blocks(Connection& db, std::span<const PackedBlock> rows, std::int64_t import,
                           std::int64_t source);

// The blocks that were published after one sequence number, up to and including another.
struct SequenceRange {
  std::int64_t after = 0;
  std::int64_t through = 0;
};

// An import's blocks are numbered before it is published, so their ids may lie before the range.
std::int64_t lowest_block(Connection& db, SequenceRange range);

// Both take rows of `SELECT sequence, * FROM sequenced_blocks`. The second sorts the timeline.
void read_block(const Rows& row, Block& block);
void add_blocks(Rows& rows, Timeline& timeline);

// Adds the owner's events to the timeline, and sorts it.
void read_timeline(Connection& db, const Owner& owner, SequenceRange range, Timeline& timeline);
// The same for the events stored under a session, whoever's they are.
void read_session(Connection& db, std::string_view session, SequenceRange range,
                  Timeline& timeline);

void for_each_timeline(Connection& db, std::int64_t through,
                       const std::function<void(const Owner&, const Timeline&)>& visit);

// Visits each owner with a block in the range: their events before the range, and after it.
void for_each_changed_timeline(
    Connection& db, SequenceRange range,
    const std::function<void(const Owner&, const Timeline& before, const Timeline& after)>& visit);

// For each of a block's events, whether it is to go.
using EventChoice = std::function<std::vector<bool>(const Block&)>;

// Returns how many went. Models that saw them become stale. The transaction must end with
// note_dropped_events().
std::int64_t drop_from_block(Connection& db, std::int64_t id, const EventChoice& choose);
void note_dropped_events(Connection& db, std::int64_t events);

// Drops events with a time before `cutoff`, in short stages, and those ahead of the clock that
// would be left on their own. Users left without events go too, and models that saw any become
// stale. Returns how many events. It stops if another epoch begins.
std::int64_t expire_events(Store& store, std::int64_t cutoff, std::int64_t epoch);

}  // namespace footpath::store
