#include "ingest/events/name_table.hpp"

#include <xxhash.h>

#include <algorithm>
#include <utility>

#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

std::uint32_t hash_of_name(std::string_view name) {
  return static_cast<std::uint32_t>(XXH3_64bits(name.data(), name.size()));
}

}  // namespace

// Slots are compared by hash too, so one name never matches itself under another tag.
FOOTPATH_PER_LINE std::uint32_t NameTable::number(std::string_view name, std::uint32_t tag) {
  return number_by_hash(name, hash_of_name(name) ^ tag);
}

FOOTPATH_PER_LINE std::vector<std::uint32_t> NameTable::numbers(
    std::span<const std::string_view> names) {
  constexpr std::size_t ahead = 16;
  std::vector<std::uint32_t> found(names.size());
  std::ranges::transform(names, found.begin(), hash_of_name);
  for (std::size_t at = 0; at < names.size(); ++at) {
    found[at] = number_by_hash(names[at], found[at]);
    if (at + ahead < names.size())
      __builtin_prefetch(&slots_[found[at + ahead] & (slots_.size() - 1)]);
  }
  return found;
}

std::uint32_t NameTable::number_by_hash(std::string_view name, std::uint32_t hash) {
  if (size() >= slots_.size() / 2) grow();
  const std::size_t mask = slots_.size() - 1;
  std::size_t at = hash & mask;
  for (; slots_[at].number != none; at = (at + 1) & mask) {
    if (slots_[at].hash == hash && (*this)[slots_[at].number] == name) return slots_[at].number;
  }
  slots_[at] = {hash, size()};
  text_ += name;
  starts_.push_back(static_cast<std::uint32_t>(text_.size()));
  return slots_[at].number;
}

void NameTable::grow() {
  constexpr std::size_t fewest_slots = 64;
  const std::size_t count = std::max(fewest_slots, 2 * slots_.size());
  for (const Slot slot : std::exchange(slots_, std::vector<Slot>(count))) {
    if (slot.number == none) continue;
    std::size_t at = slot.hash & (count - 1);
    while (slots_[at].number != none) at = (at + 1) & (count - 1);
    slots_[at] = slot;
  }
}

[[gnu::flatten]] std::vector<std::uint32_t> NameTable::sorted() const {
  // Most comparisons are settled by the first bytes that can differ, without a visit to the names.
  std::string_view shared = size() > 0 ? (*this)[0] : "";
  for (std::uint32_t number = 1; number < size() && !shared.empty(); ++number) {
    shared = {shared.begin(), std::ranges::mismatch(shared, (*this)[number]).in1};
  }
  std::vector<std::pair<std::uint64_t, std::uint32_t>> keys(size());
  for (std::uint32_t number = 0; number < size(); ++number) {
    const std::string_view rest = (*this)[number].substr(shared.size());
    std::uint64_t start = 0;
    for (std::size_t at = 0; at < sizeof start; ++at) {
      start = start << 8 | (at < rest.size() ? static_cast<std::uint8_t>(rest[at]) : 0U);
    }
    keys[number] = {start, number};
  }
  std::ranges::sort(keys, [&](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : (*this)[a.second] < (*this)[b.second];
  });
  std::vector<std::uint32_t> numbers(size());
  std::ranges::transform(keys, numbers.begin(), [](const auto& key) { return key.second; });
  return numbers;
}

void NameTable::clear() {
  if (size() == 0) return;
  text_.clear();
  starts_.resize(1);
  std::ranges::fill(slots_, Slot{});
}

}  // namespace footpath::ingest
