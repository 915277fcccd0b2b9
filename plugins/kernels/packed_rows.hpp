// Sparse rows of values above 0, in four bytes an entry.
//
// An entry's low bits are its column, and the rest are the first bits of its value as a float with
// five bits of exponent. So values are kept to 1 part in 4,000 among 65,536 columns, and to 1 in
// 250 among a million. None is less than a billionth of the greatest.
#pragma once

#include <algorithm>
#include <cstdint>
#include <footpath/clues.hpp>
#include <footpath/model_bytes.hpp>
#include <footpath/sparse_rows.hpp>
#include <memory>
#include <span>
#include <vector>

namespace kernels {

struct Packing {
  std::uint32_t column_mask = 0;
  std::uint32_t last_column = 0;
  std::uint32_t least_value = 0;  // the bits of the float that an entry of 0 stands for
};

// What exists of all[first, end).
template <class Value>
std::span<const Value> bounded_range(std::span<const Value> all, std::size_t first,
                                     std::size_t end) {
  all = all.first(std::min(end, all.size()));
  return all.subspan(std::min(first, all.size()));
}

class PackedRows {
 public:
  PackedRows() = default;
  PackedRows(fp::RowsView<float> rows, std::uint32_t column_count);

  // It points into the reader's bytes. Indexes are bounded as they are used, so that loading reads
  // next to none of them.
  static PackedRows read(fp::ModelReader& reader, std::uint32_t column_count);
  // The same for a model that may be of release 1.0, which wrote its rows plain.
  static PackedRows read(fp::ModelReader& reader, std::uint32_t column_count, bool is_plain) {
    if (!is_plain) return read(reader, column_count);
    return {fp::RowsView<float>::read(reader, column_count), column_count};
  }
  void write(fp::ModelWriter& writer) const;

  std::uint32_t size() const { return static_cast<std::uint32_t>(starts_.size() - 1); }
  std::size_t entry_count() const { return entries_.size(); }

  // A row past the last is empty. It lasts until this thread next asks for a row.
  fp::Row<float> operator[](std::uint32_t row) const;

  // As fp::Clues::add().
  void add_to(fp::Clues& clues, std::uint32_t row, const fp::Signals& factors,
              std::uint32_t cause) const;

  // Starts to fetch a row. Rows lie far apart, so waiting for them is much of a query's time.
  void prefetch(std::uint32_t row) const {
    constexpr std::size_t kPerLine = 16;
    const fp::Items entries = entries_of(row);
    for (std::size_t at = 0; at < std::min(entries.size(), 10 * kPerLine); at += kPerLine) {
      __builtin_prefetch(&entries[at]);
      // GCC drops a loop that does nothing but prefetch.
      asm volatile("");
    }
    if (!entries.empty()) __builtin_prefetch(&entries.back());
  }

 private:
  static constexpr std::uint32_t kNoRows = 0;

  fp::Items entries_of(std::uint32_t row) const {
    if (row >= size()) return {};
    return bounded_range(entries_, starts_[row], starts_[row + 1]);
  }

  Packing packing_;
  fp::Items starts_{&kNoRows, 1};
  fp::Items entries_;
  std::shared_ptr<const std::vector<std::uint32_t>> owned_;  // both, unless they were read
};

// Every build gives the same bits.
struct RowKernels {
  // Both outputs need room for 16 more.
  void (*unpack)(fp::Items entries, Packing packing, std::uint32_t* columns, float* values);
  void (*add)(fp::Row<float> row, const fp::Signals& factors, std::uint32_t cause,
              fp::Clues::Places places);
};

// Those that this processor can run, fastest first.
std::span<const RowKernels> row_kernels();

}  // namespace kernels
