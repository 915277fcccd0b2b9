// The ways in which data gets into a database.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "engine/engine.hpp"
#include "engine/site/rules.hpp"
#include "store/records.hpp"

namespace footpath::engine {

// footpath_event says what each field means. Empty text is absent.
struct Observation {
  std::string_view user;
  std::string_view session;
  std::string_view item;
  std::string_view type;
  std::string_view text;
  std::int64_t time = 0;
  double weight = 0;
  std::uint32_t bytes = 0;
  std::optional<std::string_view> time_text;
  double quantity = 0;
  std::optional<double> rating;
  std::string_view request;
};

void observe(Engine& engine, std::span<const Observation> observations);

// `options` are those of "observe_json". Returns the report.
std::string observe_json(Engine& engine, std::string_view json, const Settings& options);

// The stored settings after some changes. Throws if one is wrong.
Rules changed_rules(Engine& engine, const Json& changes);

// `changes` is a JSON object, or empty. Returns all the settings then in force.
std::string configure(Engine& engine, std::string_view changes);

void put_items(Engine& engine, std::span<const store::ItemChange> changes);
// `json` is as footpath_put_items_json() takes it. Returns the report.
std::string put_items_json(Engine& engine, std::string_view json);
void delete_items(Engine& engine, std::span<const std::string> items);
void put_users(Engine& engine, std::span<const store::UserChange> changes);
void merge_users(Engine& engine, const std::string& visitor, const std::string& user);

}  // namespace footpath::engine
