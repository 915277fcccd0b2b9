// An index for catalogues too large to scan: the hierarchical navigable small world (HNSW) of
// Malkov and Yashunin, as hnswlib builds it.
#pragma once

#include <cstdint>
#include <footpath/model_bytes.hpp>
#include <functional>
#include <vector>

#include "table.hpp"

namespace vectors {

// hnswlib builds the same graph each time only on one thread, so the rows are parted into shards
// that are built side by side. It loads only its own files, which it trusts, and Debian's version
// has no filters. So the links are kept in the model, and walked in place.
class Graph {
 public:
  static void write(const fp::Host& host, const fp::Job& job, const Table& table, bool is_wanted,
                    fp::ModelWriter& writer);
  Graph() = default;
  Graph(fp::ModelReader& reader, std::uint32_t row_count);

  bool empty() const { return shards_.empty(); }

  // Appends the best `beam` rows that it finds in each shard, of those that it may admit. Gives
  // false if a scan would be quicker, as when those lie far from the probe. Counts the rows read.
  bool search(const Table& table, const Probe& probe, std::size_t beam,
              const std::function<bool(std::uint32_t row)>& admit, std::vector<std::uint32_t>& rows,
              std::uint64_t& read) const;

 private:
  // Its nodes are numbered from 0, and stand for the rows from `first` on.
  struct Shard {
    std::uint32_t first;
    fp::Items starts;   // of each node's links, and their end
    fp::Items links;    // of all the node's layers
    fp::Items entries;  // the nodes of the upper layers
  };

  std::vector<Shard> shards_;
};

}  // namespace vectors
