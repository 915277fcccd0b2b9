#include "evaluate/replay/schedule.hpp"

#include <algorithm>

#include "engine/serving/tail.hpp"
#include "engine/serving/user_cache.hpp"
#include "evaluate/replay/histories.hpp"

namespace footpath::evaluate {
namespace {

bool spans_time(const fp_sessions& sessions, std::int64_t newest) {
  return std::ranges::any_of(std::span(sessions.times, sessions.starts[sessions.count]),
                             [&](std::int64_t time) { return time < newest; });
}

void choose_questions(Schedule& schedule, const fp_view& whole, const Plan& plan) {
  std::vector<std::uint32_t> queries(whole.sessions->count);
  Histories histories(whole, schedule.fitted_views);
  for (const fp::Arrival& arrival : schedule.replayed()) {
    const std::uint32_t session = session_of(arrival);
    const bool is_new = histories.add_next_view(session);
    // The bound keeps one endless session from costing, and outweighing, all the others.
    const bool counts =
        (is_new || plan.protocol.keep_seen) && queries[session] < engine::max_query_events;
    schedule.is_asked.push_back(counts);
    queries[session] += counts ? 1 : 0;
  }
  choose_asked(schedule.split, plan, [&](std::uint32_t session) { return queries[session]; });
  for (std::size_t at = 0; at < schedule.is_asked.size(); ++at) {
    if (!std::ranges::binary_search(schedule.split.asked[0], session_of(schedule.replayed()[at]))) {
      schedule.is_asked[at] = false;
    }
  }
}

}  // namespace

std::optional<Schedule> schedule_replay(const fp_view& whole, const Plan& plan) {
  const fp_sessions& sessions = *whole.sessions;
  const std::uint64_t views = sessions.starts[sessions.count];
  const std::uint64_t fitted = earlier_part(views, plan.test_share);
  if (fitted == 0 || fitted == views) return std::nullopt;

  Schedule schedule{.cut = std::min<std::size_t>(fitted, engine::remembered_events)};
  schedule.arrivals = fp::newest_arrivals(fp::View(&whole), schedule.cut + views - fitted);
  if (schedule.start() < FP_FIRST_TIME ||
      !spans_time(sessions, schedule.arrivals.back().view.time)) {
    return std::nullopt;
  }
  for (const fp::Session session : fp::Sessions(&sessions)) {
    schedule.fitted_views.push_back(session.size());
  }
  schedule.split.fold_of.assign(sessions.count, FP_NONE);
  for (const fp::Arrival& arrival : schedule.replayed()) {
    --schedule.fitted_views[session_of(arrival)];
    schedule.split.fold_of[session_of(arrival)] = 0;
  }
  choose_questions(schedule, whole, plan);
  if (schedule.split.queries == 0) return std::nullopt;
  return schedule;
}

}  // namespace footpath::evaluate
