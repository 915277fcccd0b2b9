// The matrix operations of small networks.
#pragma once

#include <cstddef>
#include <span>

namespace kernels {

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
  const float* biases = nullptr;  // a row to add to, in place of what `out` holds
  bool rectifies = false;         // what is not above 0 becomes 0
  const float* gates = nullptr;   // shaped as `out`, which becomes 0 where they are not above 0
};

// Each sum runs in a lane of its own and in a fixed order, so every build gives the same bits.
struct MatrixKernels {
  void (*multiply_add)(const Product& product);
  // Adds each of a matrix's rows to `sums`, whose size is a multiple of kColumnStep.
  void (*add_rows)(std::span<float> sums, std::span<const float> matrix);
  // Turns each value into e to the power of its distance below the greatest, but at least e^-40.
  void (*exponentiate)(std::span<float> values);
};

// Those that this processor can run, fastest first.
std::span<const MatrixKernels> matrix_kernels();

inline void multiply_add(const Product& product) { matrix_kernels().front().multiply_add(product); }

inline void transpose_into(float* out, const float* matrix, std::size_t rows, std::size_t columns) {
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t at = 0; at < columns; ++at) out[at * rows + row] = matrix[row * columns + at];
  }
}

}  // namespace kernels
