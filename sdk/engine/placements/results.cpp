#include "engine/placements/results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "engine/placements/confidence.hpp"
#include "platform/iso_time.hpp"
#include "store/placement_totals.hpp"

namespace footpath::engine {
namespace {

Json with_counts(Json object, const store::Counts& counts) {
  const auto rate = [&](std::int64_t count) {
    return static_cast<double>(count) /
           static_cast<double>(std::max<std::int64_t>(counts.impressions, 1));
  };
  object.update({{"impressions", counts.impressions},
                 {"clicks", counts.clicks},
                 {"conversions", counts.conversions},
                 {"click_rate", rate(counts.clicks)},
                 {"conversion_rate", rate(counts.conversions)}});
  return object;
}

template <class Key>
Json breakdown(const char* name, const std::map<Key, store::Counts>& parts) {
  Json all = Json::array();
  for (const auto& [key, counts] : parts) all.push_back(with_counts({{name, key}}, counts));
  return all;
}

// Rounded up to two figures, as it is a guess.
std::int64_t roughly(std::int64_t count) {
  std::int64_t step = 1;
  while (count > 100 * step) step *= 10;
  return (count + step - 1) / step * step;
}

std::string sentence_on(const store::Experiment& experiment,
                        std::span<const store::ArmTotals> totals, const Conclusion& conclusion) {
  if (!conclusion.is_split_even) {
    return "The users are not split evenly among the arms, so no result can be trusted. Check "
           "whether one arm's queries fail, or its users' ids change.";
  }
  std::int64_t lacking = 0;
  for (const store::ArmTotals& arm : totals)
    lacking += std::max<std::int64_t>(fewest_users_per_arm - arm.users, 0);
  if (lacking > 0)
    return fmt::format("It is too early to say: at least {} more {} needed.", lacking,
                       lacking == 1 ? "user is" : "users are");
  const char* goal = experiment.counts_conversions ? "conversions" : "clicks";
  if (!conclusion.more_users) return fmt::format("There are no {} yet.", goal);

  const std::string& leader = experiment.arms[conclusion.leader].name;
  std::size_t second = conclusion.leader == 0 ? 1 : 0;
  for (std::size_t at = 0; at < totals.size(); ++at) {
    if (at != conclusion.leader && conclusion.arms[at].rate > conclusion.arms[second].rate)
      second = at;
  }
  const std::string rates =
      fmt::format(R"({:.3g} {} for each impression of a user, against {:.3g} for "{}")",
                  conclusion.arms[conclusion.leader].rate, goal, conclusion.arms[second].rate,
                  experiment.arms[second].name);
  if (conclusion.leader_has_won) return fmt::format("\"{}\" wins, with {}.", leader, rates);
  const std::string lead =
      fmt::format("\"{}\" leads, with {}, but that may be chance.", leader, rates);
  if (conclusion.more_users == 0)
    return lead + " There are enough users to show a lead of 10%, so any lead is probably smaller.";
  return fmt::format("{} About {} more users are needed to tell.", lead,
                     roughly(conclusion.more_users.value_or(0)));
}

}  // namespace

Json describe_experiment(const store::Experiment& experiment) {
  Json arms = Json::array();
  for (const store::Arm& arm : experiment.arms)
    arms.push_back({{"arm", arm.name}, {"query", parse_json(arm.query, "a stored arm")}});
  return {{"experiment", experiment.name},
          {"placement", experiment.placement},
          {"goal", experiment.counts_conversions ? "conversions" : "clicks"},
          {"started", iso_time(experiment.started)},
          {"stopped", experiment.stopped == 0 ? Json() : Json(iso_time(experiment.stopped))},
          {"arms", arms}};
}

Json placement_results(store::Connection& db) {
  struct Placement {
    store::Counts all;
    std::map<std::string, store::Counts> days;
    std::map<std::string, store::Counts> models;
    std::map<std::int64_t, store::Counts> positions;
  };
  std::map<std::string, Placement> placements;
  for (const store::ResultRow& row : store::read_results(db)) {
    Placement& placement = placements[row.placement];
    if (row.position != 0) {
      placement.positions[row.position].add(row.counts);
      continue;
    }
    placement.all.add(row.counts);
    placement.days[row.day].add(row.counts);
    placement.models[row.model].add(row.counts);
  }
  Json report{{"placements", Json::array()}, {"experiments", Json::array()}};
  for (const auto& [name, placement] : placements) {
    report["placements"].push_back(
        with_counts({{"placement", name},
                     {"days", breakdown("day", placement.days)},
                     {"models", breakdown("model", placement.models)},
                     {"positions", breakdown("position", placement.positions)}},
                    placement.all));
  }
  for (const std::string& name : store::experiment_names(db)) {
    if (const auto experiment = store::read_experiment(db, name))
      report["experiments"].push_back(describe_experiment(*experiment));
  }
  return report;
}

Json experiment_results(store::Connection& db, const store::Experiment& experiment) {
  const std::vector<store::ArmTotals> totals = store::read_arm_totals(db, experiment);
  const Conclusion conclusion = conclude(totals);
  Json report = describe_experiment(experiment);
  for (std::size_t at = 0; at < totals.size(); ++at) {
    Json& arm = report["arms"][at];
    const auto& [rate, difference] = conclusion.arms[at];
    arm = with_counts(arm, totals[at].counts);
    arm.update({{"users", totals[at].users},
                {"rate", rate},
                {"interval", difference ? Json{difference->low, difference->high} : Json()}});
  }
  const bool is_open =
      !conclusion.leader_has_won && conclusion.is_split_even && conclusion.more_users;
  report.update(
      {{"winner",
        conclusion.leader_has_won ? Json(experiment.arms[conclusion.leader].name) : Json()},
       {"sample_ratio_mismatch", !conclusion.is_split_even},
       {"more_users", is_open ? Json(roughly(conclusion.more_users.value_or(0))) : Json()},
       {"text", sentence_on(experiment, totals, conclusion)}});
  return report;
}

}  // namespace footpath::engine
