#include "corpus.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace footpath::blend {
namespace {

constexpr std::uint32_t kPassageLength = 32;  // and as many views before it
constexpr std::size_t kTargetsInBatch = 128;
constexpr std::size_t kTopics = 128;

}  // namespace

Corpus::Corpus(fp::Sessions sequences, std::span<const std::uint32_t> rows, std::size_t row_count,
               std::size_t most_targets)
    : frequencies_(row_count) {
  std::vector<std::uint32_t> last_met(row_count, FP_NONE);
  std::vector<std::pair<std::int64_t, std::uint32_t>> by_end;
  for (const fp::Session sequence : sequences) {
    by_end.emplace_back(sequence.times().back(), sequence.index());
  }
  std::ranges::sort(by_end, std::greater());
  for (const auto& [last_time, index] : by_end) {
    if (target_count_ >= most_targets) break;
    const auto start = static_cast<std::uint32_t>(views_.size());
    for (const std::uint32_t item : sequences[index].items()) {
      const std::uint32_t row = rows[item];
      if (row == 0) continue;
      const bool is_new = std::exchange(last_met[row], index) != index;
      is_target_.push_back(is_new && views_.size() > start ? 1 : 0);
      views_.push_back(row);
      frequencies_[row] += is_new ? 1 : 0;
    }
    for (std::uint32_t first = start + 1; first < views_.size(); first += kPassageLength) {
      const auto end = std::min(first + kPassageLength, static_cast<std::uint32_t>(views_.size()));
      const auto targets = static_cast<std::uint32_t>(
          std::count(is_target_.begin() + first, is_target_.begin() + end, 1));
      if (targets == 0) continue;
      passages_.push_back({first - std::min(first - start, kPassageLength), first, end, targets});
      target_count_ += targets;
    }
  }
}

std::vector<Batch> Corpus::deal(std::span<const fp::Direction> embeddings, fp::Random& random) {
  std::vector<fp::Direction> anchors(kTopics);
  for (fp::Direction& anchor : anchors) anchor = embeddings[views_[random.below(views_.size())]];
  std::vector<std::uint32_t> topics(embeddings.size(), FP_NONE);
  fp::run_wide([&] {
    for (Passage& passage : passages_) {
      const std::uint32_t row = views_[passage.end - 1];
      if (topics[row] == FP_NONE) {
        std::array<float, kTopics> likenesses;
        for (std::size_t at = 0; at < kTopics; ++at) {
          likenesses[at] = dot(anchors[at].data(), embeddings[row].data());
        }
        topics[row] = std::ranges::max_element(likenesses) - likenesses.begin();
      }
      passage.topic = topics[row];
    }
  });
  random.shuffle(passages_);
  std::ranges::stable_sort(passages_, {}, &Passage::topic);

  std::vector<Batch> batches;
  for (std::size_t at = 0, first = 0, targets = 0; at < passages_.size(); ++at) {
    targets += passages_[at].targets;
    if (targets < kTargetsInBatch && at + 1 < passages_.size()) continue;
    batches.push_back(Batch(passages_).subspan(first, at + 1 - first));
    first = at + 1;
    targets = 0;
  }
  random.shuffle(batches);
  return batches;
}

}  // namespace footpath::blend
