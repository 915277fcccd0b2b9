// Finds the ensemble: which members pay for their work, and how to rank what they offer.
#pragma once

#include "ensemble.hpp"
#include "fold.hpp"
#include "report.hpp"

namespace footpath::blend {

// With fewer held-out queries than this, the fixed blend ranks.
inline constexpr std::size_t kFewestQueries = 500;

Ensemble fit_ensemble(TrainingContext& context, std::vector<MemberSpec> members, Report& report);

}  // namespace footpath::blend
