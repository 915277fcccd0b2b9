// All that the tail counts.
#pragma once

#include <cstdint>
#include <footpath/toolkit/trends.hpp>

#include "links.hpp"

namespace footpath::blend {

struct ViewShape {
  static constexpr std::array<double, 6> kHalfLives{240,    1800,       4 * 3600,
                                                    86'400, 8 * 86'400, 128 * 86'400};
  static constexpr std::size_t kCapacity = 16'384;
  static constexpr std::size_t kKeptBy = 4;
  static constexpr std::size_t kLeaders = 256;
};

struct EntryShape {
  static constexpr std::array<double, 2> kHalfLives{3600, 2 * 86'400};
  static constexpr std::size_t kCapacity = 4096;
  static constexpr std::size_t kKeptBy = 1;
  static constexpr std::size_t kLeaders = 128;
};

using ViewTrends = fp::Trends<ViewShape>;
using EntryTrends = fp::Trends<EntryShape>;

struct Traffic {
  std::uint64_t events_since_fit = 0;
  // The shares of the latest events in which a person saw an item again, or was its first viewer.
  float repeat_share = 0.1F;
  float debut_share = 0.1F;
  std::uint64_t events = 0;
};

struct TailCounts {
  ViewTrends views;
  EntryTrends entries;  // views that open a session
  Links links;
  Links orders;  // among the purchases of one session
  Traffic traffic;

  TailCounts() = default;
  TailCounts(fp::ModelReader& reader, std::uint32_t item_count);
  void write(fp::ModelWriter& writer) const;

  void add(const fp_event& event);
};

}  // namespace footpath::blend
