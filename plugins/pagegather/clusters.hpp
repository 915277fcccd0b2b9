// Finds clusters in the graph of similar pages, which holds each edge in both directions.
#pragma once

#include <cstdint>
#include <footpath/host.hpp>
#include <footpath/sparse_rows.hpp>
#include <vector>

namespace pagegather {

// Each row is most similar first.
using Graph = fp::RowsView<float>;

struct Cluster {
  std::vector<std::uint32_t> pages;  // ascending
  std::vector<float> closeness;      // each page's mean similarity to the others
  double similarity = 0;             // the mean over all pairs; a pair with no edge counts as 0
};

struct CliqueLimits {
  std::uint32_t max_size;
  std::uint32_t max_per_page;
};

struct Clustering {
  std::vector<Cluster> clusters;
  std::uint32_t pages_cut_short = 0;  // at which the graph was too dense to find every clique
};

// The maximal cliques, each over the size limit cut into parts.
Clustering find_cliques(const fp::Host& host, const fp::Job& job, Graph graph, CliqueLimits limits);

std::vector<Cluster> find_components(Graph graph);

// Joins each clique, best first, to the cluster that it overlaps most, if they share at least
// `overlap` of the smaller one's pages. What would not fit in `max_size` is dropped.
std::vector<Cluster> merge_near_duplicates(const fp::Job& job, Graph graph,
                                           std::vector<Cluster> cliques, double overlap,
                                           std::uint32_t max_size);

// Most similar first.
void rank(std::vector<Cluster>& clusters);

}  // namespace pagegather
