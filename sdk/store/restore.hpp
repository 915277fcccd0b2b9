// Replacing a database's content with a backup's.
#pragma once

#include <chrono>
#include <string>

#include "error/progress.hpp"

namespace footpath::store {

// The database may be in use, damaged or missing. The backup is verified first, and is not changed.
// If the file at `path` bore no sign of being a database, returns where it was kept; else "".
std::string restore(const std::string& path, const std::string& backup,
                    std::chrono::milliseconds busy_timeout, Progress& progress);

}  // namespace footpath::store
