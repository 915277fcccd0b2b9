// What counting.hpp stores and adds up: totals per item, and rows of counts in order of column.
#pragma once

#include <algorithm>
#include <cstdint>
#include <footpath/data.hpp>
#include <footpath/model_bytes.hpp>
#include <footpath/sparse_rows.hpp>
#include <footpath/toolkit/trails.hpp>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace fp {

// Sums over all sessions. Every shard has them for every item, so pruning may use any.
struct Totals {
  static constexpr std::int64_t kNever = INT64_MAX;

  std::uint64_t session_count = 0;
  std::vector<std::uint64_t> of_item;
  std::vector<std::int64_t> first_view;  // empty unless there is a window

  std::uint32_t item_count() const { return static_cast<std::uint32_t>(of_item.size()); }
  std::uint64_t operator[](std::uint32_t item) const { return of_item[item]; }
  bool operator==(const Totals&) const = default;
};

namespace detail {

// The largest count in each item's row, or its total if there are no rows. They tell the tail what
// a new count is worth beside the fitted ones. A model's own bytes are the plugin's, so they are a
// part.
inline constexpr const char* kPeaksPart = "count peaks";

inline void write_peaks(const Job& job, std::span<const float> peaks) {
  if (!takes_parts(job)) return;
  ModelWriter(job.raw()->part(job.raw()->context, kPeaksPart), "peaks/1").array(peaks);
}

// Nothing if the model came without them, as one fitted in shards does.
inline std::optional<std::span<const float>> read_peaks(const Host& host) {
  const fp_host* raw = host.raw();
  fp_bytes bytes{};
  fp_error error;
  if (raw->size <= offsetof(fp_host, part) || raw->part == nullptr ||
      raw->part(raw, kPeaksPart, &bytes, &error) != FP_OK) {
    return std::nullopt;
  }
  return ModelReader(from_raw(bytes), "peaks/1").array<float>();
}

// The items that were first viewed last; of two first viewed at once, the higher number is newer.
class Window {
 public:
  Window(const Totals& totals, std::uint32_t size) : first_view_(totals.first_view) {
    std::vector<Age> ages;
    for (std::uint32_t item = 0; item < first_view_.size(); ++item) {
      if (first_view_[item] != Totals::kNever) ages.emplace_back(first_view_[item], item);
    }
    limited_ = size > 0 && size < ages.size();
    if (!limited_) return;
    std::nth_element(ages.begin(), ages.begin() + (size - 1), ages.end(), std::greater());
    oldest_ = ages[size - 1];
  }

  bool limited() const { return limited_; }
  bool holds(std::uint32_t item) const {
    return !limited_ || Age(first_view_[item], item) >= oldest_;
  }

 private:
  using Age = std::pair<std::int64_t, std::uint32_t>;
  std::span<const std::int64_t> first_view_;
  Age oldest_;
  bool limited_;
};

// One shard's counts, or its pruned rows, as stored.
template <class Value>
struct Table {
  Shard shard;
  // Rows that renumbering sent to other shards, less those taken in. Zero over all the shards.
  std::uint64_t rows_astray = 0;
  Totals totals;
  RowsView<Value> rows;

  static Table read(Bytes bytes, std::string_view format, const Selection& selection) {
    ModelReader reader(bytes, format);
    Table table;
    table.shard = reader.value<Shard>();
    require(table.shard.index < table.shard.count, "its shard is out of range");
    table.rows_astray = reader.value<std::uint64_t>();
    table.totals.session_count = reader.value<std::uint64_t>();
    const auto totals = reader.array<std::uint64_t>();
    table.totals.of_item.assign(totals.begin(), totals.end());
    const auto firsts = reader.array<std::int64_t>(selection.window > 0 ? totals.size() : 0);
    table.totals.first_view.assign(firsts.begin(), firsts.end());
    table.rows = RowsView<Value>::read(reader, totals.size());
    require(table.rows.size() == table.shard.row_count(table.totals.item_count()),
            "rows are missing");
    reader.finish();
    return table;
  }

  // Writes straight from the blocks: joining them first would double the largest thing in memory.
  static void write(fp_writer out, std::string_view format, Shard shard, std::uint64_t rows_astray,
                    const Totals& totals, const std::vector<Rows<Value>>& blocks) {
    ModelWriter writer(out, format);
    writer.value(shard);
    writer.value(rows_astray);
    writer.value(totals.session_count);
    writer.array(totals.of_item);
    writer.array(totals.first_view);
    std::vector<std::uint64_t> starts{0};
    for (const Rows<Value>& block : blocks) {
      const std::uint64_t base = starts.back();
      for (std::uint32_t row = 0; row < block.size(); ++row) {
        starts.push_back(base + block.starts[row + 1]);
      }
    }
    writer.array(starts);
    writer.joined_array(blocks, [](const Rows<Value>& block) { return block.view().columns; });
    writer.joined_array(blocks, [](const Rows<Value>& block) { return block.view().values; });
  }
};

// Adds up one row at a time in a dense array. Counts are unsigned and wrap, so taking away is
// adding the negative, and the order of additions cannot matter.
template <class Count>
class alignas(64) RowSum {
 public:
  void prepare(std::uint32_t item_count) { sums_.resize(item_count); }

  void add(std::uint32_t column, Count amount) {
    Count& sum = sums_[column];
    if (sum == 0) touched_.push_back(column);
    sum += amount;
  }

  // Calls take(column, sum) for the sums that are not zero, in order, and clears them.
  template <class Take>
  void drain(const Take& take) {
    const auto drain_one = [&](std::uint32_t column) {
      if (sums_[column] != 0) take(column, std::exchange(sums_[column], 0));
    };
    // Sorting costs about as much per entry as scanning 32 sums.
    if (touched_.size() * 32 > sums_.size()) {
      for (std::uint32_t column = 0; column < sums_.size(); ++column) drain_one(column);
    } else {
      std::sort(touched_.begin(), touched_.end());
      for (const std::uint32_t column : touched_) drain_one(column);
    }
    touched_.clear();
  }

 private:
  std::vector<Count> sums_;
  std::vector<std::uint32_t> touched_;
};

}  // namespace detail
}  // namespace fp
