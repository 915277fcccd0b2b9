// Highway includes this file once more for each instruction set.
#include "kernels.hpp"

#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vectors/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace vectors::HWY_NAMESPACE {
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

[[maybe_unused]] constexpr Kernels kKernels{bytes, nibbles, pair};

}  // namespace
}  // namespace vectors::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vectors {

// Highway's own dispatch is in libhwy, which times the clock for 4 ms when it is loaded. Every
// process would pay that, with vectors or without.
std::span<const Kernels> runnable_kernels() {
  static const std::vector<Kernels> runnable = [] {
    std::vector<Kernels> found;
#if HWY_TARGETS & HWY_AVX3
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
      found.push_back(N_AVX3::kKernels);
    }
#endif
#if HWY_TARGETS & HWY_AVX2
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
      found.push_back(N_AVX2::kKernels);
    }
#endif
#if HWY_TARGETS & HWY_SSSE3
    if (__builtin_cpu_supports("ssse3")) found.push_back(N_SSSE3::kKernels);
#endif
    found.push_back(HWY_STATIC_DISPATCH(kKernels));
    return found;
  }();
  return runnable;
}

}  // namespace vectors
#endif
