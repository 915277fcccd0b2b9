#include "ranker.hpp"

#include <algorithm>
#include <footpath/portable_math.hpp>
#include <numeric>

#include "features.hpp"

namespace footpath::blend {
namespace {

constexpr float kLearningRate = 0.003F;
constexpr std::uint32_t kExamplesPerStep = 4;
constexpr float kAveragingRate = 0.02F;
constexpr float kTailWeightDecay = 0.02F;
constexpr float kLeadRate = 0.002F;
constexpr float kFirstLead = -0.01F;

constexpr std::uint64_t kMixtureMemory = 500;
constexpr std::uint64_t kFirstMixtureViews = 8;  // what the first mixture is worth
constexpr float kLeastWeight = 5e-4F;

const Layers& tail_layers() {
  static const Layers layers = layers_for(kTailFeatureCount);
  return layers;
}

Optimizer first_network() {
  fp::Random random(1);
  return {tail_layers(), random_hidden_layers(tail_layers(), random)};
}

// The base was fitted to this site, so it leads until the views say otherwise. Where there is none,
// its weight multiplies nothing.
BySource first_mixture() {
  return {0.01F,  0.02F,  0.03F, 0.02F, 0.01F, 0.01F,  // views
          0.005F, 0.005F,                              // entries
          0.01F,  0.03F,  0.08F, 0.01F, 0.02F, 0.04F,  // steps and co-visits
          0.7F,   1};
}

void add_outputs(std::span<const float> log_priors, std::span<const float> outputs,
                 std::vector<float>& shares) {
  shares.resize(log_priors.size());
  for (std::size_t row = 0; row < shares.size(); ++row) {
    shares[row] = log_priors[row] + outputs[row * kOutputWidth];
  }
  softmax(shares);
}

}  // namespace

TailRanker::TailRanker()
    : progress_{.lead = kFirstLead},
      optimizer_(first_network()),
      averaged_(optimizer_.parameters()) {
  mixtures_.fill(first_mixture());
}

TailRanker::TailRanker(fp::ModelReader& reader)
    : progress_(reader.value<Progress>()), optimizer_(tail_layers(), reader) {
  const auto averaged = reader.array<float>(optimizer_.parameters().size());
  averaged_.assign(averaged.begin(), averaged.end());
  for (BySource& mixture : mixtures_) {
    std::ranges::copy(reader.array<float>(kSourceCount), mixture.begin());
    fp::require(std::ranges::min(mixture) > 0 && std::ranges::max(mixture) <= 1);
  }
}

void TailRanker::write(fp::ModelWriter& writer) const {
  writer.value(progress_);
  optimizer_.write(writer);
  writer.array(averaged_);
  for (const BySource& mixture : mixtures_) writer.array(mixture);
}

void TailRanker::score(const TailExample& example, Activations& activations,
                       std::vector<float>& shares) const {
  run_network(tail_layers(), averaged_, example.features.data(),
              example.features.size() / kTailFeatureCount, activations);
  add_outputs(example.log_priors, activations.back(), shares);
}

// Online expectation-maximization: each weight moves towards its source's part in the view.
void TailRanker::learn_mixture(Situation situation, const BySource& shares) {
  BySource& mixture = mixtures_[situation];
  const float total =
      std::inner_product(mixture.begin(), mixture.begin() + kDebutSource, shares.begin(), 0.0F);
  if (total < 1e-9F) return;
  const std::uint64_t views = std::min(progress_.mixed[situation]++, kMixtureMemory);
  const float rate = 1 / static_cast<float>(views + kFirstMixtureViews);
  for (std::size_t source = 0; source < kDebutSource; ++source) {
    float& weight = mixture[source];
    weight =
        std::clamp(weight + rate * (weight * shares[source] / total - weight), kLeastWeight, 1.0F);
  }
}

float TailRanker::descend(const TailExample& example, float rate) {
  const std::size_t rows = example.features.size() / kTailFeatureCount;
  add_outputs(example.log_priors, optimizer_.run(example.features.data(), rows), shares_);
  const std::span<float> errors = optimizer_.output_errors();
  for (std::size_t row = 0; row < shares_.size(); ++row) {
    errors[row * kOutputWidth] = shares_[row] - (row == example.viewed ? 1.0F : 0);
  }
  fp::run_wide([&] {
    optimizer_.propagate(example.features.data(), rows);
    if (++progress_.batched < kExamplesPerStep) return;
    progress_.batched = 0;
    optimizer_.step(rate, kTailWeightDecay);
    const float* __restrict const latest = optimizer_.parameters().data();
    for (std::size_t at = 0; at < averaged_.size(); ++at) {
      // Weights that no example moves decay, and must not end among the slow, tiny floats.
      const float moved = averaged_[at] + kAveragingRate * (latest[at] - averaged_[at]);
      averaged_[at] = std::abs(moved) > 1e-12F ? moved : 0;
    }
  });
  return shares_[example.viewed];
}

void TailRanker::learn(const TailExample& example) {
  shares_ = example.log_priors;
  softmax(shares_);
  const float by_prior = shares_[example.viewed];
  const float by_network = descend(example, kLearningRate);
  const auto gain = static_cast<float>(fp::portable_log((by_network + 1e-4) / (by_prior + 1e-4)));
  progress_.lead += kLeadRate * (gain - progress_.lead);
  ++progress_.examples;
}

void TailRanker::rehearse(const TailExample& example, float haste) {
  descend(example, haste * kLearningRate);
}

}  // namespace footpath::blend
