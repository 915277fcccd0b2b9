// Turns events, in the order of their arrival, into those that tail/1 follows. The engine uses it
// for live events and a fit for a replay, so a model learns from the same thing in both.
#pragma once

#include <footpath/plugin.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <footpath/data.hpp>
#include <footpath/model_bytes.hpp>
#include <footpath/toolkit/clock.hpp>
#include <footpath/wrapper/session_builder.hpp>
#include <functional>
#include <queue>
#include <span>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

namespace fp {

struct Arrival {
  Event view;
  std::uint64_t visitor = 0;  // a user, or a session without one; never 0
  std::uint32_t session = 0;  // a mark of the session that was given, or 0 if pauses decide
  bool from_log = false;
  bool is_punctual = false;  // see Clock
};

// The database's settings of these names. Times are in milliseconds, and 0 is no limit.
struct StreamRules {
  std::int64_t session_gap = 0;
  std::int64_t max_session_duration = 0;
  std::size_t max_views_per_user = 0;
  std::size_t machine_run = 0;
};

// Whether a session whose last view was at `end` is over.
inline bool has_ended(std::int64_t end, std::int64_t now, std::int64_t session_gap) {
  return now != 0 && end >= FP_FIRST_TIME && now - end > session_gap;
}

enum class Pace : std::uint8_t { kCareful, kHurried };

// It remembers the latest views of the latest visitors, and so has a bounded size.
class EventStream {
 public:
  static constexpr std::size_t kViewsPerVisitor = 1000;  // as many as a query shows
  static constexpr std::size_t kHurriedViews = 32;
  static constexpr std::size_t kViewsInAll = 1U << 17U;

  // The items below `offered_count` are allowed from the start, and others from their first view.
  EventStream(const StreamRules& rules, std::uint32_t offered_count) : rules_(rules) {
    make_room(offered_count);
    for (std::uint32_t item = 0; item < offered_count; ++item) allow(item, true);
  }

  EventStream(const StreamRules& rules, ModelReader& reader, std::uint32_t item_count)
      : rules_(rules),
        clock_(reader.value<Clock>()),
        arrivals_(reader.value<std::uint64_t>()),
        item_count_(reader.value<std::uint32_t>()) {
    require(clock_.is_sound() && item_count_ <= item_count);
    const auto allowed = reader.array<std::uint64_t>((item_count_ / 64) + 1);
    require(allowed.back() >> (item_count_ % 64) == 0);
    allowed_.assign(allowed.begin(), allowed.end());
    for (auto left = reader.value<std::uint64_t>(); left > 0; --left) {
      Visitor& visitor = visitors_[reader.value<std::uint64_t>()];
      visitor.state = reader.value<VisitorState>();
      const auto views = reader.array<Remembered>();
      require(is_stamp(visitor.state.session_start));
      for (const Remembered& view : views) {
        require(view.item < item_count_ && view.weight > 0 && is_stamp(view.time));
      }
      visitor.views.assign(views.begin(), views.end());
      held_ += views.size() + kVisitorCost;
    }
  }

  void write(ModelWriter& writer) const {
    writer.value(clock_);
    writer.value(arrivals_);
    writer.value(item_count_);
    writer.array(allowed_);
    writer.value<std::uint64_t>(visitors_.size());
    for (const auto& [arrival, mark] : by_last_arrival()) {
      writer.value(mark);
      writer.value(visitors_.at(mark).state);
      writer.array(visitors_.at(mark).views);
    }
  }

  std::int64_t now() const { return clock_.now(); }
  void make_room(std::uint32_t item_count) {
    item_count_ = std::max(item_count_, item_count);
    allowed_.resize((item_count_ / 64) + 1);
  }
  void offer(std::uint32_t item) {
    make_room(item + 1);
    allow(item, true);
  }

  // Calls follow(const fp_event&) if the view counts.
  template <class Follow>
  void add(const Arrival& arrival, Pace pace, const Follow& follow) {
    take(arrival, [&](const Visitor& visitor, bool opens, std::int64_t before) {
      const std::uint32_t repeats = repeats_of(visitor, arrival.view.item, opens);
      if (!counts(visitor, arrival, repeats)) return;
      const fp_query query = query_of(visitor, before, pace);
      const std::int64_t time = arrival.view.time;
      const fp_event event{.size = sizeof(fp_event),
                           .flags = (opens ? FP_EVENT_OPENS_SESSION : 0) |
                                    (pace == Pace::kHurried ? FP_EVENT_HURRIED : 0),
                           .item = arrival.view.item,
                           .repeats = repeats,
                           .weight = arrival.view.weight,
                           .visitor = static_cast<std::uint32_t>(visitor.state.first_arrival),
                           .time = time < FP_FIRST_TIME ? now() : time,
                           .now = now(),
                           .before = &query,
                           .type = arrival.view.type};
      for (const Remembered& view : visitor.views) allow(view.item, false);
      follow(event);
      for (const Remembered& view : visitor.views) allow(view.item, true);
    });
  }

