#include "graph.hpp"

// Its own kernels are not used, and its prefetching reads past the end of a list.
#define NO_MANUAL_VECTORIZATION
#include <hnswlib/hnswlib.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <footpath/top_k.hpp>
#include <queue>

namespace vectors {
namespace {

constexpr std::size_t kShardSize = 250'000;
constexpr std::size_t kLinksPerLayer = 16;
constexpr std::size_t kBuildingBeam = 100;
constexpr int kEntryLayer = 2;  // it holds one node in 256
// A row costs about this many times more to reach by a link than in a scan.
constexpr std::size_t kCostOfLink = 6;

// A point is a row's high bits, and then its scale.
class Space : public hnswlib::SpaceInterface<float> {
 public:
  explicit Space(std::size_t width) : width_(width) {}

  std::size_t get_data_size() override { return width_ + sizeof(float); }
  hnswlib::DISTFUNC<float> get_dist_func() override { return distance; }
  void* get_dist_func_param() override { return this; }

 private:
  static float distance(const void* one, const void* other, const void* context) {
    const auto& space = *static_cast<const Space*>(context);
    const auto* left = static_cast<const std::int8_t*>(one);
    const auto* right = static_cast<const std::int8_t*>(other);
    std::array<float, 2> scales;
    std::memcpy(scales.data(), left + space.width_, sizeof(float));
    std::memcpy(&scales[1], right + space.width_, sizeof(float));
    return -static_cast<float>(space.kernels_.pair(left, right, space.width_)) *
           (scales[0] * scales[1]);
  }

  std::size_t width_;
  kernels::ProductKernels kernels_ = kernels::product_kernels().front();
};

struct BuiltShard {
  std::vector<std::uint32_t> starts{0};
  std::vector<std::uint32_t> links;
  std::vector<std::uint32_t> entries;
};

BuiltShard build(const fp::Job& job, const Table& table, std::uint32_t first, std::uint32_t count) {
  Space space(table.width());
  hnswlib::HierarchicalNSW<float> index(&space, count, kLinksPerLayer, kBuildingBeam);
  std::vector<std::int8_t> point(space.get_data_size());
  for (std::uint32_t node = 0; node < count; ++node) {
    if (node % 256 == 0)
      job.progress("indexing vectors", first + node, table.fitted_items().size());
    const Row row = table.fitted(first + node);
    std::memcpy(point.data(), row.high, table.width());
    std::memcpy(&point[table.width()], &row.scale, sizeof row.scale);
    index.addPoint(point.data(), node);
  }
  BuiltShard shard;
  for (std::uint32_t node = 0; node < count; ++node) {
    const int top = index.element_levels_[node];
    for (int layer = 0; layer <= top; ++layer) {
      auto* const list = index.get_linklist_at_level(node, layer);
      shard.links.insert(shard.links.end(), list + 1, list + 1 + index.getListCount(list));
    }
    shard.starts.push_back(static_cast<std::uint32_t>(shard.links.size()));
    if (top >= std::min(kEntryLayer, index.maxlevel_)) shard.entries.push_back(node);
  }
  return shard;
}

}  // namespace

void Graph::write(const fp::Host& host, const fp::Job& job, const Table& table, bool is_wanted,
                  fp::ModelWriter& writer) {
  const std::uint64_t rows = is_wanted ? table.fitted_items().size() : 0;
  std::vector<BuiltShard> shards((rows + kShardSize - 1) / kShardSize);
  host.parallel_for(shards.size(), [&](std::uint64_t at, std::uint32_t /*worker*/) {
    const auto first = static_cast<std::uint32_t>(rows * at / shards.size());
    const auto end = static_cast<std::uint32_t>(rows * (at + 1) / shards.size());
    shards[at] = build(job, table, first, end - first);
  });
  writer.value<std::uint64_t>(shards.size());
  for (const BuiltShard& shard : shards) {
    writer.array(shard.starts);
    writer.array(shard.links);
    writer.array(shard.entries);
  }
}

Graph::Graph(fp::ModelReader& reader, std::uint32_t row_count) {
  std::uint32_t first = 0;
  for (auto left = reader.value<std::uint64_t>(); left > 0; --left) {
    const fp::Items starts = reader.array<std::uint32_t>();
    fp::require(starts.size() > 1 && starts.size() - 1 <= row_count - first);
    const auto count = static_cast<std::uint32_t>(starts.size() - 1);
    const fp::Items links = reader.indexes(count);
    fp::require(std::ranges::is_sorted(starts) && starts.back() == links.size());
    shards_.push_back({first, starts, links, reader.indexes(count)});
    first += count;
  }
  fp::require(empty() || first == row_count, "its index lacks vectors");
}

bool Graph::search(const Table& table, const Probe& probe, std::size_t beam,
                   const std::function<bool(std::uint32_t)>& admit,
                   std::vector<std::uint32_t>& rows, std::uint64_t& read) const {
  const auto is_worse = [](fp::Ranked one, fp::Ranked other) { return other > one; };
  const std::uint64_t most_read =
      read + std::max(table.fitted_items().size() / kCostOfLink, 16 * beam);
  for (const Shard& shard : shards_) {
    std::vector<bool> met(shard.starts.size());
    std::priority_queue<fp::Ranked, std::vector<fp::Ranked>, decltype(is_worse)> open;
    std::priority_queue<fp::Ranked, std::vector<fp::Ranked>, std::greater<>> best;
    const auto is_promising = [&](fp::Ranked node) {
      return best.size() < beam || !(best.top() > node);
    };
    const auto meet = [&](fp::Items nodes) {
      std::array<std::uint32_t, kernels::kWidthStep> fresh;
      std::array<Row, kernels::kWidthStep> batch;
      std::array<float, kernels::kWidthStep> products;
      for (auto next = nodes.begin(); next != nodes.end();) {
        std::size_t count = 0;
        for (; next != nodes.end() && count < batch.size(); ++next) {
          if (met[*next]) continue;
          met[fresh[count] = *next] = true;
          batch[count] = table.fitted(shard.first + *next);
          __builtin_prefetch(batch[count++].high);
        }
        table.rough_products(probe, {batch.data(), count}, products.data());
        read += count;
        for (std::size_t at = 0; at < count; ++at) {
          const fp::Ranked node(fresh[at], products[at]);
          if (!is_promising(node)) continue;
          open.push(node);
          if (admit(shard.first + node.item())) best.push(node);
          if (best.size() > beam) best.pop();
        }
      }
    };
    for (meet(shard.entries); !open.empty() && is_promising(open.top());) {
      if (read > most_read) return false;
      const std::uint32_t node = open.top().item();
      open.pop();
      meet(shard.links.subspan(shard.starts[node], shard.starts[node + 1] - shard.starts[node]));
    }
    for (; !best.empty(); best.pop()) rows.push_back(shard.first + best.top().item());
  }
  return true;
}

}  // namespace vectors
