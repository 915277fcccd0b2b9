#include "fit.hpp"

#include <algorithm>
#include <cmath>

#include "../matrix.hpp"
#include "../tail/rough_math.hpp"
#include "corpus.hpp"
#include "layers.hpp"

namespace footpath::blend {
namespace {

constexpr std::size_t kDimensions = fp::kEmbeddingSize;
// A fit foretells about this many views in all, so that its time has a bound.
constexpr std::size_t kMostPredictions = 2'000'000;
constexpr std::size_t kMostEpochs = 10;
constexpr std::size_t kDrawnRivals = 64;
constexpr std::size_t kRivalStep = 2 * kColumnStep;
constexpr float kSharpness = 20;     // a cosine of 1 doubles the odds this many times
constexpr double kKeptShare = 0.85;  // of an input's numbers, by dropout
constexpr std::size_t kMaskCount = 4096;
constexpr double kStartingNoise = 0.13;
constexpr float kEmbeddingRate = 0.8F;
constexpr float kLayerRate = 0.0007F;
// With fewer predictions the layers take longer steps, so as to get as far.
constexpr float kPredictionsAtLayerRate = 500'000;
constexpr float kLongestLayerStep = 0.01F;
constexpr std::size_t kBatchesInLayerStep = 4;

// It minimizes the cross-entropy of a sampled softmax over cosines. The root of an item's frequency
// is its prior, so that embeddings need not spend a direction on popularity.
class EncoderLearner {
 public:
  EncoderLearner(Corpus& corpus, std::span<const fp::Embedding> guesses)
      : corpus_(corpus), squares_(guesses.size(), 2), slots_(guesses.size(), FP_NONE) {
    double total = 0;
    for (std::size_t row = 0; row < guesses.size(); ++row) {
      fp::Direction& embedding = embeddings_.emplace_back(direction_of(guesses[row]));
      for (float& part : embedding) {
        part += static_cast<float>(kStartingNoise * (random_.uniform() - 0.5));
      }
      normalize(embedding);
      cumulative_priors_.push_back(total += prior_of(row));
    }
    for (float& kept : masks_) kept = random_.uniform() < kKeptShare ? 1 / kKeptShare : 0;
  }

  void learn(const fp::Job& job) {
    const std::size_t targets = corpus_.target_count();
    const std::size_t total =
        targets * std::clamp<std::size_t>(kMostPredictions / targets, 1, kMostEpochs);
    const float layer_rate =
        std::clamp(kLayerRate * kPredictionsAtLayerRate / static_cast<float>(total), kLayerRate,
                   kLongestLayerStep);
    for (std::size_t done = 0, steps = 0; done < total;) {
      for (const Batch batch : corpus_.deal(embeddings_, random_)) {
        if (steps++ % 64 == 0) job.progress("learning embeddings", done, total);
        const float left = 1 - static_cast<float>(done) / static_cast<float>(total);
        fp::run_wide([&] {
          gather(batch);
          pool_views(batch);
          propagate(batch);
          unpool_slopes(batch);
          move_embeddings(kEmbeddingRate * std::min(1.0F, 2 * left));
          if (steps % kBatchesInLayerStep == 0) layers_.step(layer_rate * left);
        });
        done += targets_.size();
      }
    }
  }

  const fp::Direction& embedding(std::size_t row) const { return embeddings_[row]; }
  const std::vector<float>& parameters() const { return layers_.parameters(); }

 private:
  float prior_of(std::size_t row) const {
    return std::sqrt(static_cast<float>(corpus_.frequencies()[row]));
  }

  std::uint32_t take_slot(std::uint32_t row) {
    if (slots_[row] == FP_NONE) {
      slots_[row] = static_cast<std::uint32_t>(rows_.size());
      rows_.push_back(row);
      for (std::size_t at = 0; at < kDimensions; at += 16)
        __builtin_prefetch(&embeddings_[row][at]);
    }
    return slots_[row];
  }

  std::uint32_t slot_at(std::uint32_t view) const { return slots_[corpus_.row_at(view)]; }

