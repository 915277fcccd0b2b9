#include "evaluate/test_session.hpp"

#include <algorithm>
#include <utility>

#include "engine/serving/user_cache.hpp"
#include "error/error.hpp"

namespace footpath::evaluate {

TestSession::TestSession(const TrainingView& training, const Plan& plan,
                         std::uint32_t whole_session)
    : training_(training),
      keep_seen_(plan.protocol.keep_seen),
      events_(plan.protocol.events(fp::Session(training.whole().sessions, whole_session))),
      allowed_(training.servable()) {
  const fp_view& whole = training.whole();
  const std::uint32_t user = whole.sessions->users[whole_session];
  as_user_ = plan.history && user != FP_NONE;
  if (!as_user_) return;
  registration_ = whole.registration(&whole, user);
  if (registration_ == nullptr) throw Error(Code::io, "a user's registration text cannot be read");
  history_ = training.history_of(whole_session);
  if (keep_seen_) return;
  const fp_sessions& known = *training.raw().sessions;
  for (const std::uint32_t session : history_) {
    for (auto at = known.starts[session]; at < known.starts[session + 1]; ++at) {
      allowed_.remove(known.items[at]);
    }
  }
}

// The latest `room` events of it.
void TestSession::add_history(std::uint64_t room) {
  const fp_sessions& known = *training_.raw().sessions;
  const auto length = [&](std::uint32_t session) {
    return known.starts[session + 1] - known.starts[session];
  };
  std::size_t first = history_.size();
  std::uint64_t events = 0;
  while (first > 0 && events < room) events += length(history_[--first]);
  std::uint64_t excess = events - std::min(events, room);
  for (const std::uint32_t session : history_.subspan(first)) {
    const fp::Session earlier(&known, session);
    if (excess == 0) sessions_.add_searches(earlier.searches());
    sessions_.add(earlier, std::exchange(excess, 0), earlier.size());
    sessions_.end_session();
  }
}

fp_query TestSession::query_after(std::uint64_t shown) {
  for (; shown_ < shown; ++shown_) {
    if (!keep_seen_) allowed_.remove(training_.number(events_[shown_].item));
  }
  const auto live = std::min<std::uint64_t>(shown, engine::max_query_events);
  sessions_.clear();
  add_history(engine::max_query_events - live);
  std::int64_t stamp = store::first_untimed_stamp;
  for (fp::Event event : events().subspan(shown - live, live)) {
    event.item = training_.number(event.item);
    // A query that gives its own session has the items and nothing else.
    if (event.item != FP_NONE) sessions_.add(as_user_ ? event : fp::Event{stamp++, event.item});
  }
  const bool is_between_sessions = shown == 0 && sessions_.size() > 0;
  if (!is_between_sessions) sessions_.end_session();
  return {.size = sizeof(fp_query),
          .flags = is_between_sessions ? FP_QUERY_NEXT_SESSION : 0,
          .visits = sessions_.raw(),
          .item_count = allowed_.size(),
          .allowed = allowed_.words(),
          .registration = registration_,
          .now = training_.now()};
}

}  // namespace footpath::evaluate
