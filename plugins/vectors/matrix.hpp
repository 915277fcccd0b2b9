// Small dense matrices. Each sum runs in one order, so every processor gives the same bits.
#pragma once

#include <cmath>
#include <footpath/toolkit/wide.hpp>
#include <footpath/vectors.hpp>
#include <numeric>
#include <span>
#include <vector>

namespace vectors {

inline void add_scaled(std::span<float> sum, std::span<const float> vector, float factor) {
  float* __restrict const out = sum.data();
  for (std::size_t at = 0; at < vector.size(); ++at) out[at] += factor * vector[at];
}

inline double dot(std::span<const float> one, std::span<const float> other) {
  return std::inner_product(one.begin(), one.end(), other.begin(), 0.0);
}

// Adds to `sum` the rows of a matrix, each times its factor.
inline void add_rows(std::span<float> sum, std::span<const float> cells,
                     std::span<const float> factors) {
  fp::run_wide([&] {
    for (std::size_t row = 0; row < factors.size(); ++row) {
      add_scaled(sum, cells.subspan(row * sum.size(), sum.size()), factors[row]);
    }
  });
}

struct Matrix {
  Matrix(std::size_t rows, std::size_t columns)
      : rows(rows), columns(columns), cells(rows * columns) {}

  std::span<float> operator[](std::size_t row) { return {&cells[row * columns], columns}; }
  std::span<const float> operator[](std::size_t row) const {
    return {&cells[row * columns], columns};
  }

  // Adds factor times the outer product of a vector with itself.
  void add_square(std::span<const float> vector, float factor) {
    fp::run_wide([&] {
      for (std::size_t row = 0; row < rows; ++row) {
        add_scaled((*this)[row], vector, factor * vector[row]);
      }
    });
  }

  std::size_t rows;
  std::size_t columns;
  std::vector<float> cells;
};

inline Matrix operator*(const Matrix& left, const Matrix& right) {
  Matrix product(left.rows, right.columns);
  for (std::size_t row = 0; row < left.rows; ++row) add_rows(product[row], right.cells, left[row]);
  return product;
}

inline Matrix transposed(const Matrix& matrix) {
  Matrix swapped(matrix.columns, matrix.rows);
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    for (std::size_t at = 0; at < matrix.columns; ++at) swapped[at][row] = matrix[row][at];
  }
  return swapped;
}

// The trace of its square.
inline double square_trace(const Matrix& matrix) {
  return dot(matrix.cells, transposed(matrix).cells);
}

// The inverse of a covariance with `ridge` added to its diagonal, by Gauss and Jordan's method.
inline Matrix ridge_inverse(Matrix matrix, float ridge) {
  for (std::size_t at = 0; at < matrix.rows; ++at) matrix[at][at] += ridge;
  for (std::size_t pivot = 0; pivot < matrix.rows; ++pivot) {
    const float scale = 1 / std::exchange(matrix[pivot][pivot], 1);
    for (float& cell : matrix[pivot]) cell *= scale;
    for (std::size_t row = 0; row < matrix.rows; ++row) {
      if (row != pivot)
        add_scaled(matrix[row], matrix[pivot], -std::exchange(matrix[row][pivot], 0));
    }
  }
  return matrix;
}

// Gram and Schmidt's process. A row that all but repeats the earlier ones becomes 0.
inline void orthonormalize(Matrix& matrix) {
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    const double before = fp::squared_length(matrix[row]);
    for (std::size_t earlier = 0; earlier < row; ++earlier) {
      add_scaled(matrix[row], matrix[earlier],
                 static_cast<float>(-dot(matrix[row], matrix[earlier])));
    }
    if (fp::squared_length(matrix[row]) < 1e-7 * before) std::ranges::fill(matrix[row], 0);
    fp::scale_to_unit_length(matrix[row]);
  }
}

}  // namespace vectors
