#include "optimizer.hpp"

#include <algorithm>
#include <cmath>

namespace footpath::blend {
namespace {

constexpr float kBeta1 = 0.9F;
constexpr float kBeta2 = 0.99F;

}  // namespace

std::vector<float> random_hidden_layers(const Layers& layers, fp::Random& random) {
  std::vector<float> parameters(layers.back().end());
  for (const Layer& layer : std::span(layers).first(kLayerCount - 1)) {
    const double reach = std::sqrt(3.0 / static_cast<double>(layer.inputs));
    for (std::size_t at = layer.weights; at < layer.biases(); ++at) {
      parameters[at] = static_cast<float>(reach * (2 * random.uniform() - 1));
    }
  }
  return parameters;
}

Optimizer::Optimizer(const Layers& layers, std::vector<float> parameters)
    : layers_(layers),
      parameters_(std::move(parameters)),
      gradient_(parameters_.size()),
      first_moment_(parameters_.size()),
      second_moment_(parameters_.size()) {
  transpose();
}

Optimizer::Optimizer(const Layers& layers, fp::ModelReader& reader)
    : layers_(layers),
      first_bias_correction_(reader.value<float>()),
      second_bias_correction_(reader.value<float>()) {
  for (auto* values : {&parameters_, &gradient_, &first_moment_, &second_moment_}) {
    const auto stored = reader.array<float>(layers.back().end());
    values->assign(stored.begin(), stored.end());
  }
  fp::require(first_bias_correction_ >= 0 && second_bias_correction_ >= 0 &&
              std::ranges::min(second_moment_) >= 0);
  transpose();
}

void Optimizer::write(fp::ModelWriter& writer) const {
  writer.value(first_bias_correction_);
  writer.value(second_bias_correction_);
  for (const auto* values : {&parameters_, &gradient_, &first_moment_, &second_moment_}) {
    writer.array(*values);
  }
}

std::span<const float> Optimizer::run(const float* inputs, std::size_t rows) {
  run_network(layers_, parameters_, inputs, rows, activations_);
  return activations_.back();
}

std::span<float> Optimizer::output_errors() {
  errors_.back().assign(activations_.back().size(), 0);
  return errors_.back();
}

void Optimizer::propagate(const float* features, std::size_t rows) {
  for (std::size_t at = kLayerCount; at-- > 0;) {
    const Layer& layer = layers_[at];
    const std::vector<float>& errors = errors_[at];
    const float* const inputs = at == 0 ? features : activations_[at - 1].data();
    multiply_add({&gradient_[layer.weights], inputs, errors.data(), layer.inputs, rows,
                  layer.outputs, 1, layer.inputs});
    kernels::matrix_kernels().front().add_rows({&gradient_[layer.biases()], layer.outputs}, errors);
    if (at == 0) break;
    static constexpr std::array<float, kLayerWidths.front()> kZeros{};
    std::vector<float>& before = errors_[at - 1];
    before.resize(rows * layer.inputs);
    multiply_add({.out = before.data(),
                  .left = errors.data(),
                  .right = &transposed_[layer.weights],
                  .rows = rows,
                  .inner = at + 1 == kLayerCount ? std::size_t{kObjectiveCount} : layer.outputs,
                  .columns = layer.inputs,
                  .row_stride = layer.outputs,
                  .inner_stride = 1,
                  .biases = kZeros.data(),
                  .gates = inputs});
  }
}

void Optimizer::step(float rate, float weight_decay) {
  first_bias_correction_ += (1 - kBeta1) * (1 - first_bias_correction_);
  second_bias_correction_ += (1 - kBeta2) * (1 - second_bias_correction_);
  const float stride = rate * std::sqrt(second_bias_correction_) / first_bias_correction_;
  for (std::size_t at = 0; at < parameters_.size(); ++at) {
    // The tiny slope keeps an idle unit's averages clear of the slow, tiny floats.
    const float slope = gradient_[at] + 1e-15F;
    first_moment_[at] += (1 - kBeta1) * (slope - first_moment_[at]);
    second_moment_[at] += (1 - kBeta2) * (slope * slope - second_moment_[at]);
    parameters_[at] -= stride * first_moment_[at] / (std::sqrt(second_moment_[at]) + 1e-3F) +
                       rate * weight_decay * parameters_[at];
    gradient_[at] = 0;
  }
  transpose();
}

void Optimizer::transpose() {
  transposed_.resize(parameters_.size());
  for (const Layer& layer : std::span(layers_).subspan(1)) {
    transpose_into(&transposed_[layer.weights], &parameters_[layer.weights], layer.inputs,
                   layer.outputs);
  }
}

}  // namespace footpath::blend
