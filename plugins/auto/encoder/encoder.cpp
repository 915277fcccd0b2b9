#include "encoder.hpp"

#include <algorithm>

#include "../statistics.hpp"

namespace footpath::blend {

fp::Embedding encode(const Statistics& statistics, fp::Items views) {
  if (statistics.encoder.empty()) return {};
  fp::Direction next{};
  fp::run_wide([&] {
    FadedMeans means;
    for (const std::uint32_t item : views) {
      const std::uint32_t row = statistics.of(item).embedding;
      if (row != 0) means.add(direction_of(statistics.embeddings[row]));
    }
    if (means.empty()) return;
    std::array<float, kEncoderInputs> inputs;
    means.write(inputs.data());
    const float* weights = statistics.encoder.data();
    std::array<float, kEncoderWidth> units{};
    for (const float input : inputs) {
      for (float& unit : units) unit += input * *weights++;
    }
    std::copy_n(units.begin(), next.size(), next.begin());
    for (const float unit : std::span(units).last(kEncoderHidden)) {
      const float active = std::max(unit, 0.0F);
      for (float& part : next) part += active * *weights++;
    }
  });
  return fp::quantize(next);
}

}  // namespace footpath::blend
