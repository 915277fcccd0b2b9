// Checks the events that an application reports, as structs or as JSON.
#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <unordered_set>

#include "engine/writing/changes.hpp"
#include "engine/writing/check_time.hpp"
#include "engine/writing/live_writer.hpp"
#include "error/limits.hpp"
#include "ingest/events/event_lines.hpp"
#include "ingest/values/times.hpp"
#include "text/ascii.hpp"

namespace footpath::engine {
namespace {

std::int64_t spelled_time(std::string_view text) {
  if (const auto time = ingest::TimeReader().read(trimmed(text))) return *time;
  throw Error(
      Code::invalid_argument,
      fmt::format("the time {} is no date, or could be two; write it like 2024-03-05T10:00:00Z",
                  ingest::excerpt(text)));
}

std::string_view given_or_implied_type(const Observation& event) {
  if (!event.type.empty()) return event.type;
  if (event.item.empty()) return "search";
  if (event.quantity == 0) return "";
  return event.quantity < 0 ? "return" : "purchase";
}

// A weight too small to store is no interest, and must not become the type's weight.
float stored_weight(double weight) {
  return weight > 0 && weight < store::zero_weight ? store::zero_weight
                                                   : static_cast<float>(weight);
}

float stored_rating(std::optional<double> rating) {
  if (!rating) return 0;
  return static_cast<float>(*rating) == 0 ? store::zero_rating : static_cast<float>(*rating);
}

ingest::FoundEvent checked_event(const Observation& event) {
  const auto require = [](bool holds, const char* message) {
    if (!holds) throw Error(Code::invalid_argument, message);
  };
  require(!event.user.empty() || !event.session.empty(), "an event needs a user or a session");
  require(!event.item.empty() || !event.text.empty(), "an event needs an item or a search text");
  check_text(event.user, "the user", max_id_bytes);
  check_text(event.session, "the session", max_id_bytes);
  check_text(event.item, "the item", max_id_bytes);
  check_text(event.type, "the type", max_id_bytes);
  check_text(event.text, "the search text", max_search_bytes);
  require(std::abs(event.weight) <= max_weight, "the weight must be within a million of 0");
  require(std::isfinite(static_cast<float>(event.quantity)),
          "the quantity must be a finite number");
  require(std::abs(event.rating.value_or(0)) <= max_weight,
          "the rating must be within a million of 0");
  const bool is_spelled = event.time_text.has_value();
  require(!is_spelled || event.time == 0, "an event has time or time_text, not both");
  const std::int64_t time = is_spelled ? spelled_time(*event.time_text) : event.time;
  check_time(time, "the time");
  return {.user = event.user,
          .session = event.session,
          .item = event.item,
          .type = given_or_implied_type(event),
          .text = event.text,
          .values = {.time = time,
                     .bytes = event.bytes,
                     .weight = stored_weight(event.weight),
                     .quantity = static_cast<float>(event.quantity),
                     .rating = stored_rating(event.rating)},
          .timed = is_spelled || event.time != 0,
          .request = event.request};
}

}  // namespace

void observe(Engine& engine, std::span<const Observation> observations) {
  std::vector<ingest::FoundEvent> events;
  events.reserve(observations.size());
  try {
    for (const Observation& observation : observations)
      events.push_back(checked_event(observation));
  } catch (const Error& error) {
    if (observations.size() == 1) throw;
    throw Error(error.code(), fmt::format("event {} of {}: {}; none was stored", events.size() + 1,
                                          observations.size(), error.what()));
  }
  write_live(engine, events);
}

std::string observe_json(Engine& engine, std::string_view json, const Settings& options) {
  std::unordered_set<std::string> texts;
  std::vector<ingest::FoundEvent> events;
  const auto keep = [&](ingest::FoundEvent event) {
    for (std::string_view* text :
         {&event.user, &event.session, &event.item, &event.type, &event.text, &event.request}) {
      if (!text->empty()) *text = *texts.emplace(*text).first;
    }
    events.push_back(event);
  };
  const Settings stored = default_settings().with_stored(
      store::read_site(*store::Store::Reader(engine.store)).settings);
  const urls::UrlRules rules(stored);
  // What a piece of a stream means must not depend on where it was cut.
  const bool is_list = !options.was_set("first_line") && trimmed(json).starts_with('[');
  const auto warnings = is_list ? ingest::read_event_list(json, rules.secrets(), keep)
                                : ingest::read_event_lines(json, options.integer("first_line"),
                                                           rules.secrets(), keep);
  write_live(engine, events);
  return to_text({{"events", events.size()}, {"warnings", warnings}});
}

}  // namespace footpath::engine
