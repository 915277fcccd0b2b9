// A short vector for each item, such that items viewed in the same windows point the same way. It
// reaches further than counts of pairs, and so tells a chance pairing from a likely one.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <footpath/data.hpp>
#include <footpath/random.hpp>
#include <footpath/toolkit/wide.hpp>
#include <span>
#include <vector>

namespace fp {

inline constexpr std::size_t kEmbeddingSize = 64;
using Direction = std::array<float, kEmbeddingSize>;
using Embedding = std::array<std::int8_t, kEmbeddingSize>;

// Zeros stay zeros.
inline Embedding quantize(Direction direction) {
  std::array<float, 16> squares{};
  for (std::size_t first = 0; first < kEmbeddingSize; first += squares.size()) {
    for (std::size_t at = 0; at < squares.size(); ++at) {
      squares[at] += direction[first + at] * direction[first + at];
    }
  }
  float total = 1e-12F;
  for (const float square : squares) total += square;
  const float scale = 127 / std::sqrt(total);
  Embedding embedding;
  for (std::size_t at = 0; at < kEmbeddingSize; ++at) {
    embedding[at] =
        static_cast<std::int8_t>(static_cast<int>(direction[at] * scale + 128.5F) - 128);
  }
  return embedding;
}

inline float cosine(const Embedding& one, const Embedding& other) {
  std::int32_t sum = 0;
  for (std::size_t at = 0; at < kEmbeddingSize; ++at) sum += one[at] * other[at];
  return static_cast<float>(sum) / (127 * 127);
}

namespace detail {

inline constexpr int kIterations = 5;
inline constexpr std::size_t kWindow = 16;  // a long session is cut into windows of this many views

inline void add_window(Items items, std::span<const std::uint32_t> rows,
                       std::span<const Embedding> embeddings, std::span<Direction> sums) {
  if (items.size() < 2) return;
  Direction mean{};
  for (const std::uint32_t item : items) {
    const Embedding embedding = embeddings[rows[item]];
    for (std::size_t at = 0; at < kEmbeddingSize; ++at) mean[at] += embedding[at];
  }
  for (float& part : mean) part /= static_cast<float>(items.size());
  for (const std::uint32_t item : items) {
    Direction& sum = sums[rows[item]];
    for (std::size_t at = 0; at < kEmbeddingSize; ++at) sum[at] += mean[at];
  }
}

// Without the second step all would soon point the way of the most viewed items.
inline void normalize_and_centre(std::span<const Direction> sums, std::span<Embedding> embeddings) {
  Direction centre{};
  for (std::size_t row = 0; row < sums.size(); ++row) {
    const Embedding embedding = embeddings[row] = quantize(sums[row]);
    for (std::size_t at = 0; at < kEmbeddingSize; ++at) centre[at] += embedding[at];
  }
  for (float& part : centre) part /= static_cast<float>(sums.size());
  for (Embedding& embedding : embeddings) {
    Direction apart;
    for (std::size_t at = 0; at < kEmbeddingSize; ++at) apart[at] = embedding[at] - centre[at];
    embedding = quantize(apart);
  }
}

}  // namespace detail

// Items start in random directions, and each turns a few times to the mean of those viewed near it.
// Item i gets number rows[i] of the `count` embeddings. Number 0 is blank, and stands for none.
inline std::vector<Embedding> fit_embeddings(Sessions sessions, std::span<const std::uint32_t> rows,
                                             std::uint32_t count) {
  std::vector<Embedding> embeddings(count);
  Random random(1);
  for (Embedding& embedding : std::span(embeddings).subspan(1)) {
    const std::uint64_t signs = random.next();
    for (std::size_t at = 0; at < kEmbeddingSize; ++at)
      embedding[at] = (signs >> at & 1U) != 0 ? 16 : -16;
  }
  std::vector<Direction> sums;
  for (int iteration = 0; iteration < detail::kIterations; ++iteration) {
    sums.assign(count, {});
    run_wide([&] {
      for (const Session session : sessions) {
        const std::size_t windows = (session.size() + detail::kWindow - 1) / detail::kWindow;
        for (std::size_t window = 0; window < windows; ++window) {
          const std::size_t first = window * session.size() / windows;
          const std::size_t end = (window + 1) * session.size() / windows;
          detail::add_window(session.items().subspan(first, end - first), rows, embeddings, sums);
        }
      }
      detail::normalize_and_centre(std::span(sums).subspan(1), std::span(embeddings).subspan(1));
    });
  }
  return embeddings;
}

}  // namespace fp
