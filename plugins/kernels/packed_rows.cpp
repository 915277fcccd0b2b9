// Highway includes this file once more for each instruction set.
#include "kernels/packed_rows.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/packed_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Words = hn::CappedTag<std::uint32_t, 16>;
constexpr std::size_t kLanes = hn::MaxLanes(Words());

// Calls take(place, entries) with whole vectors, the last of them filled up with zeros.
template <class Take>
HWY_INLINE void each_vector(fp::Items entries, const Take& take) {
  std::size_t at = 0;
  for (; at + kLanes <= entries.size(); at += kLanes) take(at, hn::LoadU(Words(), &entries[at]));
  if (at == entries.size()) return;
#if HWY_MEM_OPS_MIGHT_FAULT
  std::array<std::uint32_t, kLanes> last{};
  std::ranges::copy(entries.subspan(at), last.begin());
  take(at, hn::LoadU(Words(), last.data()));
#else
  take(at, hn::MaskedLoad(hn::FirstN(Words(), entries.size() - at), Words(), entries.data() + at));
#endif
}

void unpack(fp::Items entries, Packing packing, std::uint32_t* columns, float* values) {
  const hn::Rebind<float, Words> floats;
  const auto mask = hn::Set(Words(), packing.column_mask);
  const auto last = hn::Set(Words(), packing.last_column);
  const auto least = hn::Set(Words(), packing.least_value);
  each_vector(entries, [&](std::size_t at, hn::Vec<Words> some) HWY_ATTR {
    hn::StoreU(hn::Min(last, hn::And(mask, some)), Words(), columns + at);
    const auto bits = hn::Add(least, hn::ShiftRight<4>(hn::AndNot(mask, some)));
    hn::StoreU(hn::BitCast(floats, bits), floats, values + at);
  });
}

// A clue is two words and six signals, so the widest vectors take it whole.
void add(fp::Row<float> row, const fp::Signals& factors, std::uint32_t cause,
         fp::Clues::Places places) {
  constexpr std::size_t kClueWords = sizeof(fp_clue) / sizeof(float);
  constexpr std::size_t kFirstSignal = offsetof(fp_clue, signals) / sizeof(float);
  using Floats = hn::CappedTag<float, kClueWords>;
  constexpr std::size_t kStep = hn::MaxLanes(Floats());
  std::array<float, kClueWords> by_word{};
  std::ranges::copy(factors, &by_word[kFirstSignal]);
  for (std::size_t at = 0; at < row.size(); ++at) {
    const std::uint32_t place = places.found[at];
    fp_clue& clue = places.clues[place];
    const std::uint32_t earlier_cause = clue.cause;
    const float value = row.values[at];
    auto* const words = reinterpret_cast<float*>(&clue);
#pragma GCC unroll 8
    for (std::size_t word = 0; word < kClueWords; word += kStep) {
      // As floats, the item and the cause could be among the slow, tiny ones.
      const auto header = hn::FirstN(Floats(), kFirstSignal - std::min(word, kFirstSignal));
      const auto sums = hn::IfThenZeroElse(header, hn::LoadU(Floats(), words + word));
      const auto amounts = hn::Mul(hn::LoadU(Floats(), &by_word[word]), hn::Set(Floats(), value));
      hn::StoreU(hn::Add(sums, amounts), Floats(), words + word);
    }
    const float amount = by_word[kFirstSignal] * value;
    const float before = places.strongest[place];
    const std::uint32_t stronger = amount > before ? ~0U : 0;
    const std::array header{row.columns[at], earlier_cause ^ ((earlier_cause ^ cause) & stronger)};
    std::memcpy(&clue, header.data(), sizeof header);
    places.strongest[place] = std::max(before, amount);
  }
}

