// The directions in which the vectors differ most. Learning is held to them, so that its cost grows
// with a vector's size and not with the cube of that.
#pragma once

#include <footpath/host.hpp>
#include <span>
#include <vector>

#include "matrix.hpp"
#include "table.hpp"

namespace vectors {

struct Subspace {
  // By subspace iteration on a sample of the fitted vectors.
  Subspace(const fp::Job& job, const Table& table, std::span<const float> centre);

  std::size_t rank() const { return basis.rows; }
  // The coordinates of an item's centred vector.
  std::vector<float> of(std::uint32_t item) const;

  const Table& table;
  std::span<const float> centre;
  Matrix basis{0, 0};  // orthonormal rows
  Matrix down{0, 0};   // the same, transposed
  // Coordinates are in this unit, in which a direction of the whole space has variance 1 on
  // average.
  float unit = 1;
  Matrix covariance{0, 0};
  float variance_outside = 0;  // of each other direction, on average
};

}  // namespace vectors
