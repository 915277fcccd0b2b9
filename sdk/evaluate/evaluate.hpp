// Compares models on held-out sessions. It reads the database and writes nothing.
#pragma once

#include <string_view>

#include "engine/engine.hpp"
#include "error/progress.hpp"
#include "settings/settings.hpp"

namespace footpath::evaluate {

// In the form that Settings takes.
std::string_view option_declarations();
Settings default_options();

// Returns the report that docs/guide/evaluate.md describes. Throws Code::bad_input if the
// sessions are too few to hold any out.
Json compare_models(engine::Engine& engine, const Settings& options, Progress& progress);

}  // namespace footpath::evaluate
