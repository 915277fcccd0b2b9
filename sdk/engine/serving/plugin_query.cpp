#include "engine/serving/plugin_query.hpp"

#include <algorithm>
#include <tuple>

#include "engine/serving/named_session.hpp"
#include "sessions/feedback.hpp"

namespace footpath::engine {
namespace {

std::int64_t events_until(const store::Digest& digest, std::int64_t time) {
  const auto& recent = digest.recent.events();
  return digest.events -
         (recent.end() - std::ranges::upper_bound(recent, time, {}, &store::Event::time));
}

// A profile is made anew where that is both possible and better: after events have come late, and
// after a refit, if the whole history is at hand.
const store::StoredProfile* usable_profile(const UserState& state, const store::ModelRow& model) {
  const auto found = state.profiles.find(model.name);
  if (found == state.profiles.end()) return nullptr;
  const store::StoredProfile& profile = found->second;
  // A reach from a wrong clock would take in every session to come.
  if (profile.covered_until >= state.history->earliest_ahead) return nullptr;
  // No plugin can take an item out of a profile.
  if (profile.retractions != state.history->retractions) return nullptr;
  const store::Digest& digest = state.history->digest;
  const bool outdated = profile.fit != model.id ||
                        profile.covered_events != events_until(digest, profile.covered_until);
  return digest.is_whole() && outdated ? nullptr : &profile;
}

std::vector<const char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<const char*> pointers(texts.size());
  std::ranges::transform(texts, pointers.begin(), [](const auto& text) { return text.c_str(); });
  return pointers;
}

}  // namespace

PluginQuery::PluginQuery(Serving::Lease& lease, const ServedModel& served, const Query& query)
    : served_(served),
      rules_(lease.rules().sessions),
      admits_seen_(query.keep_seen || query.seen_types || query.rank) {
  read_user(lease, query);
  raw_ = {.size = sizeof(fp_query),
          .item_count = served.numbering().size(),
          .registration = "",
          .now = served.tail().now().value_or(lease.revisions().now),
          .half_life = query.half_life};
  if (user_) {
    muted_terms_ = pointers_to(user_->row.muted_terms);
    muted_classes_ = pointers_to(user_->row.muted_classes);
    raw_.muted_terms = muted_terms_.data();
    raw_.muted_term_count = static_cast<std::uint32_t>(muted_terms_.size());
    raw_.muted_classes = muted_classes_.data();
    raw_.muted_class_count = static_cast<std::uint32_t>(muted_classes_.size());
  }

  if (!query.similar_to.empty()) {
    raw_.flags = FP_QUERY_SIMILAR;
    add_live(std::array{lease.catalogue().find(query.similar_to)});
  } else if (!query.together_with.empty()) {
    raw_.flags = FP_QUERY_TOGETHER;
    std::vector<ItemId> order(query.together_with.size());
    std::ranges::transform(query.together_with, order.begin(),
                           [&](const std::string& name) { return lease.catalogue().find(name); });
    add_live(order);
  } else {
    if (user_) {
      raw_.registration = user_->row.text.c_str();
      add_history();
      if (served.model().loaded().keeps_profiles()) fold(lease, query.user);
    }
    const bool is_named = named_start_ != store::never;
    if (!is_named && (!query.session.empty() || sessions_.size() == 0)) {
      add_live(session_, refused());
    } else if (!is_named && fp::has_ended(user_->history->sessions.back().end, raw_.now,
                                          lease.rules().sessions.gap)) {
      raw_.flags = FP_QUERY_NEXT_SESSION;
    }
  }
  raw_.visits = sessions_.raw();
}

void PluginQuery::read_user(Serving::Lease& lease, const Query& query) {
  if (!query.user.empty()) user_ = lease.user_state(query.user);
  const auto stored = query.session_id.empty() ? nullptr : lease.session_state(query.session_id);
  lease.done_reading();
  for (const std::string& name : query.session) {
    if (const ItemId item = lease.catalogue().find(name); item != ItemId::none)
      session_.push_back(item);
  }
  const auto types = sessions::TypeChoice::of_model(rules_, served_.row().types);
  if (stored) {
    NamedSession named = join_session(lease, user_.get(), *stored, session_, types);
    user_ = std::move(named.state);
    named_start_ = named.start;
  } else if (user_ && !types.is_all()) {
    auto state = std::make_shared<UserState>(*user_);
    auto history = std::make_shared<History>(*user_->history);
    history->derive(history->digest.recent, rules_, lease.catalogue().pages(), types);
    state->history = std::move(history);
    user_ = std::move(state);
  }
}

