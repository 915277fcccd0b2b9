// Turns a person's views into a probe: the direction in which the items that they would want lie.
// All that was learned acts on the probe, so items keep their own vectors and a new one needs no
// work.
#pragma once

#include <footpath/model_bytes.hpp>
#include <span>
#include <vector>

#include "table.hpp"

namespace vectors {

// The probe for a person's direction u is `own` u + u `down` `up` + `appeal`.
struct Preference {
  std::vector<float> centre;  // of all the vectors; it is empty if none was fitted on
  float own = 1;
  std::vector<float> down;  // a row for each number of a vector; it may have no columns
  std::vector<float> up;    // a row for each column of `down`
  std::vector<float> appeal;

  static Preference read(fp::ModelReader& reader, std::uint32_t size);
  void write(fp::ModelWriter& writer) const;

  // The faded sum of the latest views' centred vectors, at length 1. Empty if none has a vector.
  std::vector<float> direction(const Table& table, const fp::Query& query, float decay) const;
  std::vector<float> wanted(std::span<const float> direction) const;
  // Its products are those with the centred vectors.
  Probe centred_probe(std::span<const float> vector) const;
};

}  // namespace vectors
