#include "ingest/events/findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "ingest/values/numbers.hpp"
#include "platform/iso_time.hpp"
#include "settings/settings.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

bool is_any_of(std::string_view id, std::span<const std::string_view> names) {
  return std::ranges::any_of(names, [&](std::string_view name) { return same_letters(id, name); });
}

// These can be somebody's real id, so they are doubted only where they have most of the events.
bool may_be_placeholder(std::string_view id) {
  static constexpr auto names =
      std::to_array<std::string_view>({"0", "-1", "anon", "anonymous", "guest", "unknown",
                                       "default", "false", "00000000-0000-0000-0000-000000000000"});
  return is_placeholder(id) || is_any_of(id, names);
}

// As it was written, and not with the digits that widening adds.
double shown_number(float value, float zero) {
  return value == zero ? 0 : parse_number(fmt::format("{}", value)).value_or(value);
}

}  // namespace

bool is_placeholder(std::string_view id) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"undefined", "[object object]", "nil", "<nil>", "<na>", "(null)", "(none)", "(not set)"});
  return !id.empty() && (is_missing(id) || is_any_of(id, names));
}

void Findings::add_to_sample(const FoundEvent& event) {
  Json row{{"type", event.type.empty() ? "view" : event.type}};
  for (const auto& [key, text] : {std::pair{"user", event.user},
                                  {"session", event.session},
                                  {"item", event.item},
                                  {"text", event.text}}) {
    if (!text.empty()) row[key] = text;
  }
  if (event.timed) row["time"] = iso_time(event.values.time);
  const store::Event& values = event.values;
  if (values.weight != 0) row["weight"] = shown_number(values.weight, store::zero_weight);
  if (values.rating != 0) row["rating"] = shown_number(values.rating, store::zero_rating);
  if (values.quantity != 0) row["quantity"] = shown_number(values.quantity, 0);
  sample_.push_back(to_text(row));
}

void Findings::count_type(std::string_view type, std::uint64_t events) {
  if (events > 0) types_[std::string(type)] += events;
}

void Findings::count_owner(const store::Block& block) {
  events_of_file_ += block.events.size();
  const std::string& owner = block.user.empty() ? block.session : block.user;
  if (!block.from_log && may_be_placeholder(owner)) placeholders_[owner] += block.events.size();
}

void Findings::end_file(FileReport& file) {
  constexpr std::uint64_t fewest_events = 10;
  for (const auto& [id, events] : placeholders_) {
    if (2 * events <= events_of_file_ || events < fewest_events) continue;
    file.warn(fmt::format(
        "{} of {} events are by {}, which counts as one person; if it means no one, leave such "
        "cells empty and give those rows a session",
        events, events_of_file_, excerpt(id)));
  }
  placeholders_.clear();
  events_of_file_ = 0;
}

void Findings::add_to(Json& report) const {
  constexpr std::size_t most_types = 30;
  std::vector<std::pair<std::string, std::uint64_t>> types(types_.begin(), types_.end());
  std::ranges::stable_sort(types, std::greater(), [](const auto& type) { return type.second; });
  if (types.size() > most_types) {
    report["warnings"].push_back(fmt::format(
        "there are {} types of event; if that column holds something else, leave it out with "
        "--columns type=",
        types.size()));
    types.resize(most_types);
  }
  report["types"] = report["sample"] = Json::array();
  for (const auto& [type, events] : types) {
    report["types"].push_back({{"type", type}, {"events", events}});
  }
  for (const std::string& row : sample_) report["sample"].push_back(Json::parse(row));
}

}  // namespace footpath::ingest
