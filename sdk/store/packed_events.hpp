// A block's events as they are stored: JSON, so that plain SQL can read them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/ratings.hpp"
#include "store/records.hpp"

namespace footpath::store {

struct PackedEvents {
  std::int64_t first_time = 0;  // the earliest
  // [[time - first_time, item, bytes, referrer, type, weight, text, quantity, rating], ...], less
  // trailing zeros.
  std::string events;
  std::string texts;
  std::int64_t span = 0;  // from the earliest to the latest
  std::int64_t count = 0;
  RatingCounts ratings;
};

// `events` is not empty. Only the texts that they use are kept.
PackedEvents pack_events(std::span<const Event> events, std::span<const std::string> texts);

// Replaces the block's events and texts.
void unpack_events(std::int64_t first_time, std::string_view events, std::string_view texts,
                   Block& block);

}  // namespace footpath::store
