// The plugins that the engine knows by name, and the parts in which a model is stored.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/host.hpp"
#include "store/models.hpp"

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

inline host::Parts read_plugin_parts(store::Connection& db, const store::ModelRow& row) {
  host::Parts parts;
  for (const std::string& name : store::read_part_names(db, row)) {
    if (!name.starts_with(part::of_plugin)) continue;
    parts[name.substr(part::of_plugin.size())] = store::read_model_part(db, row, name);
  }
  return parts;
}

}  // namespace footpath::engine
