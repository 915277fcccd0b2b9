// How much each item is like those that a person has turned down.
#pragma once

#include <tsl/robin_map.h>

#include <cstdint>

#include "engine/serving/plugin_query.hpp"

namespace footpath::engine {

// From above 0 to 1, by item number.
using Likeness = tsl::robin_map<std::uint32_t, double>;

// Asks the model what is similar to the latest few. One that has no notion of it gives nothing.
Likeness likeness_to_dislikes(const PluginQuery& person, const ServedModel& served,
                              const fp_query& asked);

}  // namespace footpath::engine
