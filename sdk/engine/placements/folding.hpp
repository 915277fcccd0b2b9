// Turns old impressions into totals.
#pragma once

#include <cstdint>

#include "store/store.hpp"

namespace footpath::engine {

// Whether some have been due for an hour.
bool is_folding_due(store::Connection& db);

// Both return how many were folded. The second takes all that are due, in short stages.
std::int64_t fold_some_impressions(store::Connection& db, std::int64_t most);
std::int64_t fold_old_impressions(store::Store& store);

}  // namespace footpath::engine
