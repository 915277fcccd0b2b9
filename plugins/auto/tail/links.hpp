// Which items lately followed each item, and which were viewed near it.
#pragma once

#include <array>
#include <cstdint>
#include <footpath/clues.hpp>
#include <footpath/model_bytes.hpp>
#include <footpath/toolkit/item_table.hpp>
#include <vector>

#include "../related/associations.hpp"

namespace footpath::blend {

// A link has a count of steps for each of these half-lives, and then one of co-visits for each.
inline constexpr std::array<double, 3> kLinkHalfLives{1800, 8 * 3600, 60 * 86'400};
inline constexpr std::size_t kLinkRates = kLinkHalfLives.size();
static_assert(2 * kLinkRates == FP_SIGNAL_COUNT);

// Times are seconds, as Trends has them.
class Links {
 public:
  Links() = default;
  Links(fp::ModelReader& reader, std::uint32_t item_count);
  void write(fp::ModelWriter& writer) const;

  // `earlier` are the items that the same person viewed before, oldest first.
  void add(fp::Items earlier, std::uint32_t item, float weight, double time, double present);

  // Adds each linked item's share of the recent items' links. Gives the counts behind the shares.
  fp::Signals collect(const fp::Query& query, double present, fp::Clues& clues) const;

  bool empty() const { return rows_.size() == 0; }

  // Calls visit(other item, PairCounts) with the slowest counts of co-visits.
  template <class Visit>
  void for_each_pair(std::uint32_t item, const Visit& visit) const {
    const Row* row = rows_.find(item);
    if (row == nullptr) return;
    const auto total = [&](const Row& of) { return slow_fading(of) * of.totals.back(); };
    for (std::size_t link = 0; link < row->items.size(); ++link) {
      const double pair = slow_fading(*row) * row->counts[link].back();
      const Row* other = rows_.find(row->items[link]);
      visit(row->items[link],
            PairCounts{pair, total(*row), other == nullptr ? pair : total(*other), all_.covisits});
    }
  }

 private:
  // Counts are as of `origin`, so that a later view adds more and none has to be faded.
  struct Row {
    std::uint32_t item;
    double origin = 0;
    fp::Signals totals{};
    std::vector<std::uint32_t> items;
    std::vector<fp::Signals> counts;
  };

  // The slowest count of all co-visits.
  struct Total {
    double covisits = 0;
    double origin = 0;
  };

  double slow_fading(const Row& row) const;
  Row& row_for(std::uint32_t item, double present);
  static void add_link(Row& row, std::uint32_t item, const fp::Signals& amounts);

  fp::ItemTable<Row> rows_;
  Total all_;
};

}  // namespace footpath::blend
