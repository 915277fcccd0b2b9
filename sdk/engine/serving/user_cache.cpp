#include "engine/serving/user_cache.hpp"

#include <algorithm>

#include "platform/clock.hpp"
#include "sessions/feedback.hpp"
#include "store/events.hpp"

namespace footpath::engine {
namespace {

// Reading this many events costs about as much as storing a digest.
constexpr std::int64_t events_worth_a_digest = 1000;

// No id holds this byte.
constexpr char session_prefix = '\0';

void extend_digest(store::Digest& digest, store::Timeline fresh, const sessions::Rules& rules) {
  sessions::merge(digest.feedback, sessions::feedback_of(fresh, rules, digest.events));
  digest.events += std::ssize(fresh.events());
  fresh.keep_latest(max_query_events);
  digest.recent.add(fresh);
  digest.recent.sort();
  digest.recent.keep_latest(max_query_events);
}

std::size_t text_bytes(const std::vector<std::string>& texts) {
  std::size_t bytes = texts.capacity() * sizeof(std::string);
  for (const std::string& text : texts) bytes += text.size();
  return bytes;
}

// An estimate, with the allocator's share.
std::size_t bytes_held(const UserState& state) {
  constexpr std::size_t per_user = 768;
  constexpr std::size_t per_node = 96;
  const store::Digest& digest = state.history->digest;
  std::size_t bytes = per_user + state.row.text.size() + text_bytes(state.row.muted_terms) +
                      text_bytes(state.row.muted_classes);
  bytes += digest.feedback.actions.capacity() * sizeof(store::Action);
  bytes += digest.feedback.verdicts.capacity() * sizeof(store::Verdict);
  bytes += 2 * state.history->refused.capacity() * sizeof(store::ItemId);
  bytes += state.history->returned.capacity() * sizeof(store::ItemId);
  bytes += digest.recent.events().capacity() * sizeof(store::TimelineEvent);
  bytes += 2 * (text_bytes(digest.recent.texts()) + text_bytes(digest.recent.sessions()));
  for (const sessions::Session& session : state.history->sessions) {
    bytes += per_node + (session.views.capacity() * sizeof(sessions::PageView));
  }
  for (const auto& [model, profile] : state.profiles)
    bytes += (2 * per_node) + profile.bytes.size();
  return bytes;
}

}  // namespace

void History::derive(const store::Timeline& events, const sessions::Rules& rules,
                     std::span<const sessions::PageFacts> pages,
                     const sessions::TypeChoice& types) {
  refused = sessions::refused_items(digest.feedback);
  latest_refused = sessions::latest_refused_items(digest.feedback);
  returned = sessions::returned_items(digest.feedback, events, rules);
  retractions = sessions::retraction_mark(digest.feedback);
  sessions = sessions::sessions_for_query(events, rules, pages, refused, types);
}

std::string UserCache::session_key(std::string_view session) {
  return session_prefix + std::string(session);
}

std::shared_ptr<const UserState> UserCache::get(const Source& source, const std::string& user) {
  auto earlier = cached(user);
  if (earlier && earlier->sequence >= source.revisions.sequence) return earlier;
  auto state = std::make_shared<UserState>(
      UserState{source.revisions.sequence, read_history(source, user, earlier.get())});
  if (!user.starts_with(session_prefix)) {
    state->row = store::read_user(source.db, user).value_or(store::UserRow{});
    state->profiles = store::read_profiles(source.db, user);
  }
  remember(user, state);
  return state;
}

std::shared_ptr<const History> UserCache::read_history(const Source& source,
                                                       const std::string& user,
                                                       const UserState* earlier) {
  const bool is_user = !user.starts_with(session_prefix);
  std::optional<store::StoredDigest> stored;
  if (earlier == nullptr && is_user) stored = store::read_digest(source.db, user, source.revisions);
  std::int64_t covered = stored ? stored->sequence : 0;
  if (earlier != nullptr) covered = earlier->sequence;
  const auto events_after = [&](std::int64_t sequence) {
    store::Timeline events;
    const store::SequenceRange range{sequence, source.revisions.sequence};
    if (is_user) {
      store::read_timeline(source.db, {user, false}, range, events);
    } else {
      store::read_session(source.db, std::string_view(user).substr(1), range, events);
    }
    return events;
  };
  store::Timeline fresh = events_after(covered);
  if (earlier != nullptr && fresh.events().empty()) return earlier->history;

  auto history = std::make_shared<History>();
  if (stored) history->digest = std::move(stored->digest);
  if (earlier != nullptr) {
    history->digest = earlier->history->digest;
    history->unsaved = earlier->history->unsaved;
    history->earliest_ahead = earlier->history->earliest_ahead;
  }
  const std::int64_t horizon = clock_horizon();
  // A return may cancel a purchase of any age. Events that are set aside come before any return.
  const store::Feedback& known = history->digest.feedback;
  if (history->digest.events > 0 &&
      (!sessions::can_merge(known, fresh, source.rules) ||
       (known.has_undoing() && fresh.first_after(horizon) != store::never))) {
    *history = {};
    fresh = events_after(0);
  }
  history->earliest_ahead = std::min(history->earliest_ahead, fresh.first_after(horizon));
  fresh.set_aside_after(horizon);
  history->unsaved += std::ssize(fresh.events());
  extend_digest(history->digest, std::move(fresh), source.rules);
  history->derive(history->digest.recent, source.rules, source.pages);
  // A stored digest must hold at any time.
  if (is_user && history->unsaved >= events_worth_a_digest &&
      history->earliest_ahead == store::never) {
    store_.try_write([&](store::Connection& db) {
      store::put_digest(db, user, history->digest, source.revisions);
      history->unsaved = 0;
    });
  }
  return history;
}

std::shared_ptr<const UserState> UserCache::cached(std::string_view user) {
  const std::scoped_lock lock(mutex_);
  const auto found = places_.find(user);
  if (found == places_.end()) return nullptr;
  const std::int64_t ahead = found->second->state->history->earliest_ahead;
  if (ahead != store::never && ahead <= clock_horizon()) return nullptr;
  entries_.splice(entries_.begin(), entries_, found->second);
  return found->second->state;
}

void UserCache::remember(const std::string& user, std::shared_ptr<const UserState> state) {
  const std::size_t bytes = user.size() + bytes_held(*state);
  std::list<Entry> added{{user, std::move(state), bytes}};
  const std::scoped_lock lock(mutex_);
  if (const auto found = places_.find(user); found != places_.end()) drop(found->second);
  places_.emplace(added.front().user, added.begin());
  entries_.splice(entries_.begin(), added);
  bytes_ += bytes;
  while (bytes_ > max_bytes_) drop(std::prev(entries_.end()));
}

void UserCache::drop(std::list<Entry>::iterator entry) {
  bytes_ -= entry->bytes;
  places_.erase(entry->user);
  entries_.erase(entry);
}

void UserCache::clear() {
  const std::scoped_lock lock(mutex_);
  places_.clear();
  entries_.clear();
  bytes_ = 0;
}

}  // namespace footpath::engine
