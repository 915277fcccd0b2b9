#include "engine/serving/serving.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/models/model_parts.hpp"

namespace footpath::engine {

Serving::Lease::Lease(Serving& serving) : serving_(serving), lock_(serving.mutex_) { catch_up(); }

Serving::Lease::Lease(Serving& serving, std::string_view model, const std::string& user)
    : serving_(serving), lock_(serving.mutex_), takes_earlier_fit_(true) {
  if (!is_at_hand(model, user)) catch_up();
}

bool Serving::Lease::is_at_hand(std::string_view model, const std::string& user) {
  const std::uint64_t mark = store().commit_mark();
  if (mark == 0 || mark != serving_.current_mark_) return false;
  revisions_ = *serving_.revisions_;
  revisions_.sequence = serving_.highest_sequence_;
  revisions_.now = serving_.now_;
  if (!catalogue().is_on_schedule(serving_.replay_time_)) return false;
  const ServedModel* ready = serving_.find_slot(model).ready;
  if (ready == nullptr || !ready->tail().is_current(revisions_)) return false;
  if (user.empty()) return true;
  auto cached = serving_.users_.cached(user);
  if (cached && cached->sequence >= revisions_.sequence) user_ = std::move(cached);
  return user_ != nullptr;
}

// The lock comes before the transaction, so memory is never newer than what the call can read.
void Serving::Lease::catch_up() {
  const std::uint64_t mark = store().commit_mark();
  reader_.emplace(store());
  begin_reading();
  if (!serving_.is_current(revisions_)) {
    done_reading();
    lock_.unlock();
    const std::scoped_lock turn(serving_.refreshing_);
    begin_reading();
    if (!serving_.is_current(revisions_)) {
      const std::scoped_lock alone(serving_.mutex_);
      serving_.refresh(db(), revisions_);
    }
    lock_.lock();
  }
  std::int64_t highest = serving_.highest_sequence_;
  while (highest < revisions_.sequence &&
         !serving_.highest_sequence_.compare_exchange_weak(highest, revisions_.sequence)) {
  }
  if (highest <= revisions_.sequence) {
    serving_.now_ = revisions_.now;
    serving_.replay_time_ = revisions_.replay_time;
  }
  serving_.current_mark_ = mark;
}

void Serving::Lease::begin_reading() {
  transaction_.emplace(db(), store::Transaction::Kind::read);
  revisions_ = store::read_revisions(db());
}

const ServedModel& Serving::Lease::model(std::string_view name) const {
  const ServedModel& served = loaded_model(name);
  tails_held_.push_back(served.tail().hold());
  return served;
}

const ServedModel& Serving::Lease::live_model(std::string_view name) const {
  const ServedModel& served = loaded_model(name);
  if (reader_) served.tail().catch_up(source(), Urgency::query);
  tails_held_.push_back(served.tail().hold());
  return served;
}

bool Serving::Lease::keep_up(std::string_view name) const {
  return loaded_model(name).tail().catch_up(source(), Urgency::upkeep);
}

Tail::Source Serving::Lease::source() const {
  return {store(), db(), revisions_, rules().sessions, catalogue()};
}

const ServedModel& Serving::Lease::loaded_model(std::string_view name) const {
  Slot& slot = serving_.find_slot(name);
  if (const ServedModel* ready = slot.ready) return *ready;
  std::unique_lock loading(slot.loading, std::try_to_lock);
  if (!loading) {
    if (takes_earlier_fit_) {
      const std::scoped_lock lock(slot.swapping);
      earlier_fit_ = slot.served;
      if (earlier_fit_) return *earlier_fit_;
    }
    loading.lock();
  }
  if (slot.ready == nullptr) {
    auto loaded = std::make_shared<ServedModel>(
        serving_.environment_, db(), slot.row,
        slot.row.id == 0 ? StoredModel() : StoredModel(store(), db(), slot.row), catalogue(),
        revisions_.items);
    const std::scoped_lock lock(slot.swapping);
    slot.served.swap(loaded);
    slot.ready = slot.served.get();
  }
  return *slot.ready;
}

std::shared_ptr<const UserState> Serving::Lease::user_state(const std::string& user) const {
  if (user_) return user_;
  return serving_.users_.get({db(), revisions_, rules().sessions, catalogue().pages()}, user);
}

std::shared_ptr<const UserState> Serving::Lease::session_state(std::string_view session) const {
  const std::string key = UserCache::session_key(session);
  const auto read = [&](store::Connection& from) {
    return serving_.users_.get({from, revisions_, rules().sessions, catalogue().pages()}, key);
  };
  auto state = reader_ ? read(db()) : serving_.users_.cached(key);
  if (!state || state->sequence < revisions_.sequence) {
    // The lease began without the file. Its sequence still bounds what is read.
    const store::Store::Reader reader(store());
    const store::Transaction transaction(*reader, store::Transaction::Kind::read);
    if (store::read_revisions(*reader).epoch != revisions_.epoch) return nullptr;
    state = read(*reader);
  }
  return state->history->digest.events == 0 ? nullptr : state;
}

void Serving::swap_in(std::string_view model) {
  {
    const std::shared_lock lock(mutex_);
    const auto is_served = [&](Slot& slot) {
      const std::scoped_lock swapping(slot.swapping);
      return slot.row.name == model && slot.served != nullptr;
    };
    if (std::ranges::none_of(slots_, is_served)) return;
  }
  try {
    static_cast<void>(Lease(*this).model(model));
  } catch (const Error&) {
    // The model is stored all the same. The next query tries again, and says what is wrong.
  }
}

void Serving::unload_models() {
  const std::scoped_lock turn(refreshing_);
  const std::scoped_lock alone(mutex_);
  current_mark_ = 0;
  if (revisions_) revisions_->models = -1;
  slots_.clear();
}

bool Serving::is_current(const store::Revisions& now) const {
  return revisions_ && revisions_->items == now.items && revisions_->models == now.models &&
         revisions_->settings == now.settings && revisions_->types == now.types &&
         revisions_->rewrites == now.rewrites && revisions_->epoch == now.epoch &&
         revisions_->tails == now.tails && catalogue_.is_on_schedule(now.replay_time);
}

// If it throws, the next call does it all again.
void Serving::refresh(store::Connection& db, const store::Revisions& now) {
  current_mark_ = 0;
  if (revisions_ && revisions_->epoch != now.epoch) {
    revisions_.reset();
    highest_sequence_ = 0;
    slots_.clear();
    catalogue_.clear();
  }
  const bool new_settings = !revisions_ || revisions_->settings != now.settings;
  const store::Revisions before = revisions_.value_or(store::Revisions{});
  if (new_settings || before.types != now.types) {
    rules_ = std::make_unique<const Rules>(store::read_site(db));
  }
  if (new_settings || before.rewrites != now.rewrites) users_.clear();
  if (!revisions_ || before.models != now.models) refresh_models(db);
  if (new_settings || before.items != now.items || !catalogue_.is_on_schedule(now.replay_time)) {
    // The catalogue tells of a date only once, so after a failure every item is read again.
    if (revisions_) revisions_->items = 0;
    const auto changed =
        catalogue_.refresh(db, new_settings ? 0 : before.items, *rules_, now.replay_time);
    for (Slot& slot : slots_) {
      if (slot.served) slot.served->follow(db, catalogue_, changed, now.items);
    }
  }
  revisions_ = now;
}

void Serving::refresh_models(store::Connection& db) {
  std::vector<store::ModelRow> rows = store::read_models(db);
  const auto untrained = untrained_models(environment_.plugins, rows);
  rows.insert(rows.begin(), untrained.begin(), untrained.end());
  std::list<Slot> slots;
  for (store::ModelRow& row : rows) {
    const auto old = std::ranges::find_if(slots_, [&](const Slot& slot) {
      return slot.row.name == row.name && slot.row.plugin == row.plugin;
    });
    if (old == slots_.end()) {
      slots.emplace_back();
    } else {
      slots.splice(slots.end(), slots_, old);
    }
    Slot& slot = slots.back();
    if (slot.row.id != row.id) slot.ready = nullptr;
    slot.row = std::move(row);
  }
  slots_ = std::move(slots);
}

Serving::Slot& Serving::find_slot(std::string_view name) {
  const bool any_fitted = !slots_.empty() && slots_.back().row.id != 0;
  for (Slot& slot : slots_) {
    const bool is_default = slot.row.name == default_plugin && (slot.row.id != 0 || !any_fitted);
    if (name.empty() ? is_default : slot.row.name == name) return slot;
  }
  if (name.empty() && any_fitted) return slots_.back();
  if (name.empty() || slots_.empty()) {
    throw Error(Code::not_found,
                fmt::format("no model is fitted, and the plugin \"{}\", which needs no fit, is "
                            "missing; install it, or train another",
                            default_plugin));
  }
  std::string stored;
  for (const Slot& slot : slots_) stored += (stored.empty() ? "" : ", ") + slot.row.name;
  throw Error(
      Code::not_found,
      fmt::format("no model named \"{}\" is fitted; train it, or use one of: {}", name, stored));
}

}  // namespace footpath::engine