  // For a view that the model has already counted.
  void remember(const Arrival& arrival) {
    take(arrival, [](const Visitor&, bool, std::int64_t) {});
  }

 private:
  static constexpr std::size_t kVisitorCost = 4;  // in views
  static constexpr std::int64_t kMachineGap = 1000;
  static constexpr std::int64_t kDay = 86'400'000;

  struct Remembered {
    std::int64_t time;
    std::uint32_t item;
    std::uint32_t opens_session;
    float weight;
    std::uint32_t type;
  };

  struct VisitorState {
    std::uint64_t first_arrival = 0;
    std::uint64_t last_arrival = 0;
    std::int64_t session_start = 0;
    std::uint32_t session = 0;
    std::uint32_t fast_gaps = 0;  // in a row; it stays at machine_run once it gets there
  };

  struct Visitor {
    VisitorState state;
    std::vector<Remembered> views;
  };

  // No difference of two such overflows.
  static bool is_stamp(std::int64_t time) { return time > INT64_MIN / 2 && time < INT64_MAX / 2; }

  template <class Deliver>
  void take(const Arrival& arrival, const Deliver& deliver) {
    if (held_ > kViewsInAll) forget_the_idlest();
    const auto [place, is_new] = visitors_.try_emplace(arrival.visitor);
    Visitor& visitor = place->second;
    held_ += is_new ? kVisitorCost : 0;
    visitor.state.last_arrival = ++arrivals_;
    const Event& view = arrival.view;
    const bool opens = opens_session(visitor, arrival);
    if (is_new) visitor.state.first_arrival = arrivals_;
    if (opens)
      visitor.state = {visitor.state.first_arrival, arrivals_, view.time, arrival.session, 0};
    if (arrival.from_log && !opens) {
      if (visitor.views.back().item == view.item) return;  // a reload
      const bool is_fast =
          view.time >= FP_FIRST_TIME && view.time - visitor.views.back().time < kMachineGap;
      if (!is_machine(visitor)) visitor.state.fast_gaps = is_fast ? visitor.state.fast_gaps + 1 : 0;
    }
    const std::int64_t before = now();
    clock_.note(view.time, arrival.visitor, arrival.is_punctual);
    deliver(visitor, opens, before);
    offer(view.item);
    if (visitor.views.size() == kViewsPerVisitor) {
      visitor.views.erase(visitor.views.begin());
      --held_;
    }
    visitor.views.push_back({view.time, view.item, opens ? 1U : 0U, view.weight, view.type});
    ++held_;
  }

  bool opens_session(const Visitor& visitor, const Arrival& arrival) const {
    if (visitor.views.empty() || arrival.session != visitor.state.session) return true;
    if (arrival.session != 0) return false;
    const std::int64_t time = arrival.view.time;
    const std::int64_t last = visitor.views.back().time;
    if (time < FP_FIRST_TIME || last < FP_FIRST_TIME) return std::max(time, last) >= FP_FIRST_TIME;
    return std::abs(time - last) > rules_.session_gap ||
           (rules_.max_session_duration > 0 &&
            time - visitor.state.session_start > rules_.max_session_duration);
  }

  bool is_machine(const Visitor& visitor) const {
    return rules_.machine_run > 0 && visitor.state.fast_gaps >= rules_.machine_run;
  }

  // With no limit one id may stand for many people, so only a session's own views are repeats.
  std::uint32_t repeats_of(const Visitor& visitor, std::uint32_t item, bool opens) const {
    const bool in_session = rules_.max_views_per_user == 0;
    std::uint32_t repeats = 0;
    for (const Remembered& view : visitor.views) {
      if (in_session && view.opens_session != 0) repeats = 0;
      repeats += view.item == item ? 1 : 0;
    }
    return in_session && opens ? 0 : repeats;
  }

