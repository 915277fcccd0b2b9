#include "engine/site/schedule.hpp"

#include <algorithm>
#include <chrono>

#include "platform/clock.hpp"

namespace footpath::engine {

ScheduleTime schedule_time(std::int64_t replay_time) {
  // In a replay an item is declared before its first view, and only that view moves the time on.
  constexpr std::chrono::milliseconds grace = std::chrono::days(1);
  const std::int64_t wall = clock_time();
  if (replay_time == 0) return {wall, wall};
  return {.published = replay_time + grace.count(), .expired = replay_time};
}

bool Schedule::Dates::holds_at(std::int64_t other) const {
  return last_passed <= other && (ahead.empty() || other < ahead.begin()->first);
}

void Schedule::Dates::advance(std::int64_t later, std::vector<store::ItemId>& passed) {
  time = later;
  for (; !ahead.empty() && ahead.begin()->first <= time; ahead.erase(ahead.begin())) {
    last_passed = ahead.begin()->first;
    passed.push_back(ahead.begin()->second);
  }
}

void Schedule::Dates::change(store::ItemId item, std::int64_t before, std::int64_t after) {
  if (before != 0) ahead.erase({before, item});
  if (after == 0) return;
  if (after > time) {
    ahead.emplace(after, item);
  } else {
    last_passed = std::max(last_passed, after);
  }
}

bool Schedule::holds_at(ScheduleTime time) const {
  return publications_.holds_at(time.published) && expiries_.holds_at(time.expired);
}

bool Schedule::is_beyond(ScheduleTime time) const {
  return publications_.last_passed > time.published || expiries_.last_passed > time.expired;
}

std::vector<store::ItemId> Schedule::advance(ScheduleTime time) {
  std::vector<store::ItemId> passed;
  publications_.advance(time.published, passed);
  expiries_.advance(time.expired, passed);
  return passed;
}

void Schedule::change(store::ItemId item, store::ItemDates before, store::ItemDates after) {
  publications_.change(item, before.published, after.published);
  expiries_.change(item, before.expires, after.expires);
}

bool Schedule::admits(store::ItemDates dates) const {
  return (dates.published == 0 || dates.published <= publications_.time) &&
         (dates.expires == 0 || dates.expires > expiries_.time);
}

}  // namespace footpath::engine
