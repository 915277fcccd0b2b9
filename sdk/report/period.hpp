// The stretch of time that the report is about. Times here are minutes since 1970.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "report/traffic.hpp"

namespace footpath::report {

inline constexpr std::int64_t hour = 60;
inline constexpr std::int64_t day = 24 * hour;
inline constexpr std::int64_t week = 7 * day;

inline std::int64_t minute_of(std::int64_t milliseconds) {
  return floor<std::chrono::minutes>(std::chrono::milliseconds(milliseconds)).count();
}

struct Period {
  std::int64_t first;
  std::int64_t last;
};

// From the first event to the last, less a few that lie far from all the others, as a wrong clock
// or an old test leaves. Nothing if no event has a time.
std::optional<Period> main_period(const Traffic& traffic);

}  // namespace footpath::report
