#include "engine/placements/experiments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "engine/placements/results.hpp"
#include "engine/serving/recommend.hpp"
#include "error/limits.hpp"
#include "platform/clock.hpp"
#include "store/experiments.hpp"

namespace footpath::engine {
namespace {

constexpr std::size_t most_arms = 100;

void require_of_definition(bool holds, const std::string& fault) {
  if (!holds) throw Error(Code::invalid_argument, fault);
}

void require_keys(const Json& object, const char* what, const std::vector<std::string>& known) {
  require_of_definition(object.is_object(), fmt::format("{} must be a JSON object", what));
  for (const auto& entry : object.items()) {
    if (std::ranges::count(known, entry.key()) > 0) continue;
    require_of_definition(
        false, fmt::format("{} has the unknown key \"{}\"{}", what, store::shortened(entry.key()),
                           suggest(entry.key(), known)));
  }
}

std::string name_in(const Json& object, const char* key, const std::string& what) {
  require_of_definition(object.contains(key) && object.at(key).is_string(),
                        what + " must be given, as text");
  std::string name = object.at(key);
  check_id(name, what);
  return name;
}

store::Arm checked_arm(const Json& given) {
  require_keys(given, "an arm", {"name", "query"});
  const Json query = given.value("query", Json());
  return {name_in(given, "name", "an arm's name"), query.is_null() ? "{}" : to_text(query)};
}

// So that a missing model fails now, and not for half of the users.
void try_arm(Engine& engine, const store::Arm& arm) try {
  const Query query = parse_query(arm.query);
  for (const char* key : {"user", "session", "session_id", "placement", "offset"}) {
    require_of_definition(!Json::parse(arm.query).contains(key),
                          fmt::format("\"{}\" is for each query to give", key));
  }
  recommend(engine, query, Paging::none);
} catch (const Error& error) {
  throw Error(error.code(),
              fmt::format("the arm \"{}\": {}", store::shortened(arm.name), error.what()));
}

store::Experiment checked_experiment(const std::string& name, const Json& definition) {
  check_id(name, "the experiment's name");
  require_keys(definition, "the experiment", {"placement", "arms", "goal"});
  const Json goal = definition.value("goal", Json());
  require_of_definition(goal.is_null() || goal == "clicks" || goal == "conversions",
                        R"(the goal must be "clicks" or "conversions")");
  store::Experiment experiment{.name = name,
                               .placement = name_in(definition, "placement", "the placement"),
                               .counts_conversions = goal == "conversions",
                               .started = clock_time()};
  const Json arms = definition.value("arms", Json());
  require_of_definition(
      arms.is_array() && arms.size() >= 2 && arms.size() <= most_arms,
      fmt::format("an experiment needs a list of 2 to {} arms, of which the first is the control",
                  most_arms));
  for (const Json& given : arms) {
    store::Arm arm = checked_arm(given);
    require_of_definition(std::ranges::count(experiment.arms, arm.name, &store::Arm::name) == 0,
                          fmt::format("two arms are named \"{}\"", store::shortened(arm.name)));
    experiment.arms.push_back(std::move(arm));
  }
  return experiment;
}

store::Experiment required_experiment(store::Connection& db, const std::string& name) {
  if (auto experiment = store::read_experiment(db, name)) return std::move(*experiment);
  throw Error(Code::not_found,
              fmt::format("there is no experiment \"{}\"{}", store::shortened(name),
                          suggest(name, store::experiment_names(db))));
}

// Starting the same one again does nothing, even if it has stopped, so that an application may
// start its experiment whenever it starts itself.
bool is_stored_already(store::Connection& db, const store::Experiment& wanted) {
  const auto stored = store::read_experiment(db, wanted.name);
  if (!stored) return false;
  require_of_definition(
      stored->placement == wanted.placement && stored->arms == wanted.arms &&
          stored->counts_conversions == wanted.counts_conversions,
      fmt::format("there is another experiment named \"{}\"; choose a new name", wanted.name));
  return true;
}

}  // namespace

std::string start_experiment(Engine& engine, const std::string& name, std::string_view definition) {
  const store::Experiment experiment =
      checked_experiment(name, parse_json(definition, "the experiment"));
  if (!is_stored_already(*store::Store::Reader(engine.store), experiment)) {
    for (const store::Arm& arm : experiment.arms) try_arm(engine, arm);
  }
  Json report;
  engine.store.write([&](store::Connection& db) {
    if (!is_stored_already(db, experiment)) {
      if (const auto other = store::running_experiment(db, experiment.placement)) {
        require_of_definition(
            false, fmt::format(R"(the experiment "{}" is running at "{}"; stop it first)",
                               other->name, other->placement));
      }
      store::put_experiment(db, experiment);
    }
    report = describe_experiment(required_experiment(db, name));
  });
  if (!report.at("stopped").is_null()) {
    engine.warnings.add(fmt::format(
        "the experiment \"{}\" has stopped, and stays so; choose a new name to run it again",
        name));
  }
  return to_text(report);
}

std::string stop_experiment(Engine& engine, const std::string& name) {
  check_id(name, "the experiment's name");
  Json report;
  engine.store.write([&](store::Connection& db) {
    store::stop_experiment(db, name, clock_time());
    report = describe_experiment(required_experiment(db, name));
  });
  return to_text(report);
}

std::string results(Engine& engine, const Settings& options) {
  const store::Store::Reader reader(engine.store);
  const store::Transaction snapshot(*reader, store::Transaction::Kind::read);
  if (!options.was_set("experiment")) return to_text(placement_results(*reader));
  return to_text(
      experiment_results(*reader, required_experiment(*reader, options.text("experiment"))));
}

}  // namespace footpath::engine
