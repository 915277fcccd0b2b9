// The matrix operations that the ranker and the encoder need.
#pragma once

#include <cstddef>

namespace footpath::blend {

inline constexpr std::size_t kRowStep = 4;
inline constexpr std::size_t kColumnStep = 16;

constexpr std::size_t round_up(std::size_t count, std::size_t step) {
  return (count + step - 1) / step * step;
}

// out[r][c] += the sum over k of left[r * row_stride + k * inner_stride] * right[k][c].
struct Product {
  float* out;
  const float* left;
  const float* right;
  std::size_t rows;  // a multiple of kRowStep
  std::size_t inner;
  std::size_t columns;  // a multiple of kColumnStep
  std::size_t row_stride;
  std::size_t inner_stride;
};

// Uses the widest vectors that the processor has. Each sum runs in the order of k in a lane of its
// own, so every width gives the same bits as multiply_add_portable().
void multiply_add(const Product& product);
void multiply_add_portable(const Product& product);

inline void transpose_into(float* out, const float* matrix, std::size_t rows, std::size_t columns) {
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t at = 0; at < columns; ++at) out[at * rows + row] = matrix[row * columns + at];
  }
}

}  // namespace footpath::blend
