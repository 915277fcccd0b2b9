// Answers one query from a fitted blend.
#pragma once

#include "candidate_pool.hpp"

namespace footpath::blend {

// The ranked candidates come first. If they are too few, the rest of the pool follows, and then the
// further items of members that only rank or are in reserve. No part depends on the capacity.
void answer(const Blend& blend, const fp::Query& query, fp::Hits& hits);
// The same, with `room` cut down to the hits. Gives the work.
std::uint64_t answer_in(const Blend& blend, const fp::Query& query, std::vector<fp_hit>& room);

}  // namespace footpath::blend
