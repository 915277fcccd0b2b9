// A set of item numbers, in the form of fp_query.allowed.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "footpath/plugin.h"

namespace footpath::engine {

// A number past the size, such as FP_NONE, is never in the set.
class ItemMask {
 public:
  ItemMask() = default;
  explicit ItemMask(std::uint32_t size) { resize(size); }

  void resize(std::uint32_t size) {
    size_ = size;
    words_.resize((size / 64) + 1);
    words_.back() &= bit(size) - 1;
  }

  void add(std::uint32_t item) {
    if (item < size_) words_[item / 64] |= bit(item);
  }
  void remove(std::uint32_t item) {
    if (item < size_) words_[item / 64] &= ~bit(item);
  }
  // The bits are those of numbers below the size.
  void add_word(std::size_t place, std::uint64_t bits) { words_[place] |= bits; }

  void keep_only(const ItemMask& other) {
    const std::size_t shared = std::min(words_.size(), other.words_.size());
    for (std::size_t at = 0; at < shared; ++at) words_[at] &= other.words_[at];
    for (std::size_t at = shared; at < words_.size(); ++at) words_[at] = 0;
  }
  void remove_all(const ItemMask& other) {
    const std::size_t shared = std::min(words_.size(), other.words_.size());
    for (std::size_t at = 0; at < shared; ++at) words_[at] &= ~other.words_[at];
  }
  // Keeps the bits that `kept` gives for a word's place and bits. It is not asked about empty
  // words.
  template <class Kept>
  void narrow(const Kept& kept) {
    for (std::size_t at = 0; at < words_.size(); ++at) {
      if (words_[at] != 0) words_[at] &= kept(at, words_[at]);
    }
  }

  [[nodiscard]] bool has(std::uint32_t item) const {
    return item < size_ && (words_[item / 64] & bit(item)) != 0;
  }
  [[nodiscard]] bool any() const { return next(0) != FP_NONE; }

  // The first number in the set from `item` on, or FP_NONE.
  [[nodiscard]] std::uint32_t next(std::uint32_t item) const {
    if (item >= size_) return FP_NONE;
    std::size_t at = item / 64;
    std::uint64_t word = words_[at] & ~(bit(item) - 1);
    while (word == 0 && ++at < words_.size()) word = words_[at];
    return word == 0 ? FP_NONE : static_cast<std::uint32_t>((at * 64) + std::countr_zero(word));
  }

  [[nodiscard]] std::uint32_t size() const { return size_; }
  [[nodiscard]] const std::uint64_t* words() const { return words_.data(); }

 private:
  static std::uint64_t bit(std::uint32_t item) { return std::uint64_t{1} << (item % 64); }

  std::uint32_t size_ = 0;
  std::vector<std::uint64_t> words_;
};

}  // namespace footpath::engine
