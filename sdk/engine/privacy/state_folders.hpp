// The folders in which a fit on Dask keeps events and counts between runs. See docs/guide/dask.md.
#pragma once

#include <span>
#include <string>

#include "engine/engine.hpp"
#include "store/erasure.hpp"

namespace footpath::engine {

// Erases the users from each database in the folder, and adds to `erased`.
void forget_in_state(Engine& engine, const std::string& folder, std::span<const std::string> users,
                     store::Erased& erased);

}  // namespace footpath::engine
