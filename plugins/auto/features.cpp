#include "features.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace footpath::blend {
namespace {

// The blend's own columns. The first kItemFeatureCount are the candidate's statistics.
enum Column : std::uint8_t {
  kIsUnviewedByAll = kItemFeatureCount,
  kSharesLastCategories,
  kSharesRecentCategories,
  kLikeLast,  // by their embeddings
  kLikeRecent,
  kLikeHistory,
  kBlendRank,
  // The user's own views of the candidate.
  kIsViewed,
  kOwnViewCount,
  kLiveViewCount,
  kOwnViewAge,
  kIsLast,
  kIsSecondLast,
  kIsThirdLast,
  kOpenedSession,
  kFollowedLast,  // it came right after an earlier view of the last item
  kPrecededLast,
  // The same for all of a query's candidates.
  kLiveLength,
  kHistoryLength,
  kIsFirstView,
  kRepeatShare,
  kLastWasRepeat,
  kLastWasStay,
  kLastItemViews,
  kLastItemReturnRate,
  kLastItemPosition,
  kRecentPosition,  // means over the latest items
  kRecentViews,
  kRecentSessionLength,
  kFromHistory,
  kColumnCount
};
static_assert(kColumnCount == kOwnFeatureCount);

constexpr float kLargestFeature = 255 / kStepsPerUnit;
constexpr std::size_t kAveragedItems = 8;
constexpr std::size_t kEmbeddedItems = 50;
constexpr std::size_t kRetracedViews = 200;
constexpr float kImaginedGapInDays = 30;

// Half of log2(1 + x), by straight lines between the powers of two: a float's bits are just that.
float squash(float x) {
  constexpr std::int32_t kOne = std::bit_cast<std::int32_t>(1.0F);
  const float half_log = static_cast<float>(std::bit_cast<std::int32_t>(1 + x) - kOne) * 0x1p-24F;
  return std::min(half_log, kLargestFeature);
}

float squash_count(std::size_t count) { return squash(static_cast<float>(count)); }
float flag(bool holds) { return holds ? 1 : 0; }
float item_feature(const ItemStatistics& item, std::size_t which) {
  return static_cast<float>(item.features[which]) / kStepsPerUnit;
}

float shared_part(std::uint64_t categories, std::uint64_t others) {
  if ((categories & others) == 0) return 0;
  return 2 * static_cast<float>(std::popcount(categories & others)) /
         static_cast<float>(std::popcount(categories));
}

// Whether the question is what a person will want some other time, rather than in a session that
// is going on. A stored session that the members were fitted on is taken to be over, unless people
// reorder: then the rest of a session is too unlike the next one.
bool is_from_history(const Blend& blend, const fp::Query& query) {
  const fp::Session live = query.live();
  if (live.empty() || query.wants_next_session()) return true;
  const SiteStatistics& site = blend.statistics.site;
  return !blend.ensemble.has_reorders && live.user() != FP_NONE &&
         live.times().back() <= (live.timed() ? site.newest_time : site.newest_stamp);
}

void describe_query(const Statistics& statistics, const fp::Query& query, const CandidatePool& pool,
                    float* row) {
  const fp::Items items = query.recent(SIZE_MAX);
  if (items.empty()) return;
  const ItemStatistics last = statistics.of(items.back());
  row[kLiveLength] = squash_count(query.live().size());
  row[kHistoryLength] = squash_count(items.size() - query.live().size());
  row[kIsFirstView] = flag(query.live().size() == 1);
  row[kRepeatShare] =
      4 - 4 * static_cast<float>(pool.viewed().size()) / static_cast<float>(items.size());
  row[kLastWasRepeat] = flag(pool.viewed().front().live_views > 1);
  row[kLastWasStay] = flag(items.size() > 1 && items[items.size() - 2] == items.back());
  row[kLastItemViews] = item_feature(last, kViews);
  row[kLastItemReturnRate] = item_feature(last, kReturnRate);
  row[kLastItemPosition] = item_feature(last, kPosition);
  const fp::Items recent = query.recent(kAveragedItems);
  const float share = 1 / static_cast<float>(recent.size());
  for (const std::uint32_t item : recent) {
    row[kRecentPosition] += share * item_feature(statistics.of(item), kPosition);
    row[kRecentViews] += share * item_feature(statistics.of(item), kViews);
    row[kRecentSessionLength] += share * item_feature(statistics.of(item), kSessionLength);
  }
}

// The mean embedding of the latest items, each counting `decay` times as much as the one after it.
fp::Embedding mean_embedding(const Statistics& statistics, fp::Items items, float decay) {
  fp::Direction sum{};
  for (const std::uint32_t item : items) {
    const fp::Embedding embedding = statistics.embeddings[statistics.of(item).embedding];
    for (std::size_t at = 0; at < fp::kEmbeddingSize; ++at)
      sum[at] = decay * sum[at] + embedding[at];
  }
  return fp::quantize(sum);
}

// Users retrace their steps: they go back the way they came, and on the way they went before.
void describe_own_steps(fp::Items items, const CandidatePool& pool, std::size_t width,
                        float* rows) {
  const auto mark = [&](std::uint32_t item, Column column) {
    if (pool.row_of(item) == FP_NONE) return;
    float& feature = rows[pool.row_of(item) * width + column];
    feature = 1 + feature / 2;
  };
  for (std::size_t at = 0; at < items.size(); ++at) {
    if (items[at] != items.back()) continue;
    if (at + 1 < items.size()) mark(items[at + 1], kFollowedLast);
    if (at > 0) mark(items[at - 1], kPrecededLast);
  }
}

void describe_own_views(const Viewed& viewed, std::uint32_t recency, float* row) {
  row[kIsViewed] = 1;
  row[kOwnViewCount] = 2 * squash_count(viewed.views - 1);
  row[kLiveViewCount] = 2 * squash_count(viewed.live_views);
  row[kOwnViewAge] = squash_count(viewed.age);
  row[kIsLast] = flag(recency == 0);
  row[kIsSecondLast] = flag(recency == 1);
  row[kIsThirdLast] = flag(recency == 2);
}

// How near each candidate is to what the encoder expects, and how far behind the nearest new one.
void describe_expectation(const Statistics& statistics, const CandidatePool& pool,
                          std::size_t width, float* columns) {
  const std::span<const fp::Ranked> candidates = pool.candidates();
  float best = 0;
  for (std::size_t at = 0; at < candidates.size(); ++at) {
    const std::uint32_t entry = candidates[at].item();
    const std::uint32_t embedding = statistics.of(pool.entries()[entry].item).embedding;
    const float cosine = fp::cosine(pool.expected(), statistics.embeddings[embedding]);
    columns[at * width] = std::max(2 + 5.5F * cosine, 0.0F);
    if (entry >= pool.viewed().size()) best = std::max(best, columns[at * width]);
  }
  for (std::size_t at = 0; at < candidates.size(); ++at) {
    columns[at * width + 1] = squash(32 * std::max(best - columns[at * width], 0.0F));
  }
}

// The last columns, if the site has reorders.
void describe_habit(const Habit& habit, const Rhythm& rhythm, const ItemStatistics& item,
                    float* columns) {
  const float usual_gap = (habit.days_since_first - habit.days_since_last + kImaginedGapInDays) /
                          std::max(habit.sessions, 1.0F);
  const std::array<float, kHabitFeatureCount> features{
      2 * squash(habit.sessions),
      2 * squash(habit.purchases),
      2 * squash(16 * habit.recent_share),
      2 * squash(16 * habit.sessions / (rhythm.sessions + 1)),
      squash(32 * habit.faded[0]),
      2 * squash(4 * habit.faded[1]),
      2 * squash(32 * habit.prominence),
      squash(habit.days_since_last),
      squash(habit.days_since_first),
      squash(8 * habit.days_since_last / usual_gap),
      2 * squash_count(habit.sessions_since_last),
      item_feature(item, kReorderRate),
      2 * squash(rhythm.sessions),
      squash(rhythm.days_since_last),
      squash(rhythm.days_since_first)};
  std::ranges::copy(features, columns);
}

}  // namespace

