// Reveals a session one view at a time. Going back to a viewed item is a valid answer.
#include <algorithm>

#include "engine/serving/user_cache.hpp"
#include "evaluate/protocols/protocol.hpp"

namespace footpath::evaluate {
namespace {

// The bound keeps one endless session from costing, and outweighing, all the others.
std::vector<Cut> every_prefix(std::uint64_t length) {
  std::vector<Cut> cuts;
  const auto last = std::min<std::uint64_t>(length - 1, engine::max_query_events);
  for (std::uint64_t shown = 1; shown <= last; ++shown) cuts.push_back({shown, 1});
  return cuts;
}

}  // namespace

Protocol next_item_protocol() { return {.name = "next", .cuts = every_prefix}; }

}  // namespace footpath::evaluate
