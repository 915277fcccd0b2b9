#include "engine/training/dataset.hpp"

#include <algorithm>

#include "engine/training/session_pile.hpp"
#include "host/calls.hpp"
#include "store/events.hpp"
#include "store/users.hpp"
#include "store/vectors.hpp"

namespace footpath::engine {
namespace {

constexpr std::size_t owners_per_step = 4096;

std::vector<sessions::Session> fitting_sessions(const Snapshot& snapshot,
                                                const store::Timeline& timeline,
                                                std::int64_t horizon,
                                                const sessions::TypeChoice& types) {
  const auto sessions_of = [&](const store::Timeline& events) {
    return sessions::sessions_for_fitting(events, snapshot.rules().sessions,
                                          snapshot.catalogue().pages(), types);
  };
  if (timeline.first_after(horizon) == store::never) return sessions_of(timeline);
  store::Timeline mended = timeline;
  mended.set_aside_after(horizon);
  return sessions_of(mended);
}

std::uint32_t note_owner(const store::Owner& owner, std::vector<std::string>& names) {
  if (owner.anonymous) return FP_NONE;
  names.push_back(owner.name);
  return static_cast<std::uint32_t>(names.size() - 1);
}

std::vector<std::string> names_by_number(std::vector<std::string> names, const UserNumbers& users) {
  std::vector<std::string> ordered;
  ordered.reserve(users.owners.size());
  for (const std::uint32_t owner : users.owners) ordered.push_back(std::move(names[owner]));
  return ordered;
}

// Text and vectors are read on a connection of their own, as plugins ask from any thread.
std::unique_ptr<host::ItemContent> content_for_fit(const Snapshot& snapshot, ItemId id) {
  auto content = snapshot.catalogue().content(*store::Store::Reader(snapshot.store()), id);
  content->set_vector(
      snapshot.catalogue()[id].vector_size, [&snapshot, id](std::span<float> numbers) {
        // Removing a vector must not fail a fit that is under way. Its model is told on loading.
        if (!store::read_vector(*store::Store::Reader(snapshot.store()), id, numbers))
          std::ranges::fill(numbers, 1.0F / static_cast<float>(numbers.size()));
      });
  return content;
}

std::unique_ptr<host::View> make_view(const Snapshot& snapshot, const Numbering& numbering,
                                      const std::vector<std::string>& users,
                                      fp::SessionBuilder sessions,
                                      const Snapshot* describer = nullptr) {
  host::View::Texts texts{
      [&, describer](std::uint32_t item) {
        if (describer != nullptr) {
          const Catalogue& other = describer->catalogue();
          const ItemId id = other.find(snapshot.catalogue()[numbering[item]].name);
          if (id != ItemId::none && other[id].declared) return content_for_fit(*describer, id);
        }
        return content_for_fit(snapshot, numbering[item]);
      },
      [&](std::uint32_t user) {
        const auto row = store::read_user(*store::Store::Reader(snapshot.store()), users[user]);
        return row ? row->text : std::string();
      }};
  return std::make_unique<host::View>(std::move(sessions), numbering.size(),
                                      static_cast<std::uint32_t>(users.size()), std::move(texts),
                                      snapshot.rules().sessions.gap);
}

}  // namespace

Dataset::Dataset(const Snapshot& snapshot, Progress& progress, std::int64_t horizon,
                 std::span<const std::string> types, const Snapshot* describer)
    : numbering_(snapshot.catalogue().by_name()) {
  const auto chosen = sessions::TypeChoice::of_model(snapshot.rules().sessions, types);
  SessionPile pile(numbering_);
  std::vector<std::string> names;
  std::size_t owners = 0;
  store::for_each_timeline(
      snapshot.db(), snapshot.revisions().sequence,
      [&](const store::Owner& owner, const store::Timeline& timeline) {
        if (owners++ % owners_per_step == 0) progress.step("reading", owners, 0);
        earliest_ahead_ = std::min(earliest_ahead_, timeline.first_after(horizon));
        pile.add(note_owner(owner, names), fitting_sessions(snapshot, timeline, horizon, chosen));
      });
  const sessions::Rules& rules = snapshot.rules().sessions;
  pile.require_support(rules.min_support, rules.min_length);
  UserNumbers users;
  fp::SessionBuilder sessions = std::move(pile).lay_out(users);
  users_ = names_by_number(std::move(names), users);
  whole_ = make_view(snapshot, numbering_, users_, std::move(sessions), describer);
  bounded_.emplace(whole(), rules.max_views_per_user);
}

std::vector<std::string> Dataset::users() const {
  std::vector<std::string> names;
  names.reserve(view().user_count);
  for (std::uint32_t user = 0; user < view().user_count; ++user) {
    names.push_back(users_[bounded_->source_user(user)]);
  }
  return names;
}

Change::Change(const Snapshot& snapshot, std::int64_t since, std::span<const ItemId> old_items,
               Progress& progress, std::int64_t earliest_ahead, std::int64_t horizon,
               std::span<const std::string> types)
    : snapshot_(snapshot),
      progress_(progress),
      horizon_(horizon),
      types_(types.begin(), types.end()),
      earliest_ahead_(earliest_ahead),
      numbering_(snapshot.catalogue().by_name()) {
  for (const ItemId item : old_items) renumber_.push_back(numbering_.number(item));
  if (std::ranges::count(renumber_, FP_NONE) > 0) {
    throw Error(Code::damaged, "the stored model has an item that the database lacks");
  }

  const auto require_same_side = [](bool holds) {
    if (!holds) throw host::Refit("the clock has passed the time of an event");
  };
  require_same_side(earliest_ahead > horizon);

  const auto chosen = sessions::TypeChoice::of_model(snapshot.rules().sessions, types);
  SessionPile before(numbering_);
  SessionPile after(numbering_);
  std::vector<std::string> names;
  std::size_t owners = 0;
  store::for_each_changed_timeline(
      snapshot.db(), {since, snapshot.revisions().sequence},
      [&](const store::Owner& owner, const store::Timeline& then, const store::Timeline& now) {
        if (owners++ % owners_per_step == 0) progress.step("reading", owners, 0);
        require_same_side(then.first_after(horizon) >= earliest_ahead);
        earliest_ahead_ = std::min(earliest_ahead_, now.first_after(horizon));
        const std::uint32_t number = note_owner(owner, names);
        if (!then.events().empty())
          before.add(number, fitting_sessions(snapshot, then, horizon, chosen));
        after.add(number, fitting_sessions(snapshot, now, horizon, chosen));
      });

  // A new view can push an old one past its owner's limit, so all their sessions are compared.
  UserNumbers changed_users;
  fp::SessionBuilder new_arrays = std::move(after).lay_out(changed_users);
  fp::SessionBuilder old_arrays = std::move(before).lay_out(changed_users);
  fp_sessions new_sessions = *new_arrays.raw();
  fp_sessions old_sessions = *old_arrays.raw();
  const std::size_t max_views = snapshot.rules().sessions.max_views_per_user;
  const auto new_weights = sessions::counted_weights(new_sessions, numbering_.size(), max_views);
  const auto old_weights = sessions::counted_weights(old_sessions, numbering_.size(), max_views);
  new_sessions.weights = new_weights.data();
  old_sessions.weights = old_weights.data();
  auto added = sessions::counted_stretches(new_sessions);
  auto removed = sessions::counted_stretches(old_sessions);
  sessions::drop_common(new_sessions, added, old_sessions, removed);

  UserNumbers users;
  fp::SessionBuilder added_sessions = lay_out_stretches(new_sessions, added, users);
  removed_ = lay_out_stretches(old_sessions, removed, users);
  users_ = names_by_number(names_by_number(std::move(names), changed_users), users);
  added_ = make_view(snapshot, numbering_, users_, std::move(added_sessions));
  raw_ = {.size = sizeof(fp_change),
          .old_item_count = static_cast<std::uint32_t>(renumber_.size()),
          .renumber = renumber_.data(),
          .added = added_->raw(),
          .removed = removed_.raw(),
          .context = this,
          .everything = everything};
}

const fp_view* Change::everything(const fp_change* change) noexcept {
  Change& self = *static_cast<Change*>(change->context);
  const std::scoped_lock lock(self.mutex_);
  try {
    if (!self.everything_)
      self.everything_ =
          std::make_unique<Dataset>(self.snapshot_, self.progress_, self.horizon_, self.types_);
    return &self.everything_->view();
  } catch (...) {
    self.failure_ = std::current_exception();
    return nullptr;
  }
}

void Change::rethrow_failure() const {
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace footpath::engine
