// The encoder's two layers while they learn. Each row is one prediction.
#pragma once

#include <footpath/random.hpp>
#include <span>
#include <vector>

#include "encoder.hpp"

namespace footpath::blend {

// Scales it to length 1, and gives the factor.
float normalize(std::span<float, fp::kEmbeddingSize> direction);

class EncoderLayers {
 public:
  // They begin as the mean of their inputs.
  explicit EncoderLayers(fp::Random& random);

  const std::vector<float>& parameters() const { return parameters_; }

  // `inputs` has a multiple of kRowStep rows. Gives a direction of length 1 for each.
  std::span<const float> run(std::span<const float> inputs);
  // Adds the gradient for the loss's slopes at those directions, and puts its slopes at the inputs
  // in their place.
  void propagate(std::span<float> slopes, std::span<float> inputs);
  // Applies the gradient by RMSProp, and clears it.
  void step(float rate);

 private:
  std::vector<float> parameters_, gradient_, squares_;
  float bias_correction_ = 0;
  std::vector<float> first_transposed_, second_transposed_;
  std::vector<float> units_, outputs_, scales_, hidden_slopes_;
};

}  // namespace footpath::blend
