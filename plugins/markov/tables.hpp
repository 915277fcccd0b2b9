// The likeliest pages after each run, as a tree that is walked from the newest view backwards.
#pragma once

#include <cstdint>
#include <footpath/plugin.hpp>
#include <span>

#include "kernels/packed_rows.hpp"
#include "steps.hpp"

namespace markov {

// An array of these ends with an extra element, which marks the end of the last one's ranges.
struct Run {
  std::uint32_t oldest_item;
  std::uint32_t first_longer;  // the runs that begin one view earlier, in order of item
  std::uint32_t first_table;   // in order of cluster
};

struct TableRules {
  std::uint32_t candidates;  // pages per table
  double shrink;             // added to each table's total
  std::uint32_t min_count;   // of steps, for a run past the first order or a cluster's table
  bool whole_site;
};

class Tables {
 public:
  // Returns the number of runs.
  static std::uint64_t write(std::span<const Step> steps, std::uint32_t item_count,
                             const TableRules& rules, fp::ModelWriter& writer, const fp::Job& job);

  Tables() = default;
  // Release 1.0 wrote its pages plain.
  Tables(fp::ModelReader& reader, std::uint32_t item_count, bool is_plain);

  // The run of one item. Runs are numbered, and FP_NONE is one that was never seen.
  std::uint32_t run_of(std::uint32_t item) const { return item < item_count_ ? item : FP_NONE; }
  std::uint32_t longer(std::uint32_t run, std::uint32_t earlier_item) const;

  // Each row lasts until the next is asked for.
  fp::Row<float> in_cluster(std::uint32_t run, std::uint32_t cluster) const;
  // Needs tables written with `whole_site`.
  fp::Row<float> in_whole_site(std::uint32_t run) const;

 private:
  void read_plain_tables(fp::ModelReader& reader);

  std::uint32_t item_count_ = 0;
  std::span<const Run> runs_;
  fp::Items clusters_;  // of each table, or FP_NONE for the whole site
  kernels::PackedRows pages_;
  std::vector<std::uint32_t> plain_clusters_;
};

}  // namespace markov
