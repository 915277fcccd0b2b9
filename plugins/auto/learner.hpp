// Trains the network from examples, and validates it.
#pragma once

#include <cstdint>
#include <footpath/host.hpp>
#include <footpath/random.hpp>
#include <optional>
#include <span>
#include <vector>

#include "ensemble.hpp"
#include "examples.hpp"
#include "optimizer.hpp"

namespace footpath::blend {

inline constexpr std::uint32_t kAllMembers = ~0U;
inline constexpr std::size_t kMostPasses = 8;  // over the examples

// For each validation example.
struct Validation {
  std::vector<float> reciprocal_ranks;  // the reciprocal rank of the next view
  std::vector<float>
      log_likelihoods;  // the log of the probability given to it, with a floor for misses
};

struct LearnerOptions {
  std::uint64_t seed;
  bool validates;  // and so does not learn from the examples that are for that
};

// It minimizes the cross-entropy of a softmax over each example's candidates, with Adam. It runs on
// one thread in a seeded order, so the result is always the same.
class Learner {
 public:
  // The ensemble and the examples must outlive it.
  Learner(const Ensemble& ensemble, std::span<const Example> examples, LearnerOptions options);

  // A step takes one example. Each member is hidden from a share `dropout` of the steps, so that
  // the network can later be validated without it.
  void learn(std::size_t steps, double dropout, const fp::Job& job);

  // `members` has a bit for each member that the network may use.
  Validation validate(std::uint32_t members);

  // The parameters, for features as they are described.
  std::vector<float> ranker() const;

 private:
  void measure_features();
  void start_from_fixed_blend();
  std::size_t run(const Example& example, std::uint32_t members);
  void probabilities(const Example& example, Objective objective, std::uint32_t members);
  void add_gradient(const Example& example, std::uint32_t members);

  const Ensemble& ensemble_;
  std::vector<const Example*> training_, validation_;
  fp::Random random_;
  std::size_t width_;
  Layers layers_;
  std::vector<float> centres_, scales_, input_mask_;
  std::optional<Optimizer> optimizer_;
  std::vector<float> inputs_, probabilities_;
  std::span<const float> outputs_;
};

}  // namespace footpath::blend
