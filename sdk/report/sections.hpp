// Each section of the report gives the JSON that a script in page/ draws. A page is its number in
// the sheet, and all text has been through shown().
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/engine.hpp"
#include "engine/serving/query.hpp"
#include "error/progress.hpp"
#include "report/sheet.hpp"

namespace footpath::report {

struct Sources {
  engine::Engine& engine;
  const Settings& options;
  const engine::Snapshot& snapshot;
  const Traffic& traffic;
  Sheet& sheet;
  Progress& progress;
  std::vector<std::string> warnings;
  std::size_t pages_listed = 0;  // how many of the traffic's pages busiest_section() had room for
};

Json traffic_section(Sources& sources);
Json imports_section(Sources& sources);
Json busiest_section(Sources& sources);
Json rising_section(Sources& sources);
Json paths_section(Sources& sources);
Json recommendations_section(Sources& sources);
Json index_pages_section(Sources& sources);
Json segments_section(Sources& sources);
Json interests_section(Sources& sources);
Json users_section(Sources& sources);
Json comparison_section(Sources& sources);
Json blend_section(Sources& sources);
Json placements_section(Sources& sources);
Json experiments_section(Sources& sources);

// A section with nothing to show: why, and the command that would fill it.
Json missing(const std::string& reason, const std::string& command);

// Reads the events again, for what the first pass could not know to count.
void for_each_visitor(
    const Sources& sources,
    const std::function<void(const store::Owner&, const store::Timeline&)>& visit);

// Those of the items that the report may name.
std::vector<ItemId> named_pages(const Sources& sources, const Json& items);

// Sections choose models by what their plugins offer, as the engine knows no plugin by name.
using Ability = std::function<bool(const host::Plugin&)>;

// The stored models that have the ability, the last fitted first.
std::vector<std::string> models_with(const Sources& sources, const Ability& ability);
// The command that trains the first installed plugin with the ability.
std::string command_to_train(const Sources& sources, const Ability& ability);

// The model that the options name, or else the one that answers a query that names none.
std::string model_in_use(const Sources& sources);

// A plugin's JSON may have any shape. These give "", 0 or an empty array for what is not there.
std::string text_in(const Json& object, const char* key);
double number_in(const Json& object, const char* key);
const Json& array_in(const Json& object, const char* key);

// Four significant digits, which is all that the page shows.
double rounded(double number);

// The JSON of a model's best hits for a query, as [page, score, the sentence that says why].
Json hits_for(Sources& sources, const engine::Query& query);

}  // namespace footpath::report
