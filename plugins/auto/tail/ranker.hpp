// Ranks the tail's candidates, and learns from each view how to do so. A mixture of the sources
// gives a prior, which is sound after a few events. A network learns to correct it, and is listened
// to only while it foretells views better.
#pragma once

#include <array>
#include <cstdint>
#include <footpath/model_bytes.hpp>
#include <span>
#include <vector>

#include "../optimizer.hpp"
#include "features.hpp"

namespace footpath::blend {

class TailRanker {
 public:
  TailRanker();
  explicit TailRanker(fp::ModelReader& reader);
  void write(fp::ModelWriter& writer) const;

  std::uint64_t examples() const { return progress_.examples; }
  const BySource& mixture(Situation situation) const { return mixtures_[situation]; }
  bool trusts_network() const { return progress_.lead > 0; }

  // The probability of each candidate, among them.
  void score(const TailExample& example, Activations& activations,
             std::vector<float>& shares) const;

  void learn_mixture(Situation situation, const BySource& shares);
  void learn(const TailExample& example);
  // Learns again from an example that it has met, which therefore says nothing of its skill.
  void rehearse(const TailExample& example, float haste);

 private:
  struct Progress {
    std::array<std::uint64_t, kSituationCount> mixed{};
    std::uint64_t examples = 0;
    std::uint32_t batched = 0;
    float lead = 0;  // of the network over the prior, in log likelihood
  };

  // Gives the probability that the network had for the viewed candidate.
  float descend(const TailExample& example, float rate);

  std::array<BySource, kSituationCount> mixtures_{};
  Progress progress_;
  Optimizer optimizer_;
  std::vector<float> averaged_;  // over the latest steps, which takes out their noise
  std::vector<float> shares_;
};

}  // namespace footpath::blend
