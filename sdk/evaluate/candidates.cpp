#include "evaluate/candidates.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "engine/models/model_parts.hpp"
#include "engine/training/train.hpp"
#include "host/calls.hpp"

namespace footpath::evaluate {
namespace {

constexpr std::size_t max_candidates = 1000;

// Reads "a=1,b=2" or "1,2" as any setting of that type is read.
Json read_as(const char* type, const Json& empty, const std::string& name, const Json& value) {
  const Json declarations = Json::array({{{"name", name}, {"type", type}, {"default", empty}}});
  return Settings(to_text(declarations), "the settings for").with({{name, value}}).value(name);
}

Candidate changed(Candidate candidate, const std::string& key, const Json& value) {
  candidate.settings = candidate.settings.with({{key, value}});
  candidate.name +=
      fmt::format("{}{}={}", candidate.name.find(':') == std::string::npos ? ':' : ',', key,
                  value.is_string() ? value.get<std::string>() : to_text(value));
  return candidate;
}

// Such a model is trained under its plugin's name, but that name means the defaults.
bool is_shadowed(const host::Plugins& plugins, const store::ModelRow& row) {
  const host::Plugin* plugin = plugins.find(row.name);
  return plugin != nullptr &&
         (row.plugin != row.name || !row.types.empty() ||
          plugin->defaults.with_stored(row.settings).values() != plugin->defaults.values());
}

Candidate named_candidate(const host::Plugins& plugins, std::span<const store::ModelRow> stored,
                          const std::string& given, std::vector<std::string>& warnings) {
  const auto row = std::ranges::find(stored, given, &store::ModelRow::name);
  if (row != stored.end() && is_shadowed(plugins, *row)) {
    warnings.push_back(fmt::format(R"("{0}" means that plugin's defaults, and not the settings of )"
                                   R"(the stored model; write "{0}:KEY=VALUE" for others)",
                                   given));
  }
  const std::size_t colon = row == stored.end() ? given.find(':') : std::string::npos;
  const std::string name = given.substr(0, colon);
  const engine::ModelChoice choice = engine::choose_model(plugins, stored, name);
  host::recommender_of(choice.plugin);
  Candidate candidate{
      .name = given, .plugin = &choice.plugin, .settings = choice.settings, .types = choice.types};
  if (colon == std::string::npos) return candidate;
  const Json changes = read_as("map", Json::object(), name, given.substr(colon + 1));
  candidate.settings = choice.settings.with(changes);
  for (const auto& change : changes.items()) candidate.own_keys.push_back(change.key());
  return candidate;
}

void add_stored(const host::Plugins& plugins, const store::ModelRow& row, std::string name,
                std::vector<Candidate>& candidates, std::vector<std::string>& warnings) try {
  const host::Plugin& plugin = plugins.get(row.plugin);
  candidates.push_back({.name = std::move(name),
                        .plugin = &plugin,
                        .settings = plugin.defaults.with_stored(row.settings),
                        .types = row.types});
} catch (const Error& error) {
  warnings.push_back(fmt::format("\"{}\" is left out: {}", row.name, error.what()));
}

std::vector<Candidate> every_candidate(const host::Plugins& plugins,
                                       std::span<const store::ModelRow> stored,
                                       std::vector<std::string>& warnings) {
  for (const auto& failure : plugins.failures()) warnings.push_back(failure.message);
  std::vector<Candidate> all;
  for (const host::Plugin& plugin : plugins.all()) {
    if (!plugin.offers(FP_RECOMMENDER)) continue;
    all.push_back({std::string(plugin.name()), &plugin, plugin.defaults});
  }
  for (const store::ModelRow& row : stored) {
    const bool has_plugins_name = plugins.find(row.name) != nullptr;
    if (has_plugins_name && !is_shadowed(plugins, row)) continue;
    add_stored(plugins, row, has_plugins_name ? row.name + " (stored)" : row.name, all, warnings);
  }
  if (all.empty()) throw Error(Code::not_found, "no plugin that recommends is installed");
  return all;
}

// Each candidate that has the setting becomes one for each value.
std::vector<Candidate> varied(const std::vector<Candidate>& candidates, const std::string& key,
                              const Json& values) {
  if (values.empty()) {
    throw Error(Code::invalid_argument, fmt::format("the sweep of \"{}\" has no values", key));
  }
  std::vector<Candidate> all;
  std::vector<std::string> known;
  for (const Candidate& candidate : candidates) {
    for (const auto& setting : candidate.settings.values().items()) known.push_back(setting.key());
    if (!candidate.settings.takes(key) || std::ranges::count(candidate.own_keys, key) > 0) {
      all.push_back(candidate);
      continue;
    }
    if (all.size() + values.size() > max_candidates) {
      throw Error(Code::limit, fmt::format("the sweep makes more than {} models; give fewer values",
                                           max_candidates));
    }
    for (const Json& value : values) all.push_back(changed(candidate, key, value));
  }
  if (std::ranges::none_of(candidates,
                           [&](const Candidate& one) { return one.settings.takes(key); })) {
    throw Error(Code::invalid_argument, fmt::format("none of the models has the setting \"{}\"{}",
                                                    key, suggest(key, known)));
  }
  return all;
}

}  // namespace

std::vector<Candidate> choose_candidates(const host::Plugins& plugins,
                                         std::span<const store::ModelRow> stored,
                                         const Settings& options,
                                         std::vector<std::string>& warnings) {
  std::vector<Candidate> all;
  for (const std::string& name : options.list("models")) {
    all.push_back(named_candidate(plugins, stored, name, warnings));
  }
  if (all.empty()) all = every_candidate(plugins, stored, warnings);
  for (const auto& [key, value] : options.value("settings").items()) {
    all = varied(all, key, Json::array({value}));
  }
  for (const auto& [key, values] : options.value("sweep").items()) {
    all =
        varied(all, key, values.is_array() ? values : read_as("list", Json::array(), key, values));
  }
  return all;
}

std::vector<Candidate> stored_candidates(const host::Plugins& plugins,
                                         std::span<const store::ModelRow> stored,
                                         std::vector<std::string>& warnings) {
  std::vector<Candidate> all;
  for (const store::ModelRow& row : stored) add_stored(plugins, row, row.name, all, warnings);
  const host::Plugin* fallback = plugins.find(engine::fallback_plugin);
  if (fallback != nullptr && std::ranges::count(all, fallback, &Candidate::plugin) == 0) {
    all.push_back({engine::fallback_plugin, fallback, fallback->defaults});
  }
  return all;
}

void add_yardstick(const host::Plugins& plugins, std::vector<Candidate>& candidates,
                   std::vector<std::string>& warnings) {
  const host::Plugin* plugin = plugins.find(engine::yardstick_plugin);
  if (plugin == nullptr) {
    warnings.push_back(fmt::format("there is no yardstick, as the plugin \"{}\" is missing",
                                   engine::yardstick_plugin));
    return;
  }
  auto found = std::ranges::find_if(candidates, [&](const Candidate& one) {
    return one.plugin == plugin && one.types.empty() &&
           one.settings.values() == plugin->defaults.values();
  });
  if (found == candidates.end()) {
    found = candidates.insert(found, {engine::yardstick_plugin, plugin, plugin->defaults});
  }
  found->is_yardstick = true;
}

}  // namespace footpath::evaluate