[[maybe_unused]] constexpr RowKernels kKernels{unpack, add};

}  // namespace
}  // namespace kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kernels {
namespace {

constexpr int kMantissaBits = 23;
constexpr std::uint32_t kExponents = 32;
constexpr std::uint32_t kMostColumns = 1U << 27U;
constexpr std::uint32_t kHighestLeastValue = (255 - kExponents) << kMantissaBits;

std::uint32_t mask_for(std::uint32_t column_count) {
  if (column_count > kMostColumns) throw fp::Failure("it takes at most 134,217,728 items");
  return std::bit_ceil(column_count) - 1;
}

}  // namespace

std::span<const RowKernels> row_kernels() {
  static const auto runnable = FOOTPATH_RUNNABLE_BUILDS(RowKernels, kKernels);
  return runnable;
}

PackedRows::PackedRows(fp::RowsView<float> rows, std::uint32_t column_count) {
  if (rows.columns.size() > UINT32_MAX) throw fp::Failure("its rows would pass 2^32 entries");
  float greatest = 0;
  for (const float value : rows.values) greatest = std::max(greatest, value);
  // Rounding may carry the greatest into the next exponent.
  const std::uint32_t top = (std::bit_cast<std::uint32_t>(greatest) >> kMantissaBits) + 2;
  packing_ = {
      mask_for(column_count), column_count - 1,
      std::min((std::max(top, kExponents + 1) - kExponents) << kMantissaBits, kHighestLeastValue)};
  const auto least = std::bit_cast<float>(packing_.least_value);
  auto words = std::make_shared<std::vector<std::uint32_t>>();
  words->reserve(rows.size() + 1 + rows.columns.size());
  words->push_back(0);
  for (std::uint32_t row = 0; row < rows.size(); ++row) words->push_back(rows.starts[row + 1]);
  for (std::size_t at = 0; at < rows.columns.size(); ++at) {
    const auto bits = std::bit_cast<std::uint32_t>(std::max(rows.values[at], least));
    const std::uint32_t rounded = ((bits - packing_.least_value) << 4U) + packing_.column_mask / 2;
    words->push_back((rounded & ~packing_.column_mask) | rows.columns[at]);
  }
  starts_ = fp::Items(*words).first(rows.size() + 1);
  entries_ = fp::Items(*words).subspan(starts_.size());
  owned_ = std::move(words);
}

PackedRows PackedRows::read(fp::ModelReader& reader, std::uint32_t column_count) {
  PackedRows rows;
  rows.packing_ = {mask_for(column_count), column_count - 1, reader.value<std::uint32_t>()};
  rows.starts_ = reader.array<std::uint32_t>();
  rows.entries_ = reader.array<std::uint32_t>();
  fp::require(rows.packing_.least_value > 0 && rows.packing_.least_value <= kHighestLeastValue);
  fp::require(!rows.starts_.empty() && rows.starts_.size() <= UINT32_MAX &&
              (column_count > 0 || rows.entries_.empty()));
  return rows;
}

void PackedRows::write(fp::ModelWriter& writer) const {
  writer.value(packing_.least_value);
  writer.array(starts_);
  writer.array(entries_);
}

fp::Row<float> PackedRows::operator[](std::uint32_t row) const {
  thread_local fp::Rows<float> thread_room;
  fp::Rows<float>& room = thread_room;
  const fp::Items entries = entries_of(row);
  if (room.columns.size() < entries.size() + 16) {
    room.values.resize(entries.size() + 16);
    room.columns.resize(entries.size() + 16);
  }
  row_kernels().front().unpack(entries, packing_, room.columns.data(), room.values.data());
  return {{room.columns.data(), entries.size()}, {room.values.data(), entries.size()}};
}

void PackedRows::add_to(fp::Clues& clues, std::uint32_t row, const fp::Signals& factors,
                        std::uint32_t cause) const {
  const fp::Row<float> entries = (*this)[row];
  row_kernels().front().add(entries, factors, cause, clues.places_for(entries.columns));
}

}  // namespace kernels
#endif
