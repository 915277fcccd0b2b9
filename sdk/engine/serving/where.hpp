// Applies a query's `where` to a mask of items.
#pragma once

#include "engine/serving/condition.hpp"
#include "engine/serving/query_items.hpp"

namespace footpath::engine {

// Throws if it names an unknown attribute or compares across types, even if the mask is empty.
void keep_matching(const Condition& condition, const QueryItems& items, ItemMask& mask);

// For a clause that left no item.
EmptyCause blame_clause(const Condition& clause, const QueryItems& items);

}  // namespace footpath::engine
