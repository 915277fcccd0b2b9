// Highway includes this file once more for each instruction set.
#include "kernels/matrix.hpp"

#include <algorithm>
#include <array>
#include <numbers>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/matrix.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, kColumnStep>;
constexpr std::size_t kLanes = hn::MaxLanes(Floats());

// Keeps a tile of kRows rows by kVectors vectors in registers while k runs.
template <std::size_t kRows, std::size_t kVectors>
HWY_INLINE void multiply_tile(const Product& p, std::size_t row, std::size_t column) {
  constexpr std::size_t kCells = kRows * kVectors;
  const float* const start = (p.biases == nullptr ? p.out + row * p.columns : p.biases) + column;
  const std::size_t start_stride = p.biases == nullptr ? p.columns : 0;
  // On Arm, GCC cannot inline a vector's constructor into that of std::array.
  hn::Vec<Floats> sums[kCells];  // NOLINT(modernize-avoid-c-arrays)
#pragma GCC unroll 16
  for (std::size_t cell = 0; cell < kCells; ++cell) {
    sums[cell] =
        hn::LoadU(Floats(), start + cell / kVectors * start_stride + cell % kVectors * kLanes);
  }
  const float* left = p.left + row * p.row_stride;
  const float* right = p.right + column;
  for (std::size_t k = 0; k < p.inner; ++k, left += p.inner_stride, right += p.columns) {
#pragma GCC unroll 16
    for (std::size_t cell = 0; cell < kCells; ++cell) {
      sums[cell] =
          hn::Add(sums[cell], hn::Mul(hn::Set(Floats(), left[cell / kVectors * p.row_stride]),
                                      hn::LoadU(Floats(), right + cell % kVectors * kLanes)));
    }
  }
#pragma GCC unroll 16
  for (std::size_t cell = 0; cell < kCells; ++cell) {
    const std::size_t place =
        (row + cell / kVectors) * p.columns + column + cell % kVectors * kLanes;
    const auto only_above_0 = [&](hn::Vec<Floats> gate) HWY_ATTR {
      sums[cell] = hn::IfThenElseZero(hn::Gt(gate, hn::Zero(Floats())), sums[cell]);
    };
    if (p.rectifies) only_above_0(sums[cell]);
    if (p.gates != nullptr) only_above_0(hn::LoadU(Floats(), p.gates + place));
    hn::StoreU(sums[cell], Floats(), p.out + place);
  }
}

// Gives the first row that is left.
template <std::size_t kRows, std::size_t kVectors>
HWY_INLINE std::size_t multiply_tiles(const Product& p, std::size_t row) {
  for (; row + kRows <= p.rows; row += kRows) {
    for (std::size_t column = 0; column < p.columns; column += kLanes * kVectors) {
      multiply_tile<kRows, kVectors>(p, row, column);
    }
  }
  return row;
}

void multiply(const Product& given) {
  const Product p = given;  // so that no store can be taken to change it
  if (p.columns % (2 * kLanes) == 0) {
    multiply_tiles<kRowStep, 2>(p, 0);
  } else {
    multiply_tiles<kRowStep, 1>(p, multiply_tiles<2 * kRowStep, 1>(p, 0));
  }
}

void add_rows(std::span<float> sums, std::span<const float> matrix) {
  for (std::size_t column = 0; column < sums.size(); column += kLanes) {
    auto sum = hn::LoadU(Floats(), &sums[column]);
    for (std::size_t at = column; at < matrix.size(); at += sums.size()) {
      sum = hn::Add(sum, hn::LoadU(Floats(), &matrix[at]));
    }
    hn::StoreU(sum, Floats(), &sums[column]);
  }
}

// For x from -40 to 0, to about seven digits.
HWY_INLINE hn::Vec<Floats> power_of_e(hn::Vec<Floats> x) {
  const hn::RebindToSigned<Floats> integers;
  const auto whole = hn::NearestInt(hn::Mul(x, hn::Set(Floats(), std::numbers::log2e_v<float>)));
  const auto rest = hn::Sub(
      x, hn::Mul(hn::ConvertTo(Floats(), whole), hn::Set(Floats(), std::numbers::ln2_v<float>)));
  auto series = hn::Set(Floats(), 1.0F / 720);
  for (const float term : {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F}) {
    series = hn::Add(hn::Mul(series, rest), hn::Set(Floats(), term));
  }
  return hn::BitCast(Floats(), hn::Add(hn::BitCast(integers, series), hn::ShiftLeft<23>(whole)));
}

void exponentiate(std::span<float> values) {
  if (values.empty()) return;
  const auto greatest = hn::Set(Floats(), std::ranges::max(values));
  // The floor keeps them clear of the slow, tiny floats. It also takes the place of a NaN.
  const auto floor = hn::Set(Floats(), -40);
  const auto turn = [&](float* some) HWY_ATTR {
    const auto gap = hn::Sub(hn::LoadU(Floats(), some), greatest);
    hn::StoreU(power_of_e(hn::IfThenElse(hn::Gt(gap, floor), gap, floor)), Floats(), some);
  };
  for (; values.size() >= kLanes; values = values.subspan(kLanes)) turn(values.data());
  std::array<float, kLanes> last{};
  std::ranges::copy(values, last.begin());
  turn(last.data());
  std::copy_n(last.begin(), values.size(), values.begin());
}

[[maybe_unused]] constexpr MatrixKernels kKernels{multiply, add_rows, exponentiate};

}  // namespace
}  // namespace kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kernels {

std::span<const MatrixKernels> matrix_kernels() {
  static const auto runnable = FOOTPATH_RUNNABLE_BUILDS(MatrixKernels, kKernels);
  return runnable;
}

}  // namespace kernels
#endif
