#include "examples.hpp"

#include <algorithm>
#include <unordered_map>

namespace footpath::blend {
namespace {

constexpr std::size_t kStrongCandidates = 20;  // are all kept; of the rest, one in kSampleStep
constexpr std::uint8_t kSampleStep = 5;
constexpr float kFutureDecay = 0.7F;

struct Parts {
  float next = 0;
  float wanted = 0;
};

// By entry. The new items of the rest of a session are wanted, sooner ones more, and their parts
// add up to 1. In a basket all count alike.
std::unordered_map<std::uint32_t, Parts> right_entries(const CandidatePool& pool,
                                                       const PosedQuery& posed) {
  std::unordered_map<std::uint32_t, Parts> entries;
  const fp::Items future = posed.future();
  const auto is_new = [&](std::uint32_t item) {
    return pool.entry_of(item) >= pool.viewed().size();
  };
  if (posed.is_basket()) {
    const float part = weight_of_right(future.size());
    for (const std::uint32_t item : future) {
      entries[pool.entry_of(item)] = {part, is_new(item) ? part : 0};
    }
    return entries;
  }
  entries[pool.entry_of(future.front())].next = 1;
  float part = 1;
  float total = 0;
  for (auto item = future.begin(); item != future.end(); ++item) {
    if (!is_new(*item) || std::find(future.begin(), item, *item) != item) continue;
    entries[pool.entry_of(*item)].wanted = part;
    total += part;
    part *= kFutureDecay;
  }
  for (auto& [entry, parts] : entries) parts.wanted /= std::max(total, 1.0F);
  return entries;
}

}  // namespace

float member_reciprocal_rank(const CandidatePool& pool, std::size_t member,
                             const PosedQuery& posed) {
  const MemberCandidates& output = pool.output(member);
  std::vector<fp::Ranked> best;
  // A ranked list is in order already, and its viewed items share their signals with others.
  const auto rank = [&](const fp_clue& clue) {
    const auto place = static_cast<float>(&clue - output.clues.data());
    return fp::Ranked(clue.item, output.hits.empty() ? clue.signals[0] : 1 / (1 + place));
  };
  const auto is_offered = [&](const fp_clue& clue) {
    return clue.signals[0] > 0 && posed.query().allows(clue.item);
  };
  fp::pick_best(output.clues, rank, is_offered, kRankCutoff, best);
  float sum = 0;
  for (std::uint32_t ahead = 0; ahead < best.size(); ++ahead) {
    if (std::ranges::count(posed.right(), best[ahead].item()) > 0) sum += reciprocal_rank(ahead);
  }
  return sum * weight_of_right(posed.right().size());
}

Example make_example(const Ensemble& ensemble, const CandidatePool& pool, const Features& features,
                     const PosedQuery& posed, bool for_validation) {
  Example example{.objective = pool.objective(), .for_validation = for_validation};
  example.weight = weight_of_right(posed.right().size());
  const std::unordered_map<std::uint32_t, Parts> right = right_entries(pool, posed);
  const std::span<const fp::Ranked> candidates = pool.candidates();
  std::vector<std::uint32_t> kept;
  bool has_positive = false;
  for (std::uint32_t at = 0; at < candidates.size(); ++at) {
    const std::uint32_t entry = candidates[at].item();
    const auto found = right.find(entry);
    const bool is_right = found != right.end();
    const Parts parts = is_right ? found->second : Parts();
    const bool is_viewed = entry < pool.viewed().size();
    // The latest few viewed items may be likely, however weak the fixed blend finds them.
    const bool is_sampled = !for_validation && !is_right && at >= kStrongCandidates &&
                            !(is_viewed && entry < kStrongCandidates / 4);
    if (is_sampled && (at + candidates.front().item() + posed.right().front()) % kSampleStep != 0)
      continue;
    if (parts.next > 0) example.fixed_reciprocal_rank += example.weight * reciprocal_rank(at);
    has_positive |= is_right;
    kept.push_back(at);
    example.labels.push_back({features.attributions[at].sources, parts.next, parts.wanted,
                              is_sampled ? kSampleStep : std::uint8_t{1}, is_viewed});
  }
  if (for_validation) {
    for (std::size_t member = 0; member < ensemble.members.size(); ++member) {
      example.member_reciprocal_ranks.push_back(member_reciprocal_rank(pool, member, posed));
    }
  }
  if (!has_positive) {
    example.labels = std::vector<Label>();
    return example;
  }
  const std::size_t width = feature_count(ensemble);
  example.features.resize(kept.size() * width);
  fp::run_wide([&] {
    for (std::size_t row = 0; row < kept.size(); ++row) {
      const float* const in = &features.rows[kept[row] * width];
      std::transform(in, in + width, &example.features[row * width], to_byte);
    }
  });
  return example;
}

}  // namespace footpath::blend
