#include "engine/serving/named_session.hpp"

#include <algorithm>

#include "sessions/feedback.hpp"

namespace footpath::engine {
namespace {

void continue_session(sessions::Session& session, std::span<const ItemId> items,
                      std::span<const ItemId> refused, std::int64_t now) {
  for (const ItemId item : items) {
    if (std::ranges::binary_search(refused, item)) continue;
    session.end = store::has_time(session.end) ? std::max(session.end, now) : session.end + 1;
    session.views.push_back({session.end, item});
  }
  const std::size_t excess =
      session.views.size() - std::min(session.views.size(), max_query_events);
  session.views.erase(session.views.begin(),
                      session.views.begin() + static_cast<std::ptrdiff_t>(excess));
}

// 0 if the timeline has no such session.
std::uint32_t place_of_session(const store::Timeline& timeline, const std::string& id) {
  const auto found = std::ranges::find(timeline.sessions(), id);
  if (found == timeline.sessions().end()) return 0;
  return static_cast<std::uint32_t>(found - timeline.sessions().begin()) + 1;
}

// The session may be among the user's events already, in whole or in part.
store::Timeline joint_timeline(const store::Timeline& user, const store::Timeline& session) {
  std::vector<store::TimelineEvent> others = user.events();
  if (const std::uint32_t place = place_of_session(user, session.sessions().front())) {
    std::erase_if(others,
                  [&](const store::TimelineEvent& event) { return event.session == place; });
  }
  store::Timeline joint(std::move(others), user.sessions(), user.texts());
  joint.add(session);
  joint.sort();
  return joint;
}

store::Feedback joint_feedback(const store::Digest& user, const store::Digest& session,
                               const store::Timeline& joint, const sessions::Rules& rules) {
  // A return in the one may cancel a purchase in the other.
  const bool is_read_anew = user.feedback.has_undoing() || session.feedback.has_undoing();
  store::Feedback feedback = is_read_anew ? sessions::feedback_of(joint, rules) : store::Feedback();
  for (const store::Digest* digest : {&user, &session}) {
    if (!is_read_anew || !digest->is_whole()) sessions::merge(feedback, digest->feedback);
  }
  return feedback;
}

}  // namespace

NamedSession join_session(const Serving::Lease& lease, const UserState* user,
                          const UserState& session, std::span<const ItemId> continuation,
                          const sessions::TypeChoice& types) {
  const sessions::Rules& rules = lease.rules().sessions;
  const store::Digest& own = session.history->digest;
  auto state = std::make_shared<UserState>(user != nullptr ? *user : UserState{});
  auto history = std::make_shared<History>();
  if (user != nullptr) {
    history->digest = user->history->digest;
    history->earliest_ahead = user->history->earliest_ahead;
  }
  state->history = history;
  const store::Timeline joint = joint_timeline(history->digest.recent, own.recent);
  history->digest.feedback = joint_feedback(history->digest, own, joint, rules);
  history->derive(joint, rules, lease.catalogue().pages(), types);

  const auto live =
      std::ranges::find(history->sessions, place_of_session(joint, own.recent.sessions().front()),
                        &sessions::Session::given);
  if (live == history->sessions.end()) return {state};
  std::rotate(live, live + 1, history->sessions.end());
  continue_session(history->sessions.back(), continuation, history->refused, lease.revisions().now);
  return {state, own.recent.events().front().time};
}

}  // namespace footpath::engine
