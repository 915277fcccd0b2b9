#include "sessions/split.hpp"

namespace footpath::sessions {

Split split(const store::Timeline& timeline, const Rules& rules) {
  Split result;
  result.session_of.reserve(timeline.events().size());
  // By the timeline's place for a given session. Place 0 is the latest inferred one.
  std::vector<std::uint32_t> numbers(timeline.sessions().size() + 1, FP_NONE);
  std::int64_t start = 0;
  std::int64_t previous = 0;
  const auto ends_before = [&](std::int64_t time) {
    if (store::has_spacing(time) != store::has_spacing(previous)) return true;
    return store::has_spacing(time) &&
           (time - previous > rules.gap ||
            (rules.max_duration > 0 && time - start > rules.max_duration));
  };
  for (const store::TimelineEvent& event : timeline.events()) {
    std::uint32_t& number = numbers[event.session];
    if (event.session == 0) {
      if (ends_before(event.time)) number = FP_NONE;
      if (number == FP_NONE) start = event.time;
      previous = event.time;
    }
    if (number == FP_NONE) number = result.count++;
    result.session_of.push_back(number);
  }
  return result;
}

}  // namespace footpath::sessions
