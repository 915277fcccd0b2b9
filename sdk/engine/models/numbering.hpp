// The dense item numbers that one model works with.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "footpath/plugin.h"
#include "store/records.hpp"

namespace footpath::engine {

class Numbering {
 public:
  explicit Numbering(std::span<const store::ItemId> items) {
    items_.reserve(items.size());
    for (const store::ItemId item : items) add(item);
  }

  std::uint32_t add(store::ItemId item) {
    const auto index = static_cast<std::size_t>(item);
    if (index >= numbers_.size()) numbers_.resize(index + 1, FP_NONE);
    items_.push_back(item);
    return numbers_[index] = size() - 1;
  }

  // FP_NONE if the item has none.
  [[nodiscard]] std::uint32_t number(store::ItemId item) const {
    const auto index = static_cast<std::size_t>(item);
    return index < numbers_.size() ? numbers_[index] : FP_NONE;
  }

  [[nodiscard]] store::ItemId operator[](std::uint32_t number) const { return items_[number]; }
  [[nodiscard]] const std::vector<store::ItemId>& items() const { return items_; }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(items_.size()); }

 private:
  std::vector<store::ItemId> items_;
  std::vector<std::uint32_t> numbers_;
};

}  // namespace footpath::engine
