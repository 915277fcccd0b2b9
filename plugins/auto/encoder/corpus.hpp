// The sequences that the encoder learns from, dealt into batches.
#pragma once

#include <footpath/random.hpp>
#include <span>
#include <vector>

#include "encoder.hpp"

namespace footpath::blend {

// Views from `first` to `end` are foretold. Those from `begin` lead up to them.
struct Passage {
  std::uint32_t begin;
  std::uint32_t first;
  std::uint32_t end;
  std::uint32_t targets;
  std::uint32_t topic = 0;
};

using Batch = std::span<const Passage>;

class Corpus {
 public:
  // Takes the sequences that ended last, up to about `most_targets`. Item i has embedding rows[i].
  Corpus(fp::Sessions sequences, std::span<const std::uint32_t> rows, std::size_t row_count,
         std::size_t most_targets);

  std::uint32_t row_at(std::uint32_t view) const { return views_[view]; }
  // A target is a sequence's first view of an item, after its start. The ranker knows of repeats.
  bool is_target(std::uint32_t view) const { return is_target_[view] != 0; }
  std::size_t target_count() const { return target_count_; }
  // For each row, the sequences that hold it.
  std::span<const std::uint32_t> frequencies() const { return frequencies_; }

  // One pass, valid until the next. A batch's targets are each other's rivals, and rivals on one
  // topic teach most, so passages are grouped by where `embeddings` puts their last view.
  std::vector<Batch> deal(std::span<const fp::Direction> embeddings, fp::Random& random);

 private:
  std::vector<std::uint32_t> views_;
  std::vector<std::uint8_t> is_target_;
  std::vector<Passage> passages_;
  std::vector<std::uint32_t> frequencies_;
  std::size_t target_count_ = 0;
};

}  // namespace footpath::blend
