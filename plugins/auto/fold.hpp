// The members, fitted on what one split keeps and asked about what it holds out.
#pragma once

#include <footpath/member.hpp>
#include <span>
#include <string>
#include <vector>

#include "ensemble.hpp"
#include "examples.hpp"
#include "holdout.hpp"
#include "statistics.hpp"

namespace footpath::blend {

// What all the folds of one fit share.
struct TrainingContext {
  TrainingContext(const fp::Host& host, const fp::View& view, const fp::Job& job)
      : host(host), view(view), job(job), holdout(view, host.count("seed")), statistics(view) {}

  fp::Host host;
  fp::View view;
  fp::Job job;
  Holdout holdout;
  StatisticsCounter statistics;
};

// How a member does alone.
struct MemberScore {
  double mrr = 0;   // mean reciprocal rank
  double work = 0;  // per query
  double bytes_per_event = 0;
  std::array<float, FP_SIGNAL_COUNT> typical{};
};

class Fold {
 public:
  // Fits the members of `ensemble` that are not in reserve, on at most kMostTrialEvents.
  Fold(TrainingContext& context, const Ensemble& ensemble, std::span<const std::uint32_t> keep);

  // One for each of the ensemble's members. `ensemble` has the members that the fold began with.
  std::vector<MemberScore> score_members(const Ensemble& ensemble,
                                         std::span<const HeldOutQuery> queries);
  // One query in `one_in` is for validation.
  void add_examples(const Ensemble& ensemble, std::span<const HeldOutQuery> queries,
                    std::uint32_t one_in, std::vector<Example>& examples);

  // It passes over a member that fails.
  Blend blend(const Ensemble& ensemble) const {
    return {ensemble, statistics_, models_, [](std::size_t, const std::string&) {}};
  }

  // For each member: why it failed, or nothing.
  const std::vector<std::string>& failures() const { return failures_; }
  const std::vector<std::vector<std::string>>& warnings() const { return warnings_; }

 private:
  template <class Take>
  void ask(const Ensemble& ensemble, std::span<const HeldOutQuery> queries, const Take& take);

  TrainingContext& context_;
  OwnedStatistics owned_statistics_;
  Statistics statistics_{};
  std::vector<fp::Buffer> bytes_;
  MemberModels models_;
  std::vector<std::string> failures_;
  std::vector<std::vector<std::string>> warnings_;
};

}  // namespace footpath::blend
