// What a database holds once: its revision counters, settings, visitor key and event types.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "store/connection.hpp"
#include "store/records.hpp"

namespace footpath::store {

// Each rises when its part changes, so one small read tells any process what is out of date.
struct Revisions {
  std::int64_t sequence = 0;  // anything held on users: it also numbers the blocks
  std::int64_t items = 0;
  std::int64_t models = 0;
  std::int64_t settings = 0;
  std::int64_t types = 0;
  std::int64_t rewrites = 0;  // stored events were erased, expired or moved
  // Not a counter, but new after an erasure or a restore. Nothing read before then may be kept.
  std::int64_t epoch = 0;
  std::int64_t tails = 0;     // every tail must begin again, from its checkpoint if it has one
  std::int64_t now = 0;       // no counter either: the time by the events, as fp::Clock has it
  std::int64_t arrivals = 0;  // how many events were ever published
  std::int64_t events = 0;    // how many of them are left
  // Equals `now` if that was long past when the events reached it, as in a replay. Otherwise 0.
  std::int64_t replay_time = 0;
};

Revisions read_revisions(Connection& db);

// Returns the first of `count` new sequence numbers.
std::int64_t advance_sequence(Connection& db, std::size_t count = 1);
void note_rewrite(Connection& db);
void begin_epoch(Connection& db);

struct Site {
  // A JSON object of those that were set. If rating_scale was not, the stored ratings give it.
  std::string settings;
  std::array<std::uint8_t, 16> visitor_key{};
  std::vector<std::string> event_types;  // by TypeId
};

Site read_site(Connection& db);
// Each key of the JSON object replaces the stored one; null removes it.
void change_settings(Connection& db, std::string_view changes);
TypeId intern_type(Connection& db, std::string_view type);

}  // namespace footpath::store
