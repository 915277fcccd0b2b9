#include "report/period.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

namespace footpath::report {
namespace {

constexpr std::uint64_t events_per_stray = 20;
constexpr std::uint64_t fewest_to_judge = 10;
constexpr std::int64_t widest_gap = 3;  // in the longest gaps of the bulk
constexpr double least_share_beyond = 0.01;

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
  std::int64_t usual_gap = hour;
  for (auto minute = first; minute != last; ++minute) {
    usual_gap = std::max(usual_gap, std::next(minute)->first - minute->first);
  }
  const auto count = [](auto begin, auto end) {
    return std::accumulate(begin, end, 0.0, [](double sum, const auto& minute) {
      return sum + static_cast<double>(minute.second.events);
    });
  };
  const double rate = count(first, std::next(last)) /
                      static_cast<double>(std::max(last->first - first->first, hour));
  // An outage has many events beyond it, and a stray next to none of what its gap would have held.
  const auto is_near = [&](auto earlier, double beyond) {
    const std::int64_t gap = std::next(earlier)->first - earlier->first;
    return gap <= widest_gap * usual_gap ||
           beyond >= least_share_beyond * rate * static_cast<double>(gap);
  };
  for (double beyond = count(minutes.begin(), first);
       first != minutes.begin() && is_near(std::prev(first), beyond);) {
    beyond -= static_cast<double>((--first)->second.events);
  }
  for (double beyond = count(std::next(last), minutes.end());
       std::next(last) != minutes.end() && is_near(last, beyond);) {
    beyond -= static_cast<double>((++last)->second.events);
  }
  return Period{first->first, last->first};
}

}  // namespace footpath::report
