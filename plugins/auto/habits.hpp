// What a person has again and again, and how often: the evidence for a reorder.
#pragma once

#include <array>
#include <cstdint>
#include <footpath/data.hpp>
#include <span>
#include <vector>

namespace footpath::blend {

// A person's own count of an item fades by half over each of these numbers of days.
inline constexpr std::array<float, 2> kHabitHalfLives{30, 120};

// Of one item. Only sessions that have ended count, and each once. Without times, a session is a
// week.
struct Habit {
  float sessions = 0;
  float purchases = 0;
  float recent_share = 0;  // of the person's sessions, with the latest counting most
  std::array<float, kHabitHalfLives.size()> faded{};
  float prominence = 0;  // the slower of those, with a long session counting for less
  float days_since_first = 0;
  float days_since_last = 0;
  std::uint32_t sessions_since_last = 0;
  std::uint32_t counted_in = FP_NONE;

  // About the probability that the next session has it.
  float strength() const { return recent_share * (sessions + purchases) / (2 * sessions + 1); }
};

// Of all their sessions that have ended.
struct Rhythm {
  float sessions = 0;
  float days_since_first = 0;
  float days_since_last = 0;
};

// Counts into habits[places[item] - 1], which must exist for every item of the query.
Rhythm count_habits(const fp::Query& query, std::span<const std::uint32_t> places,
                    std::span<Habit> habits);

}  // namespace footpath::blend
