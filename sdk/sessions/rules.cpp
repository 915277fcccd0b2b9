#include "sessions/rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "error/error.hpp"
#include "error/limits.hpp"
#include "store/ratings.hpp"
#include "text/ascii.hpp"

namespace footpath::sessions {
namespace {

std::map<std::string, float> weights_by_key(const Settings& stored) {
  std::map<std::string, float> weights;
  for (const auto& [type, text] : stored.map("event_weights")) {
    const auto weight = parse_number(text);
    if (!weight || std::abs(*weight) > max_weight) {
      throw Error(
          Code::invalid_argument,
          fmt::format("in event_weights, \"{}\" needs a number within a million of 0, not {}", type,
                      text));
    }
    weights[folded_name(type)] = static_cast<float>(*weight);
  }
  return weights;
}

// Shares of the way up a scale. Two stars of five are low, and three and a half are high.
constexpr double low_rating = 0.41;
constexpr double high_rating = 0.65;
constexpr float middling_weight = 0.5F;

RatingScale parse_scale(std::string_view text) {
  if (text.empty()) text = store::usual_rating_scale;
  for (const std::string_view between : {"..", ",", "-"}) {
    const std::size_t at = text.find(between, 1);
    if (at == std::string_view::npos) continue;
    const auto worst = parse_number(trimmed(text.substr(0, at)));
    const auto best = parse_number(trimmed(text.substr(at + between.size())));
    if (worst && best && *worst != *best) return {*worst, *best};
  }
  throw Error(
      Code::invalid_argument,
      fmt::format("rating_scale must be the worst and the best rating, such as 1..5, not {}",
                  text.substr(0, 80)));
}

Signal rated(Signal signal, float rating, RatingScale scale) {
  // Where a scale begins above 0, files write 0 for no rating.
  if (rating == store::zero_rating && std::min(scale.worst, scale.best) > 0) return signal;
  const double share = std::min((rating - scale.worst) / (scale.best - scale.worst), 1.0);
  if (share < low_rating) return {.meaning = Meaning::dislike, .weight = -1};
  if (share <= high_rating) {
    return signal.meaning >= Meaning::cart ? signal : Signal{.weight = middling_weight};
  }
  const auto weight = static_cast<float>(1 + ((share - high_rating) / (1 - high_rating)));
  return {.meaning = std::max(signal.meaning, Meaning::like),
          .weight = std::max(signal.weight, weight)};
}

float own_weight(float weight, double max_event_weight) {
  if (weight == store::zero_weight) return 0;
  if (weight <= 1 || max_event_weight == 0) return weight;
  // BM25's saturation keeps the order of weights on any scale, as a cut-off would not.
  const double most = std::max(max_event_weight, 1.0);
  return static_cast<float>(most * weight / (weight + most - 1));
}

std::int64_t minutes(const Settings& stored, std::string_view name) {
  return std::llround(stored.number(name) * 60'000);
}

}  // namespace

std::string_view setting_declarations() {
  return R"json([
{"name": "session_gap", "type": "number", "default": 30, "min": 0, "max": 1e9,
 "help": "The minutes without an event after which a session ends"},
{"name": "max_session_duration", "type": "number", "default": 0, "min": 0, "max": 1e9,
 "help": "The minutes after which a session ends in any case; 0 is no limit"},
{"name": "complete_paths", "type": "boolean", "default": false,
 "help": "Insert the pages that a log's referrers show were walked back over"},
{"name": "machine_run", "type": "integer", "default": 5, "min": 0,
 "help": "Do not learn from a log's session with this many gaps under a second in a row; 0 keeps all"},
{"name": "min_session_length", "type": "integer", "default": 1, "min": 1,
 "help": "Do not learn from sessions with fewer views"},
{"name": "drop_repeats", "type": "boolean", "default": false,
 "help": "Learn only from the first view of each item in a session"},
{"name": "min_support", "type": "integer", "default": 1, "min": 1,
 "help": "Do not learn from views of items that are in fewer sessions"},
{"name": "min_visitor_views", "type": "integer", "default": 1, "min": 1,
 "help": "Do not learn from visitors with fewer views"},
{"name": "max_views_per_user", "type": "integer", "default": 3, "min": 0,
 "help": "Learn from at most this many of one person's views of an item; 0 is no limit"},
{"name": "max_event_weight", "type": "number", "default": 2, "min": 0, "max": 1e6,
 "help": "An event's own weight above 1 levels off towards this; 0 takes weights as given"},
{"name": "event_weights", "type": "map", "default": {}, "by_entry": true,
 "help": "Weights of event types, over like=2, cart=3, purchase=5, dislike=-1, impression=0 and view=1; 0 ignores a type. Entries that were set stay, and TYPE= removes one"},
{"name": "rating_scale", "type": "text", "default": "",
 "help": "The worst and the best rating, such as 1..5; if it is not set, the stored ratings tell"}
])json";
}

Rules::Rules(const Settings& stored, std::span<const std::string> event_types)
    : gap(minutes(stored, "session_gap")),
      max_duration(minutes(stored, "max_session_duration")),
      complete_paths(stored.flag("complete_paths")),
      drop_repeats(stored.flag("drop_repeats")),
      machine_run(stored.integer("machine_run")),
      min_length(stored.integer("min_session_length")),
      min_support(stored.integer("min_support")),
      min_visitor_views(stored.integer("min_visitor_views")),
      max_views_per_user(stored.integer("max_views_per_user")),
      max_event_weight(stored.number("max_event_weight")),
      rating_scale(parse_scale(stored.text("rating_scale"))) {
  const auto weights = weights_by_key(stored);
  for (const std::string& name : event_types) types.push_back(event_type(name, weights));
}

const EventType& Rules::type(store::TypeId id) const {
  static const EventType view;
  const auto index = static_cast<std::size_t>(id);
  return index < types.size() ? types[index] : view;
}

Signal Rules::signal(const store::Event& event) const {
  const EventType& kind = type(event.type);
  Signal signal{.meaning = kind.meaning, .weight = kind.weight};
  if (signal.undoes() || kind.meaning == Meaning::dislike) return signal;
  if (event.quantity < 0) {
    return {.meaning = kind.meaning == Meaning::cart ? Meaning::cart_removal : Meaning::refund};
  }
  if (event.weight < 0) return {.meaning = Meaning::dislike, .weight = event.weight};
  if (event.rating != 0 && kind.weight > 0) signal = rated(signal, event.rating, rating_scale);
  if (event.weight == 0 || signal.meaning > Meaning::purchase) return signal;
  signal.weight = own_weight(event.weight, max_event_weight);
  if (event.weight > 1) signal.meaning = std::max(signal.meaning, Meaning::like);
  return signal;
}

TypeChoice::TypeChoice(const Rules& rules, std::optional<std::span<const std::string>> names) {
  if (!names) return;
  std::set<std::string> wanted;
  for (const std::string& name : *names) wanted.insert(main_name(name));
  for (const EventType& type : rules.types) chosen_.push_back(wanted.contains(type.main_name));
}

}  // namespace footpath::sessions
