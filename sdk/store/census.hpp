// How many events there are and how old they are, known without reading them.
#pragma once

#include <cstdint>
#include <span>

#include "store/events.hpp"

namespace footpath::store {

struct Census {
  void add(std::span<const PackedBlock> rows);

  std::int64_t events = 0;
  std::int64_t oldest = never;
  RatingCounts ratings;
};

void count_published(Connection& db, const Census& census, std::int64_t import);
void count_dropped(Connection& db, std::int64_t events);

// How many events were published after a sequence number. It counts a few too many if an import
// was running then.
std::int64_t arrivals_after(Connection& db, std::int64_t sequence);

// No event is older than this. Dropping events does not raise it, but find_oldest_time() does.
std::int64_t oldest_time(Connection& db);
void find_oldest_time(Store& store);

}  // namespace footpath::store
