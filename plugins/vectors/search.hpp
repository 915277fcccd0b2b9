// Finds the allowed items whose vectors have the largest products with a probe, if above 0.
#pragma once

#include <cstdint>
#include <footpath/top_k.hpp>
#include <vector>

#include "graph.hpp"
#include "table.hpp"

namespace vectors {

struct Found {
  std::vector<fp::Ranked> best;  // best first
  std::uint64_t rows_read = 0;
};

// Without a graph, or under a narrow filter, it is exact. A smaller `count` always gives the start
// of the same list.
Found search(const Table& table, const Graph& graph, std::size_t beam, const Probe& probe,
             const fp::Query& query, std::size_t count);

}  // namespace vectors
