#include "evaluate/evaluate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>
#include <optional>

#include "engine/models/model_parts.hpp"
#include "engine/training/dataset.hpp"
#include "evaluate/candidates.hpp"
#include "evaluate/examination.hpp"
#include "evaluate/metrics/metrics.hpp"
#include "evaluate/replay/replay.hpp"
#include "evaluate/split.hpp"

namespace footpath::evaluate {
namespace {

constexpr std::size_t sessions_for_sound_intervals = 30;

// What is the same for every candidate.
struct Course {
  const host::Environment& environment;
  const Plan& plan;
  const fp_view& whole;
  std::vector<ItemFacts> facts;
  Split split;
  const Schedule* schedule;  // null unless it is a replay
  const sessions::Rules& rules;
};

// An item's description has no date, so in a replay it could tell of the future.
std::vector<ItemFacts> facts_of(const engine::Catalogue& catalogue,
                                const engine::Numbering& numbering, const Schedule* schedule) {
  std::vector<ItemFacts> facts;
  facts.reserve(numbering.size());
  for (const store::ItemId id : numbering.items()) {
    const std::int64_t published = catalogue[id].dates.published;
    const bool is_there = schedule == nullptr ? catalogue[id].content_revision != 0
                                              : published != 0 && published < schedule->start();
    facts.push_back({is_there, catalogue[id].eligible, published});
  }
  return facts;
}

std::unique_ptr<host::Model> fit_fallback(const Course& course, const host::Plugin& model,
                                          const fp_view& view, Progress& progress) {
  const host::Plugin* plugin = course.environment.plugins.find(engine::fallback_plugin);
  if (!course.plan.protocol.fallback || plugin == nullptr || plugin == &model) return nullptr;
  return std::make_unique<host::Model>(
      course.environment, *plugin, plugin->defaults,
      host::fit({course.environment, *plugin, plugin->defaults}, view, progress).model,
      host::Parts(), view.item_count);
}

Json measured(const Outcomes& outcomes) {
  Json row{{"hits_by_rank", hits_by_rank(outcomes)},
           {"latency_ms",
            {{"median", 1000 * latency(outcomes, 0.5)}, {"p99", 1000 * latency(outcomes, 0.99)}}}};
  for (const auto& [name, measure] : metrics) {
    const Estimate estimate = measure(outcomes);
    const auto [low, high] = confidence_interval(estimate);
    row[name] = estimate.value;
    row["intervals"][name] = {low, high};
  }
  return row;
}

// One fold's view is held at a time, so memory does not grow with folds or candidates.
Json evaluate_candidate(const Course& course, const Candidate& candidate, Progress& overall,
                        std::vector<std::string>& warnings) {
  const ChosenTypes types(course.rules, candidate.types);
  Outcomes outcomes;
  std::chrono::duration<double> fitting{};
  std::size_t fits = 0;
  std::size_t model_bytes = 0;
  for (std::uint32_t fold = 0; fold < course.split.asked.size(); ++fold) {
    if (course.split.asked[fold].empty()) continue;
    const std::string label = course.plan.folds == 0
                                  ? candidate.name
                                  : fmt::format("{}, fold {}", candidate.name, fold + 1);
    Progress progress([&](const char* stage, std::uint64_t done, std::uint64_t total) {
      return overall.should_stop(fmt::format("{}: {}", label, stage).c_str(), done, total);
    });
    TrainingView training(course.whole, course.facts,
                          course.schedule != nullptr
                              ? course.schedule->fitted_views
                              : fitted_views(*course.whole.sessions, course.split, fold));
    const fp::View all(&training.raw());
    std::optional<fp::DerivedView> chosen;
    if (!types.is_all()) chosen.emplace(all, types.for_fitting(all.sessions()));
    const engine::BoundedView counted(chosen ? *chosen->raw() : training.raw(),
                                      course.rules.max_views_per_user);
    const auto start = std::chrono::steady_clock::now();
    host::Fitted fitted = host::fit({course.environment, *candidate.plugin, candidate.settings},
                                    counted.raw(), progress, host::Layout::in_parts);
    fitting += std::chrono::steady_clock::now() - start;
    ++fits;
    model_bytes += fitted.model.size();
    for (const auto& [name, part] : fitted.parts) model_bytes += part.size();
    for (const std::string& warning : fitted.warnings) {
      std::string named = fmt::format("{}: {}", candidate.name, warning);
      if (std::ranges::count(warnings, named) == 0) warnings.push_back(std::move(named));
    }
    const std::uint32_t item_count = counted.raw().item_count;
    host::Model model(course.environment, *candidate.plugin, candidate.settings,
                      std::move(fitted.model), std::move(fitted.parts), item_count);
    if (model.loaded().tail() != nullptr) model.start_tail(item_count, {});
    const auto fallback = fit_fallback(course, *candidate.plugin, counted.raw(), progress);
    const Examination examination{course.plan, training, model, fallback.get(), types};
    if (course.schedule != nullptr) {
      replay(*course.schedule, course.rules, examination, progress, outcomes);
    } else {
      examine(examination, course.split.asked[fold], course.environment.threads, progress,
              outcomes);
    }
  }
  Json row = measured(outcomes);
  row.update({{"model", candidate.name},
              {"plugin", candidate.plugin->name()},
              {"settings", candidate.settings.values()},
              {"fit_seconds", fitting.count() / static_cast<double>(fits)},
              {"model_bytes", model_bytes / fits}});
  if (candidate.is_yardstick) row["yardstick"] = true;
  return row;
}

Json describe_course(const Course& course, std::vector<std::string>& warnings) {
  const Plan& plan = course.plan;
  const fp_sessions& sessions = *course.whole.sessions;
  std::size_t asked = 0;
  for (const auto& fold : course.split.asked) asked += fold.size();
  if (asked < sessions_for_sound_intervals) {
    warnings.push_back(fmt::format(
        "only {} of the sessions can be asked about, so even the intervals are rough", asked));
  }
  Json report{{"protocol", plan.protocol.name},
              {"split", plan.folds == 0 ? "time" : "folds"},
              {"k", plan.protocol.k},
              {"seen", plan.protocol.keep_seen ? "keep" : "drop"},
              {"fallback", plan.protocol.fallback},
              {"history", plan.history},
              {"sessions", sessions.count},
              {"asked_sessions", asked},
              {"queries", course.split.queries},
              {"sampled", course.split.sampled}};
  if (const Schedule* schedule = course.schedule) {
    const std::uint64_t views = sessions.starts[sessions.count];
    report["views"] = views;
    report["training_views"] = views - schedule->replayed().size();
    report["training_sessions"] = sessions.count - std::ranges::count(schedule->fitted_views, 0);
  } else if (plan.folds > 0) {
    report["folds"] = plan.folds;
  } else {
    report["training_sessions"] =
        static_cast<std::size_t>(std::ranges::count(course.split.fold_of, FP_NONE));
  }
  return report;
}

}  // namespace

Json compare_models(engine::Engine& engine, const Settings& options, Progress& progress,
                    Models models) {
  Plan plan(options);
  std::vector<std::string> warnings;
  engine::Snapshot snapshot(engine.store, &progress);
  const std::vector<store::ModelRow> stored = store::read_models(snapshot.db());
  std::vector<Candidate> candidates =
      models == Models::stored ? stored_candidates(engine.plugins, stored, warnings)
                               : choose_candidates(engine.plugins, stored, options, warnings);
  const engine::Dataset data(snapshot, progress);
  snapshot.done_reading();

  if (!options.was_set("protocol") && is_mostly_orders(fp::Sessions(data.whole().sessions))) {
    plan = Plan(options.with({{"protocol", "cart"}}));
    add_yardstick(engine.plugins, candidates, warnings);
  }
  const std::optional<Schedule> schedule =
      plan.protocol.replays() ? schedule_replay(data.whole(), plan) : std::nullopt;
  if (schedule) {
    add_yardstick(engine.plugins, candidates, warnings);
  } else if (plan.protocol.replays()) {
    if (options.was_set("protocol")) {
      throw Error(
          Code::bad_input,
          fmt::format(R"(the protocol "replay" needs {}; import more events, or use "next")",
                      plan.protocol.needs));
    }
    plan = Plan(options.with({{"protocol", "next"}}));
  }

  std::optional<fp::DerivedView> cleaned;
  if (plan.protocol.clean != nullptr)
    cleaned.emplace(fp::View(&data.whole()), plan.protocol.clean(data.whole()));
  const fp_view& whole = cleaned ? *cleaned->raw() : data.whole();
  const Schedule* replayed = schedule ? &*schedule : nullptr;
  const Course course{engine.environment,
                      plan,
                      whole,
                      facts_of(snapshot.catalogue(), data.numbering(), replayed),
                      schedule ? schedule->split : split_sessions(*whole.sessions, plan),
                      replayed,
                      snapshot.rules().sessions};

  Json report = describe_course(course, warnings);
  report["models"] = Json::array();
  for (const Candidate& candidate : candidates) {
    try {
      report["models"].push_back(evaluate_candidate(course, candidate, progress, warnings));
    } catch (const Error& error) {
      // One broken plugin that no one asked for must not cost the comparison of the others.
      if (error.code() != Code::plugin || !options.list("models").empty()) throw;
      warnings.push_back(fmt::format("\"{}\" is left out: {}", candidate.name, error.what()));
    }
  }
  report["warnings"] = warnings;
  return report;
}

}  // namespace footpath::evaluate
