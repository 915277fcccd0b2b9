// The ranker: a small network that gives each candidate a score from its features.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <footpath/toolkit/wide.hpp>
#include <span>
#include <vector>

#include "matrix.hpp"

namespace footpath::blend {

// The network has an output for each thing that a query can ask.
enum Objective : std::uint8_t {
  kNextView,      // seen items are kept: what is viewed next?
  kNewInSession,  // seen items are dropped: what else will be viewed, and soon?
  kObjectiveCount
};

inline constexpr std::size_t kLayerCount = 3;
inline constexpr std::array<std::size_t, kLayerCount> kLayerWidths{32, 16, kColumnStep};
inline constexpr std::size_t kOutputWidth = kLayerWidths.back();

// Where a layer lies among the parameters: inputs x outputs weights, then a bias per output.
struct Layer {
  std::size_t inputs;
  std::size_t outputs;
  std::size_t weights;

  std::size_t biases() const { return weights + inputs * outputs; }
  std::size_t end() const { return biases() + outputs; }
};

using Layers = std::array<Layer, kLayerCount>;
using Activations = std::array<std::vector<float>, kLayerCount>;

Layers layers_for(std::size_t feature_count);

// Runs `rows` rows of features (a multiple of kRowStep) through the network. The score of row r for
// an objective is then activations.back()[r * kOutputWidth + objective].
void run_network(const Layers& layers, std::span<const float> parameters, const float* features,
                 std::size_t rows, Activations& activations);

// Turns scores into shares that are above 0 and add up to 1.
void softmax(std::span<float> scores);

}  // namespace footpath::blend
