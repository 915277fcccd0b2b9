// The plugins that the engine knows by name, and the parts in which a model is stored.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/calls.hpp"
#include "store/models.hpp"
#include "store/records.hpp"

namespace footpath::engine {

inline constexpr const char* default_plugin = "auto";
inline constexpr const char* fallback_plugin = "popular";
inline constexpr const char* yardstick_plugin = "trending";

namespace part {
inline constexpr const char* items = "items";  // the ItemId of each item number
inline constexpr const char* model = "model";
inline constexpr const char* state = "state";
// Fitted on the same sessions, so that one fit replaces both and neither outlives the other.
inline constexpr const char* fallback = "fallback";
inline constexpr const char* fallback_state = "fallback_state";
// Comes before each name that the plugin chose.
inline constexpr std::string_view of_plugin = "model/";
}  // namespace part

// The plugins that answer without a fit, less those whose name a stored model has.
inline std::vector<store::ModelRow> untrained_models(const host::Plugins& plugins,
                                                     std::span<const store::ModelRow> stored) {
  std::vector<store::ModelRow> rows;
  for (const host::Plugin& plugin : plugins.all()) {
    const std::string name(plugin.name());
    if (plugin.stands_alone() && std::ranges::count(stored, name, &store::ModelRow::name) == 0) {
      rows.push_back({.name = name, .plugin = name, .settings = "{}", .report = "{}"});
    }
  }
  return rows;
}

// What answers queries.
struct StoredModel {
  StoredModel() = default;
  // Throws if it is damaged.
  StoredModel(store::Store& store, store::Connection& db, const store::ModelRow& row);

  std::vector<store::ItemId> items;
  SharedBytes model;
  SharedBytes fallback;  // empty if it has none
  host::Parts parts;
};

// Stores a model, as store::publish_model() does. It throws if the plugin cannot load it, since it
// must then not replace one that works.
[[nodiscard]] bool publish_fitted(store::Store& store, const host::Environment& environment,
                                  const store::ModelRow& row, std::span<const store::ItemId> items,
                                  host::Fitted model, const host::Fitted& fallback,
                                  std::span<const std::string> users, Progress& progress);

}  // namespace footpath::engine
