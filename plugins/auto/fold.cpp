#include "fold.hpp"

#include <algorithm>
#include <mutex>

#include "members.hpp"

namespace footpath::blend {
namespace {

constexpr std::uint32_t kQueryBlock = 64;

struct FoldWorkspace {
  PosedQuery posed;
  CandidatePool pool;
  Features features;
};

// The median of the values above 0, or 0.
float usual_size(std::vector<float> values) {
  std::erase(values, 0.0F);
  if (values.empty()) return 0;
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace

Fold::Fold(TrainingContext& context, const Ensemble& ensemble, std::span<const std::uint32_t> keep)
    : context_(context),
      bytes_(ensemble.members.size()),
      models_(ensemble.members.size()),
      failures_(ensemble.members.size()),
      warnings_(ensemble.members.size()) {
  const fp::CutView cut(context.host, context.view,
                        latest_of({keep.begin(), keep.end()}, kMostTrialEvents));
  const Fitter fitter(context.host, cut.view(), ensemble.joins_sessions);
  context.host.parallel_for(1 + bytes_.size(), [&](std::uint64_t task, std::uint32_t) {
    if (task == 0) {
      owned_statistics_ = context.statistics.count(
          cut.view().sessions(), fitter.sequences().sessions(), ensemble.has_encoder, context.job);
      return;
    }
    const std::size_t member = task - 1;
    const MemberSpec& spec = ensemble.members[member];
    if (spec.signal_count == 0) return;
    failures_[member] = failure_of([&] {
      MemberFit fitted = fitter.fit(spec, context.job, FitPurpose::kTrial);
      bytes_[member] = std::move(fitted.model);
      warnings_[member] = std::move(fitted.warnings);
      models_[member].emplace(open_member(context.host, spec), bytes_[member].bytes(),
                              context.view.item_count());
    });
  });
  statistics_ = owned_statistics_.view();
}

// Calls take(index of the query, blend, space) with the space's pool filled.
template <class Take>
void Fold::ask(const Ensemble& ensemble, std::span<const HeldOutQuery> queries, const Take& take) {
  std::mutex lock;
  const Blend blend{ensemble, statistics_, models_,
                    [&](std::size_t member, const std::string& message) {
                      // The least message, so that the report does not depend on the threads.
                      const std::scoped_lock held(lock);
                      std::string& known = failures_[member];
                      if (known.empty() || message < known) known = message;
                    }};
  std::vector<FoldWorkspace> spaces(context_.host.thread_count());
  context_.host.parallel_blocks(context_.job, "asking held-out queries",
                                static_cast<std::uint32_t>(queries.size()), kQueryBlock,
                                [&](std::uint32_t begin, std::uint32_t end, std::uint32_t worker) {
                                  FoldWorkspace& space = spaces[worker];
                                  for (std::uint32_t index = begin; index < end; ++index) {
                                    context_.holdout.pose(queries[index], space.posed);
                                    space.pool.fill(blend, space.posed.query());
                                    take(index, blend, space);
                                  }
                                });
}

std::vector<MemberScore> Fold::score_members(const Ensemble& ensemble,
                                             std::span<const HeldOutQuery> queries) {
  const std::size_t count = models_.size();
  std::vector<MemberScore> answers(queries.size() * count);
  ask(ensemble, queries, [&](std::uint32_t index, const Blend&, const FoldWorkspace& space) {
    for (std::size_t member = 0; member < count; ++member) {
      const MemberCandidates& output = space.pool.output(member);
      answers[index * count + member] = {
          .mrr = member_reciprocal_rank(space.pool, member, space.posed),
          .work = static_cast<double>(std::max<std::uint64_t>(output.work, output.clues.size())),
          .typical = output.best};
    }
  });
  std::vector<MemberScore> scores(count);
  for (std::size_t member = 0; member < count; ++member) {
    MemberScore& score = scores[member];
    std::array<std::vector<float>, FP_SIGNAL_COUNT> bests;
    for (std::size_t at = member; at < answers.size(); at += count) {
      score.mrr += answers[at].mrr / static_cast<double>(queries.size());
      score.work += answers[at].work / static_cast<double>(queries.size());
      for (std::size_t signal = 0; signal < bests.size(); ++signal) {
        bests[signal].push_back(answers[at].typical[signal]);
      }
    }
    score.bytes_per_event = static_cast<double>(bytes_[member].bytes().size()) /
                            static_cast<double>(statistics_.site.events + 1);
    std::ranges::transform(bests, score.typical.begin(), usual_size);
  }
  return scores;
}

void Fold::add_examples(const Ensemble& ensemble, std::span<const HeldOutQuery> queries,
                        std::uint32_t one_in, std::vector<Example>& examples) {
  const std::size_t first = examples.size();
  examples.resize(first + queries.size());
  ask(ensemble, queries, [&](std::uint32_t index, const Blend& blend, FoldWorkspace& space) {
    const HeldOutQuery& query = queries[index];
    space.features.describe(blend, space.posed.query(), space.pool);
    examples[first + index] = make_example(ensemble, space.pool, space.features, space.posed,
                                           Holdout::is_for_validation(query, one_in));
  });
}

}  // namespace footpath::blend
