// Each item's traits and each trait's items, kept up to date as items change.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <footpath/data.hpp>
#include <footpath/sparse_rows.hpp>
#include <numeric>
#include <vector>

namespace affinity {

class Shelves {
 public:
  Shelves(fp::RowsView<float> rows, std::span<const float> views) : views_(views) {
    std::vector<std::uint32_t> items(rows.size());
    std::iota(items.begin(), items.end(), 0);
    std::ranges::sort(items, [&](auto one, auto other) { return comes_before(one, other); });
    for (const std::uint32_t item : items) {
      put(item, {rows[item].columns.begin(), rows[item].columns.end()});
    }
  }

  fp::Items traits_of(std::uint32_t item) const {
    return item < traits_.size() ? traits_[item] : fp::Items();
  }
  // The most viewed first, and the newest last.
  fp::Items items_with(std::uint32_t trait) const { return shelves_[trait].items; }
  // Every item counts for one view more than it had at the fit.
  float views(std::uint32_t item) const { return 1 + (item < views_.size() ? views_[item] : 0); }
  float share_of_views(std::uint32_t trait) const {
    return static_cast<float>(shelves_[trait].views / all_views_);
  }

  void put(std::uint32_t item, std::vector<std::uint32_t> traits) {
    if (std::ranges::equal(traits, traits_of(item))) return;
    traits_.resize(std::max(traits_.size(), std::size_t{item} + 1));
    const auto place_on = [&](Shelf& shelf) {
      return std::ranges::lower_bound(
          shelf.items, item, [&](auto one, auto other) { return comes_before(one, other); });
    };
    for (const std::uint32_t trait : traits_[item]) {
      if (std::ranges::binary_search(traits, trait)) continue;
      shelves_[trait].items.erase(place_on(shelves_[trait]));
      shelves_[trait].views -= views(item);
    }
    for (const std::uint32_t trait : traits) {
      if (std::ranges::binary_search(traits_[item], trait)) continue;
      shelves_.resize(std::max(shelves_.size(), std::size_t{trait} + 1));
      shelves_[trait].items.insert(place_on(shelves_[trait]), item);
      shelves_[trait].views += views(item);
    }
    all_views_ += (traits.empty() ? 0 : views(item)) - (traits_[item].empty() ? 0 : views(item));
    traits_[item] = std::move(traits);
  }

 private:
  struct Shelf {
    std::vector<std::uint32_t> items;
    double views = 0;
  };

  bool comes_before(std::uint32_t one, std::uint32_t other) const {
    return views(one) != views(other) ? views(one) > views(other) : one < other;
  }

  std::span<const float> views_;
  std::vector<std::vector<std::uint32_t>> traits_;
  std::vector<Shelf> shelves_;
  double all_views_ = 0;
};

}  // namespace affinity
