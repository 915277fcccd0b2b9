#include "path_search.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace pino {
namespace {

std::uint64_t bucket_of(double weight) { return static_cast<std::uint64_t>(2 * weight); }

}  // namespace

PathSearch::PathSearch(fp::RowsView<double> edges, double max_weight, Ranking ranking)
    : edges_(edges),
      ranking_(ranking),
      paths_(edges.size()),
      buckets_(std::bit_ceil(bucket_of(max_weight) + 3)) {}

std::span<const fp::Ranked> PathSearch::cluster_of(std::uint32_t source) {
  cluster_.clear();
  horizon_ = ranking_.by_mean ? std::numeric_limits<double>::infinity()
                              : ranking_.max_distance + kTolerance;
  paths_[source] = {.weight = 0, .edge_count = 0, .settled = true};
  reached_.assign(1, source);
  within_.assign(1, 0);
  within_total_ = 0;
  extend(source);

  // By mean, a far page can still rank first, so only a search by whole weight can stop early.
  const auto done = [this] {
    return !ranking_.by_mean && cluster_.size() >= ranking_.max_cluster_size;
  };
  bool one_more = true;
  for (std::uint64_t index = 0; queued_ > 0; ++index) {
    std::vector<std::uint32_t>& pages = bucket(index);
    queued_ -= pages.size();
    // Rounding can part equal distances over two buckets, so one more is read after the last.
    if (!done() || std::exchange(one_more, false)) {
      settle(pages);
      if (!done()) {
        for (const std::uint32_t page : just_settled_) extend(page);
      }
    }
    pages.clear();
  }

  for (const std::uint32_t page : reached_) paths_[page] = {};
  fp::keep_best(cluster_, ranking_.max_cluster_size);
  return cluster_;
}

void PathSearch::settle(std::span<const std::uint32_t> pages) {
  just_settled_.clear();
  for (const std::uint32_t page : pages) {
    Path& path = paths_[page];
    if (std::exchange(path.settled, true)) continue;
    just_settled_.push_back(page);
    const double distance = ranking_.by_mean ? path.weight / path.edge_count : path.weight;
    if (distance <= ranking_.max_distance + kTolerance) {
      cluster_.emplace_back(page, static_cast<float>(1 / distance));
    }
  }
}

void PathSearch::extend(std::uint32_t page) {
  const Path from = paths_[page];
  const fp::Row<double> edges = edges_[page];
  // These edges alone fill a cluster, even if one of them leads back to the source.
  if (!ranking_.by_mean && edges.size() > ranking_.max_cluster_size) {
    horizon_ =
        std::min(horizon_, from.weight + edges.values[ranking_.max_cluster_size] + kTolerance);
  }
  for (std::size_t at = 0; at < edges.size(); ++at) {
    const double weight = from.weight + edges.values[at];
    if (weight > horizon_) break;
    const std::uint32_t next = edges.columns[at];
    Path& path = paths_[next];
    if (weight > path.weight + kTolerance) continue;
    if (weight >= path.weight - kTolerance) {
      path.edge_count = std::min(path.edge_count, from.edge_count + 1);
      continue;
    }
    if (path.edge_count == 0) reached_.push_back(next);
    if (!ranking_.by_mean) count_nearer(path.weight, weight);
    path = {.weight = weight, .edge_count = from.edge_count + 1};
    bucket(bucket_of(weight)).push_back(next);
    ++queued_;
  }
}

// Once enough pages lie in the nearer buckets, the farthest bucket cannot hold one of the cluster.
void PathSearch::count_nearer(double before, double now) {
  const bool is_full = within_total_ >= ranking_.max_cluster_size;
  const std::uint64_t index = bucket_of(now);
  if (index >= within_.size()) {
    if (is_full) return;
    within_.resize(index + 1);
  }
  ++within_[index];
  if (2 * before < static_cast<double>(within_.size())) {
    --within_[bucket_of(before)];
  } else {
    ++within_total_;
  }
  if (within_total_ < ranking_.max_cluster_size) return;
  while (within_total_ - within_.back() >= ranking_.max_cluster_size) {
    within_total_ -= within_.back();
    within_.pop_back();
  }
  // The margin covers distances that differ, and yet round to one score.
  horizon_ = std::min(horizon_, static_cast<double>(within_.size()) * 0.5001);
}

}  // namespace pino