  // Gives a slot to each embedding that the batch needs. The rivals come first: all its targets,
  // and then items by lot, which stand for the rest of the catalogue.
  void gather(Batch batch) {
    rows_.clear();
    targets_.clear();
    for (const Passage& passage : batch) {
      for (std::uint32_t view = passage.first; view < passage.end; ++view) {
        if (corpus_.is_target(view)) targets_.push_back(take_slot(corpus_.row_at(view)));
      }
    }
    const std::size_t certain = rows_.size();
    rival_weights_.assign(round_up(certain + kDrawnRivals, kRivalStep), 0);
    for (std::size_t slot = 0; slot < certain; ++slot) rival_weights_[slot] = prior_of(rows_[slot]);
    const std::size_t draws = rival_weights_.size() - certain;
    const double stride = cumulative_priors_.back() / static_cast<double>(draws);
    for (std::size_t draw = 0; draw < draws; ++draw) {
      const double point = (static_cast<double>(draw) + random_.uniform()) * stride;
      const auto first = cumulative_priors_.begin();
      const std::uint32_t slot =
          take_slot(std::upper_bound(first, cumulative_priors_.end() - 1, point) - first);
      if (slot >= certain) rival_weights_[slot] += static_cast<float>(stride);
    }
    rival_weights_.resize(round_up(rows_.size(), kRivalStep));
    for (const Passage& passage : batch) {
      for (std::uint32_t view = passage.begin; view < passage.end; ++view) {
        take_slot(corpus_.row_at(view));
      }
    }
    gathered_.assign(std::max(rival_weights_.size(), rows_.size()) * kDimensions, 0);
    slopes_.assign(gathered_.size(), 0);
    for (std::size_t slot = 0; slot < rows_.size(); ++slot) {
      std::ranges::copy(embeddings_[rows_[slot]], &gathered_[slot * kDimensions]);
    }
  }

  bool precedes_target(const Passage& passage, std::uint32_t view) const {
    return view + 1 >= passage.first && corpus_.is_target(view + 1);
  }

  void pool_views(Batch batch) {
    inputs_.assign(round_up(targets_.size(), kRowStep) * kEncoderInputs, 0);
    float* inputs = inputs_.data();
    for (const Passage& passage : batch) {
      FadedMeans means;
      for (std::uint32_t view = passage.begin; view + 1 < passage.end; ++view) {
        const float* const mask = used_masks_.emplace_back(&masks_[random_.below(kMaskCount)]);
        const float* const whole = &gathered_[slot_at(view) * kDimensions];
        fp::Direction masked;
        for (std::size_t at = 0; at < kDimensions; ++at) masked[at] = mask[at] * whole[at];
        means.add(masked);
        if (!precedes_target(passage, view)) continue;
        means.write(std::exchange(inputs, inputs + kEncoderInputs));
        for (std::size_t pool = 0; pool < kEncoderDecays.size(); ++pool) {
          shares_.push_back(means.share(pool));
        }
      }
    }
  }

  // Turns one prediction's cosines into the loss's slopes at them. Earlier views are no rivals.
  void compare(float* __restrict cosines, const Passage& passage, std::uint32_t view) const {
    const std::size_t rivals = rival_weights_.size();
    for (std::size_t at = 0; at < rivals; ++at) cosines[at] = rough_exp2(kSharpness * cosines[at]);
    for (std::uint32_t earlier = passage.begin; earlier < view; ++earlier) {
      if (slot_at(earlier) < rivals) cosines[slot_at(earlier)] = 0;
    }
    const float scale = 1 / dot(cosines, rival_weights_.data(), rivals);
    for (std::size_t at = 0; at < rivals; ++at) cosines[at] *= scale * rival_weights_[at];
    cosines[slot_at(view)] -= 1;
  }

