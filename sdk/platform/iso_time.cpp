#include "platform/iso_time.hpp"

#include <fmt/chrono.h>

#include <chrono>

namespace footpath {

std::string iso_time(std::int64_t milliseconds) {
  const auto seconds = floor<std::chrono::seconds>(std::chrono::milliseconds(milliseconds)).count();
  const std::int64_t rest = milliseconds - seconds * 1000;
  return fmt::format("{:%FT%T}{}Z", fmt::gmtime(seconds),
                     rest == 0 ? "" : fmt::format(".{:03}", rest));
}

}  // namespace footpath
