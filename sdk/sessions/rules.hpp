// The stored settings that say what a session is, and what an event weighs.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sessions/event_types.hpp"
#include "settings/settings.hpp"
#include "store/records.hpp"

namespace footpath::sessions {

// In the form that Settings takes.
std::string_view setting_declarations();

// What one event says, by its type, weight, quantity and rating.
struct Signal {
  Meaning meaning = Meaning::view;
  bool is_cancelled = false;
  float weight = 0;

  [[nodiscard]] float interest() const { return is_cancelled || weight < 0 ? 0 : weight; }
  // Whether it lifts an earlier dislike. A purchase does even if it is returned.
  [[nodiscard]] bool approves() const { return meaning != Meaning::view && weight > 0; }
  [[nodiscard]] bool undoes() const {
    return meaning == Meaning::refund || meaning == Meaning::cart_removal;
  }
};

struct RatingScale {
  double worst;
  double best;
};

struct Rules {
  // `event_types` are by TypeId. Throws if a weight or the rating scale cannot be read.
  Rules(const Settings& stored, std::span<const std::string> event_types);

  [[nodiscard]] const EventType& type(store::TypeId id) const;
  [[nodiscard]] Signal signal(const store::Event& event) const;

  std::int64_t gap;           // milliseconds
  std::int64_t max_duration;  // milliseconds; 0 is no limit
  bool complete_paths;
  bool drop_repeats;
  std::size_t machine_run;
  std::size_t min_length;
  std::size_t min_support;
  std::size_t min_visitor_views;
  std::size_t max_views_per_user;  // of one item; 0 is no limit
  double max_event_weight;         // 0 is no limit
  RatingScale rating_scale;
  std::vector<EventType> types;  // by TypeId
};

// Some of the event types, or all of them.
class TypeChoice {
 public:
  TypeChoice() = default;
  // Names match by main_name(). Without a list it has all.
  TypeChoice(const Rules& rules, std::optional<std::span<const std::string>> names);
  // For the list in a model's row, which is empty for all.
  static TypeChoice of_model(const Rules& rules, std::span<const std::string> names) {
    return names.empty() ? TypeChoice() : TypeChoice(rules, names);
  }

  [[nodiscard]] bool is_all() const { return chosen_.empty(); }
  [[nodiscard]] bool has(store::TypeId type) const {
    const auto index = static_cast<std::size_t>(type);
    return is_all() || (index < chosen_.size() && chosen_[index]);
  }

 private:
  std::vector<bool> chosen_;  // by TypeId, of which there is always one
};

}  // namespace footpath::sessions
