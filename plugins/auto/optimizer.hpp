// Moves a network's parameters against its errors, by backpropagation and Adam.
#pragma once

#include <footpath/model_bytes.hpp>
#include <footpath/random.hpp>
#include <span>
#include <vector>

#include "network.hpp"

namespace footpath::blend {

// Weights drawn so that each hidden layer passes on as much as it gets. The rest are 0.
std::vector<float> random_hidden_layers(const Layers& layers, fp::Random& random);

class Optimizer {
 public:
  Optimizer(const Layers& layers, std::vector<float> parameters);
  Optimizer(const Layers& layers, fp::ModelReader& reader);
  // With the gradient that has yet to be applied.
  void write(fp::ModelWriter& writer) const;

  const std::vector<float>& parameters() const { return parameters_; }

  // Runs the network, and gives its outputs as run_network() lays them out.
  std::span<const float> run(const float* inputs, std::size_t rows);
  // After run(): zeros in the same layout, for the loss's slope at each output.
  std::span<float> output_errors();
  // Adds the gradient that those errors give.
  void propagate(const float* features, std::size_t rows);
  // Applies the gradient, and clears it.
  void step(float rate, float weight_decay);

 private:
  void transpose();

  Layers layers_;
  std::vector<float> parameters_, transposed_, gradient_, first_moment_, second_moment_;
  float first_bias_correction_ = 0;
  float second_bias_correction_ = 0;
  Activations activations_, errors_;
};

}  // namespace footpath::blend
