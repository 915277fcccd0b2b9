// Answers one query from the base and the tail together.
#pragma once

#include "ranker.hpp"

namespace footpath::blend {

// `base` may be null. No part of the answer depends on the capacity.
// What `why` calls the source of an item that is offered for being new.
inline constexpr const char* kByDebut = "newest";

void answer_with_tail(const TailCounts& counts, const TailRanker& ranker, const Blend* base,
                      const Debuts& debuts, const fp::Query& query, fp::Hits& hits);

}  // namespace footpath::blend
