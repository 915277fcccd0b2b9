// Decides which sessions are held out, and which of those are asked about.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "evaluate/plan.hpp"

namespace footpath::evaluate {

struct Split {
  std::vector<std::uint32_t> fold_of;             // by session; FP_NONE if it is never held out
  std::vector<std::vector<std::uint32_t>> asked;  // by fold: sessions, in ascending order
  std::uint64_t queries = 0;
  bool sampled = false;  // max_queries left some out
};

// How many of `count` things are left when a share is held out.
std::uint64_t earlier_part(std::uint64_t count, double test_share);

// Fills in the rest of a split that has its `fold_of`.
void choose_asked(Split& split, const Plan& plan,
                  const std::function<std::uint64_t(std::uint32_t session)>& queries_of);

// For each session, how many of its views the model of this fold is fitted on.
std::vector<std::uint32_t> fitted_views(const fp_sessions& sessions, const Split& split,
                                        std::uint32_t fold);

// Throws if there is nothing to fit on, or nothing to ask.
Split split_sessions(const fp_sessions& sessions, const Plan& plan);

}  // namespace footpath::evaluate
