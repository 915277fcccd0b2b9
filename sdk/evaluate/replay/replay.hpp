// Takes a fitted model through the later views: it is asked, and then its tail follows.
#pragma once

#include "evaluate/examination.hpp"
#include "evaluate/replay/schedule.hpp"
#include "sessions/rules.hpp"

namespace footpath::evaluate {

// Adds to `outcomes`. The model's tail, if it has one, must be started.
void replay(const Schedule& schedule, const sessions::Rules& rules, const Examination& examination,
            Progress& progress, Outcomes& outcomes);

}  // namespace footpath::evaluate
