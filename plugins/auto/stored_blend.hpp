// The layout of the blend's model.
#pragma once

#include <optional>
#include <vector>

#include "ensemble.hpp"
#include "statistics.hpp"

namespace footpath::blend {

// It owns only the ensemble.
struct StoredBlend {
  Ensemble ensemble;
  std::uint64_t ensemble_events = 0;  // how many the ensemble was found on
  Statistics statistics{};
  std::vector<std::optional<fp::Bytes>> members;  // absent if it failed
  // A model of release 1.0 has none of these.
  fp::Bytes tail;
  fp::Bytes associations_in_sessions;
  fp::Bytes associations_in_orders;

  static StoredBlend read(const fp::Host& host, fp::Bytes model);
  void write(const fp::Job& job) const;
};

}  // namespace footpath::blend
