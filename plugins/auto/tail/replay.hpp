// Makes the tail that a model is stored with, by replaying the latest events in order of time.
#pragma once

#include "../fold.hpp"
#include "tail.hpp"

namespace footpath::blend {

// The ranker learns in the situation that it will serve in: the members are fitted on what came
// before the replay, and so grow old during it. One that has learned enough already is kept.
Tail replay(TrainingContext& context, const Ensemble& ensemble, const TailRanker& ranker);

}  // namespace footpath::blend
