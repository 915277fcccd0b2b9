// The option "types" of a fit.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "settings/settings.hpp"
#include "store/store.hpp"

namespace footpath::engine {

// Sorted, and each once.
std::vector<std::string> listed_types(const Settings& options);

// Throws unless each of the types has an event to learn from.
void require_events_of(store::Store& store, std::span<const std::string> types);

}  // namespace footpath::engine
