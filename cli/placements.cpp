// What was shown and how it did: experiment, results.
#include <fmt/core.h>

#include "options.hpp"
#include "results.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

Flags experiment_flags() {
  return {
      {"--placement", "NAME", "Where it runs, as queries name it"},
      {"--arm", "NAME=QUERY", "An arm, with its query's defaults as JSON; the first is the control",
       Flag::Kind::repeated},
      {"--goal", "clicks|conversions", "What the arms are judged by, if not clicks"},
      {"--stop", "", "End the experiment; its results stay", Flag::Kind::boolean}};
}

Json arm_in(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) {
    throw UsageError(
        R"(--arm takes NAME=QUERY, as in --arm 'control={}' --arm 'fresh={"model": "newest"}')");
  }
  return {{"name", text.substr(0, equals)},
          {"query", to_object(text.substr(equals + 1), "--arm", R"('fresh={"model": "newest"}')")}};
}

std::string state_of(const Json& experiment) {
  return fmt::format("The experiment {} at {} {}.", brief(experiment.at("experiment")),
                     brief(experiment.at("placement")),
                     experiment.at("stopped").is_null() ? "is running" : "has stopped");
}

void run_experiment(const Arguments& arguments) {
  const std::string& name = arguments.operands[1];
  Json definition = Json::object();
  copy_text(arguments, "--placement", definition, "placement");
  copy_text(arguments, "--goal", definition, "goal");
  for (const std::string& arm : arguments.values("--arm"))
    definition["arms"].push_back(arm_in(arm));
  if (arguments.is_on("--stop") && !definition.empty())
    throw UsageError("--stop takes only the experiment's name");
  const Database database(arguments);
  const Json experiment = arguments.is_on("--stop")
                              ? call(footpath_stop_experiment, database.get(), name.c_str())
                              : call(footpath_start_experiment, database.get(), name.c_str(),
                                     to_text(definition).c_str());
  print_result(arguments, experiment, state_of(experiment));
}

Flags results_flags() {
  return {{"--experiment", "NAME", "Compare this experiment's arms"},
          {"--by", "position|model|day", "Break each placement down; --json has all three"}};
}

Row count_headings(Row row) {
  row.insert(row.end(), {"impressions", "clicks", "click rate", "conversions", "conversion rate"});
  return row;
}

Row count_cells(Row row, const Json& counts) {
  const auto percent = [&](const char* key) {
    return fmt::format("{:.2f}%", 100 * counts.at(key).get<double>());
  };
  row.insert(row.end(), {with_commas(counts.at("impressions")), with_commas(counts.at("clicks")),
                         percent("click_rate"), with_commas(counts.at("conversions")),
                         percent("conversion_rate")});
  return row;
}

void print_placements(const Json& results, const std::string& by) {
  std::vector<Row> rows{count_headings(by.empty() ? Row{"placement"} : Row{"placement", by})};
  for (const Json& placement : results.at("placements")) {
    const std::string name = placement.at("placement");
    if (by.empty()) rows.push_back(count_cells({name}, placement));
    for (const Json& part : placement.value(by + "s", Json()))
      rows.push_back(count_cells({name, brief(part.at(by))}, part));
  }
  if (rows.size() > 1) {
    print_table(rows);
  } else {
    print_line("Nothing was shown yet. A query with a placement is stored as an impression.");
  }
  for (const Json& experiment : results.at("experiments")) {
    print_line(state_of(experiment));
  }
}

void print_arms(const Json& results) {
  std::vector<Row> rows{
      {"arm", "users", "impressions", "clicks", "conversions", "rate", "from the control"}};
  for (const Json& arm : results.at("arms")) {
    const Json& interval = arm.at("interval");
    rows.push_back({arm.at("arm"), with_commas(arm.at("users")), with_commas(arm.at("impressions")),
                    with_commas(arm.at("clicks")), with_commas(arm.at("conversions")),
                    fmt::format("{:.4f}", arm.at("rate").get<double>()),
                    interval.is_null()
                        ? ""
                        : fmt::format("{:+.4f} to {:+.4f}", interval[0].get<double>(),
                                      interval[1].get<double>())});
  }
  print_table(rows);
  print_line(results.at("text").get<std::string>());
}

void run_results(const Arguments& arguments) {
  const std::string by = arguments.value("--by").value_or("");
  if (arguments.has("--by") &&
      (arguments.has("--experiment") || (by != "position" && by != "model" && by != "day"))) {
    throw UsageError("--by takes position, model or day, and does not go with --experiment");
  }
  Json options = Json::object();
  copy_text(arguments, "--experiment", options, "experiment");
  const Database database(arguments);
  print_result(arguments, call(footpath_results, database.get(), to_text(options).c_str()),
               [&](const Json& results) {
                 results.contains("arms") ? print_arms(results) : print_placements(results, by);
               });
}

}  // namespace

Commands placement_commands() {
  return {
      {.name = "experiment",
       .operands = "DB NAME",
       .least = 2,
       .most = 2,
       .summary = "Start or stop an A/B test at a placement",
       .details =
           "Each user is put in one arm, whose keys stand in for those that a query leaves out.",
       .examples =
           {R"(footpath experiment site.db fresh --placement home --arm 'control={}' --arm 'new={"model": "newest"}')",
            "footpath experiment site.db fresh --stop"},
       .flags = experiment_flags,
       .run = run_experiment},
      {.name = "results",
       .operands = "DB",
       .summary = "Count impressions, clicks and conversions",
       .details = "An experiment's results may be looked at as often as you like.",
       .examples = {"footpath results site.db --by position",
                    "footpath results site.db --experiment fresh"},
       .flags = results_flags,
       .run = run_results}};
}

}  // namespace cli
