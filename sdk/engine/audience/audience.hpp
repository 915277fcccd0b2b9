// The users most likely to want an item.
#pragma once

#include <string>

#include "engine/engine.hpp"
#include "error/progress.hpp"

namespace footpath::engine {

// `options` are those of "audience". Returns the JSON of footpath_audience().
std::string audience(Engine& engine, const std::string& item, const Settings& options,
                     Progress& progress);

}  // namespace footpath::engine
