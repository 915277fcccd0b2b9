// The sections on placements and on experiments, with the figures that `results` gives.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>

#include "engine/placements/results.hpp"
#include "report/markup.hpp"
#include "report/sections.hpp"

namespace footpath::report {
namespace {

constexpr std::size_t days_shown = 1000;
constexpr std::size_t positions_shown = 20;

Json counts_row(Json key, const Json& counts) {
  return Json::array(
      {std::move(key), counts.at("impressions"), counts.at("clicks"), counts.at("conversions")});
}

Json counts_rows(std::span<const Json> parts, const char* key) {
  Json rows = Json::array();
  for (const Json& part : parts) rows.push_back(counts_row(part.at(key), part));
  return rows;
}

Json placement_row(const Json& placement) {
  const std::span days = placement.at("days").get_ref<const Json::array_t&>();
  const std::span positions = placement.at("positions").get_ref<const Json::array_t&>();
  return {{"total", counts_row(shown(text_in(placement, "placement"), 80), placement)},
          {"days", counts_rows(days.last(std::min(days.size(), days_shown)), "day")},
          {"positions",
           counts_rows(positions.first(std::min(positions.size(), positions_shown)), "position")}};
}

// An arm's query is left out, as it may name a hidden page.
Json experiment_row(const Json& results) {
  Json arms = Json::array();
  for (const Json& arm : results.at("arms")) {
    arms.push_back({{"counts", counts_row(shown(text_in(arm, "arm"), 80), arm)},
                    {"users", arm.at("users")},
                    {"rate", arm.at("rate")},
                    {"interval", arm.at("interval")}});
  }
  return {{"name", shown(text_in(results, "experiment"), 80)},
          {"placement", shown(text_in(results, "placement"), 80)},
          {"goal", results.at("goal")},
          {"started", results.at("started")},
          {"stopped", results.at("stopped")},
          {"verdict", shown(text_in(results, "text"), 1000)},
          {"arms", std::move(arms)}};
}

}  // namespace

Json placements_section(Sources& sources) {
  auto placements =
      engine::placement_results(sources.snapshot.db()).at("placements").get<Json::array_t>();
  std::ranges::stable_sort(placements, std::greater(),
                           [](const Json& one) { return number_in(one, "impressions"); });
  Json rows = Json::array();
  for (const Json& placement : placements) {
    if (sources.sheet.has_room()) sources.sheet.add_row(rows, placement_row(placement));
  }
  return {{"total", placements.size()}, {"rows", std::move(rows)}};
}

Json experiments_section(Sources& sources) {
  store::Connection& db = sources.snapshot.db();
  const store::Transaction transaction(db, store::Transaction::Kind::read);
  std::vector<std::string> names = store::experiment_names(db);
  std::ranges::reverse(names);
  Json rows = Json::array();
  for (const std::string& name : names) {
    if (!sources.sheet.has_room()) break;
    if (const auto experiment = store::read_experiment(db, name)) {
      sources.sheet.add_row(rows, experiment_row(engine::experiment_results(db, *experiment)));
    }
  }
  return {{"total", names.size()}, {"rows", std::move(rows)}};
}

}  // namespace footpath::report
