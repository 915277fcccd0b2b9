// Importing files, listing the imports and taking one back. Each returns its report.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "engine/engine.hpp"
#include "error/progress.hpp"

namespace footpath::engine {

// `options` are those of "import".
std::string import_files(Engine& engine, std::span<const std::string> paths,
                         const Settings& options, Progress& progress);

std::string list_imports(Engine& engine);
std::string undo_import(Engine& engine, std::int64_t import, Progress& progress);

}  // namespace footpath::engine
