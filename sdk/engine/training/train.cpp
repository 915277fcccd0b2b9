#include "engine/training/train.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>
#include <optional>

#include "engine/models/model_parts.hpp"
#include "engine/privacy/privacy.hpp"
#include "engine/training/chosen_types.hpp"
#include "engine/training/dataset.hpp"
#include "engine/training/deferral.hpp"
#include "error/limits.hpp"
#include "platform/heap.hpp"
#include "store/erasure.hpp"
#include "store/items.hpp"

namespace footpath::engine {
namespace {

const store::ModelRow* find_row(std::span<const store::ModelRow> rows, std::string_view name) {
  const auto found = std::ranges::find(rows, name, &store::ModelRow::name);
  return found == rows.end() ? nullptr : &*found;
}

// Null if it is missing, or is the model itself.
const host::Plugin* fallback_for(const host::Plugins& plugins, const host::Plugin& plugin) {
  const host::Plugin* fallback = plugins.find(fallback_plugin);
  return fallback == &plugin ? nullptr : fallback;
}

struct TrainingPlan {
  std::string name;
  ModelChoice choice;
  const store::ModelRow* earlier;  // the stored model of this name and plugin, if any
  const host::Plugin* fallback;
  std::int64_t replaces = 0;  // as ModelRow::id, if this is only to stand in for a model
};

struct Training {
  host::Fitted model;
  host::Fitted fallback;
  std::vector<ItemId> items;
  std::vector<std::string> users;
  Json report;
  std::int64_t earliest_ahead = store::never;  // as in Dataset
};

// A model from a cluster has learned from events that this file lacks. Unless `auto` is stored, a
// fit under another name would also take its place as the default.
void keep_models_of_clusters(store::Connection& db, const TrainingPlan& plan,
                             const Settings& options) {
  const std::vector<store::ModelRow> stored = store::read_models(db);
  const std::int64_t events = store::read_revisions(db).events;
  const bool is_unnamed = options.text("model").empty() && options.text("as").empty();
  const bool displaces_default =
      find_row(stored, default_plugin) == nullptr && (is_unnamed || events == 0);
  for (const store::ModelRow& row : stored) {
    const bool displaces = row.name == plan.name || (displaces_default && &row == &stored.back());
    if (!displaces || !was_fitted_in_shards(row)) continue;
    const std::int64_t views = Json::parse(row.report).value("views", std::int64_t{0});
    const bool is_update = options.flag("update") && row.name == plan.name;
    if (events >= views && !is_update) continue;
    throw Error(
        Code::invalid_argument,
        fmt::format("the model {} was fitted in shards, as on Dask, on {} views, and this file has "
                    "{} events; renew it that way, or drop it first",
                    to_text(Json(row.name)), views, events));
  }
}

TrainingPlan plan_training(const host::Plugins& plugins, std::span<const store::ModelRow> stored,
                           const Settings& options) {
  const std::string& given = options.text("model");
  std::string name = options.text("as");
  // `--update --as NAME` can only mean the model of that name.
  const bool named_by_as =
      given.empty() && options.flag("update") && find_row(stored, name) != nullptr;
  const std::string model = named_by_as ? name : (given.empty() ? default_plugin : given);
  if (name.empty()) name = model;
  check_id(name, "the model's name");
  ModelChoice choice = choose_model(plugins, stored, model);
  host::recommender_of(choice.plugin);
  const store::ModelRow* earlier = find_row(stored, name);
  if (earlier != nullptr && earlier->plugin != choice.plugin.name()) earlier = nullptr;
  if (earlier != nullptr && options.flag("update")) {
    choice.settings = choice.plugin.defaults.with_stored(earlier->settings);
    choice.types = earlier->types;
  }
  if (options.was_set("types")) choice.types = listed_types(options);
  choice.settings = choice.settings.with(options.value("settings"));
  return {name, choice, earlier, fallback_for(plugins, choice.plugin)};
}

// Throws host::Refit unless the sessions that new events touch are all that has changed.
void require_updatable(const TrainingPlan& plan, const Snapshot& snapshot) {
  const auto require = [](bool holds, const char* reason) {
    if (!holds) throw host::Refit(reason);
  };
  const host::Plugin& plugin = plan.choice.plugin;
  require(plan.earlier != nullptr, "there was no model to update");
  require(plugin.offer<fp_updater>(FP_UPDATER) != nullptr && !host::groups_users(plugin),
          "the plugin cannot update");
  require(
      plugin.defaults.with_stored(plan.earlier->settings).values() == plan.choice.settings.values(),
      "the model's settings changed");
  require(plan.earlier->types == plan.choice.types, "the model's types changed");
  const store::Revisions& then = plan.earlier->fitted_at;
  require(then.rewrites == snapshot.revisions().rewrites, "events were erased, expired or merged");
  require(then.settings == snapshot.revisions().settings, "the database's settings changed");
  require(!plugin.offers(FP_CATALOGUE) ||
              !store::is_mostly_newer(snapshot.db(), store::Content::vector, then.items),
          "most vectors are new");
  require(snapshot.rules().sessions.min_support <= 1, "min_support depends on all the data");
}

Training update_model(const Engine& engine, const TrainingPlan& plan, const Snapshot& snapshot,
                      Progress& progress) {
  require_updatable(plan, snapshot);
  const auto read = [&](const char* part) {
    return store::read_model_part(snapshot.db(), *plan.earlier, part);
  };
  const Json earlier_report = Json::parse(plan.earlier->report, nullptr, false);
  if (!earlier_report.is_object()) throw Error(Code::damaged, "the model's report is damaged");
  const StoredModel stored(snapshot.store(), snapshot.db(), *plan.earlier);
  const Change change(snapshot, plan.earlier->fitted_at.sequence, stored.items, progress,
                      earlier_report.value("earliest_ahead", store::never), clock_horizon(),
                      plan.choice.types);
  Training training{.items = change.numbering().items(), .earliest_ahead = change.earliest_ahead()};
  try {
    training.model = host::update(
        {engine.environment, plan.choice.plugin, plan.choice.settings, stored.parts}, stored.model,
        read(part::state), change.raw(), progress, host::Layout::in_parts);
    if (plan.fallback != nullptr) {
      if (stored.fallback.empty()) throw host::Refit("the model had no fallback");
      training.fallback =
          host::update({engine.environment, *plan.fallback, plan.fallback->defaults},
                       stored.fallback, read(part::fallback_state), change.raw(), progress);
    }
  } catch (const Error&) {
    change.rethrow_failure();
    throw;
  }
  training.report = {{"updated", true},
                     {"sessions_added", change.raw().added->sessions->count},
                     {"sessions_removed", change.raw().removed->count}};
  return training;
}

// Nothing if the model is to be updated.
std::optional<Json> defer_update(Engine& engine, const TrainingPlan& plan, Snapshot& snapshot) try {
  require_updatable(plan, snapshot);
  const auto events = events_left_to_tail(plan.choice.plugin, *plan.earlier, snapshot);
  Json report = parse_json(plan.earlier->report, "the model's report");
  // Events that the fit set aside as ahead of the clock are not in the tail either.
  if (!events || report.value("earliest_ahead", store::never) <= clock_horizon())
    return std::nullopt;
  static_cast<void>(Serving::Lease(engine.serving).keep_up(plan.name));
  for (const char* key : {"sessions", "views", "users", "refit_reason"}) report.erase(key);
  report.update({{"updated", true},
                 {"left_to_tail", *events},
                 {"sessions_added", 0},
                 {"sessions_removed", 0},
                 {"warnings", Json::array()}});
  return report;
} catch (const Error&) {
  return std::nullopt;  // the update meets the same cause, and fits in full if that cures it
}

Training fit_model(const Engine& engine, const TrainingPlan& plan, Snapshot& snapshot,
                   Progress& progress) {
  const Dataset data(snapshot, progress, clock_horizon(), plan.choice.types);
  snapshot.done_reading();
  Training training{.items = data.numbering().items(), .earliest_ahead = data.earliest_ahead()};
  training.model = host::fit({engine.environment, plan.choice.plugin, plan.choice.settings},
                             data.view(), progress, host::Layout::in_parts);
  if (plan.fallback != nullptr) {
    training.fallback = host::fit({engine.environment, *plan.fallback, plan.fallback->defaults},
                                  data.view(), progress);
  }
  if (host::groups_users(plan.choice.plugin)) training.users = data.users();
  const fp_sessions& sessions = *data.view().sessions;
  training.report = {{"updated", false},
                     {"sessions", sessions.count},
                     {"views", sessions.starts[sessions.count]},
                     {"users", data.view().user_count}};
  return training;
}

Training update_or_fit(const Engine& engine, const TrainingPlan& plan, Snapshot& snapshot,
                       Progress& progress) {
  std::string reason;
  try {
    return update_model(engine, plan, snapshot, progress);
  } catch (const host::Refit& refit) {
    reason = refit.what();
  } catch (const Error& error) {
    if (error.code() != Code::damaged) throw;
    reason = "the stored model was damaged";
  }
  Training training = fit_model(engine, plan, snapshot, progress);
  training.report["refit_reason"] = reason;
  return training;
}

Json full_report(const TrainingPlan& plan, const Training& training) {
  Json report = Json::parse(training.model.report);
  report.update(training.report);
  report.update({{"model", plan.name},
                 {"plugin", plan.choice.plugin.name()},
                 {"items", training.items.size()},
                 {"warnings", training.model.warnings}});
  if (!plan.choice.types.empty()) report["types"] = plan.choice.types;
  if (training.earliest_ahead != store::never) report["earliest_ahead"] = training.earliest_ahead;
  if (training.items.empty())
    report["warnings"].push_back("the database has no events or items yet");
  return report;
}

// Returns false if the data, or the model that it was to replace, went away during the fit.
bool publish(Engine& engine, const TrainingPlan& plan, Training training, Snapshot& snapshot,
             Progress& progress) {
  snapshot.done_reading();
  const store::Revisions& now = snapshot.revisions();
  const bool is_update = training.report.at("updated");
  // Every setting is stored, so that a later change of a default leaves the model as it is.
  const store::ModelRow row{
      .id = plan.replaces,
      .name = plan.name,
      .plugin = std::string(plan.choice.plugin.name()),
      .settings = to_text(plan.choice.settings.values()),
      .report = to_text(full_report(plan, training)),
      .fitted_at = now,
      .doubled_at = is_update ? plan.earlier->doubled_at : now.arrivals + now.events,
      .types = plan.choice.types};
  if (!publish_fitted(engine.store, engine.environment, row, training.items,
                      std::move(training.model), training.fallback, training.users, progress)) {
    return false;
  }
  engine.serving.swap_in(plan.name);
  return true;
}

void until_published(const std::function<bool()>& attempt) {
  constexpr int attempts = 5;
  for (int tried = 0; tried < attempts; ++tried) {
    if (attempt()) return;
  }
  throw Error(
      Code::busy,
      fmt::format(
          "people were erased, or the database was restored, during each of {} fits; try again",
          attempts));
}

bool refit_if_stale(Engine& engine, const std::string& name, Progress& progress) {
  const auto stored = store::read_models(*store::Store::Reader(engine.store));
  const store::ModelRow* row = find_row(stored, name);
  return row == nullptr || !row->stale || renew_model(engine, *row, Renewal::fit, progress);
}

}  // namespace

bool was_fitted_in_shards(const store::ModelRow& row) {
  return Json::parse(row.report, nullptr, false).contains("shards");
}

std::optional<Renewal> renew_model(Engine& engine, const store::ModelRow& row, Renewal renewal,
                                   Progress& progress) {
  const host::Plugin& plugin = engine.plugins.get(row.plugin);
  Snapshot snapshot(engine.store, &progress);
  const auto stored = store::read_models(snapshot.db());
  const store::ModelRow* earlier = find_row(stored, row.name);
  const bool is_unchanged =
      row.id == store::first_model ? stored.empty() : earlier != nullptr && earlier->id == row.id;
  if (!is_unchanged) return std::nullopt;
  const TrainingPlan plan{.name = row.name,
                          .choice = {plugin, plugin.defaults.with_stored(row.settings), row.types},
                          .earlier = earlier,
                          .fallback = fallback_for(engine.plugins, plugin),
                          .replaces = row.id};
  Training training = renewal == Renewal::update ? update_or_fit(engine, plan, snapshot, progress)
                                                 : fit_model(engine, plan, snapshot, progress);
  const bool is_update = training.report.at("updated");
  if (!publish(engine, plan, std::move(training), snapshot, progress)) return std::nullopt;
  return is_update ? Renewal::update : Renewal::fit;
}

void refit_stale_models(Engine& engine, Progress& progress) {
  std::optional<Error> failure;
  const auto stored = store::read_models(*store::Store::Reader(engine.store));
  for (const store::ModelRow& row : stored) {
    if (!row.stale || was_fitted_in_shards(row)) continue;
    try {
      until_published([&] { return refit_if_stale(engine, row.name, progress); });
    } catch (const Error& error) {
      if (error.code() == Code::cancelled) throw;
      failure.emplace(error.code(),
                      fmt::format("the model \"{}\" must be fitted again or dropped ({})", row.name,
                                  error.what()));
    }
  }
  if (failure) throw Error(failure->code(), failure->what());
}

ModelChoice choose_model(const host::Plugins& plugins, std::span<const store::ModelRow> stored,
                         std::string_view name) {
  const store::ModelRow* row = plugins.find(name) == nullptr ? find_row(stored, name) : nullptr;
  const host::Plugin& plugin = plugins.get(row == nullptr ? name : row->plugin);
  if (row == nullptr) return {plugin, plugin.defaults};
  return {plugin, plugin.defaults.with_stored(row->settings), row->types};
}

std::string train(Engine& engine, const Settings& options, Progress& progress) {
  const auto start = std::chrono::steady_clock::now();
  const HeapTrimmer heap;
  // A wrong name or setting, or a file that cannot be written, fails before any work is done.
  {
    const store::Store::Reader reader(engine.store);
    const auto stored = store::read_models(*reader);
    keep_models_of_clusters(*reader, plan_training(engine.plugins, stored, options), options);
  }
  require_events_of(engine.store, listed_types(options));
  engine.store.require_writable();
  drop_expired_events(engine);
  Json warnings = Json::array();
  const auto tidy_up = [&](const std::function<void()>& step) {
    try {
      step();
    } catch (const Error& error) {
      warnings.push_back(fmt::format("traces of erased events are left: {}", error.what()));
    }
  };
  tidy_up([&] { store::sweep_items(engine.store); });
  Json report;
  until_published([&] {
    Snapshot snapshot(engine.store, &progress);
    const auto stored = store::read_models(snapshot.db());
    const TrainingPlan plan = plan_training(engine.plugins, stored, options);
    if (auto deferred =
            options.flag("update") ? defer_update(engine, plan, snapshot) : std::nullopt) {
      report = std::move(*deferred);
      return true;
    }
    Training training = options.flag("update") ? update_or_fit(engine, plan, snapshot, progress)
                                               : fit_model(engine, plan, snapshot, progress);
    report = full_report(plan, training);
    return publish(engine, plan, std::move(training), snapshot, progress);
  });
  if (warnings.empty()) tidy_up([&] { finish_erasing(engine); });
  report["warnings"].insert(report["warnings"].end(), warnings.begin(), warnings.end());
  report["seconds"] =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return to_text(report);
}

}  // namespace footpath::engine
