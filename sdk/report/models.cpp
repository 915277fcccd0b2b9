// The sections that compare the models, and say what the default one chose.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "engine/models/model_parts.hpp"
#include "evaluate/evaluate.hpp"
#include "report/markup.hpp"
#include "report/sections.hpp"

namespace footpath::report {
namespace {

constexpr int most_queries = 10'000;

Json contestant_row(const Json& result) {
  Json row{{"name", shown(text_in(result, "model"), 80)}};
  if (result.contains("yardstick")) row["yardstick"] = true;
  for (const char* metric : {"mrr", "hit_rate", "ndcg"}) {
    const Json& interval = result.at("intervals").at(metric);
    row[metric] = {rounded(result.at(metric)), rounded(interval.at(0)), rounded(interval.at(1))};
  }
  return row;
}

}  // namespace

Json comparison_section(Sources& sources) {
  const std::string& which = sources.options.text("compare");
  if (which == "none") {
    return missing("The comparison was left out.", "footpath report DB -o FILE --compare stored");
  }
  if (which == "stored" && store::read_models(sources.snapshot.db()).empty()) {
    return missing("No model is fitted yet.", "footpath train DB");
  }
  Json results;
  try {
    results = evaluate::compare_models(
        sources.engine, evaluate::default_options().with({{"max_queries", most_queries}}),
        sources.progress,
        which == "stored" ? evaluate::Models::stored : evaluate::Models::by_options);
  } catch (const Error& error) {
    if (error.code() != Code::bad_input) throw;
    return missing("There are too few sessions to hold any out.", "footpath import DB FILE");
  }
  Json rows = Json::array();
  for (const Json& result : results.at("models")) {
    if (sources.sheet.has_room()) sources.sheet.add_row(rows, contestant_row(result));
  }
  for (const Json& warning : results.at("warnings")) {
    sources.warnings.push_back(fmt::format("comparison: {}", warning.get<std::string>()));
  }
  return {{"protocol", results.at("protocol")},
          {"k", results.at("k")},
          {"in_use", which == "stored" ? shown(model_in_use(sources), 80) : ""},
          {"queries", results.at("queries")},
          {"sessions", results.at("asked_sessions")},
          {"rows", rows}};
}

Json blend_section(Sources& sources) {
  const auto models = store::read_models(sources.snapshot.db());
  const auto model = std::find_if(models.rbegin(), models.rend(), [](const store::ModelRow& row) {
    return row.plugin == engine::default_plugin;
  });
  if (model == models.rend())
    return missing("The default model is not fitted.", "footpath train DB");
  const Json report = parse_json(model->report, "a stored model's report");
  Json rows = Json::array();
  for (const Json& member : array_in(report, "members")) {
    if (!sources.sheet.has_room()) break;
    const std::string name = text_in(member, "name");
    const host::Plugin* plugin = sources.engine.plugins.find(name);
    Json row{{"name", shown(name, 80)},
             {"description", plugin == nullptr ? "" : shown(plugin->entry->description, 120)},
             {"role", shown(text_in(member, "role"))}};
    if (member.contains("gain")) row["gain"] = number_in(member, "gain");
    // The trial's own MRR would only be mistaken for that of the comparison.
    if (const double blended = number_in(report, "mrr");
        blended > 0 && member.contains("mrr_alone")) {
      row["alone"] = rounded(number_in(member, "mrr_alone") / blended);
    }
    sources.sheet.add_row(rows, std::move(row));
  }
  return {
      {"model", shown(model->name)}, {"ranker", shown(text_in(report, "ranker"))}, {"rows", rows}};
}

}  // namespace footpath::report
