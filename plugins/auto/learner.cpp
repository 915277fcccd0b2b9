#include "learner.hpp"

#include <algorithm>
#include <cmath>
#include <footpath/portable_math.hpp>

namespace footpath::blend {
namespace {

constexpr std::size_t kBatch = 32;
constexpr float kPeakRate = 0.008F;
constexpr float kWeightDecay = 2500;  // over the number of examples: the fewer, the firmer
constexpr double kMissFloor = 0.002;
constexpr float kAbsent = -1e30F;

float target_of(const Label& label, Objective objective) {
  return objective == kNextView ? label.next : label.wanted;
}

bool takes_part(const Label& label, Objective objective, std::uint32_t members) {
  return (label.sources & (members | kOwnViews)) != 0 &&
         (objective == kNextView || !label.is_viewed);
}

// Examples are drawn at random from far more than the cache holds.
void prefetch(const Example& example) {
  constexpr std::size_t kLine = 64;
  for (const auto bytes :
       {std::as_bytes(std::span(example.features)), std::as_bytes(std::span(example.labels))}) {
    for (std::size_t at = 0; at < bytes.size(); at += kLine) {
      __builtin_prefetch(&bytes[at]);
      asm volatile("");  // GCC drops a loop that does nothing but prefetch
    }
  }
}

}  // namespace

Learner::Learner(const Ensemble& ensemble, std::span<const Example> examples,
                 LearnerOptions options)
    : ensemble_(ensemble),
      random_(options.seed),
      width_(feature_count(ensemble)),
      layers_(layers_for(width_)) {
  for (const Example& example : examples) {
    if (options.validates && example.for_validation) {
      validation_.push_back(&example);
    } else if (!example.labels.empty()) {
      training_.push_back(&example);
    }
  }
  measure_features();
  start_from_fixed_blend();
}

// Features are centred and scaled for learning, which makes it much quicker.
void Learner::measure_features() {
  std::vector<double> sums(width_);
  std::vector<double> squares(width_);
  double rows = 1;
  for (const Example* example :
       std::span(training_).first(std::min<std::size_t>(training_.size(), 2000))) {
    for (std::size_t row = 0; row < example->labels.size(); ++row, ++rows) {
      for (std::size_t column = 0; column < width_; ++column) {
        const double value = example->features[row * width_ + column];
        sums[column] += value;
        squares[column] += value * value;
      }
    }
  }
  for (std::size_t column = 0; column < width_; ++column) {
    const double mean = sums[column] / rows;
    const double variance = squares[column] / rows - mean * mean;
    centres_.push_back(static_cast<float>(mean));
    scales_.push_back(
        static_cast<float>(1 / std::sqrt(variance + 0.1 * kStepsPerUnit * kStepsPerUnit)));
  }
}

// The first unit of each layer passes on a weighted sum of the members' scores, and the others
// start faint. So a network that has had few steps is still a fair blend.
void Learner::start_from_fixed_blend() {
  std::vector<float> parameters = random_hidden_layers(layers_, random_);
  for (const Layer& layer : layers_) {
    for (std::size_t at = layer.weights; at < layer.biases(); at += layer.outputs) {
      parameters[at] = 0;
      for (std::size_t output = 0; &layer == &layers_.back() && output < kObjectiveCount;
           ++output) {
        parameters[at + output] = static_cast<float>(0.1 * (2 * random_.uniform() - 1));
      }
    }
  }
  float total = 1e-6F;
  for (const MemberSpec& spec : ensemble_.members) total += spec.weight;
  const Layer& first = layers_.front();
  parameters[first.biases()] = 1;
  for (std::size_t member = 0; member < ensemble_.members.size(); ++member) {
    if (ensemble_.members[member].signal_count == 0) continue;
    const std::size_t column = first_column(ensemble_, member);
    const float per_step = 2 * ensemble_.members[member].weight / total / kStepsPerUnit;
    parameters[first.weights + column * first.outputs] = per_step / scales_[column];
    parameters[first.biases()] += per_step * centres_[column];
  }
  for (std::size_t at = 1; at < kLayerCount; ++at) parameters[layers_[at].weights] = 1;
  std::fill_n(&parameters[layers_.back().weights], kObjectiveCount, 1);
  optimizer_.emplace(layers_, std::move(parameters));
}

// Gives the number of rows, with their padding.
std::size_t Learner::run(const Example& example, std::uint32_t members) {
  input_mask_.assign(width_, 1);
  for (std::size_t member = 0; members != kAllMembers && member < ensemble_.members.size();
       ++member) {
    if ((members >> member & 1U) != 0) continue;
    std::fill_n(input_mask_.data() + first_column(ensemble_, member),
                column_count(ensemble_.members[member]), 0);
  }
  const std::size_t rows = round_up(example.labels.size(), kRowStep);
  inputs_.resize(rows * width_);
  fp::run_wide([&, width = width_, mask = input_mask_.data(), centres = centres_.data(),
                scales = scales_.data()] {
    for (std::size_t row = 0; row < example.labels.size(); ++row) {
      float* __restrict const out = &inputs_[row * width];
      const std::uint8_t* __restrict const in = &example.features[row * width];
#ifndef __clang__
#pragma GCC ivdep
#endif
      for (std::size_t column = 0; column < width; ++column) {
        out[column] =
            (static_cast<float>(in[column]) * mask[column] - centres[column]) * scales[column];
      }
    }
  });
  outputs_ = optimizer_->run(inputs_.data(), rows);
  return rows;
}

void Learner::probabilities(const Example& example, Objective objective, std::uint32_t members) {
  probabilities_.resize(example.labels.size());
  for (std::size_t row = 0; row < probabilities_.size(); ++row) {
    const bool present = takes_part(example.labels[row], objective, members);
    probabilities_[row] = present ? outputs_[row * kOutputWidth + objective] : kAbsent;
  }
  softmax(probabilities_);
  float total = 0;
  for (std::size_t row = 0; row < probabilities_.size(); ++row) {
    total += probabilities_[row] *= static_cast<float>(example.labels[row].sample_weight);
  }
  for (float& probability : probabilities_) probability /= total;
}

void Learner::add_gradient(const Example& example, std::uint32_t members) {
  const std::size_t rows = run(example, members);
  const std::span<float> errors = optimizer_->output_errors();
  for (const Objective objective : {kNextView, kNewInSession}) {
    float whole = 0;
    for (const Label& label : example.labels) {
      whole += takes_part(label, objective, members) ? target_of(label, objective) : 0;
    }
    if (whole == 0) continue;
    probabilities(example, objective, members);
    for (std::size_t row = 0; row < example.labels.size(); ++row) {
      if (!takes_part(example.labels[row], objective, members)) continue;
      errors[row * kOutputWidth + objective] =
          whole * probabilities_[row] - target_of(example.labels[row], objective);
    }
  }
  optimizer_->propagate(inputs_.data(), rows);
}

void Learner::learn(std::size_t steps, double dropout, const fp::Job& job) {
  const std::size_t batches = std::min(steps, kMostPasses * training_.size()) / kBatch;
  // A basket has several right answers, and so is worth several examples.
  double evidence = 1000;
  for (const Example* example : training_) {
    double right = 0;
    for (const Label& label : example->labels) right += label.next;
    evidence += std::max(right * right, 1.0);
  }
  const float decay = kWeightDecay / static_cast<float>(evidence);
  std::size_t next = training_.size();
  for (std::size_t batch = 0; batch < batches; ++batch) {
    if (batch % 32 == 0) job.progress("learning", batch, batches);
    for (std::size_t drawn = 0; drawn < kBatch; ++drawn) {
      if (next == training_.size()) {
        random_.shuffle(training_);
        next = 0;
      }
      std::uint32_t members = kAllMembers;
      for (std::size_t member = 0; dropout > 0 && member < ensemble_.members.size(); ++member) {
        if (random_.uniform() < dropout) members &= ~(1U << member);
      }
      if (next + 1 < training_.size()) prefetch(*training_[next + 1]);
      if (next + 2 < training_.size()) __builtin_prefetch(training_[next + 2]);
      fp::run_wide([&] { add_gradient(*training_[next++], members); });
    }
    // The rate rises over the first twentieth, and then falls to nothing.
    const float done = static_cast<float>(batch + 1) / static_cast<float>(batches + 1);
    fp::run_wide([&] { optimizer_->step(kPeakRate * std::min(20 * done, 1 - done), decay); });
  }
}

Validation Learner::validate(std::uint32_t members) {
  Validation validation;
  for (const Example* example : validation_) {
    // Likelihoods count from that of a miss.
    double log_likelihood = 0;
    float reciprocal_ranks = 0;
    const auto is_found = [&](const Label& label) {
      return label.next > 0 && takes_part(label, example->objective, members);
    };
    if (std::ranges::any_of(example->labels, is_found)) {
      run(*example, members);
      probabilities(*example, example->objective, members);
    }
    for (std::size_t row = 0; row < example->labels.size(); ++row) {
      if (!is_found(example->labels[row])) continue;
      const float probability = probabilities_[row];
      const auto ahead =
          std::ranges::count_if(probabilities_, [&](float other) { return other >= probability; });
      reciprocal_ranks += reciprocal_rank(static_cast<std::uint32_t>(ahead - 1));
      log_likelihood += fp::portable_log(1 + (probability / kMissFloor));
    }
    validation.reciprocal_ranks.push_back(example->weight * reciprocal_ranks);
    validation.log_likelihoods.push_back(example->weight * static_cast<float>(log_likelihood));
  }
  return validation;
}

std::vector<float> Learner::ranker() const {
  std::vector<float> ranker = optimizer_->parameters();
  const Layer& first = layers_.front();
  for (std::size_t column = 0; column < width_; ++column) {
    for (std::size_t unit = 0; unit < first.outputs; ++unit) {
      float& weight = ranker[first.weights + column * first.outputs + unit];
      ranker[first.biases() + unit] -= weight * scales_[column] * centres_[column];
      weight *= scales_[column] * kStepsPerUnit;
    }
  }
  return ranker;
}

}  // namespace footpath::blend
