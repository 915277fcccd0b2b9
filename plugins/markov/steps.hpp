// Counts of what followed each run of pages, in each cluster. They are the state that updates keep.
#pragma once

#include <array>
#include <cstdint>
#include <footpath/plugin.hpp>
#include <span>
#include <vector>

namespace markov {

inline constexpr std::uint32_t kMaxOrder = 4;

// Only the longest run before a view is counted; the shorter ones are its beginnings.
struct Step {
  std::array<std::uint32_t, kMaxOrder> run;  // newest first, filled up with FP_NONE
  std::uint32_t cluster;
  std::uint32_t next;
  std::uint32_t count;
};

// In order of run, cluster and next page, with no repeats.
using Steps = std::vector<Step>;

// `labels` gives each session's cluster.
Steps count_steps(const fp::Host& host, std::uint32_t item_count, fp::Sessions sessions,
                  fp::Items labels, const fp::Job& job);

Steps sum(std::span<const Step> a, std::span<const Step> b);

// Asks for a full fit if `steps` do not hold all of `removed`.
void subtract(Steps& steps, std::span<const Step> removed);

// Reads stored steps, checks them, and gives their items new numbers.
Steps read_steps(fp::ModelReader& reader, fp::Items renumber, std::uint32_t cluster_count);

}  // namespace markov
