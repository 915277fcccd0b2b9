// The integer products that a search of vectors spends its time in. They are exact, so every
// processor gives the same results.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace kernels {

// Every width is a multiple of this.
inline constexpr std::size_t kWidthStep = 64;

struct ProductKernels {
  // sums[i] is the product of `probe` and rows[i].
  void (*bytes)(const std::int16_t* probe, const std::int8_t* const* rows, std::size_t count,
                std::size_t width, std::int32_t* sums);
  // Byte i holds number i in its high half, and number width / 2 + i in its low one. Both are
  // signed.
  std::int32_t (*nibbles)(const std::int16_t* probe, const std::int8_t* row, std::size_t width);
  std::int32_t (*pair)(const std::int8_t* one, const std::int8_t* other, std::size_t width);
};

// Those that this processor can run, fastest first.
std::span<const ProductKernels> product_kernels();

}  // namespace kernels
