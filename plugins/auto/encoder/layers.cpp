#include "layers.hpp"

#include <algorithm>
#include <cmath>

#include "../matrix.hpp"

namespace footpath::blend {
namespace {

constexpr std::size_t kOutputs = fp::kEmbeddingSize;
constexpr float kSquaresFading = 0.01F;

}  // namespace

float normalize(std::span<float, fp::kEmbeddingSize> direction) {
  const float scale = 1 / std::sqrt(dot(direction.data(), direction.data()) + 1e-12F);
  for (float& part : direction) part *= scale;
  return scale;
}

EncoderLayers::EncoderLayers(fp::Random& random)
    : parameters_(kEncoderSize),
      gradient_(kEncoderSize),
      squares_(kEncoderSize),
      first_transposed_(kEncoderFirstSize),
      second_transposed_(kEncoderHidden * kOutputs) {
  for (std::size_t input = 0; input < kEncoderInputs; ++input) {
    float* const weights = &parameters_[input * kEncoderWidth];
    weights[input % kOutputs] = 1.0F / kEncoderDecays.size();
    for (std::size_t unit = kOutputs; unit < kEncoderWidth; ++unit) {
      weights[unit] = static_cast<float>((random.uniform() - 0.5) / 2);
    }
  }
  transpose_into(first_transposed_.data(), parameters_.data(), kEncoderInputs, kEncoderWidth);
}

std::span<const float> EncoderLayers::run(std::span<const float> inputs) {
  const std::size_t rows = inputs.size() / kEncoderInputs;
  units_.assign(rows * kEncoderWidth, 0);
  multiply_add({units_.data(), inputs.data(), parameters_.data(), rows, kEncoderInputs,
                kEncoderWidth, kEncoderInputs, 1});
  outputs_.resize(rows * kOutputs);
  for (std::size_t row = 0; row < rows; ++row) {
    const std::span units(&units_[row * kEncoderWidth], kEncoderWidth);
    std::copy_n(units.begin(), kOutputs, &outputs_[row * kOutputs]);
    for (float& unit : units.last(kEncoderHidden)) unit = unit > 0 ? unit : 0;
  }
  multiply_add({outputs_.data(), &units_[kOutputs], &parameters_[kEncoderFirstSize], rows,
                kEncoderHidden, kOutputs, kEncoderWidth, 1});
  scales_.resize(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    scales_[row] = normalize(std::span(outputs_).subspan(row * kOutputs).first<kOutputs>());
  }
  return outputs_;
}

void EncoderLayers::propagate(std::span<float> slopes, std::span<float> inputs) {
  const std::size_t rows = scales_.size();
  for (std::size_t row = 0; row < rows; ++row) {
    float* __restrict const slope = &slopes[row * kOutputs];
    const float* const output = &outputs_[row * kOutputs];
    const float along = dot(slope, output);
    const float scale = scales_[row];
    for (std::size_t at = 0; at < kOutputs; ++at)
      slope[at] = scale * (slope[at] - along * output[at]);
  }
  multiply_add({&gradient_[kEncoderFirstSize], &units_[kOutputs], slopes.data(), kEncoderHidden,
                rows, kOutputs, 1, kEncoderWidth});
  hidden_slopes_.assign(rows * kEncoderHidden, 0);
  multiply_add({hidden_slopes_.data(), slopes.data(), second_transposed_.data(), rows, kOutputs,
                kEncoderHidden, kOutputs, 1});
  // The units give way to their slopes.
  for (std::size_t row = 0; row < rows; ++row) {
    float* __restrict const units = &units_[row * kEncoderWidth];
    std::copy_n(&slopes[row * kOutputs], kOutputs, units);
    for (std::size_t at = 0; at < kEncoderHidden; ++at) {
      const float slope = hidden_slopes_[row * kEncoderHidden + at];
      units[kOutputs + at] = units[kOutputs + at] > 0 ? slope : 0;
    }
  }
  multiply_add({gradient_.data(), inputs.data(), units_.data(), kEncoderInputs, rows, kEncoderWidth,
                1, kEncoderInputs});
  std::ranges::fill(inputs, 0);
  multiply_add({inputs.data(), units_.data(), first_transposed_.data(), rows, kEncoderWidth,
                kEncoderInputs, kEncoderWidth, 1});
}

void EncoderLayers::step(float rate) {
  bias_correction_ += kSquaresFading * (1 - bias_correction_);
  const float stride = rate * std::sqrt(bias_correction_);
  for (std::size_t at = 0; at < kEncoderSize; ++at) {
    // The tiny slope keeps an idle unit's average clear of the slow, tiny floats.
    const float slope = gradient_[at] + 1e-12F;
    squares_[at] += kSquaresFading * (slope * slope - squares_[at]);
    parameters_[at] -= stride * slope / (std::sqrt(squares_[at]) + 1e-6F);
    gradient_[at] = 0;
  }
  transpose_into(first_transposed_.data(), parameters_.data(), kEncoderInputs, kEncoderWidth);
  transpose_into(second_transposed_.data(), &parameters_[kEncoderFirstSize], kEncoderHidden,
                 kOutputs);
}

}  // namespace footpath::blend
