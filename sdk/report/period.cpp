#include "report/period.hpp"

#include <algorithm>
#include <iterator>

namespace footpath::report {
namespace {

constexpr std::uint64_t events_per_stray = 20;
constexpr std::uint64_t fewest_to_judge = 10;
constexpr std::int64_t widest_gap = 3;  // in lengths of the period

// The first minute that is reached after more than this many events.
template <class Minute>
Minute past(Minute minute, std::uint64_t events) {
  for (; minute->second.events <= events; ++minute) events -= minute->second.events;
  return minute;
}

}  // namespace

// It starts from the bulk of the events, and takes in those beyond for as long as they are near.
std::optional<Period> main_period(const Traffic& traffic) {
  const auto& minutes = traffic.minutes;
  if (minutes.empty()) return std::nullopt;
  std::uint64_t events = 0;
  for (const auto& [minute, counts] : minutes) events += counts.events;
  const std::uint64_t strays =
      events < fewest_to_judge ? 0 : std::max<std::uint64_t>(events / events_per_stray, 1);
  auto first = past(minutes.begin(), strays);
  auto last = std::prev(past(minutes.rbegin(), strays).base());
  const auto is_near = [&](auto earlier, auto later) {
    return later->first - earlier->first <= widest_gap * std::max(last->first - first->first, hour);
  };
  while (true) {
    if (first != minutes.begin() && is_near(std::prev(first), first)) {
      --first;
    } else if (std::next(last) != minutes.end() && is_near(last, std::next(last))) {
      ++last;
    } else {
      return Period{first->first, last->first};
    }
  }
}

}  // namespace footpath::report
