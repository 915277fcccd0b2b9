// The wall clock, for live events, for retention, and to tell which times cannot be right.
#pragma once

#include <chrono>
#include <cstdint>

namespace footpath {

// Milliseconds since 1970, UTC.
inline std::int64_t clock_time() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

// A later time comes from a wrong clock. The day of grace covers local times given as UTC.
inline std::int64_t clock_horizon() {
  return clock_time() + std::chrono::milliseconds(std::chrono::days(1)).count();
}

}  // namespace footpath
