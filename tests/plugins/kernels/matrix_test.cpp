// The ranker's arithmetic must not depend on the processor.
#include "kernels/matrix.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <footpath/random.hpp>
#include <vector>

namespace kernels {
namespace {

std::vector<float> random_values(fp::Random& random, std::size_t size, double spread = 1) {
  std::vector<float> values(size);
  for (float& value : values) value = static_cast<float>(spread * (random.uniform() - 0.5));
  return values;
}

TEST(MatrixProduct, EveryBuildGivesTheBitsOfAPlainLoop) {
  constexpr std::size_t kRows = 12;
  constexpr std::size_t kInner = 37;
  fp::Random random(1);
  for (const std::size_t columns : {16, 32, 48}) {
    const std::vector<float> left = random_values(random, kRows * kInner);
    const std::vector<float> right = random_values(random, kInner * columns);
    const std::vector<float> start = random_values(random, kRows * columns);
    const std::vector<float> biases = random_values(random, columns);
    std::vector<float> added = start;
    std::vector<float> layer(added.size());
    for (std::size_t cell = 0; cell < added.size(); ++cell) {
      layer[cell] = biases[cell % columns];
      for (std::size_t k = 0; k < kInner; ++k) {
        const float term = left[cell / columns * kInner + k] * right[k * columns + cell % columns];
        added[cell] += term;
        layer[cell] += term;
      }
      layer[cell] = std::max(layer[cell], 0.0F);
    }
    for (const MatrixKernels& build : matrix_kernels()) {
      std::vector<float> out = start;
      Product product{out.data(), left.data(), right.data(), kRows, kInner, columns, kInner, 1};
      build.multiply_add(product);
      EXPECT_EQ(out, added) << columns;
      product.biases = biases.data();
      product.rectifies = true;
      build.multiply_add(product);
      EXPECT_EQ(out, layer) << columns;
      product.gates = start.data();
      build.multiply_add(product);
      for (std::size_t cell = 0; cell < out.size(); ++cell) {
        EXPECT_EQ(out[cell], start[cell] > 0 ? layer[cell] : 0);
      }
    }
  }
}

TEST(RowSums, EveryBuildGivesTheBitsOfAPlainLoop) {
  fp::Random random(3);
  const std::vector<float> start = random_values(random, 32);
  const std::vector<float> matrix = random_values(random, 5 * start.size());
  std::vector<float> expected = start;
  for (std::size_t at = 0; at < matrix.size(); ++at) expected[at % start.size()] += matrix[at];
  for (const MatrixKernels& build : matrix_kernels()) {
    std::vector<float> sums = start;
    build.add_rows(sums, matrix);
    EXPECT_EQ(sums, expected);
  }
}

TEST(Exponentiate, EveryBuildGivesTheSameBitsNearTheStandardLibrarys) {
  fp::Random random(2);
  for (const std::size_t size : {1, 16, 37}) {
    const std::vector<float> values = random_values(random, size, 60);
    std::vector<float> first = values;
    matrix_kernels().front().exponentiate(first);
    for (std::size_t at = 0; at < size; ++at) {
      const double expected = std::exp(std::max(values[at] - std::ranges::max(values), -40.0F));
      EXPECT_NEAR(first[at] / expected, 1, 1e-5);
    }
    for (const MatrixKernels& build : matrix_kernels()) {
      std::vector<float> own = values;
      build.exponentiate(own);
      EXPECT_EQ(own, first);
    }
  }
}

}  // namespace
}  // namespace kernels
