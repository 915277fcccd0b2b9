// The integer products that a search spends its time in. They are exact, so every processor gives
// the same results.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace vectors {

// Every width is a multiple of this.
inline constexpr std::size_t kWidthStep = 64;

struct Kernels {
  // sums[i] is the product of `probe` and rows[i].
  void (*bytes)(const std::int16_t* probe, const std::int8_t* const* rows, std::size_t count,
                std::size_t width, std::int32_t* sums);
  // Byte i holds number i in its high half, and number width / 2 + i in its low one. Both are
  // signed.
  std::int32_t (*nibbles)(const std::int16_t* probe, const std::int8_t* row, std::size_t width);
  std::int32_t (*pair)(const std::int8_t* one, const std::int8_t* other, std::size_t width);
};

// Those that this processor can run, fastest first.
std::span<const Kernels> runnable_kernels();

}  // namespace vectors
