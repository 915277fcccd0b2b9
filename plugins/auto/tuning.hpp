// Chooses members' settings on held-out queries, among the values that each declares under "tune".
#pragma once

#include <span>

#include "fold.hpp"

namespace footpath::blend {

// Adds to each member's settings. One that the user has set is left alone, as is one for which no
// value is clearly better than the default.
void tune_members(TrainingContext& context, const Split& split, Ensemble& ensemble);

}  // namespace footpath::blend
