// A held-out query with its candidates and right answers, as the ranker learns from it.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "features.hpp"
#include "holdout.hpp"
#include "network.hpp"

namespace footpath::blend {

struct Label {
  std::uint32_t sources;       // see Attribution
  float next;                  // its part of the right answer for kNextView
  float wanted;                // and for kNewInSession
  std::uint8_t sample_weight;  // weak candidates are sampled, and each stands for several
  bool is_viewed;
};

struct Example {
  std::vector<std::uint8_t> features;  // see to_byte()
  std::vector<Label> labels;
  Objective objective = kNextView;
  bool for_validation = false;
  float weight = 1;  // of each right item
  // For validation: the right items' weighted reciprocal ranks by the fixed blend, and by each
  // member.
  float fixed_reciprocal_rank = 0;
  std::vector<float> member_reciprocal_ranks;
};

// Of each of so many right items. A large basket counts for more than a small one, but not by much.
inline float weight_of_right(std::size_t count) { return 1 / std::sqrt(static_cast<float>(count)); }

// Ranks past this count as misses.
inline constexpr std::uint32_t kRankCutoff = 20;

// `ahead` items rank above the right one.
inline float reciprocal_rank(std::uint32_t ahead) {
  return ahead < kRankCutoff ? 1 / static_cast<float>(ahead + 1) : 0;
}

// The same by one member, in a pool filled for `posed`.
float member_reciprocal_rank(const CandidatePool& pool, std::size_t member,
                             const PosedQuery& posed);

// `pool` and `features` are filled for `posed`. An example for validation keeps every candidate.
Example make_example(const Ensemble& ensemble, const CandidatePool& pool, const Features& features,
                     const PosedQuery& posed, bool for_validation);

}  // namespace footpath::blend
