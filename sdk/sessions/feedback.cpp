#include "sessions/feedback.hpp"

#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <tuple>

namespace footpath::sessions {
namespace {

using store::ItemId;

// Quantities are floats, so 0.1 and 0.2 returned must still cancel 0.3 bought.
constexpr double quantity_slack = 1e-6;

// Each `undo` takes its quantity from the latest `done` of its item, or with none, all of one.
void cancel(std::span<const store::TimelineEvent> events, std::span<Signal> signals, Meaning done,
            Meaning undo) {
  if (std::ranges::count(signals, undo, &Signal::meaning) == 0) return;
  std::vector<std::size_t> order;
  for (std::size_t at = 0; at < events.size(); ++at) {
    if (signals[at].meaning == done || signals[at].meaning == undo) order.push_back(at);
  }
  // With dates alone, a return may be listed before the purchase of the same day.
  std::ranges::stable_sort(order, {}, [&](std::size_t at) {
    return std::tuple(events[at].item, events[at].time, signals[at].meaning == undo);
  });
  std::vector<std::pair<std::size_t, double>> open;  // an event, and the quantity that is left
  for (const std::size_t at : order) {
    if (!open.empty() && events[open.back().first].item != events[at].item) open.clear();
    double quantity = std::abs(events[at].quantity);
    if (signals[at].meaning == done) {
      open.emplace_back(at, quantity == 0 ? 1 : quantity);
      continue;
    }
    if (quantity == 0 && !open.empty()) quantity = open.back().second;
    const double slack = quantity * quantity_slack;
    while (quantity > slack && !open.empty()) {
      quantity = -(open.back().second -= quantity);
      if (open.back().second > slack) break;
      signals[open.back().first].is_cancelled = true;
      open.pop_back();
    }
  }
}

// A cart leads to the item's next purchase, and is cancelled with it.
void cancel_carts_of_returns(std::span<const store::TimelineEvent> events,
                             std::span<Signal> signals) {
  std::vector<std::size_t> order;
  for (std::size_t at = 0; at < events.size(); ++at) {
    const Meaning meaning = signals[at].meaning;
    if (meaning == Meaning::cart || meaning == Meaning::purchase) order.push_back(at);
  }
  std::ranges::sort(order, std::greater(), [&](std::size_t at) {
    return std::tuple(events[at].item, events[at].time, signals[at].meaning, at);
  });
  ItemId returned = ItemId::none;
  for (const std::size_t at : order) {
    if (signals[at].meaning == Meaning::purchase) {
      returned = signals[at].is_cancelled ? events[at].item : ItemId::none;
    } else if (events[at].item == returned) {
      signals[at].is_cancelled = true;
    }
  }
}

// `values` are sorted by key. Leaves the one of highest rank for each.
template <class Value>
void keep_highest(std::vector<Value>& values) {
  std::size_t kept = 0;
  for (const Value& value : values) {
    if (kept == 0 || values[kept - 1].key() != value.key()) {
      values[kept++] = value;
    } else if (values[kept - 1].rank() < value.rank()) {
      values[kept - 1] = value;
    }
  }
  values.resize(kept);
}

template <class Value>
void merge_highest(std::vector<Value>& values, const std::vector<Value>& more) {
  if (more.empty()) return;
  std::vector<Value> both(values.size() + more.size());
  std::ranges::merge(values, more, both.begin(), {}, &Value::key, &Value::key);
  keep_highest(both);
  values = std::move(both);
}

std::vector<store::Verdict> verdicts_of(const store::Timeline& timeline,
                                        std::span<const Signal> signals,
                                        std::int64_t earlier_events) {
  std::vector<store::Verdict> verdicts;
  for (std::size_t at = 0; at < signals.size(); ++at) {
    const store::TimelineEvent& event = timeline.events()[at];
    const bool is_against = signals[at].meaning == Meaning::dislike;
    if (event.item == ItemId::none || !(is_against || signals[at].approves())) continue;
    verdicts.push_back({event.time, event.source_order,
                        earlier_events + static_cast<std::int64_t>(at), event.item,
                        is_against ? 1U : 0U});
  }
  std::ranges::sort(verdicts, {}, &store::Verdict::key);
  keep_highest(verdicts);
  return verdicts;
}

std::vector<ItemId> items_against(std::span<const store::Verdict> verdicts) {
  std::vector<ItemId> items;
  for (const store::Verdict& verdict : verdicts) {
    if (verdict.is_against != 0) items.push_back(verdict.item);
  }
  return items;
}

}  // namespace

std::vector<Signal> read_signals(const store::Timeline& timeline, const Rules& rules) {
  std::vector<Signal> signals;
  signals.reserve(timeline.events().size());
  bool any_undoes = false;
  for (const store::Event& event : timeline.events()) {
    any_undoes = signals.emplace_back(rules.signal(event)).undoes() || any_undoes;
  }
  if (!any_undoes) return signals;
  cancel(timeline.events(), signals, Meaning::purchase, Meaning::refund);
  cancel(timeline.events(), signals, Meaning::cart, Meaning::cart_removal);
  cancel_carts_of_returns(timeline.events(), signals);
  return signals;
}

std::vector<ItemId> refused_items(const store::Timeline& timeline,
                                  std::span<const Signal> signals) {
  if (std::ranges::count(signals, Meaning::dislike, &Signal::meaning) == 0) return {};
  return items_against(verdicts_of(timeline, signals, 0));
}

std::vector<ItemId> refused_items(const store::Feedback& feedback) {
  return items_against(feedback.verdicts);
}

std::vector<ItemId> latest_refused_items(const store::Feedback& feedback) {
  std::vector<store::Verdict> against;
  std::ranges::copy_if(feedback.verdicts, std::back_inserter(against), &store::Verdict::is_against);
  std::ranges::sort(against, std::greater(), &store::Verdict::rank);
  return items_against(against);
}

std::vector<ItemId> returned_items(const store::Feedback& feedback, const store::Timeline& recent,
                                   const Rules& rules) {
  if (!feedback.has_undoing()) return {};
  const std::vector<Signal> signals = read_signals(recent, rules);
  std::map<ItemId, std::int64_t> return_times;
  for (std::size_t at = 0; at < signals.size(); ++at) {
    const store::Event& event = recent.events()[at];
    if (signals[at].meaning == Meaning::refund) return_times[event.item] = event.time;
    const auto found = return_times.find(event.item);
    if (found != return_times.end() && signals[at].interest() > 0 && event.time > found->second) {
      return_times.erase(found);
    }
  }
  const auto is_kept = [&](const store::Action& action) {
    return action.weight > 0 && rules.type(action.type).meaning == Meaning::purchase;
  };
  std::vector<ItemId> items;
  for (const auto& [item, time] : return_times) {
    if (std::ranges::none_of(actions_on(feedback, item), is_kept)) items.push_back(item);
  }
  return items;
}

store::Feedback feedback_of(const store::Timeline& timeline, const Rules& rules,
                            std::int64_t earlier_events) {
  const std::vector<Signal> signals = read_signals(timeline, rules);
  store::Feedback feedback{.verdicts = verdicts_of(timeline, signals, earlier_events)};
  for (std::size_t at = 0; at < signals.size(); ++at) {
    const store::Event& event = timeline.events()[at];
    const Signal& signal = signals[at];
    if (signal.undoes()) feedback.last_undoing = event.time;
    feedback.cancelled += signal.is_cancelled ? 1 : 0;
    // A purchase of -1 is a return, and must not pass for one of its type.
    const bool belies_type = signal.undoes() && signal.meaning != rules.type(event.type).meaning;
    if (event.item == ItemId::none || signal.is_cancelled || belies_type) continue;
    feedback.actions.push_back({event.item, event.type, signal.interest()});
  }
  std::ranges::sort(feedback.actions, {}, &store::Action::key);
  keep_highest(feedback.actions);
  feedback.actions.shrink_to_fit();
  return feedback;
}

bool can_merge(const store::Feedback& feedback, const store::Timeline& more, const Rules& rules) {
  return std::ranges::none_of(more.events(), [&](const store::Event& event) {
    const Signal signal = rules.signal(event);
    const bool can_be_undone =
        signal.meaning == Meaning::purchase || signal.meaning == Meaning::cart;
    return signal.undoes() || (can_be_undone && event.time <= feedback.last_undoing);
  });
}

void merge(store::Feedback& feedback, const store::Feedback& more) {
  merge_highest(feedback.actions, more.actions);
  merge_highest(feedback.verdicts, more.verdicts);
  feedback.cancelled = std::max(feedback.cancelled, more.cancelled);
  feedback.last_undoing = std::max(feedback.last_undoing, more.last_undoing);
}

std::span<const store::Action> actions_on(const store::Feedback& feedback, ItemId item) {
  const auto found = std::ranges::equal_range(feedback.actions, item, {}, &store::Action::item);
  return {found.begin(), found.end()};
}

std::int64_t retraction_mark(const store::Feedback& feedback) {
  std::vector<ItemId> retracted = refused_items(feedback);
  std::erase_if(retracted, [&](ItemId item) {
    return std::ranges::none_of(actions_on(feedback, item),
                                [](const store::Action& action) { return action.weight > 0; });
  });
  if (retracted.empty()) return feedback.cancelled;
  return static_cast<std::int64_t>(XXH3_64bits_withSeed(
      retracted.data(), retracted.size() * sizeof(ItemId), feedback.cancelled));
}

}  // namespace footpath::sessions
