#include "candidate_pool.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "encoder/encoder.hpp"
#include "tail/rough_math.hpp"

namespace footpath::blend {
namespace {

constexpr std::uint32_t kRankedDepth = 50;  // unseen items asked of a member that only ranks
constexpr std::uint32_t kViewedCandidates = 32;
constexpr std::uint32_t kReorderCandidates = 96;
constexpr float kHabitWeight = 4;
constexpr float kLargestSignal = 1e30F;

// For the encoder. A gap is how far an entry's cosine with what is expected falls short of the
// best.
constexpr std::uint32_t kShortlistFactor = 3;
constexpr float kHalvingsPerGap = 8;
constexpr float kGapOfUnknown = 0.3F;
constexpr float kStrengthOfAnyEntry = 0.02F;

using Lanes = float __attribute__((vector_size(16)));
using LaneFlags = std::int32_t __attribute__((vector_size(16)));

Lanes lanes_at(const float* values) {
  Lanes lanes;
  std::memcpy(&lanes, values, sizeof lanes);
  return lanes;
}

// Strengths fall into bins of a quarter of a power of two, from 2^-48 up.
constexpr std::size_t kBinCount = 256;
std::size_t bin_of(float strength) {
  constexpr int kLowest = (127 - 48) * 4;
  return std::clamp<int>((std::bit_cast<std::int32_t>(strength) >> 21) - kLowest, 0, kBinCount - 1);
}

}  // namespace

void CandidatePool::fill(const Blend& blend, const fp::Query& query) {
  for (const Entry& entry : entries()) places_[entry.item] = 0;
  entry_count_ = 0;
  complete_ = true;
  if (places_.size() < query.item_count()) places_.resize(query.item_count());
  note_views(blend, query);
  note_habits(blend, query);

  const std::uint32_t depth =
      std::min(kRankedDepth, blend.ensemble.candidates) + std::min(allowed_viewed_, kRankedDepth);
  outputs_.resize(blend.models.size());
  for (std::size_t member = 0; member < outputs_.size(); ++member) {
    const MemberSpec& spec = blend.ensemble.members[member];
    MemberCandidates& output = outputs_[member];
    output.clues = {};
    output.work = 0;
    output.best = {};
    output.best_viewed = 0;
    if (spec.signal_count == 0) continue;
    const std::optional<fp::MemberModel>& model = blend.models[member];
    if (!model) {
      complete_ = false;
      continue;
    }
    const fp_query own = blend.query_for(member, query);
    const std::string failure = failure_of([&] { ask(*model, fp::Query(&own), depth, output); });
    if (!failure.empty()) {
      complete_ = false;
      output.clues = {};
      blend.on_failure(member, failure);
    }
    merge(spec, output);
  }
  const std::uint32_t count = (blend.ensemble.candidates * blend.percent_ranked + 99) / 100;
  expected_ = encode(blend.statistics, query.recent(kEncodedViews));
  if (expected_ == fp::Embedding{}) {
    shortlist(query, count);
  } else {
    heed_encoder(blend.statistics, query, count);
  }
  pick(query, count);
}

void CandidatePool::make_room(std::size_t more) {
  if (entries_.size() < entry_count_ + more) entries_.resize(2 * (entry_count_ + more));
}

void CandidatePool::note_views(const Blend& blend, const fp::Query& query) {
  const fp::Items items = query.recent(SIZE_MAX);
  const SiteStatistics& site = blend.statistics.site;
  const std::size_t live_size = query.live().size();
  make_room(items.size());
  viewed_.clear();
  allowed_viewed_ = 0;
  for (std::uint32_t age = 0; age < items.size(); ++age) {
    const std::uint32_t item = items[items.size() - 1 - age];
    if (places_[item] == 0) {
      entries_[entry_count_] = {item, 0};
      viewed_.push_back({age, 0, 0});
      places_[item] = ++entry_count_;
      allowed_viewed_ += query.allows(item) ? 1 : 0;
    }
    const std::uint32_t entry = entry_of(item);
    const float probability =
        age == 0 ? site.stay_rate : site.return_rate / static_cast<float>(age);
    entries_[entry].strength += blend.ensemble.repeat_weight * probability;
    ++viewed_[entry].views;
    viewed_[entry].live_views += age < live_size ? 1 : 0;
  }
}

void CandidatePool::note_habits(const Blend& blend, const fp::Query& query) {
  habits_.assign(blend.ensemble.has_reorders ? viewed_.size() : 0, {});
  rhythm_ = habits_.empty() ? Rhythm() : count_habits(query, places_, habits_);
  for (std::size_t entry = 0; entry < habits_.size(); ++entry) {
    entries_[entry].strength +=
        kHabitWeight * blend.ensemble.repeat_weight * habits_[entry].strength();
  }
}

// Asks a member, checks what it says, and finds its best signals.
void CandidatePool::ask(const fp::MemberModel& model, const fp::Query& query, std::uint32_t depth,
                        MemberCandidates& output) {
  const auto is_viewed = [&](std::uint32_t item) { return entry_of(item) < viewed_.size(); };
  output.converted.clear();
  if (model.gives_signals()) {
    const fp_clues clues = model.gather(query);
    output.hits.clear();
    output.clues = {clues.clues, clues.count};
    output.work = clues.work;
  } else {
    output.hits.resize(depth);
    output.hits.resize(model.recommend(query, output.hits, &output.work).size());
    // Viewed items take no place, so that the others' signals are the same without them.
    float place = 0;
    for (const fp_hit& hit : output.hits) {
      output.converted.push_back(
          {hit.item, hit.cause, {3 / (3 + place), std::clamp(hit.score, 0.0F, kLargestSignal)}});
      place += is_viewed(hit.item) ? 0 : 1;
    }
    output.clues = output.converted;
  }

  // Two overlapping vectors cover the six signals.
  static_assert(FP_SIGNAL_COUNT == 6);
  Lanes best_low{};
  Lanes best_high{};
  LaneFlags sound = ~LaneFlags{};
  const std::uint32_t item_count = query.item_count();
  for (const fp_clue& clue : output.clues) {
    if (clue.item >= item_count) throw fp::Failure("it gave an item that does not exist");
    const Lanes low = lanes_at(clue.signals);
    const Lanes high = lanes_at(clue.signals + 2);
    sound &= (low >= 0) & (low <= kLargestSignal) & (high >= 0) & (high <= kLargestSignal);
    if (is_viewed(clue.item)) {
      output.best_viewed = std::max(output.best_viewed, clue.signals[0]);
      continue;
    }
    best_low = best_low > low ? best_low : low;
    best_high = best_high > high ? best_high : high;
  }
  if ((sound[0] & sound[1] & sound[2] & sound[3]) == 0) {
    throw fp::Failure("it gave a signal that is negative or not finite");
  }
  output.best = {best_low[0], best_low[1], best_low[2], best_low[3], best_high[2], best_high[3]};
}

// What a unit of a member's signal 0 adds to an item's strength.
float CandidatePool::signal_scale(const MemberSpec& spec, const MemberCandidates& output) {
  const float best = output.best[0] > 0 ? output.best[0] : output.best_viewed;
  return spec.weight / std::max(best + 0.1F * spec.typical[0], 1e-6F);
}

void CandidatePool::merge(const MemberSpec& spec, MemberCandidates& output) {
  const std::span<const fp_clue> clues = output.clues;
  make_room(clues.size());
  output.entries.resize(std::max(output.entries.size(), clues.size()));
  const float factor = signal_scale(spec, output);
  std::uint32_t count = entry_count_;
  // Whether an item is new cannot be predicted, so the next entry is cleared in any case.
  for (std::size_t at = 0; at < clues.size(); ++at) {
    const std::uint32_t item = clues[at].item;
    entries_[count] = {item, 0};
    const std::uint32_t fresh = places_[item] == 0 ? 1 : 0;
    count += fresh;
    const std::uint32_t entry = (places_[item] += count * fresh) - 1;
    entries_[entry].strength += factor * clues[at].signals[0];
    output.entries[at] = entry;
  }
  entry_count_ = count;
}

// Lists the strongest `count` unseen entries that are allowed, and a few more, in any order.
void CandidatePool::shortlist(const fp::Query& query, std::uint32_t count) {
  const auto first_unseen = static_cast<std::uint32_t>(viewed_.size());
  // A histogram finds a floor that few entries pass, which is far quicker than sorting them all.
  std::array<std::uint32_t, kBinCount> bins{};
  for (const Entry& entry : entries().subspan(first_unseen)) {
    bins[bin_of(entry.strength)] += query.allows(entry.item) ? 1 : 0;
  }
  std::size_t floor = kBinCount;
  for (std::uint32_t above = 0; floor > 0 && above < count;) above += bins[--floor];
  candidates_.clear();
  for (std::uint32_t entry = first_unseen; entry < entry_count_; ++entry) {
    const auto [item, strength] = entries_[entry];
    if (bin_of(strength) >= floor && query.allows(item)) candidates_.emplace_back(entry, strength);
  }
}

// Makes a longer shortlist, on which an entry weakens as it lies further from what is expected.
void CandidatePool::heed_encoder(const Statistics& statistics, const fp::Query& query,
                                 std::uint32_t count) {
  shortlist(query, kShortlistFactor * count);
  const auto embedding_of = [&](fp::Ranked candidate) -> const fp::Embedding& {
    return statistics.embeddings[statistics.of(entries_[candidate.item()].item).embedding];
  };
  for (const fp::Ranked candidate : candidates_) __builtin_prefetch(&embedding_of(candidate));
  fp::run_wide([&] {
    float best = -1;
    for (fp::Ranked& candidate : candidates_) {
      candidate = {candidate.item(), fp::cosine(expected_, embedding_of(candidate))};
      best = std::max(best, candidate.score());
    }
    for (fp::Ranked& candidate : candidates_) {
      // It knows nothing of an item without an embedding.
      const bool is_blank = &embedding_of(candidate) == statistics.embeddings.data();
      const float gap = is_blank ? kGapOfUnknown : best - candidate.score();
      const float strength = entries_[candidate.item()].strength + kStrengthOfAnyEntry;
      candidate = {candidate.item(), strength * rough_exp2(-kHalvingsPerGap * gap)};
    }
  });
}

// Cuts the shortlist to `count`, and adds the viewed items.
void CandidatePool::pick(const fp::Query& query, std::uint32_t count) {
  const auto first_unseen = static_cast<std::uint32_t>(viewed_.size());
  spare_.clear();
  for (std::uint32_t entry = 0; entry < first_unseen; ++entry) {
    if (!query.allows(entries_[entry].item)) continue;
    // Members count few of one user's repeats, so their own favourites need this to get in.
    const float views = habits_.empty() ? static_cast<float>(viewed_[entry].views) : 1;
    spare_.emplace_back(entry, views * views * entries_[entry].strength);
  }
  fp::keep_best(spare_, habits_.empty() ? kViewedCandidates : kReorderCandidates);
  for (fp::Ranked& kept : spare_) kept = {kept.item(), entries_[kept.item()].strength};
  std::ranges::sort(spare_, std::greater());

  fp::keep_best(candidates_, count);

  const auto unseen = static_cast<std::ptrdiff_t>(candidates_.size());
  candidates_.insert(candidates_.end(), spare_.begin(), spare_.end());
  std::inplace_merge(candidates_.begin(), candidates_.begin() + unseen, candidates_.end(),
                     std::greater());
}

std::vector<fp::Ranked> CandidatePool::runners_up(const fp::Query& query) const {
  std::vector<bool> picked(entry_count_);
  for (const fp::Ranked candidate : candidates_) picked[candidate.item()] = true;
  std::vector<fp::Ranked> rest;
  for (std::uint32_t entry = 0; entry < entry_count_; ++entry) {
    const auto [item, strength] = entries_[entry];
    if (!picked[entry] && strength > 0 && query.allows(item)) rest.emplace_back(entry, strength);
  }
  fp::keep_best(rest, rest.size());
  return rest;
}

std::uint64_t CandidatePool::work() const {
  std::uint64_t total = 0;
  for (const MemberCandidates& output : outputs_) total += output.work;
  return total;
}

}  // namespace footpath::blend
