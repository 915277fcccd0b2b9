// Verifies all that is stored.
#pragma once

#include <string>
#include <vector>

#include "error/progress.hpp"
#include "store/store.hpp"

namespace footpath::store {

// The problems in plain words; none if the database is sound. Damage is never thrown.
std::vector<std::string> check(Store& store, Progress& progress);
// The same for a file that may be too damaged to open. It is opened for reading alone.
std::vector<std::string> check(const std::string& path, StoreOptions options, Progress& progress);

}  // namespace footpath::store
