// Fitting models and looking inside them: train, models, clusters.
#include <fmt/core.h>

#include <algorithm>

#include "fit_report.hpp"
#include "options.hpp"
#include "results.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

Flags train_flags() {
  return {{"--model", "NAME", "A plugin, or a stored model to fit again"},
          {"--set", "KEY=VALUE", "A setting of the plugin; `footpath plugins NAME` lists them",
           Flag::Kind::repeated},
          {"--as", "NAME", "Store the model under this name, not the plugin's"},
          {"--types", "TYPE,TYPE", "Learn from events of these types alone, also in updates",
           Flag::Kind::repeated},
          {"--update", "", "Refresh the stored model, from only what changed if it can",
           Flag::Kind::boolean}};
}

void run_train(const Arguments& arguments) {
  Json options = model_option(arguments);
  copy_text(arguments, "--as", options, "as");
  copy_text(arguments, "--update", options, "update");
  if (arguments.has("--types")) options["types"] = names_of(arguments, "--types");
  if (arguments.has("--set")) options["settings"] = pairs_of(arguments, "--set");
  const Database database(arguments);
  const Json report = call_with_progress(footpath_train, database.get(), to_text(options).c_str());
  print_result(arguments, report, print_fit_report);
}

// In the form that --set takes. Without the plugin, no default is known and all are shown.
std::string changed_settings(const Json& model, const Json& plugins) {
  Json settings = model.at("settings");
  for (const Json& plugin : plugins) {
    if (plugin.at("name") != model.at("plugin")) continue;
    for (const Json& declaration : plugin.at("settings")) {
      const auto name = declaration.at("name").get<std::string>();
      if (settings.value(name, Json()) == declaration.at("default")) settings.erase(name);
    }
  }
  std::vector<std::string> pairs;
  for (const auto& [name, value] : settings.items()) pairs.push_back(as_setting(name, value));
  if (!model.value("types", Json()).empty()) pairs.push_back(as_setting("types", model["types"]));
  return pairs.empty() ? "defaults" : joined(pairs, " ");
}

void print_models(const Json& listing, const Json& plugins) {
  std::vector<Row> rows{{"name", "plugin", "bytes", "settings"}};
  for (const Json& model : listing.at("models")) {
    rows.push_back({brief(model.at("name")), brief(model.at("plugin")), brief(model.at("bytes")),
                    changed_settings(model, plugins)});
  }
  if (rows.size() == 1) {
    print_line("No model is stored. `footpath maintain DB` fits one when there are enough events.");
  } else {
    print_table(rows);
  }
  const Json& untrained = listing.at("untrained");
  if (!untrained.empty())
    print_line(fmt::format("These answer without a fit: {}.", brief(untrained)));
}

void run_models(const Arguments& arguments) {
  const Database database(arguments);
  if (const auto name = arguments.value("--drop")) {
    check(footpath_drop_model(database.get(), name->c_str()));
    Json result = call(footpath_models, database.get());
    result["dropped"] = *name;
    print_result(arguments, result, fmt::format("Dropped {}.", *name));
  } else {
    print_result(arguments, call(footpath_models, database.get()), [&](const Json& listing) {
      const Json found = call(footpath_plugins, to_text(plugin_options(arguments)).c_str());
      print_models(listing, found.at("plugins"));
    });
  }
}

// A group of pages is shown by its members, the typical first; a group of users by its pages.
void print_cluster(const Json& members, const Json& typical) {
  const auto has = [](const Json& ids, const Json& id) {
    return std::find(ids.begin(), ids.end(), id) != ids.end();
  };
  if (!typical.empty() && !has(members, typical.front())) {
    print_some("typical", typical, 2);
    return;
  }
  Json ordered = typical;
  for (const Json& member : members) {
    if (!has(typical, member)) ordered.push_back(member);
  }
  print_some("members", ordered, 2);
}

void print_clusters(const Json& listing) {
  std::size_t index = 0;
  for (const Json& cluster : listing.at("clusters")) {
    const Json& members = cluster.at("members");
    std::vector<std::string> facts{counted(members.size(), "member")};
    const Json others = without(cluster, {"members", "size", "typical"});
    for (const auto& [key, value] : others.items()) {
      facts.push_back(label_of(key) + " " + brief(value));
    }
    print_line(fmt::format("Cluster {}: {}", index++, joined(facts, ", ")));
    print_cluster(members, cluster.value("typical", Json::array()));
    print_line("");
  }
  print_line(counted(index, "cluster") + "; --json lists every member.");
  print_outline(listing.value("quality", Json::object()), 2);
}

void run_clusters(const Arguments& arguments) {
  const Database database(arguments);
  print_result(arguments,
               call(footpath_clusters, database.get(), to_text(model_option(arguments)).c_str()),
               print_clusters);
}

}  // namespace

Commands model_commands() {
  return {
      {.name = "train",
       .operands = "DB",
       .summary = "Fit a model",
       .details = "Without --model it fits the default, which answers without a fit but better "
                  "with one. The new model replaces the old in one step, also for other processes.",
       .examples = {"footpath train site.db", "footpath train site.db --update",
                    "footpath train shop.db --types purchase --as orders",
                    "footpath train site.db --model pino --set rank=mean --as pino-mean"},
       .flags = train_flags,
       .run = run_train},
      {.name = "models",
       .operands = "DB",
       .summary = "List the models, or drop a stored one",
       .examples = {"footpath models site.db", "footpath models site.db --drop pino-mean"},
       .flags = [] { return Flags{{"--drop", "NAME", "Remove this model"}}; },
       .run = run_models},
      {.name = "clusters",
       .operands = "DB",
       .summary = "List a model's groups of pages or users",
       .details =
           "Train pagegather or pino for groups of pages, kmeans or cbfo for groups of users.",
       .examples = {"footpath clusters site.db --model pagegather",
                    "footpath clusters site.db --model cbfo --json"},
       .flags = [] { return Flags{model_flag()}; },
       .run = run_clusters}};
}

}  // namespace cli
