#include "evaluate/split.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <footpath/random.hpp>
#include <numeric>

#include "error/error.hpp"

namespace footpath::evaluate {
namespace {

std::vector<std::uint32_t> hold_out_latest(std::uint32_t count, double share) {
  std::vector<std::uint32_t> fold_of(count, 0);
  std::fill_n(fold_of.begin(), earlier_part(count, share), FP_NONE);
  return fold_of;
}

std::vector<std::uint32_t> deal_into_folds(const std::vector<std::uint32_t>& shuffled,
                                           std::uint32_t folds) {
  std::vector<std::uint32_t> fold_of(shuffled.size());
  for (std::size_t at = 0; at < shuffled.size(); ++at) fold_of[shuffled[at]] = at % folds;
  return fold_of;
}

std::vector<std::uint32_t> shuffled_sessions(std::size_t count, const Plan& plan) {
  std::vector<std::uint32_t> shuffled(count);
  std::iota(shuffled.begin(), shuffled.end(), 0);
  fp::Random(plan.seed).shuffle(shuffled);
  return shuffled;
}

}  // namespace

std::uint64_t earlier_part(std::uint64_t count, double test_share) {
  constexpr double rounding = 1e-6;  // 10 × (1 - 0.9) falls just short of 1
  return static_cast<std::uint64_t>((static_cast<double>(count) * (1 - test_share)) + rounding);
}

void choose_asked(Split& split, const Plan& plan,
                  const std::function<std::uint64_t(std::uint32_t session)>& queries_of) {
  split.asked.resize(std::max(plan.folds, 1U));
  for (const std::uint32_t session : shuffled_sessions(split.fold_of.size(), plan)) {
    const std::uint64_t queries = split.fold_of[session] == FP_NONE ? 0 : queries_of(session);
    if (queries == 0) continue;
    split.sampled = plan.max_queries > 0 && split.queries >= plan.max_queries;
    if (split.sampled) break;
    split.queries += queries;
    split.asked[split.fold_of[session]].push_back(session);
  }
  for (auto& asked : split.asked) std::ranges::sort(asked);
}

std::vector<std::uint32_t> fitted_views(const fp_sessions& sessions, const Split& split,
                                        std::uint32_t fold) {
  std::vector<std::uint32_t> views(sessions.count);
  for (const fp::Session session : fp::Sessions(&sessions)) {
    if (split.fold_of[session.index()] != fold) views[session.index()] = session.size();
  }
  return views;
}

Split split_sessions(const fp_sessions& sessions, const Plan& plan) {
  Split split{.fold_of = plan.folds == 0 ? hold_out_latest(sessions.count, plan.test_share)
                                         : deal_into_folds(shuffled_sessions(sessions.count, plan),
                                                           plan.folds)};
  choose_asked(split, plan, [&](std::uint32_t session) {
    return plan.protocol.cuts(plan.protocol.events(fp::Session(&sessions, session)).size()).size();
  });

  const auto in_first_fold = static_cast<std::uint32_t>(std::ranges::count(split.fold_of, 0));
  if (split.queries == 0 || in_first_fold == sessions.count) {
    throw Error(
        Code::bad_input,
        fmt::format("too few sessions to evaluate on ({} usable): the protocol \"{}\" needs "
                    "one to fit on, and a held-out one with {}; import more events",
                    sessions.count, plan.protocol.name, plan.protocol.needs));
  }
  return split;
}

}  // namespace footpath::evaluate
