// A mutator for a byte that picks a target, followed by binary values. Most of libFuzzer's own
// changes shift the values, which every reader then refuses, so this mostly changes one in place.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <footpath/random.hpp>
#include <limits>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace footpath::fuzz {

template <class Number, class Bits>
void mutate_word(std::uint8_t* words, std::size_t size, fp::Random& random) {
  using Limits = std::numeric_limits<Number>;
  static constexpr std::array<Number, 10> edges{0,
                                                1,
                                                -1,
                                                Limits::max(),
                                                Limits::max() / 2,
                                                Limits::lowest(),
                                                Limits::min(),
                                                Limits::infinity(),
                                                Limits::quiet_NaN(),
                                                static_cast<Number>(999'999'999'999'999)};
  const std::size_t count = size / sizeof(Bits);
  // Counts and offsets gather at the ends, around the long arrays.
  const std::size_t step = random.below(1 + (random.below(2) == 0 ? (count - 1) / 16 : count - 1));
  std::uint8_t* word = words + (sizeof(Bits) * (random.below(2) == 0 ? step : count - 1 - step));
  Bits bits = 0;
  std::memcpy(&bits, word, sizeof bits);
  switch (random.below(5)) {
    case 0:
      bits += static_cast<Bits>(random.below(9) - 4);
      break;
    case 1:
      bits ^= Bits{1} << random.below(8 * sizeof bits);
      break;
    case 2:
      std::memcpy(&bits, words + (sizeof bits * random.below(count)), sizeof bits);
      break;
    default:
      std::memcpy(&bits, &edges[random.below(edges.size())], sizeof bits);
  }
  std::memcpy(word, &bits, sizeof bits);
}

}  // namespace footpath::fuzz

// NOLINTNEXTLINE(misc-definitions-in-headers): a harness is one file
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  using footpath::fuzz::mutate_word;
  static constexpr std::array mutators{
      mutate_word<std::int32_t, std::uint32_t>, mutate_word<float, std::uint32_t>,
      mutate_word<std::int64_t, std::uint64_t>, mutate_word<double, std::uint64_t>};
  fp::Random random(seed);
  const std::size_t choice = random.below(mutators.size() + 1);
  if (size <= 8 || choice == mutators.size()) return LLVMFuzzerMutate(data, size, room);
  mutators[choice](data + 1, size - 1, random);
  return size;
}