  // Leaves the slopes at the rivals in slopes_, and those at the inputs in inputs_.
  void propagate(Batch batch) {
    const std::span<const float> expected = layers_.run(inputs_);
    const std::size_t rows = expected.size() / kDimensions;
    const std::size_t rivals = rival_weights_.size();
    transposed_.resize(rivals * kDimensions);
    transpose_into(transposed_.data(), gathered_.data(), rivals, kDimensions);
    cosines_.assign(rows * rivals, 0);
    multiply_add({cosines_.data(), expected.data(), transposed_.data(), rows, kDimensions, rivals,
                  kDimensions, 1});
    std::size_t row = 0;
    for (const Passage& passage : batch) {
      for (std::uint32_t view = passage.first; view < passage.end; ++view) {
        if (corpus_.is_target(view)) compare(&cosines_[row++ * rivals], passage, view);
      }
    }
    multiply_add(
        {slopes_.data(), cosines_.data(), expected.data(), rivals, rows, kDimensions, 1, rivals});
    expected_slopes_.assign(expected.size(), 0);
    multiply_add({expected_slopes_.data(), cosines_.data(), gathered_.data(), rows, rivals,
                  kDimensions, rivals, 1});
    layers_.propagate(expected_slopes_, inputs_);
  }

  // pool_views(), backwards.
  void unpool_slopes(Batch batch) {
    for (std::size_t index = batch.size(); index-- > 0;) {
      const Passage& passage = batch[index];
      std::array<fp::Direction, kEncoderDecays.size()> sums{};
      for (std::uint32_t view = passage.end - 1; view-- > passage.begin;) {
        for (std::size_t pool = sums.size(); precedes_target(passage, view) && pool-- > 0;) {
          const float share = shares_.back();
          shares_.pop_back();
          const float* const slope = &inputs_[shares_.size() * kDimensions];
          for (std::size_t at = 0; at < kDimensions; ++at) sums[pool][at] += share * slope[at];
        }
        float* __restrict const slope = &slopes_[slot_at(view) * kDimensions];
        const float* const mask = used_masks_.back();
        used_masks_.pop_back();
        for (std::size_t pool = 0; pool < sums.size(); ++pool) {
          for (std::size_t at = 0; at < kDimensions; ++at) {
            slope[at] += sums[pool][at] * mask[at];
            sums[pool][at] *= kEncoderDecays[pool];
          }
        }
      }
    }
  }

  // By AdaGrad on the unit sphere. It frees the slots.
  void move_embeddings(float rate) {
    for (std::size_t slot = 0; slot < rows_.size(); ++slot) {
      const std::uint32_t row = rows_[slot];
      slots_[row] = FP_NONE;
      fp::Direction& embedding = embeddings_[row];
      float* __restrict const slope = &slopes_[slot * kDimensions];
      const float along = dot(embedding.data(), slope);
      for (std::size_t at = 0; at < kDimensions; ++at) slope[at] -= along * embedding[at];
      const float stride = rate / std::sqrt(squares_[row] += dot(slope, slope));
      for (std::size_t at = 0; at < kDimensions; ++at) embedding[at] -= stride * slope[at];
      normalize(embedding);
    }
  }

  Corpus& corpus_;
  fp::Random random_{1};
  EncoderLayers layers_{random_};
  // Any stretch of it is a mask.
  std::vector<float> masks_ = std::vector<float>(kMaskCount + kDimensions);

  // By row.
  std::vector<fp::Direction> embeddings_;
  std::vector<float> squares_;
  std::vector<double> cumulative_priors_;
  std::vector<std::uint32_t> slots_;

  // By slot, for one batch.
  std::vector<std::uint32_t> rows_;
  std::vector<float> rival_weights_, gathered_, transposed_, slopes_;

  // By prediction, or by the view before it.
  std::vector<std::uint32_t> targets_;
  std::vector<const float*> used_masks_;
  std::vector<float> shares_, inputs_, cosines_, expected_slopes_;
};

}  // namespace

std::vector<float> fit_encoder(fp::Sessions sequences, std::span<const std::uint32_t> rows,
                               std::span<fp::Embedding> embeddings, const fp::Job& job) {
  Corpus corpus(sequences, rows, embeddings.size(), kMostPredictions);
  if (corpus.target_count() == 0) return {};
  EncoderLearner learner(corpus, embeddings);
  learner.learn(job);
  for (std::size_t row = 1; row < embeddings.size(); ++row) {
    if (corpus.frequencies()[row] > 0) embeddings[row] = fp::quantize(learner.embedding(row));
  }
  return learner.parameters();
}

}  // namespace footpath::blend
