// Comparing models on held-out sessions.
#include <fmt/core.h>

#include <algorithm>

#include "options.hpp"
#include "results.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

struct MetricColumn {
  const char* key;
  const char* heading;
};

// The first decides the order of the rows.
std::vector<MetricColumn> metric_columns(const Json& report) {
  if (report.at("protocol") == "halves") {
    return {{"effectiveness", "effectiveness"},
            {"applicability", "applicability"},
            {"correctness", "correctness"},
            {"accuracy", "accuracy"},
            {"coverage", "coverage"}};
  }
  return {{"mrr", "MRR"},
          {"hit_rate", "hit rate"},
          {"ndcg", "NDCG"},
          {"catalogue_coverage", "catalogue"}};
}

// The longer arm of the interval, as it need not be even.
std::string with_margin(const Json& model, const char* metric) {
  const double value = model.at(metric);
  const Json& interval = model.at("intervals").at(metric);
  const double margin =
      std::max(value - interval.at(0).get<double>(), interval.at(1).get<double>() - value);
  return fmt::format("{:.3f} ±{:.3f}", value, margin);
}

std::string describe_fit(const Json& report) {
  if (report.at("protocol") == "replay") {
    return fmt::format("Fitted on the first {} of {}; the rest were replayed in order of time.",
                       brief(report.at("training_views")), counted(report.at("views"), "view"));
  }
  const std::string sessions = counted(report.at("sessions"), "session");
  return report.at("split") == "time"
             ? fmt::format("Fitted on the first {} of {}.", brief(report.at("training_sessions")),
                           sessions)
             : fmt::format("Fitted in {} folds of {}.", brief(report.at("folds")), sessions);
}

void print_course(const Json& report) {
  print_line(describe_fit(report));
  print_line(fmt::format("Protocol {}: {} for {} each, from {}{}.", brief(report.at("protocol")),
                         counted(report.at("queries"), "request"), counted(report.at("k"), "item"),
                         report.at("sampled") == true ? "a sample of " : "",
                         counted(report.at("asked_sessions"), "held-out session")));
}

void print_comparison(const Json& report) {
  const std::vector<MetricColumn> columns = metric_columns(report);
  std::vector<const Json*> models;
  for (const Json& model : report.at("models")) models.push_back(&model);
  std::ranges::stable_sort(models, std::greater(), [&](const Json* model) {
    return model->at(columns.front().key).get<double>();
  });
  std::vector<Row> rows{{"model"}};
  for (const MetricColumn& column : columns) rows.front().emplace_back(column.heading);
  rows.front().insert(rows.front().end(), {"fit s", "query ms"});
  for (const Json* model : models) {
    Row& row = rows.emplace_back(Row{brief(model->at("model"))});
    if (model->contains("yardstick")) row.front() += " (yardstick)";
    for (const MetricColumn& column : columns) row.push_back(with_margin(*model, column.key));
    row.push_back(fmt::format("{:.2f}", model->at("fit_seconds").get<double>()));
    row.push_back(fmt::format("{:.3f}", model->at("latency_ms").at("median").get<double>()));
  }
  print_course(report);
  print_line("");
  print_table(rows);
  print_line("");
  print_line("Best first. ± spans a 95% confidence interval; --json has every metric.");
}

Flags evaluate_flags() {
  Flags flags{{"--model", "NAME",
               "A plugin or stored model, as NAME or NAME:KEY=VALUE,...; may be repeated",
               Flag::Kind::repeated},
              {"--set", "KEY=VALUE", "A setting for the models that have it; may be repeated",
               Flag::Kind::repeated},
              {"--sweep", "KEY=A,B", "Try a setting at each of these values; may be repeated",
               Flag::Kind::repeated}};
  add_declared_flags(flags, "evaluate", "Options", {"models", "settings", "sweep"});
  std::ranges::find(flags, "--k", &Flag::name)->letter = "-k";
  return flags;
}

void run_evaluate(const Arguments& arguments) {
  Json options = declared_options(arguments, "evaluate");
  copy_list(arguments, "--model", options, "models");
  options["settings"] = pairs_of(arguments, "--set");
  options["sweep"] = pairs_of(arguments, "--sweep");
  if (options["sweep"].size() < arguments.values("--sweep").size()) {
    throw UsageError("--sweep names a setting twice; give all its values at once, as KEY=A,B");
  }
  const Database database(arguments);
  print_result(arguments,
               call_with_progress(footpath_evaluate, database.get(), to_text(options).c_str()),
               print_comparison);
}

}  // namespace

Commands evaluate_commands() {
  return {{.name = "evaluate",
           .operands = "DB",
           .summary = "Compare models on held-out events",
           .details =
               "Without --model it compares every installed plugin and stored model. Each "
               "is fitted afresh, and the stored models are left alone. Where events have times, "
               "the latest are replayed, with `trending` as a yardstick.",
           .examples = {"footpath evaluate site.db",
                        "footpath evaluate site.db --model pino --model pino:rank=mean",
                        "footpath evaluate site.db --model pino --sweep max_dist=3,7,20",
                        "footpath evaluate site.db --protocol halves --folds 10"},
           .flags = evaluate_flags,
           .run = run_evaluate}};
}

}  // namespace cli
