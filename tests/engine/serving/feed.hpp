// Made-up traffic for the tests of live models.
#pragma once

#include <footpath/random.hpp>

#include "support/engine.hpp"

namespace test {

inline constexpr std::int64_t feed_start = 1'700'000'000'000;
inline constexpr std::int64_t one_second = 1000;
inline constexpr std::int64_t one_hour = 3600 * one_second;
inline constexpr std::int64_t one_day = 24 * one_hour;

struct FeedView {
  std::string user;
  std::string item;
  std::int64_t time;
};

inline void observe_all(const Engine& engine, std::span<const FeedView> views) {
  std::vector<footpath_event> events;
  for (const FeedView& view : views) {
    events.push_back({.size = sizeof(footpath_event),
                      .user = view.user.c_str(),
                      .item = view.item.c_str(),
                      .time = view.time});
  }
  check(footpath_observe(engine.get(), events.data(), events.size()));
}

// So many people, each new, view the item a second apart.
inline void crowd(const Engine& engine, const std::string& item, int people, std::int64_t time) {
  std::vector<FeedView> views;
  views.reserve(people);
  for (int person = 0; person < people; ++person) {
    const std::int64_t then = time + (person * one_second);
    views.push_back({item + " reader " + std::to_string(then), item, then});
  }
  observe_all(engine, views);
}

// A view a minute. With `ages`, a story appears every 20 views and the latest are read most.
// Without, there are 60 pages, and the first are always read most.
inline std::vector<FeedView> made_up_feed(int count, bool ages) {
  fp::Random random(7);
  std::vector<FeedView> views;
  views.reserve(count);
  for (int at = 0; at < count; ++at) {
    const auto back = static_cast<int>(random.below(1 + random.below(ages ? 15 : 60)));
    views.push_back({"reader " + std::to_string(random.below(count / 4)),
                     "story " + std::to_string(ages ? 15 + (at / 20) - back : back),
                     feed_start + (60 * one_second * at)});
  }
  return views;
}

}  // namespace test
