// Which items a query may be answered with.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/serving/plugin_query.hpp"
#include "engine/serving/query_items.hpp"

namespace footpath::engine {

struct Pin {
  std::uint32_t position;  // from 1
  std::uint32_t item;
};

// An item is in at most one of the three.
struct Admitted {
  ItemMask allowed;       // for models to rank, in their numbering
  std::vector<Pin> pins;  // in order of position
  ItemMask unranked;      // those of `rank` that are returned though no model may offer them
  std::optional<EmptyCause> empty;
};

Admitted apply_filters(const Query& query, const PluginQuery& person, const QueryItems& items);

}  // namespace footpath::engine
