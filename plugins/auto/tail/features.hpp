// Describes candidates to the tail's network. Learning and serving both call this, with the same
// kind of query and the counts as they are at that moment.
#pragma once

#include <vector>

#include "candidates.hpp"

namespace footpath::blend {

inline constexpr std::size_t kTailFeatureCount = 64;

// The ranked candidates of one query.
struct TailExample {
  // A row for each, padded to kRowStep rows. Values lie between about -2 and 2.
  std::vector<float> features;
  std::vector<float> log_priors;
  std::uint32_t viewed = FP_NONE;  // its place among them, once that is known
};

void describe_for_tail(const TailCounts& counts, const Blend* base, const fp::Query& query,
                       const Candidates& candidates, TailExample& example);

}  // namespace footpath::blend
