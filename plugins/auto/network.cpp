#include "network.hpp"

#include <algorithm>
#include <cstring>
#include <footpath/portable_math.hpp>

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
    fp::run_wide([&] {
      const float* const biases = &parameters[layer.biases()];
      for (float* out = outputs.data(); out != outputs.data() + outputs.size();
           out += layer.outputs) {
        for (std::size_t unit = 0; unit < layer.outputs; unit += kColumnStep) {
          std::memcpy(out + unit, biases + unit, kColumnStep * sizeof(float));
        }
      }
    });
    multiply_add({outputs.data(), inputs, &parameters[layer.weights], rows, layer.inputs,
                  layer.outputs, layer.inputs, 1});
    if (at + 1 < kLayerCount) {
      fp::run_wide([&] {
        for (float& output : outputs) output = output > 0 ? output : 0;
      });
    }
    inputs = outputs.data();
  }
}

void softmax(std::span<float> scores) {
  if (scores.empty()) return;
  // The floor keeps shares clear of the slow, tiny floats. It also takes the place of a NaN.
  constexpr float kFloor = -40;
  const float best = std::ranges::max(scores);
  float total = 0;
  for (float& score : scores) {
    const float gap = score - best;
    score = static_cast<float>(fp::portable_exp(gap > kFloor ? gap : kFloor));
    total += score;
  }
  for (float& score : scores) score /= total;
}

}  // namespace footpath::blend
