#include "table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <footpath/vectors.hpp>

namespace vectors {
namespace {

constexpr int kLowSteps = 16;  // in one step of the high bits
constexpr double kLargestCode = 127 * kLowSteps;
// At this length no product of bytes overflows, in vectors of up to kLargestSize numbers.
constexpr double kProbeLength = 32'000;
constexpr std::uint32_t kLargestSize = 1 << 17;

// It rounds as lround does but for halves, and in a form that compilers vectorize.
int rounded(double value) { return static_cast<int>(value + 32'768.5) - 32'768; }

void resize(Codes& codes, std::size_t rows, std::size_t width) {
  codes.high.resize(rows * width);
  codes.low.resize(rows * width / 2);
  codes.scales.resize(rows);
}

// Writes one row of `codes`.
void encode(const fp_item& content, Codes& codes, std::size_t row) {
  const std::size_t width = Table::padded(fp::vector_size(content));
  std::vector<float> numbers(width);
  fp::read_vector(content, std::span(numbers).first(fp::vector_size(content)));
  float largest = 0;
  for (const float number : numbers) largest = std::max(largest, std::abs(number));
  const double steps = kLargestCode / largest;
  std::int8_t* const high = &codes.high[row * width];
  std::int8_t* const low = &codes.low[row * width / 2];
  std::int64_t squares = 0;
  const auto split = [&](std::size_t at) {
    const int code = rounded(numbers[at] * steps);
    squares += code * code;
    high[at] = static_cast<std::int8_t>((code + kLowSteps / 2) >> 4);
    return code - high[at] * kLowSteps;
  };
  for (std::size_t at = 0; at < width / 2; ++at) {
    low[at] = static_cast<std::int8_t>(split(at) * kLowSteps | (split(width / 2 + at) & 15));
  }
  codes.scales[row] = static_cast<float>(1 / std::sqrt(static_cast<double>(squares)));
}

}  // namespace

Probe::Probe(std::span<const float> vector) : numbers(Table::padded(vector.size())) {
  const double length = std::sqrt(fp::squared_length(vector));
  if (!(length > 1e-20 && length < 1e20)) return;
  unit = static_cast<float>(length / kProbeLength);
  const double steps = kProbeLength / length;
  for (std::size_t at = 0; at < vector.size(); ++at) {
    numbers[at] = static_cast<std::int16_t>(rounded(vector[at] * steps));
  }
}

void Table::write(const fp::Host& host, const fp::View& view, const fp::Job& job,
                  fp::ModelWriter& writer) {
  std::uint32_t size = 0;
  std::vector<std::uint32_t> items;
  for (std::uint32_t item = 0; item < view.item_count(); ++item) {
    if (item % 4096 == 0) job.progress("finding vectors", item, view.item_count());
    if (fp::vector_size(view.item(item)) == 0) continue;
    size = fp::vector_size(view.item(item));
    items.push_back(item);
  }
  Codes codes;
  resize(codes, items.size(), padded(size));
  host.parallel_blocks(job, "reading vectors", static_cast<std::uint32_t>(items.size()), 1024,
                       [&](std::uint32_t begin, std::uint32_t end, std::uint32_t /*worker*/) {
                         for (std::uint32_t row = begin; row < end; ++row) {
                           encode(view.item(items[row]), codes, row);
                         }
                       });
  std::vector<std::uint32_t> rows(items.empty() ? 0 : items.back() + 1, FP_NONE);
  for (std::uint32_t row = 0; row < items.size(); ++row) rows[items[row]] = row;
  writer.value(size);
  writer.array(rows);
  writer.array(items);
  writer.array(codes.high);
  writer.array(codes.low);
  writer.array(codes.scales);
}

Table::Table(fp::ModelReader& reader) : size_(reader.value<std::uint32_t>()) {
  const fp::Items rows = reader.array<std::uint32_t>();
  rows_.assign(rows.begin(), rows.end());
  fitted_items_ = reader.indexes(rows.size());
  const std::size_t count = fitted_items_.size();
  fp::require(size_ <= kLargestSize && (size_ == 0) == (count == 0));
  high_ = reader.array<std::int8_t>(count * width());
  low_ = reader.array<std::int8_t>(count * width() / 2);
  scales_ = reader.array<float>(count);
  bool sound = rows.size() - std::ranges::count(rows, FP_NONE) == count;
  for (std::uint32_t row = 0; row < count; ++row) {
    sound &= is_as_fitted(row) && scales_[row] > 0 && scales_[row] < 1 / (kLargestCode - 1);
  }
  fp::require(sound, "its vectors do not add up");
}

void Table::put(std::uint32_t item, const fp_item& content) {
  const std::uint32_t size = fp::vector_size(content);
  if (size == 0 && (*this)[item].high == nullptr) return;
  if (size != 0 && size != size_) {
    size_ = size;
    fitted_items_ = {};
    later_items_.clear();
    rows_.clear();
  }
  if (rows_.size() <= item) rows_.resize(std::size_t{item} + 1, FP_NONE);
  std::size_t place = rows_[item] - fitted_items_.size();
  const bool is_first = rows_[item] == FP_NONE || rows_[item] < fitted_items_.size();
  if (is_first) {
    place = later_items_.size();
    resize(later_, place + 1, width());
  }
  if (size == 0) {
    later_.scales[place] = 0;
  } else {
    encode(content, later_, place);
  }
  if (is_first) later_items_.push_back(item);
  rows_[item] = static_cast<std::uint32_t>(fitted_items_.size() + place);
}

void Table::add_to(std::span<float> sum, std::uint32_t item, float factor) const {
  const Row row = (*this)[item];
  const std::size_t half = width() / 2;
  const float step = factor * row.scale;
  for (std::size_t at = 0; at < std::min(half, sum.size()); ++at) {
    sum[at] += step * static_cast<float>(row.high[at] * kLowSteps + (row.low[at] >> 4));
  }
  for (std::size_t at = half; at < sum.size(); ++at) {
    const int low = ((row.low[at - half] & 15) ^ 8) - 8;
    sum[at] += step * static_cast<float>(row.high[at] * kLowSteps + low);
  }
}

float Table::product(const Probe& probe, Row row) const {
  std::int32_t high = 0;
  kernels_.bytes(probe.numbers.data(), &row.high, 1, width(), &high);
  const std::int64_t sum =
      std::int64_t{high} * kLowSteps + kernels_.nibbles(probe.numbers.data(), row.low, width());
  return static_cast<float>(sum) * row.scale * probe.unit + probe.offset;
}

void Table::rough_products(const Probe& probe, std::span<const Row> rows, float* products) const {
  std::array<const std::int8_t*, kernels::kWidthStep> starts;
  std::array<std::int32_t, kernels::kWidthStep> sums;
  std::ranges::transform(rows, starts.begin(), &Row::high);
  kernels_.bytes(probe.numbers.data(), starts.data(), rows.size(), width(), sums.data());
  for (std::size_t at = 0; at < rows.size(); ++at) {
    products[at] =
        static_cast<float>(sums[at]) * kLowSteps * rows[at].scale * probe.unit + probe.offset;
  }
}

void Table::rough_products(const Probe& probe, fp::Items items, std::span<float> products) const {
  std::array<Row, kernels::kWidthStep> rows;
  std::array<std::size_t, kernels::kWidthStep> places;
  std::array<float, kernels::kWidthStep> found;
  for (std::size_t next = 0; next < items.size();) {
    std::size_t count = 0;
    for (; next < items.size() && count < rows.size(); ++next) {
      products[places[count] = next] = 0;
      rows[count] = (*this)[items[next]];
      count += rows[count].high == nullptr ? 0 : 1;
    }
    rough_products(probe, {rows.data(), count}, found.data());
    for (std::size_t at = 0; at < count; ++at) products[places[at]] = found[at];
  }
}

// By Cauchy and Schwarz, with room for rounding.
float Table::slack(const Probe& probe) const {
  return static_cast<float>(kProbeLength * 1.01 * probe.unit * kLowSteps / 2 * std::sqrt(size_));
}

}  // namespace vectors
