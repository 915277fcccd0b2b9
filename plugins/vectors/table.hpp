// The items' vectors, as directions of 12 bits for each number. A search reads the high 8 of every
// row, and the low 4 of those that could be among the best.
#pragma once

#include <cstdint>
#include <footpath/model_bytes.hpp>
#include <span>
#include <vector>

#include "kernels/products.hpp"

namespace vectors {

// A vector to multiply rows by, as `unit` times integers.
struct Probe {
  explicit Probe(std::span<const float> vector);

  std::vector<std::int16_t> numbers;
  float unit = 0;
  float offset = 0;  // is added to every product
};

struct Row {
  const std::int8_t* high = nullptr;  // null for an item without a vector
  const std::int8_t* low = nullptr;
  float scale = 0;  // gives it length 1
};

// Rows that own their bytes.
struct Codes {
  std::vector<std::int8_t> high;
  std::vector<std::int8_t> low;
  std::vector<float> scales;
};

class Table {
 public:
  // Reads every vector of the view.
  static void write(const fp::Host& host, const fp::View& view, const fp::Job& job,
                    fp::ModelWriter& writer);
  explicit Table(fp::ModelReader& reader);

  // The numbers in a vector, or 0 before the first.
  std::uint32_t size() const { return size_; }
  std::size_t width() const { return padded(size_); }
  // Past the last item that has had a vector.
  std::uint32_t item_count() const { return static_cast<std::uint32_t>(rows_.size()); }
  // The item of each row of the fit. It may have had another vector since.
  fp::Items fitted_items() const { return fitted_items_; }
  // The items with rows that came after the fit.
  fp::Items later_items() const { return later_items_; }
  bool is_as_fitted(std::uint32_t row) const { return rows_[fitted_items_[row]] == row; }

  Row fitted(std::uint32_t row) const {
    return {&high_[row * width()], &low_[row * width() / 2], scales_[row]};
  }
  Row operator[](std::uint32_t item) const {
    const std::uint32_t row = item < rows_.size() ? rows_[item] : FP_NONE;
    if (row < fitted_items_.size()) return fitted(row);
    return row == FP_NONE ? Row() : later(row - fitted_items_.size());
  }

  // A vector of another size ends all the others, which cannot be compared with it.
  void put(std::uint32_t item, const fp_item& content);

  // Adds `factor` times the item's vector, at length 1.
  void add_to(std::span<float> sum, std::uint32_t item, float factor) const;
  float product(const Probe& probe, Row row) const;
  // The product by the high bits alone, for at most kernels::kWidthStep rows.
  void rough_products(const Probe& probe, std::span<const Row> rows, float* products) const;
  // The same for any number of items, with 0 for one that has no vector.
  void rough_products(const Probe& probe, fp::Items items, std::span<float> products) const;
  // The most that the low bits add to a product, if it is multiplied by the row's scale.
  float slack(const Probe& probe) const;

  static std::size_t padded(std::size_t size) {
    return (size + kernels::kWidthStep - 1) / kernels::kWidthStep * kernels::kWidthStep;
  }

 private:
  Row later(std::size_t place) const {
    if (later_.scales[place] == 0) return {};
    return {&later_.high[place * width()], &later_.low[place * width() / 2], later_.scales[place]};
  }

  kernels::ProductKernels kernels_ = kernels::product_kernels().front();
  std::uint32_t size_;
  fp::Items fitted_items_;
  std::span<const std::int8_t> high_;
  std::span<const std::int8_t> low_;
  std::span<const float> scales_;
  std::vector<std::uint32_t> later_items_;
  Codes later_;                      // with a scale of 0 where the vector was taken away again
  std::vector<std::uint32_t> rows_;  // by item; the later ones follow those of the fit
};

}  // namespace vectors