  bool counts(const Visitor& visitor, const Arrival& arrival, std::uint32_t repeats) const {
    if (is_machine(visitor)) return false;
    if (rules_.max_views_per_user == 0) return true;
    // Or else a long enough round of items would be forgotten, and count anew each time.
    const bool outruns_memory = visitor.views.size() == kViewsPerVisitor &&
                                arrival.view.time - visitor.views.front().time < kDay;
    return repeats < rules_.max_views_per_user && !outruns_memory;
  }

  fp_query query_of(const Visitor& visitor, std::int64_t now, Pace pace) {
    const std::span<const Remembered> all = visitor.views;
    sessions_.clear();
    for (const Remembered& view :
         pace == Pace::kHurried ? all.last(std::min(all.size(), kHurriedViews)) : all) {
      if (view.opens_session != 0 && sessions_.has_open_session()) sessions_.end_session(0);
      sessions_.add({view.time, view.item, view.weight, 0, view.type});
    }
    sessions_.end_session(all.empty() ? FP_NONE : 0);
    const bool is_over = !all.empty() && has_ended(all.back().time, now, rules_.session_gap);
    return {.size = sizeof(fp_query),
            .flags = is_over ? FP_QUERY_NEXT_SESSION : 0,
            .visits = sessions_.raw(),
            .item_count = item_count_,
            .allowed = allowed_.data(),
            .registration = "",
            .now = now};
  }

  void allow(std::uint32_t item, bool allowed) {
    const std::uint64_t bit = std::uint64_t{1} << (item % 64);
    allowed_[item / 64] = allowed ? allowed_[item / 64] | bit : allowed_[item / 64] & ~bit;
  }

  std::vector<std::pair<std::uint64_t, std::uint64_t>> by_last_arrival() const {
    std::vector<std::pair<std::uint64_t, std::uint64_t>> order;
    order.reserve(visitors_.size());
    for (const auto& [mark, visitor] : visitors_)
      order.emplace_back(visitor.state.last_arrival, mark);
    std::ranges::sort(order);
    return order;
  }

  void forget_the_idlest() {
    for (const auto& [arrival, mark] : by_last_arrival()) {
      if (held_ <= kViewsInAll / 4 * 3) return;
      held_ -= visitors_.at(mark).views.size() + kVisitorCost;
      visitors_.erase(mark);
    }
  }

  StreamRules rules_;
  Clock clock_;
  std::uint64_t arrivals_ = 0;
  std::uint32_t item_count_ = 0;
  std::vector<std::uint64_t> allowed_;
  std::unordered_map<std::uint64_t, Visitor> visitors_;
  std::size_t held_ = 0;
  SessionBuilder sessions_;
};

// The newest `count` views of a fit's data as they happened, oldest first.
inline std::vector<Arrival> newest_arrivals(const View& view, std::size_t count) {
  using Place = std::tuple<std::int64_t, std::uint32_t, std::size_t>;  // time, session, place in it
  std::priority_queue<Place, std::vector<Place>, std::greater<>> newest;
  const Sessions sessions = view.whole();
  for (std::uint32_t session = sessions.size(); session-- > 0;) {
    const auto times = sessions[session].times();
    for (std::size_t at = times.size(); at-- > 0;) {
      const Place place(times[at], session, at);
      if (newest.size() == count && (count == 0 || place < newest.top())) continue;
      newest.push(place);
      if (newest.size() > count) newest.pop();
    }
  }
  std::vector<Arrival> arrivals;
  arrivals.reserve(newest.size());
  for (; !newest.empty(); newest.pop()) {
    const Session session = sessions[std::get<1>(newest.top())];
    const std::uint64_t visitor = session.user() == FP_NONE
                                      ? (std::uint64_t{1} << 32U) + session.index()
                                      : std::uint64_t{session.user()} + 1;
    arrivals.push_back({session[std::get<2>(newest.top())], visitor, session.index() + 1});
  }
  return arrivals;
}

// A stream for those arrivals. It allows an item from its first view, and so keeps the future
// secret.
inline EventStream stream_for(const View& view) {
  // The view does not say what the limit is, only whether anyone has reached it.
  const bool is_cut = view.whole().raw() != view.sessions().raw();
  EventStream stream(
      {.session_gap = view.session_gap(), .max_views_per_user = is_cut ? 3 : SIZE_MAX}, 0);
  stream.make_room(view.item_count());
  return stream;
}

}  // namespace fp
