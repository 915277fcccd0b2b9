// Sessions for the tests to evaluate on.
#pragma once

#include <cstdint>
#include <footpath/random.hpp>
#include <string>
#include <vector>

#include "support/engine.hpp"

namespace test {

struct Visit {
  std::string user;
  Names items;
  std::int64_t hour;
};

using Visits = std::vector<Visit>;

// Pages get rarer with their number, and new ones keep appearing to the end.
inline Visits random_visits(int count) {
  fp::Random random(7);
  Visits visits;
  for (int hour = 0; hour < count; ++hour) {
    Visit visit{"u" + std::to_string(random.below(count / 4)), {}, hour};
    std::uint32_t page = random.below(1 + random.below(40));
    for (std::uint32_t left = 1 + random.below(8); left > 0; --left) {
      visit.items.push_back(random.below(25) == 0 ? "/rare/" + std::to_string(hour)
                                                  : "/page/" + std::to_string(page));
      page = random.below(5) == 0 ? random.below(1 + random.below(40))
                                  : (page + 1 + random.below(3)) % 40;
    }
    visits.push_back(visit);
  }
  return visits;
}

// Views are a second apart.
inline std::vector<footpath_event> events_of(const Visits& visits) {
  std::vector<footpath_event> events;
  for (const Visit& visit : visits) {
    std::int64_t time = 1'700'000'000'000 + (visit.hour * 3'600'000);
    for (const std::string& item : visit.items) {
      events.push_back({.size = sizeof(footpath_event),
                        .user = visit.user.c_str(),
                        .item = item.c_str(),
                        .time = time += 1000});
    }
  }
  return events;
}

inline void observe(const Engine& engine, const Visits& visits) {
  const std::vector<footpath_event> events = events_of(visits);
  check(footpath_observe(engine.get(), events.data(), events.size()));
}

inline Json evaluate(const Engine& engine, const Json& options) {
  return call(footpath_evaluate, engine.get(), options.dump().c_str(), nullptr, nullptr);
}

}  // namespace test