void PluginQuery::add_history() {
  const auto& sessions = user_->history->sessions;
  if (served_.model().loaded().keeps_profiles()) profile_ = usable_profile(*user_, served_.row());
  if (profile_ != nullptr && profile_->covered_until >= named_start_) profile_ = nullptr;
  if (profile_ != nullptr) raw_.profile = fp::to_raw(profile_->bytes);
  sessions_.reserve(sessions.size() + 1,
                    user_->history->digest.recent.events().size() + session_.size());
  for (const sessions::Session& session : sessions) {
    for (const sessions::PageView& view : session.views) {
      const std::uint32_t number = served_.numbering().number(view.item);
      if (number != FP_NONE) sessions_.add(view.numbered(number));
    }
    for (const std::string& search : session.searches) sessions_.add_search(search);
    const bool live = &session == &sessions.back();
    if (!sessions_.has_open_session() && !live) continue;
    sessions_.end_session(0);
    if (!live && profile_ != nullptr && session.end <= profile_->covered_until)
      ++raw_.profiled_visits;
  }
}

void PluginQuery::add_live(std::span<const ItemId> items, std::span<const ItemId> left_out) {
  std::int64_t stamp = store::first_untimed_stamp;
  for (const ItemId item : items.last(std::min(items.size(), max_query_events))) {
    const std::uint32_t number = served_.numbering().number(item);
    if (number == FP_NONE || std::ranges::binary_search(left_out, item)) continue;
    sessions_.add({stamp++, number});
  }
  sessions_.end_session();
}

void PluginQuery::fold(const Serving::Lease& lease, const std::string& user) {
  if (raw_.profiled_visits + 1 >= sessions_.size()) return;
  // A profile's reach is a time, which must not take in the live session.
  const auto& sessions = user_->history->sessions;
  const std::int64_t until = sessions[sessions.size() - 2].end;
  if (until == sessions.back().end || until >= named_start_) return;

  raw_.visits = sessions_.raw();
  const ItemMask nothing(raw_.item_count);
  folded_ = {served_.row().id, until, events_until(user_->history->digest, until),
             served_.model().fold(raw(nothing)), user_->history->retractions};
  if (folded_.bytes.empty()) return;
  raw_.profile = fp::to_raw(folded_.bytes);
  raw_.profiled_visits = sessions_.size() - 1;
  lease.store().try_write([&](store::Connection& db) {
    // By now the user may be forgotten, or the model dropped.
    const store::Revisions now = store::read_revisions(db);
    if (now.epoch == lease.revisions().epoch && now.rewrites == lease.revisions().rewrites &&
        now.models == lease.revisions().models) {
      store::put_profile(db, user, served_.row().name, folded_);
    }
  });
}

void PluginQuery::remove_seen(const Query& query, ItemMask& allowed) const {
  if (query.keep_seen) return;
  const sessions::TypeChoice types(rules_, query.seen_types);
  const auto remove = [&](ItemId item) { allowed.remove(served_.numbering().number(item)); };
  if (types.has(store::TypeId::view)) std::ranges::for_each(session_, remove);
  if (!user_) return;
  for (const store::Action& action : user_->history->digest.feedback.actions) {
    if (sessions::makes_seen(action, types)) remove(action.item);
  }
}

std::span<const ItemId> PluginQuery::refused() const {
  return user_ ? user_->history->refused : std::span<const ItemId>();
}

std::vector<ItemId> PluginQuery::latest_refused(std::size_t most) const {
  if (!user_) return {};
  const auto some =
      std::span(user_->history->latest_refused).first(std::min(most, refused().size()));
  return {some.begin(), some.end()};
}

// A rating changes a view's weight, so plain views need no search.
bool PluginQuery::is_rating(const store::Action& action) const {
  if (action.type != store::TypeId::view || action.weight == rules_.type(action.type).weight) {
    return false;
  }
  return std::ranges::any_of(
      user_->history->digest.recent.events(), [&](const store::Event& event) {
        return event.item == action.item && event.type == action.type && event.rating != 0 &&
               rules_.signal(event).interest() == action.weight;
      });
}

std::string_view PluginQuery::type_of(ItemId item) const {
  if (std::ranges::binary_search(refused(), item)) return "";
  const bool counts = user_ && !std::ranges::binary_search(user_->history->returned, item);
  const auto actions = counts ? sessions::actions_on(user_->history->digest.feedback, item)
                              : std::span<const store::Action>();
  const auto best = std::ranges::max_element(actions, {}, [&](const store::Action& action) {
    const sessions::EventType& type = rules_.type(action.type);
    return std::tuple(action.weight, type.meaning, std::string_view(type.name));
  });
  if (best != actions.end() && best->weight > 0) {
    return is_rating(*best) ? "rating" : std::string_view(rules_.type(best->type).name);
  }
  return std::ranges::find(session_, item) != session_.end() ? "view" : "";
}

fp_query PluginQuery::raw(const ItemMask& allowed) const {
  fp_query query = raw_;
  query.allowed = allowed.words();
  return query;
}

}  // namespace footpath::engine
