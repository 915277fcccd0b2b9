// Highway includes this file once more for each instruction set.
#include "kernels/products.hpp"

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/products.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Shorts = hn::CappedTag<std::int16_t, kWidthStep / 2>;
using Sums = hn::Repartition<std::int32_t, Shorts>;

HWY_INLINE hn::Vec<Shorts> widened(const std::int8_t* bytes) {
  return hn::PromoteTo(Shorts(), hn::LoadU(hn::Rebind<std::int8_t, Shorts>(), bytes));
}

// Adds up left(at) times right(at), over a width.
template <class Left, class Right>
HWY_INLINE std::int32_t product(std::size_t width, const Left& left, const Right& right) {
  auto even = hn::Zero(Sums());
  auto odd = hn::Zero(Sums());
  for (std::size_t at = 0; at < width; at += hn::Lanes(Shorts())) {
    even = hn::ReorderWidenMulAccumulate(Sums(), left(at), right(at), even, odd);
  }
  return hn::GetLane(hn::SumOfLanes(Sums(), hn::Add(even, odd)));
}

void bytes(const std::int16_t* probe, const std::int8_t* const* rows, std::size_t count,
           std::size_t width, std::int32_t* sums) {
  constexpr std::size_t kRowsAhead = 4;
  for (std::size_t row = 0; row < count; ++row) {
    const std::int8_t* const own = rows[row];
    const std::int8_t* const later = rows[row + kRowsAhead < count ? row + kRowsAhead : row];
    sums[row] = product(
        width, [&](std::size_t at) HWY_ATTR { return hn::LoadU(Shorts(), probe + at); },
        [&](std::size_t at) HWY_ATTR {
          __builtin_prefetch(later + at);
          return widened(own + at);
        });
  }
}

std::int32_t nibbles(const std::int16_t* probe, const std::int8_t* row, std::size_t width) {
  const std::size_t half = width / 2;
  return product(
      width, [&](std::size_t at) HWY_ATTR { return hn::LoadU(Shorts(), probe + at); },
      [&](std::size_t at) HWY_ATTR {
        return at < half ? hn::ShiftRight<4>(widened(row + at))
                         : hn::ShiftRight<12>(hn::ShiftLeft<12>(widened(row + at - half)));
      });
}

std::int32_t pair(const std::int8_t* one, const std::int8_t* other, std::size_t width) {
  return product(
      width, [&](std::size_t at) HWY_ATTR { return widened(one + at); },
      [&](std::size_t at) HWY_ATTR { return widened(other + at); });
}

[[maybe_unused]] constexpr ProductKernels kKernels{bytes, nibbles, pair};

}  // namespace
}  // namespace kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kernels {

std::span<const ProductKernels> product_kernels() {
  static const auto runnable = FOOTPATH_RUNNABLE_BUILDS(ProductKernels, kKernels);
  return runnable;
}

}  // namespace kernels
#endif
