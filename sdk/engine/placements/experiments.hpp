// Starting and stopping experiments, and the results of placements. Each returns its report.
#pragma once

#include <string>
#include <string_view>

#include "engine/engine.hpp"

namespace footpath::engine {

// footpath.h has the form of `definition`.
std::string start_experiment(Engine& engine, const std::string& name, std::string_view definition);
std::string stop_experiment(Engine& engine, const std::string& name);

// `options` are those of "results".
std::string results(Engine& engine, const Settings& options);

}  // namespace footpath::engine
