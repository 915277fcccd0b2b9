// The ranker's arithmetic must not depend on the processor.
#include "auto/matrix.hpp"

#include <gtest/gtest.h>

#include <footpath/random.hpp>
#include <vector>

namespace {

TEST(MatrixProduct, EveryWidthOfVectorGivesTheBitsOfAPlainLoop) {
  constexpr std::size_t kRows = 8;
  constexpr std::size_t kInner = 37;
  fp::Random random(1);
  const auto filled = [&](std::size_t size) {
    std::vector<float> values(size);
    for (float& value : values) value = static_cast<float>(random.uniform() - 0.5);
    return values;
  };
  for (const std::size_t columns : {16, 32, 48}) {
    const std::vector<float> left = filled(kRows * kInner);
    const std::vector<float> right = filled(kInner * columns);
    const std::vector<float> start = filled(kRows * columns);
    std::vector<float> expected = start;
    for (std::size_t cell = 0; cell < expected.size(); ++cell) {
      for (std::size_t k = 0; k < kInner; ++k) {
        expected[cell] += left[cell / columns * kInner + k] * right[k * columns + cell % columns];
      }
    }
    for (const auto multiply :
         {footpath::blend::multiply_add, footpath::blend::multiply_add_portable}) {
      std::vector<float> out = start;
      multiply({out.data(), left.data(), right.data(), kRows, kInner, columns, kInner, 1});
      EXPECT_EQ(out, expected) << columns;
    }
  }
}

}  // namespace
