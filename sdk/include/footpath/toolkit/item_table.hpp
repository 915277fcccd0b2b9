// Entries for some of the items, side by side. A tail keeps its size bounded by dropping the
// weakest.
#pragma once

#include <footpath/plugin.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

namespace fp {

// Entry has a member `item`.
template <class Entry>
class ItemTable {
 public:
  std::size_t size() const { return entries_.size(); }
  std::span<const Entry> entries() const { return entries_; }
  std::span<Entry> entries() { return entries_; }

  // Null if there is none. Pointers last until the table changes.
  const Entry* find(std::uint32_t item) const {
    return has(item) ? &entries_[places_[item] - 1] : nullptr;
  }
  Entry* find(std::uint32_t item) { return has(item) ? &entries_[places_[item] - 1] : nullptr; }

  // For an item that has no entry yet.
  Entry& insert(Entry entry) {
    if (entry.item >= places_.size()) places_.resize(std::size_t{entry.item} + 1);
    places_[entry.item] = static_cast<std::uint32_t>(size() + 1);
    return entries_.emplace_back(std::move(entry));
  }

  // Drops the quarter of least strength(entry). Doing many at once makes it cheap for each.
  template <class Strength>
  void drop_weakest(const Strength& strength) {
    std::vector<std::pair<double, std::uint32_t>> order;
    order.reserve(size());
    for (const Entry& entry : entries_) order.emplace_back(strength(entry), entry.item);
    const auto kept = order.begin() + static_cast<std::ptrdiff_t>(size() / 4);
    std::nth_element(order.begin(), kept, order.end());
    std::for_each(order.begin(), kept, [&](const auto& weak) { places_[weak.second] = 0; });
    std::erase_if(entries_, [&](const Entry& entry) { return !has(entry.item); });
    for (std::uint32_t at = 0; at < size(); ++at) places_[entries_[at].item] = at + 1;
  }

 private:
  bool has(std::uint32_t item) const { return item < places_.size() && places_[item] != 0; }

  std::vector<Entry> entries_;
  std::vector<std::uint32_t> places_;  // per item: its index plus 1, or 0
};

}  // namespace fp
