// Counts, for counting.hpp, the views that lie near each other in a session.
#pragma once

#include <algorithm>
#include <cstdint>
#include <footpath/counting.hpp>
#include <footpath/portable_math.hpp>
#include <footpath/recent.hpp>
#include <vector>

namespace fp {

// A view d steps after another adds its weight times d^-falloff to the other's row, for d up to
// `reach`. It adds to a row only once, by the nearest view of that row's item, so repeats of two
// items do not multiply. An item's total is the sum of its row.
class NearbyViews {
 public:
  using Count = std::uint64_t;
  using Kept = float;

  // With `both_ways`, earlier views count as later ones do, and an item never pairs with itself.
  // With `all_pairs`, a view adds to a row by each view of its item.
  NearbyViews(std::uint32_t reach, double falloff, bool both_ways, bool all_pairs = false)
      : amounts_(std::size_t{reach} + 1), both_ways_(both_ways), all_pairs_(all_pairs) {
    for (std::uint32_t steps = 1; steps <= reach; ++steps) {
      amounts_[steps] = portable_pow(steps, -falloff);
    }
    for (const double amount : amounts_) amounts_of_views_.push_back(to_fixed(amount));
  }

  void count(Trail trail, std::size_t at, const auto& add) const {
    const std::size_t reach = amounts_.size() - 1;
    std::size_t before = both_ways_ ? std::min(at, reach) : 0;
    std::size_t after = std::min(trail.size() - at - 1, reach);
    // Two views of an item part those between them; one in the middle goes to the earlier.
    const std::size_t horizon = all_pairs_ ? 0 : (both_ways_ ? 2 * reach : reach);
    for (std::size_t gap = std::min(horizon, trail.size()); gap > 0; --gap) {
      if (at + gap < trail.size() && trail.items[at + gap] == trail.items[at]) {
        after = std::min(after, both_ways_ ? gap / 2 : gap);
      }
      if (gap <= at && trail.items[at - gap] == trail.items[at]) {
        before = std::min(before, (gap - 1) / 2);
      }
    }
    for (std::size_t other = both_ways_ ? at - before : at + 1; other <= at + after; ++other) {
      if (both_ways_ && trail.items[other] == trail.items[at]) continue;
      const std::size_t steps = other > at ? other - at : at - other;
      const float weight = trail.weights[other];
      add(trail.items[other], weight == 1
                                  ? amounts_of_views_[steps]
                                  : to_fixed(amounts_[steps] * std::min(weight, kHeaviestEvent)));
    }
  }

  std::uint64_t tally(Trail trail, std::size_t at) const {
    std::uint64_t sum = 0;
    count(trail, at, [&](std::uint32_t, std::uint64_t amount) { sum += amount; });
    return sum;
  }

 private:
  std::vector<double> amounts_;
  std::vector<std::uint64_t> amounts_of_views_;  // for the usual weight of 1
  bool both_ways_;
  bool all_pairs_;
};

}  // namespace fp
