// Turns a user's latest views into the direction, among the items' embeddings, of what comes next.
#pragma once

#include <array>
#include <footpath/data.hpp>
#include <footpath/toolkit/embedding.hpp>

namespace footpath::blend {

// The views' embeddings are averaged once for each of these factors, by which a view fades with
// each later one. The averages go through a linear map, beside a hidden layer.
inline constexpr std::array<float, 4> kEncoderDecays{0, 0.6F, 0.85F, 0.97F};
inline constexpr std::size_t kEncodedViews = 64;
inline constexpr std::size_t kEncoderInputs = kEncoderDecays.size() * fp::kEmbeddingSize;
inline constexpr std::size_t kEncoderHidden = 64;
// The first matrix gives the linear part and then the hidden units. The second takes those units.
inline constexpr std::size_t kEncoderWidth = fp::kEmbeddingSize + kEncoderHidden;
inline constexpr std::size_t kEncoderFirstSize = kEncoderInputs * kEncoderWidth;
inline constexpr std::size_t kEncoderSize = kEncoderFirstSize + kEncoderHidden * fp::kEmbeddingSize;

// A running, faded mean for each decay.
class FadedMeans {
 public:
  void add(const fp::Direction& view) {
    for (std::size_t pool = 0; pool < sums_.size(); ++pool) {
      totals_[pool] = kEncoderDecays[pool] * totals_[pool] + 1;
      for (std::size_t at = 0; at < view.size(); ++at) {
        sums_[pool][at] = kEncoderDecays[pool] * sums_[pool][at] + view[at];
      }
    }
  }

  bool empty() const { return totals_[0] == 0; }
  // What the latest view counts for in a mean.
  float share(std::size_t pool) const { return 1 / totals_[pool]; }

  // Writes kEncoderInputs numbers.
  void write(float* __restrict inputs) const {
    for (std::size_t pool = 0; pool < sums_.size(); ++pool) {
      for (const float sum : sums_[pool]) *inputs++ = share(pool) * sum;
    }
  }

 private:
  std::array<fp::Direction, kEncoderDecays.size()> sums_{};
  std::array<float, kEncoderDecays.size()> totals_{};
};

inline fp::Direction direction_of(const fp::Embedding& embedding) {
  fp::Direction direction;
  for (std::size_t at = 0; at < direction.size(); ++at) {
    direction[at] = static_cast<float>(embedding[at]) * (1.0F / 127);
  }
  return direction;
}

inline float dot(const float* one, const float* other, std::size_t count = fp::kEmbeddingSize) {
  // In lanes, so that it vectorizes and gives the same bits at every width.
  std::array<float, 16> sums{};
  for (std::size_t first = 0; first < count; first += sums.size()) {
    for (std::size_t at = 0; at < sums.size(); ++at)
      sums[at] += one[first + at] * other[first + at];
  }
  for (std::size_t at = 0; at < 8; ++at) sums[at] += sums[at + 8];
  for (std::size_t at = 0; at < 4; ++at) sums[at] += sums[at + 4];
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

struct Statistics;

// Zeros if no view has an embedding, or there is no encoder.
fp::Embedding encode(const Statistics& statistics, fp::Items views);

}  // namespace footpath::blend
