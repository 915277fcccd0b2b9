// Logarithms and powers of two to about 0.5%, read off a float's bits. They are the same on every
// machine, and several times quicker than exact ones.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace footpath::blend {

// `x` is above 0.
inline float rough_log2(float x) {
  const auto bits = std::bit_cast<std::int32_t>(x);
  const float fraction = static_cast<float>(bits & 0x7FFFFF) * 0x1p-23F;
  return static_cast<float>((bits >> 23) - 127) + fraction * (1.3466F - 0.3466F * fraction);
}

// `x` is held between -60 and 60.
inline float rough_exp2(float x) {
  const float biased = std::clamp(x, -60.0F, 60.0F) + 127;
  const auto whole = static_cast<std::int32_t>(biased);
  const float fraction = biased - static_cast<float>(whole);
  return std::bit_cast<float>(whole << 23) * (1 + fraction * (0.6602F + 0.3398F * fraction));
}

}  // namespace footpath::blend
