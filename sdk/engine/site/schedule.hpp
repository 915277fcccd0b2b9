// When items are published and expire. It knows the next such moment, so that a query need not
// look.
#pragma once

#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include "store/records.hpp"

namespace footpath::engine {

// The dates up to these have passed.
struct ScheduleTime {
  std::int64_t published = 0;
  std::int64_t expired = 0;
};

// The wall clock, unless this is a replay; see store::Revisions.
ScheduleTime schedule_time(std::int64_t replay_time);

class Schedule {
 public:
  // Whether no date lies between that time and the schedule's own.
  [[nodiscard]] bool holds_at(ScheduleTime time) const;
  // Whether a date that has passed would lie ahead again. Only a new schedule can go back so.
  [[nodiscard]] bool is_beyond(ScheduleTime time) const;
  // Gives the items that have a date on the way.
  std::vector<store::ItemId> advance(ScheduleTime time);

  void change(store::ItemId item, store::ItemDates before, store::ItemDates after);
  [[nodiscard]] bool admits(store::ItemDates dates) const;

 private:
  // The dates of one kind. Those that have passed, which are most, take no memory.
  struct Dates {
    [[nodiscard]] bool holds_at(std::int64_t other) const;
    void advance(std::int64_t later, std::vector<store::ItemId>& passed);
    void change(store::ItemId item, std::int64_t before, std::int64_t after);

    std::int64_t time = INT64_MIN;
    std::int64_t last_passed = INT64_MIN;
    std::set<std::pair<std::int64_t, store::ItemId>> ahead;
  };

  Dates publications_;
  Dates expiries_;
};

}  // namespace footpath::engine
