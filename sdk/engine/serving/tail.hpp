// Keeps one model's tail in step with the file.
//
// A tail is a function of its fit and of the events since, so processes agree without talking. The
// exception is one that falls so far behind that it must hurry. It then stores what it has, and has
// every other process go on from there.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <footpath/toolkit/event_stream.hpp>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <span>

#include "engine/models/numbering.hpp"
#include "engine/serving/tail_refusals.hpp"
#include "engine/site/catalogue.hpp"
#include "host/model.hpp"
#include "store/arrivals.hpp"
#include "store/models.hpp"

namespace footpath::engine {

// Of the fitted events, so that sessions and repeats carry over the fit.
inline constexpr std::size_t remembered_events = 16'384;

fp::StreamRules stream_rules(const sessions::Rules& rules);

// Whether someone is waiting for an answer.
enum class Urgency : std::uint8_t { query, upkeep };

// Safe to use from many threads.
class Tail {
 public:
  // A read transaction, and what holds in it.
  struct Source {
    store::Store& store;
    store::Connection& db;
    const store::Revisions& revisions;
    const sessions::Rules& rules;
    const Catalogue& catalogue;
  };

  // All of these must outlive it. If the model has no tail, it is always current.
  Tail(const host::Environment& environment, const store::ModelRow& row, const Numbering& numbering,
       host::Model& model);

  [[nodiscard]] bool is_current(const store::Revisions& revisions) const;
  // Returns whether it stored a checkpoint. The caller must not hold the tail.
  bool catch_up(const Source& source, Urgency urgency);

  // The model may be asked, and now() called, only while this is held.
  [[nodiscard]] std::shared_lock<std::shared_mutex> hold() { return std::shared_lock(mutex_); }
  // Nothing until the tail has met an event.
  [[nodiscard]] std::optional<std::int64_t> now() const;

 private:
  using Duration = std::chrono::steady_clock::duration;

  [[nodiscard]] bool is_begun_at(const store::Revisions& revisions) const;
  void begin(const Source& source);
  bool resume(const Source& source, std::int64_t sequence);
  void advance(const Source& source, Urgency urgency);
  void follow(const Source& source, std::span<const store::Arrival> arrivals, fp::Pace pace);
  void open_stream(const Source& source);
  // Notes a verdict, and gives the event as a view if it counts as one.
  std::optional<fp::Arrival> admit(const Source& source, const sessions::TypeChoice& types,
                                   const store::Arrival& arrival);
  [[nodiscard]] bool is_checkpoint_due(Urgency urgency) const;
  bool checkpoint(const Source& source, Urgency urgency);
  void warn(const char* what, const std::exception& cause) const;

  const host::Environment& environment_;
  const store::ModelRow& row_;
  const Numbering& numbering_;
  host::Model& model_;
  const fp_tail* offer_;
  std::uint32_t fitted_count_;

  std::mutex advancing_;  // new readers wait here, and so cannot starve the writer of `mutex_`
  std::shared_mutex mutex_;
  std::atomic<std::int64_t> sequence_ = 0;
  // The revisions that it was begun at.
  std::atomic<std::int64_t> generation_ = -1;
  std::atomic<std::int64_t> settings_ = -1;
  std::optional<fp::EventStream> stream_;
  TailRefusals refusals_;
  bool has_hurried_ = false;
  std::int64_t checkpoint_seen_ = 0;
  std::size_t unsaved_events_ = 0;
  Duration unsaved_work_{};
  Duration checkpoint_cost_{};
  std::chrono::steady_clock::time_point next_attempt_;
};

}  // namespace footpath::engine
