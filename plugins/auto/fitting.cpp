#include "fitting.hpp"

#include <functional>
#include <mutex>
#include <optional>

#include "members.hpp"
#include "related/associations.hpp"
#include "tail/replay.hpp"
#include "training.hpp"

namespace footpath::blend {
namespace {

struct FittedParts {
  OwnedStatistics statistics;
  fp::Buffer tail;
  fp::Buffer associations_in_sessions;
  fp::Buffer associations_in_orders;
  std::vector<MemberFit> members;
  std::vector<std::string> failures;
};

FittedParts fit_parts(TrainingContext& context, const Ensemble& ensemble,
                      const TailRanker& ranker) {
  const fp::Job& job = context.job;
  // Made at first use, as it may copy the sessions, and the replay needs room of its own.
  std::optional<Fitter> made;
  std::once_flag making;
  const auto fitter = [&]() -> const Fitter& {
    std::call_once(making,
                   [&] { made.emplace(context.host, context.view, ensemble.joins_sessions); });
    return made.value();
  };
  const auto associate = [&](const AssociationFitter& kind, const fp::View& view) {
    return model_from(job, [&](const fp_job* inner, fp_error* error) {
      return kind.fit(context.host.raw(), view.raw(), inner, error);
    });
  };
  FittedParts parts{.members = std::vector<MemberFit>(ensemble.members.size()),
                    .failures = std::vector<std::string>(ensemble.members.size())};
  // Those that cannot use several threads come first.
  std::vector<std::function<void()>> tasks{
      [&] { replay(context, ensemble, ranker).write(parts.tail.writer()); },
      [&] {
        parts.statistics = context.statistics.count(
            context.view.sessions(), fitter().sequences().sessions(), ensemble.has_encoder, job);
      },
      [&] {
        parts.associations_in_sessions = associate(kFitterOfSessions, fitter().sequences());
        const fp::DerivedView orders(context.view, orders_in(context.view));
        parts.associations_in_orders = associate(kFitterOfOrders, orders.view());
      }};
  for (std::size_t member = 0; member < ensemble.members.size(); ++member) {
    tasks.emplace_back([&, member] {
      parts.failures[member] = failure_of([&] {
        parts.members[member] = fitter().fit(ensemble.members[member], job, FitPurpose::kFinal);
      });
    });
  }
  // Side by side, their memory adds up. On large data each keeps the threads busy by itself.
  if (context.view.sessions().event_count() > kMostTrialEvents) {
    for (const auto& task : tasks) task();
  } else {
    context.host.parallel_for(tasks.size(), [&](std::uint64_t at, std::uint32_t) { tasks[at](); });
  }
  return parts;
}

void write_model(TrainingContext& context, const Ensemble& ensemble, std::uint64_t ensemble_events,
                 const TailRanker& ranker, Report& report) {
  const fp::Job& job = context.job;
  FittedParts parts = fit_parts(context, ensemble, ranker);
  StoredBlend stored{.ensemble = ensemble,
                     .ensemble_events = ensemble_events,
                     .statistics = parts.statistics.view(),
                     .tail = parts.tail.bytes(),
                     .associations_in_sessions = parts.associations_in_sessions.bytes(),
                     .associations_in_orders = parts.associations_in_orders.bytes()};
  for (std::size_t member = 0; member < ensemble.members.size(); ++member) {
    const std::string& name = ensemble.members[member].name;
    if (parts.failures[member].empty()) {
      stored.members.emplace_back(parts.members[member].model.bytes());
      report.member(name).warnings = std::move(parts.members[member].warnings);
    } else {
      stored.members.emplace_back();
      job.warn(report.fail(name, parts.failures[member]));
    }
  }
  if (std::ranges::none_of(parts.failures, &std::string::empty)) {
    throw fp::Failure("every member failed: " + parts.failures.back());
  }
  stored.write(job);
  for (const MemberReport& member : report.members) {
    for (const std::string& warning : member.warnings) job.warn(member.name + ": " + warning);
  }
  job.report(report.json());
}

}  // namespace

Ensemble fit_blend(const fp::Host& host, const fp::View& view, std::vector<MemberSpec> members,
                   const fp::Job& job) {
  TrainingContext context(host, view, job);
  Report report;
  Ensemble ensemble = fit_ensemble(context, std::move(members), report);
  write_model(context, ensemble, view.sessions().event_count(), TailRanker(), report);
  return ensemble;
}

// The statistics need every session, so the members are fitted on them too. Keeping each member's
// unpruned counts instead would triple the file and save little.
void update_blend(const fp::Host& host, const StoredBlend& earlier, const fp::Change& change,
                  const fp::Job& job) {
  const Ensemble& ensemble = earlier.ensemble;
  const fp::View view = change.everything();
  if (ensemble.ranker.empty() &&
      view.sessions().event_count() / 2 >
          std::max<std::uint64_t>(earlier.ensemble_events, kFewestQueries)) {
    fp::refit("the data has doubled since no ranker could be learned");
  }
  Report report{.ranker = "kept"};
  for (const MemberSpec& spec : ensemble.members) {
    MemberReport& member = report.member(spec.name);
    member.settings = spec.settings;
    if (spec.signal_count == 0) member.role = "reserve";
  }
  const TailRanker ranker = Tail(earlier.tail, change.raw()->old_item_count).ranker();
  TrainingContext context(host, view, job);
  write_model(context, ensemble, earlier.ensemble_events, ranker, report);
}

}  // namespace footpath::blend
