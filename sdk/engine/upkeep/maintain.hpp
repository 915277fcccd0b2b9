// Does the upkeep that is due.
#pragma once

#include <string>

#include "engine/engine.hpp"
#include "error/progress.hpp"

namespace footpath::engine {

// Returns the report of footpath_maintain(). It does nothing while another call is at work.
std::string maintain(Engine& engine, Progress& progress);

}  // namespace footpath::engine
