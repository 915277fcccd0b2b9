// Catches a caller's time that is in the wrong unit.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string_view>

#include "error/error.hpp"
#include "error/limits.hpp"

namespace footpath::engine {

// Throws an Error that begins with `what`. 0 passes.
inline void check_time(std::int64_t time, std::string_view what) {
  // In seconds this is the year 2286, and in milliseconds April 1970.
  constexpr std::int64_t most_seconds = 10'000'000'000;
  const char* fault = nullptr;
  if (time > 0 && time < most_seconds)
    fault = "is in early 1970, so it is probably in seconds, or not a time";
  if (time > max_time) fault = "is after the year 9999, so it is probably in too small a unit";
  if (time < min_time) fault = "is before the year 1";
  if (fault == nullptr) return;
  throw Error(Code::invalid_argument,
              fmt::format("{} {}, read as milliseconds since 1970, {}", what, time, fault));
}

}  // namespace footpath::engine
