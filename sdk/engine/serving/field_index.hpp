// The items' values in one model's numbering, laid out so that a test gives a mask at once.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "engine/models/numbering.hpp"
#include "engine/serving/condition.hpp"
#include "engine/serving/item_mask.hpp"
#include "engine/site/field.hpp"

namespace footpath::engine {

// A field's numbers side by side, for ranges.
class NumberColumn {
 public:
  void set(std::uint32_t item, Field::Shape shape, std::span<const ScalarView> values);
  void keep_at_most(double bound, ItemMask& items) const;
  void keep_at_least(double bound, ItemMask& items) const;

 private:
  template <class Compare>
  void keep(double bound, ItemMask& items, Compare compare) const;

  std::vector<double> numbers_;  // NaN for none; 64 for each word of a mask
};

// The items that have each of a field's values, for all other tests.
class InvertedIndex {
 public:
  // The words of a mask that are not 0, in order.
  struct Word {
    std::uint32_t place;
    std::uint64_t bits;
  };
  using Postings = std::map<Scalar, std::vector<Word>>;

  void set(std::uint32_t item, Field::Shape shape, std::span<const ScalarView> values);
  [[nodiscard]] const Postings& postings() const { return postings_; }
  [[nodiscard]] const ItemMask& present() const { return present_; }

 private:
  Postings postings_;
  std::vector<std::vector<Postings::iterator>> values_;  // by item
  ItemMask present_;
};

// An index is made when a query first needs it, so a field that no one filters on costs nothing.
class FieldIndexes {
 public:
  explicit FieldIndexes(const Numbering& numbering) : numbering_(numbering) {}

  // Both are safe to call from many threads.
  const NumberColumn& column(const Catalogue& catalogue, const std::string& field) const;
  const InvertedIndex& inverted(const Catalogue& catalogue, const std::string& field) const;
  // No query may be running.
  void follow(const Catalogue& catalogue, ItemId changed);

 private:
  template <class Index>
  const Index& find(std::map<std::string, Index>& indexes, const Catalogue& catalogue,
                    const std::string& name) const;

  const Numbering& numbering_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, NumberColumn> columns_;
  mutable std::map<std::string, InvertedIndex> inverted_;
};

}  // namespace footpath::engine
