#include "subspace.hpp"

#include <algorithm>
#include <footpath/random.hpp>

namespace vectors {
namespace {

constexpr std::size_t kRank = 384;
constexpr std::size_t kSampleSize = 4000;
// Inverting a covariance magnifies its noise, so it takes more vectors than its directions do.
constexpr std::size_t kCovarianceSampleSize = 16'000;
constexpr int kIterations = 2;

// Orthonormal rows that span the sample's main directions, or all directions if they are few.
Matrix main_directions(const fp::Job& job, const Matrix& sample, fp::Random& random) {
  Matrix basis(std::min(kRank, sample.columns), sample.columns);
  if (basis.rows == basis.columns) {
    for (std::size_t at = 0; at < basis.rows; ++at) basis[at][at] = 1;
    return basis;
  }
  for (float& cell : basis.cells) cell = static_cast<float>(random.uniform() - 0.5);
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    job.progress("finding the main directions", iteration, kIterations);
    const Matrix factors = transposed(sample * transposed(basis));
    std::ranges::fill(basis.cells, 0);
    // A stretch of the sample at a time, which stays in the cache.
    constexpr std::size_t kStretch = 64;
    for (std::size_t first = 0; first < sample.rows; first += kStretch) {
      for (std::size_t row = 0; row < basis.rows; ++row) {
        add_rows(basis[row], std::span(sample.cells).subspan(first * sample.columns),
                 factors[row].subspan(first, std::min(kStretch, sample.rows - first)));
      }
    }
    orthonormalize(basis);
  }
  return basis;
}

}  // namespace

Subspace::Subspace(const fp::Job& job, const Table& table, std::span<const float> centre)
    : table(table), centre(centre) {
  std::vector<std::uint32_t> items(table.fitted_items().begin(), table.fitted_items().end());
  fp::Random random(1);
  random.shuffle(items);
  items.resize(std::min(items.size(), kCovarianceSampleSize));
  Matrix sample(std::min(items.size(), kSampleSize), centre.size());
  for (std::size_t row = 0; row < sample.rows; ++row) {
    table.add_to(sample[row], items[row], 1);
    add_scaled(sample[row], centre, -1);
  }
  basis = main_directions(job, sample, random);
  down = transposed(basis);
  unit = static_cast<float>(std::sqrt(
      fp::squared_length(sample.cells) / static_cast<double>(sample.cells.size()) + 1e-12));
  covariance = Matrix(rank(), rank());
  for (const std::uint32_t item : items) {
    covariance.add_square(of(item), 1 / static_cast<float>(items.size()));
  }
  auto outside = static_cast<float>(centre.size());
  for (std::size_t at = 0; at < rank(); ++at) outside -= covariance[at][at];
  if (centre.size() > rank()) {
    variance_outside = std::max(outside, 0.0F) / static_cast<float>(centre.size() - rank());
  }
}

std::vector<float> Subspace::of(std::uint32_t item) const {
  std::vector<float> centred(centre.size());
  table.add_to(centred, item, 1 / unit);
  add_scaled(centred, centre, -1 / unit);
  if (rank() == centre.size()) return centred;
  std::vector<float> coordinates(rank());
  add_rows(coordinates, down.cells, centred);
  return coordinates;
}

}  // namespace vectors
