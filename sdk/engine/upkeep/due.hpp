// What upkeep a database is due, told from a few small reads.
#pragma once

#include <string>
#include <vector>

#include "engine/engine.hpp"
#include "engine/training/train.hpp"

namespace footpath::engine {

struct DueFit {
  store::ModelRow model;
  Renewal renewal;
};

struct Due {
  [[nodiscard]] bool any() const {
    return expiry || folding || erasure || !fits.empty() || !checkpoints.empty() || shrinking ||
           log;
  }

  bool expiry = false;
  bool folding = false;  // of old impressions
  bool erasure = false;
  std::vector<DueFit> fits;
  std::vector<std::string> checkpoints;  // the names of models
  bool shrinking = false;
  bool log = false;
};

Due find_due(Engine& engine);

}  // namespace footpath::engine
