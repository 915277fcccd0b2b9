// Impressions, clicks and conversions, in the forms that docs/reference/placements.md gives.
#pragma once

#include "settings/json.hpp"
#include "store/experiments.hpp"

namespace footpath::engine {

Json describe_experiment(const store::Experiment& experiment);
Json placement_results(store::Connection& db);
Json experiment_results(store::Connection& db, const store::Experiment& experiment);

}  // namespace footpath::engine
