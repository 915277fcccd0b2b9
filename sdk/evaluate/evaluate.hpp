// Compares models on held-out sessions. It reads the database and writes nothing.
#pragma once

#include <cstdint>
#include <string_view>

#include "engine/engine.hpp"
#include "error/progress.hpp"
#include "settings/settings.hpp"

namespace footpath::evaluate {

// In the form that Settings takes.
std::string_view option_declarations();
Settings default_options();

enum class Models : std::uint8_t { by_options, stored };

// Returns the report that docs/guide/evaluate.md describes. Throws Code::bad_input if the
// sessions are too few to hold any out.
Json compare_models(engine::Engine& engine, const Settings& options, Progress& progress,
                    Models models = Models::by_options);

}  // namespace footpath::evaluate