void Features::describe(const Blend& blend, const fp::Query& query, CandidatePool& pool) {
  const Ensemble& ensemble = blend.ensemble;
  const std::span<const fp::Ranked> candidates = pool.candidates();
  const std::size_t width = feature_count(ensemble);
  for (const fp::Ranked candidate : candidates) {
    __builtin_prefetch(
        &blend.statistics
             .embeddings[blend.statistics.of(pool.entries()[candidate.item()].item).embedding]);
  }
  rows.assign(round_up(candidates.size(), kRowStep) * width, 0);

  // Members' signals go in raw, twice. One pass over each row then scales and squashes them all.
  constexpr std::size_t kWidest = kOwnFeatureCount + kMostMembers * (2 * FP_SIGNAL_COUNT + 1) +
                                  kEncoderFeatureCount + kHabitFeatureCount + kColumnStep;
  std::array<float, kWidest> scales{};
  std::array<float, kWidest> shared{};
  std::array<std::size_t, kMostMembers> starts{};
  for (std::size_t member = 0; member < ensemble.members.size(); ++member) {
    const MemberSpec& spec = ensemble.members[member];
    const fp::Signals& best = pool.output(member).best;
    const std::size_t count = spec.signal_count;
    const std::size_t start = starts[member] = first_column(ensemble, member);
    if (count == 0) continue;
    for (std::size_t signal = 0; signal < count; ++signal) {
      const float typical = std::max(spec.typical[signal], 1e-20F);
      scales[start + signal] = 32 / (best[signal] + typical / 64);
      scales[start + count + signal] = 128 / typical;
    }
    const std::size_t telling = count == kRankedSignalCount ? 1 : 0;
    shared[start + 2 * count] = squash(best[telling] * scales[start + count + telling] / 8);
  }
  pool.attribute(ensemble, candidates, attributions,
                 [&](std::uint32_t row, std::uint32_t member, const fp_clue& clue) {
                   const std::size_t count = ensemble.members[member].signal_count;
                   float* const out = &rows[row * width + starts[member]];
                   for (std::size_t signal = 0; signal < count; ++signal) {
                     out[signal] = out[count + signal] = clue.signals[signal];
                   }
                 });

  describe_query(blend.statistics, query, pool, shared.data());
  shared[kFromHistory] = flag(is_from_history(blend, query));
  std::uint64_t last_categories = 0;
  std::uint64_t recent_categories = 0;
  for (const std::uint32_t item : query.recent(5)) {
    recent_categories |= last_categories = blend.statistics.of(item).categories;
  }
  const std::uint32_t opener = query.live().empty() ? FP_NONE : query.live().items().front();
  const std::size_t habit_column = first_habit_column(ensemble);

  fp::run_wide([&] {
    const std::array<fp::Embedding, 3> likes{
        mean_embedding(blend.statistics, query.recent(1), 0),
        mean_embedding(blend.statistics, query.recent(kAveragedItems), 0.7F),
        mean_embedding(blend.statistics, query.recent(kEmbeddedItems), 0.98F)};
    for (std::size_t at = 0; at < candidates.size(); ++at) {
      float* __restrict const row = &rows[at * width];
      for (std::size_t column = 0; column < width; ++column) {
        row[column] = squash(row[column] * scales[column]) + shared[column];
      }
      const std::uint32_t entry = candidates[at].item();
      const std::uint32_t item = pool.entries()[entry].item;
      const ItemStatistics statistics = blend.statistics.of(item);
      for (std::size_t which = 0; which < kItemFeatureCount; ++which)
        row[which] = item_feature(statistics, which);
      row[kIsUnviewedByAll] = flag(statistics.features[kViews] == 0);
      row[kSharesLastCategories] = shared_part(statistics.categories, last_categories);
      row[kSharesRecentCategories] = shared_part(statistics.categories, recent_categories);
      for (std::size_t which = 0; which < likes.size(); ++which) {
        row[kLikeLast + which] =
            3.5F + 3 * fp::cosine(likes[which], blend.statistics.embeddings[statistics.embedding]);
      }
      row[kBlendRank] = squash_count(at);
      row[kOpenedSession] = flag(item == opener);
      if (entry < pool.viewed().size()) describe_own_views(pool.viewed()[entry], entry, row);
      if (!ensemble.has_reorders) continue;
      describe_habit(entry < pool.habits().size() ? pool.habits()[entry] : Habit(), pool.rhythm(),
                     statistics, row + habit_column);
    }
    if (ensemble.has_encoder && !candidates.empty()) {
      describe_expectation(blend.statistics, pool, width,
                           &rows[habit_column - kEncoderFeatureCount]);
    }
  });
  describe_own_steps(query.recent(kRetracedViews), pool, width, rows.data());
}

}  // namespace footpath::blend
