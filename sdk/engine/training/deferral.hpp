// An update costs much the same for a few events as for many, so a few are left to the tail.
#pragma once

#include <cstddef>
#include <optional>

#include "engine/site/snapshot.hpp"
#include "host/plugins.hpp"
#include "store/models.hpp"

namespace footpath::engine {

// How many events have come since the fit, if the model's tail does as well with them as an update.
std::optional<std::size_t> events_left_to_tail(const host::Plugin& plugin,
                                               const store::ModelRow& row,
                                               const Snapshot& snapshot);

}  // namespace footpath::engine
