#include "network.hpp"

#include <numeric>

namespace footpath::blend {

Layers layers_for(std::size_t feature_count) {
  Layers layers{};
  Layer before{0, feature_count, 0};
  for (std::size_t at = 0; at < kLayerCount; ++at) {
    before = layers[at] = {before.outputs, kLayerWidths[at], at == 0 ? 0 : before.end()};
  }
  return layers;
}

void run_network(const Layers& layers, std::span<const float> parameters, const float* features,
                 std::size_t rows, Activations& activations) {
  const float* inputs = features;
  for (std::size_t at = 0; at < kLayerCount; ++at) {
    const Layer& layer = layers[at];
    std::vector<float>& outputs = activations[at];
    outputs.resize(rows * layer.outputs);
    multiply_add({.out = outputs.data(),
                  .left = inputs,
                  .right = &parameters[layer.weights],
                  .rows = rows,
                  .inner = layer.inputs,
                  .columns = layer.outputs,
                  .row_stride = layer.inputs,
                  .inner_stride = 1,
                  .biases = &parameters[layer.biases()],
                  .rectifies = at + 1 < kLayerCount});
    inputs = outputs.data();
  }
}

void softmax(std::span<float> scores) {
  kernels::matrix_kernels().front().exponentiate(scores);
  const float total = std::accumulate(scores.begin(), scores.end(), 0.0F);
  for (float& score : scores) score /= total;
}

}  // namespace footpath::blend
