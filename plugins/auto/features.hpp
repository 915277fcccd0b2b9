// Describes each candidate to the ranker, as a row of numbers from 0 to 8.
#pragma once

#include <vector>

#include "candidate_pool.hpp"

namespace footpath::blend {

struct Features {
  std::vector<float> rows;  // feature_count() for each candidate, padded to kRowStep rows
  std::vector<Attribution> attributions;

  // Training and serving both call this, and it looks at nothing but what both have.
  void describe(const Blend& blend, const fp::Query& query, CandidatePool& pool);
};

}  // namespace footpath::blend
