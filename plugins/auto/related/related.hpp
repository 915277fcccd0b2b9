// Answers the questions that are about items, and not about a person: which are like this one, and
// which go into one order with these. The rankers are not asked, as they favour what is popular.
#pragma once

#include "../candidate_pool.hpp"
#include "../tail/counts.hpp"
#include "associations.hpp"

namespace footpath::blend {

struct Relations {
  const Blend& blend;
  const Associations& fitted;
  const TailCounts* live;  // null before the tail is started
};

void answer_related(const Relations& relations, const fp::Query& query, fp::Hits& hits);

}  // namespace footpath::blend
