#include "engine/serving/tail.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "sessions/feedback.hpp"
#include "store/store.hpp"
#include "store/tails.hpp"

namespace footpath::engine {
namespace {

constexpr const char* checkpoint_format = "checkpoint/2";

// With more events waiting, a tail that has a window hurries over all but the last few.
struct Patience {
  std::size_t events;
  std::size_t careful_events;
};
constexpr Patience patience_of_query{4096, 256};
constexpr Patience patience_of_upkeep{262'144, 65'536};

// Two turns may pass between checkpoints, and a new process should not have to hurry after them.
constexpr std::size_t events_per_checkpoint = patience_of_query.events / 2;
constexpr std::size_t events_per_checkpoint_in_upkeep = 512;
constexpr std::chrono::milliseconds least_work_per_checkpoint(40);
constexpr int work_per_checkpoint_cost = 8;

// Only within a batch, since processes differ in how many batches they read at once.
void mark_cancelled(std::span<store::Arrival> arrivals, const sessions::Rules& rules) {
  std::map<std::pair<std::int64_t, std::uint64_t>, std::vector<store::Arrival*>> undoers;
  for (const store::Arrival& one : arrivals) {
    if (rules.signal(one.event).undoes()) undoers.try_emplace({one.batch, one.visitor});
  }
  if (undoers.empty()) return;
  for (store::Arrival& one : arrivals) {
    const auto found = undoers.find({one.batch, one.visitor});
    if (found != undoers.end()) found->second.push_back(&one);
  }
  for (const auto& [key, own] : undoers) {
    std::vector<store::TimelineEvent> events;
    events.reserve(own.size());
    for (const store::Arrival* one : own) events.push_back({one->event});
    const auto signals = sessions::read_signals({std::move(events), {}, {}}, rules);
    for (std::size_t at = 0; at < own.size(); ++at)
      own[at]->is_cancelled = signals[at].is_cancelled;
  }
}

}  // namespace

fp::StreamRules stream_rules(const sessions::Rules& rules) {
  return {.session_gap = rules.gap,
          .max_session_duration = rules.max_duration,
          .max_views_per_user = rules.max_views_per_user,
          .machine_run = rules.machine_run};
}

Tail::Tail(const host::Environment& environment, const store::ModelRow& row,
           const Numbering& numbering, host::Model& model)
    : environment_(environment),
      row_(row),
      numbering_(numbering),
      model_(model),
      offer_(model.loaded().tail()),
      fitted_count_(numbering.size()) {}

// Another thread may have read a later state of the file.
bool Tail::is_begun_at(const store::Revisions& revisions) const {
  return generation_ >= revisions.tails && settings_ >= revisions.settings;
}

bool Tail::is_current(const store::Revisions& revisions) const {
  return offer_ == nullptr || (is_begun_at(revisions) && sequence_ >= revisions.sequence);
}

std::optional<std::int64_t> Tail::now() const {
  return stream_ && stream_->now() != 0 ? std::optional(stream_->now()) : std::nullopt;
}

bool Tail::catch_up(const Source& source, Urgency urgency) {
  if (offer_ == nullptr || (urgency == Urgency::query && is_current(source.revisions)))
    return false;
  const std::scoped_lock turn(advancing_);
  if (!is_current(source.revisions)) {
    const std::scoped_lock alone(mutex_);
    try {
      if (!is_begun_at(source.revisions)) begin(source);
      advance(source, urgency);
    } catch (...) {
      generation_ = -1;  // some events may have been followed, and must not be again
      throw;
    }
  }
  return is_checkpoint_due(urgency) && checkpoint(source, urgency);
}

void Tail::begin(const Source& source) {
  if (!resume(source, store::checkpoint_sequence(source.db, row_))) {
    stream_.reset();
    refusals_ = {};
    sequence_ = row_.fitted_at.sequence;
    model_.start_tail(numbering_.size(), {});
  }
  generation_ = source.revisions.tails;
  settings_ = source.revisions.settings;
}

bool Tail::resume(const Source& source, std::int64_t sequence) try {
  has_hurried_ = false;
  unsaved_events_ = 0;
  unsaved_work_ = {};
  checkpoint_seen_ = sequence;
  if (sequence == 0) return false;
  const host::Bytes bytes = store::read_checkpoint(source.db, row_);
  fp::ModelReader reader(bytes, checkpoint_format);
  stream_.emplace(stream_rules(source.rules), reader, numbering_.size());
  refusals_ = TailRefusals(reader);
  model_.start_tail(numbering_.size(), reader.array<std::uint8_t>());
  sequence_ = sequence;
  return true;
} catch (const std::runtime_error& cause) {
  warn("goes without its checkpoint", cause);
  return false;
}

void Tail::advance(const Source& source, Urgency urgency) {
  const auto start = std::chrono::steady_clock::now();
  const auto waiting = [&] { return store::SequenceRange{sequence_, source.revisions.sequence}; };
  auto arrivals = store::read_arrivals(source.db, waiting(), patience_of_query.events);
  const Patience patience = urgency == Urgency::query ? patience_of_query : patience_of_upkeep;
  if (!arrivals) {
    const bool is_overtaken = store::checkpoint_sequence(source.db, row_) > sequence_;
    if (is_overtaken) begin(source);
    if (is_overtaken || offer_->window == 0 || urgency == Urgency::upkeep) {
      arrivals = store::read_arrivals(source.db, waiting(),
                                      offer_->window == 0 ? SIZE_MAX : patience.events);
    }
  }
  if (arrivals) {
    mark_cancelled(*arrivals, source.rules);
    follow(source, *arrivals, offer_->window == 0 ? fp::Pace::kHurried : fp::Pace::kCareful);
  } else {
    auto newest = store::read_newest_arrivals(
        source.db, waiting(), std::max<std::size_t>(offer_->window, patience.events));
    mark_cancelled(newest, source.rules);
    // Events that are passed over lie between the fitted ones and these.
    if (!stream_ && newest.size() >= offer_->window) {
      stream_.emplace(stream_rules(source.rules), fitted_count_);
    }
    const std::size_t careful = std::min(newest.size(), patience.careful_events);
    follow(source, std::span(newest).first(newest.size() - careful), fp::Pace::kHurried);
    follow(source, std::span(newest).last(careful), fp::Pace::kCareful);
    has_hurried_ = true;
  }
  sequence_ = source.revisions.sequence;
  unsaved_work_ += std::chrono::steady_clock::now() - start;
}

void Tail::follow(const Source& source, std::span<const store::Arrival> arrivals, fp::Pace pace) {
  if (arrivals.empty()) return;
  if (!stream_) open_stream(source);
  const auto types = sessions::TypeChoice::of_model(source.rules, row_.types);
  std::uint64_t visitor = 0;
  const auto deliver = [&](const fp_event& event) {
    try {
      model_.follow(refusals_.without_refused(event, visitor));
    } catch (const Error& cause) {
      warn("did not take an event", cause);
    }
  };
  for (const store::Arrival& arrival : arrivals) {
    visitor = arrival.visitor;
    if (const auto view = admit(source, types, arrival)) stream_->add(*view, pace, deliver);
  }
  unsaved_events_ += arrivals.size();
}

// Not before the first event, so that a file which only answers queries pays nothing.
void Tail::open_stream(const Source& source) {
  stream_.emplace(stream_rules(source.rules), fitted_count_);
  const auto types = sessions::TypeChoice::of_model(source.rules, row_.types);
  for (const store::Arrival& arrival :
       store::read_newest_arrivals(source.db, {0, row_.fitted_at.sequence}, remembered_events)) {
    if (const auto view = admit(source, types, arrival)) stream_->remember(*view);
  }
}

std::optional<fp::Arrival> Tail::admit(const Source& source, const sessions::TypeChoice& types,
                                       const store::Arrival& arrival) {
  const store::Event& event = arrival.event;
  const std::uint32_t item = numbering_.number(event.item);
  const sessions::Signal signal = source.rules.signal(event);
  if (item == FP_NONE || refusals_.note(arrival, item, signal)) return std::nullopt;
  const float weight = signal.interest();
  if (weight == 0 || arrival.is_cancelled || !types.has(event.type)) return std::nullopt;
  if (arrival.from_log && sessions::facts_of(source.catalogue.pages(), event.item).noise) {
    return std::nullopt;
  }
  return fp::Arrival{{event.time, item, weight, 0, source.rules.type(event.type).code},
                     arrival.visitor,
                     arrival.session,
                     arrival.from_log,
                     arrival.is_punctual};
}

// What a checkpoint saves the next process is set against what it costs this one.
bool Tail::is_checkpoint_due(Urgency urgency) const {
  if (unsaved_events_ == 0) return false;
  if (urgency == Urgency::upkeep) {
    return has_hurried_ || unsaved_events_ >= events_per_checkpoint_in_upkeep;
  }
  return (has_hurried_ || unsaved_events_ >= events_per_checkpoint ||
          unsaved_work_ >= std::max<Duration>(least_work_per_checkpoint,
                                              work_per_checkpoint_cost * checkpoint_cost_)) &&
         std::chrono::steady_clock::now() >= next_attempt_;
}

bool Tail::checkpoint(const Source& source, Urgency urgency) {
  const auto start = std::chrono::steady_clock::now();
  store::Revisions begun = source.revisions;
  begun.tails = generation_;
  bool is_stored = false;
  const auto change = [&](store::Connection& db) {
    if (!store::may_checkpoint(db, row_, begun)) return;
    // Processes take turns: one that finds another's new checkpoint begins to count again.
    const std::int64_t stored = store::checkpoint_sequence(db, row_);
    const bool is_others = std::exchange(checkpoint_seen_, stored) < stored;
    if (!has_hurried_ && (is_others || stored >= sequence_)) return;
    fp::Buffer bytes;
    fp::ModelWriter writer(bytes.writer(), checkpoint_format);
    stream_->write(writer);
    refusals_.write(writer);
    writer.array(model_.save_tail());
    store::put_checkpoint(db, row_, sequence_, bytes.bytes());
    checkpoint_seen_ = sequence_;
    if (has_hurried_) begun.tails = store::restart_tails(db);
    is_stored = true;
  };
  if (urgency == Urgency::upkeep) {
    source.store.write(change);
  } else if (!source.store.try_write(change)) {
    const auto end = std::chrono::steady_clock::now();
    next_attempt_ = end + work_per_checkpoint_cost * (end - start);
    return false;
  }
  generation_ = begun.tails;
  has_hurried_ = false;
  unsaved_events_ = 0;
  unsaved_work_ = {};
  if (is_stored) checkpoint_cost_ = std::chrono::steady_clock::now() - start;
  return is_stored;
}

void Tail::warn(const char* what, const std::exception& cause) const {
  if (!environment_.log) return;
  environment_.log(fmt::format("the model \"{}\" {}: {}", row_.name, what, cause.what()));
}

}  // namespace footpath::engine
