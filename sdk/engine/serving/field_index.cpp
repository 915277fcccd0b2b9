#include "engine/serving/field_index.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

namespace footpath::engine {
namespace {

Scalar owned(const ScalarView& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag;
  if (const auto* number = std::get_if<double>(&value)) return *number;
  return std::string(std::get<std::string_view>(value));
}

// std::popcount is a call unless the build is for a newer processor.
bool has_few_bits(std::uint64_t word) {
  constexpr int few = 6;
  for (int cleared = 0; cleared < few; ++cleared) word &= word - 1;
  return word == 0;
}

}  // namespace

void NumberColumn::set(std::uint32_t item, Field::Shape /*shape*/,
                       std::span<const ScalarView> values) {
  constexpr double none = std::numeric_limits<double>::quiet_NaN();
  if (item >= numbers_.size()) numbers_.resize(((std::size_t{item} / 64) + 1) * 64, none);
  const double* number = values.empty() ? nullptr : std::get_if<double>(values.data());
  numbers_[item] = number == nullptr ? none : *number;
}

// Compilers do not gather comparisons into bits by themselves.
template <class Compare>
void NumberColumn::keep(double bound, ItemMask& items, Compare compare) const {
  using Pair = double __attribute__((vector_size(16)));
  using Bits = std::uint64_t __attribute__((vector_size(16)));
  const Pair bounds = {bound, bound};
  const double* numbers = numbers_.data();
  const std::size_t word_count = numbers_.size() / 64;
  items.narrow([&](std::size_t word, std::uint64_t left) -> std::uint64_t {
    if (word >= word_count) return 0;
    // Where an earlier clause has left few, most of the numbers need not be fetched.
    if (has_few_bits(left)) {
      std::uint64_t kept = 0;
      for (; left != 0; left &= left - 1) {
        const int at = std::countr_zero(left);
        kept |= std::uint64_t{compare(numbers[(word * 64) + at], bound)} << at;
      }
      return kept;
    }
    Bits bits = {};
#pragma GCC unroll 32
    for (unsigned at = 0; at < 64; at += 2) {
      Pair pair;
      std::memcpy(&pair, numbers + (word * 64) + at, sizeof pair);
      bits |= reinterpret_cast<Bits>(compare(pair, bounds)) & Bits{1ULL << at, 2ULL << at};
    }
    return bits[0] | bits[1];
  });
}

void NumberColumn::keep_at_most(double bound, ItemMask& items) const {
  keep(bound, items, [](auto numbers, auto bounds) { return numbers <= bounds; });
}

void NumberColumn::keep_at_least(double bound, ItemMask& items) const {
  keep(bound, items, [](auto numbers, auto bounds) { return numbers >= bounds; });
}

void InvertedIndex::set(std::uint32_t item, Field::Shape shape,
                        std::span<const ScalarView> values) {
  if (item >= values_.size()) {
    present_.resize(item + 1);
    values_.resize(std::size_t{item} + 1);
  }
  const std::uint32_t place = item / 64;
  const std::uint64_t bit = std::uint64_t{1} << (item % 64);
  const auto word_in = [&](std::vector<Word>& words) {
    return std::ranges::lower_bound(words, place, {}, &Word::place);
  };
  for (const Postings::iterator posting : values_[item]) {
    const auto word = word_in(posting->second);
    word->bits &= ~bit;
    if (word->bits == 0) posting->second.erase(word);
    if (posting->second.empty()) postings_.erase(posting);
  }
  values_[item].clear();
  values_[item].reserve(values.size());
  for (const ScalarView& value : values) {
    const Postings::iterator posting = postings_.try_emplace(owned(value)).first;
    auto word = word_in(posting->second);
    if (word == posting->second.end() || word->place != place) {
      word = posting->second.insert(word, {place, 0});
    }
    if ((word->bits & bit) == 0) values_[item].push_back(posting);
    word->bits |= bit;
  }
  if (shape == Field::Shape::missing) {
    present_.remove(item);
  } else {
    present_.add(item);
  }
}

template <class Index>
const Index& FieldIndexes::find(std::map<std::string, Index>& indexes, const Catalogue& catalogue,
                                const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  if (const auto found = indexes.find(name); found != indexes.end()) return found->second;
  const Field field(catalogue, name);
  Index index;
  std::vector<ScalarView> values;
  for (std::uint32_t item = 0; item < numbering_.size(); ++item) {
    if (!catalogue.lists(numbering_[item])) continue;
    const Field::Shape shape = field.read(catalogue[numbering_[item]], values);
    index.set(item, shape, values);
  }
  return indexes.emplace(name, std::move(index)).first->second;
}

const NumberColumn& FieldIndexes::column(const Catalogue& catalogue,
                                         const std::string& field) const {
  return find(columns_, catalogue, field);
}

const InvertedIndex& FieldIndexes::inverted(const Catalogue& catalogue,
                                            const std::string& field) const {
  return find(inverted_, catalogue, field);
}

void FieldIndexes::follow(const Catalogue& catalogue, ItemId changed) {
  std::vector<ScalarView> values;
  const auto update = [&](auto& indexes) {
    std::erase_if(indexes,
                  [&](const auto& one) { return !Field(catalogue, one.first).is_known(); });
    for (auto& [name, index] : indexes) {
      const Field::Shape shape = Field(catalogue, name).read(catalogue[changed], values);
      index.set(numbering_.number(changed), shape, values);
    }
  };
  update(columns_);
  update(inverted_);
}

}  // namespace footpath::engine
