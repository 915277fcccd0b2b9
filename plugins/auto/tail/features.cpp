#include "features.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "rough_math.hpp"

namespace footpath::blend {
namespace {

enum TailColumn : std::uint8_t {
  // The candidate's share of each source, but for debuts, of which it is none.
  kShares = 0,
  kPrior = kDebutSource,
  kFadedViews,
  kLinkShares = kFadedViews + ViewTrends::kRates,  // before seen items were taken out
  kPlace = kLinkShares + FP_SIGNAL_COUNT,
  kBasePlace,
  kIsInBase,
  kAllViews,
  kAge,
  kIdleTime,
  kCameSinceLastView,  // the person's
  kCameSinceLastSession,
  kCameAfterLastItem,  // by how long
  kCameBeforeLastItem,
  kCameNearRecentItem,
  kWasPassedOver,  // it was there, and as young, when the person last chose something else
  // The same for all of a query's candidates.
  kIsStranger,
  kIsReturning,
  kPause,
  kSessionPause,
  kSessionViews,
  kHistoryViews,
  kLastItemAge,
  kAgeWhenViewed,  // of the person's recent items
  kBaseAge,
  kBaseConfidence,
  kBestPrior,
  kLinkEvidence,
  kTrendTotals = kLinkEvidence + FP_SIGNAL_COUNT,
  kTailColumnCount = kTrendTotals + ViewTrends::kRates
};
static_assert(kTailColumnCount <= kTailFeatureCount);

constexpr std::size_t kComparedViews = 8;

float of_share(float share) { return 0.25F * rough_log2(share + 2e-4F) + 1.75F; }
float of_count(float count) { return 0.25F * rough_log2(1 + count); }
float of_seconds(double seconds) {
  return 0.25F * rough_log2(static_cast<float>(std::clamp(seconds, 0.0, 1e8)) + 8) - 3;
}
float of_truth(bool holds) { return holds ? 1 : 0; }

// What the candidates are compared with.
struct Person {
  double last_view;
  double last_session;                          // the end of the one before this
  std::array<double, kComparedViews> debuts{};  // of the recent items, newest first
  std::size_t debut_count = 0;
};

Person describe_person(const ViewTrends& views, const fp::Query& query, double present,
                       float* row) {
  Person person{present, present};
  const fp_sessions& sessions = *query.visits().raw();
  const std::uint64_t end = query.visits().event_count();
  row[kIsStranger] = of_truth(end == 0);
  if (end == 0) return person;
  // A session that came with the query has no times, and is going on now.
  const auto time_of = [&](std::uint64_t event) {
    const std::int64_t time = sessions.times[event];
    return time < FP_FIRST_TIME ? present : std::min(views.seconds(time), present);
  };
  const std::uint64_t live = query.wants_next_session() ? 0 : query.live().size();
  person.last_view = time_of(end - 1);
  person.last_session = live < end ? time_of(end - live - 1) : -HUGE_VAL;
  row[kIsReturning] = of_truth(query.wants_next_session());
  row[kPause] = of_seconds(present - person.last_view);
  row[kSessionPause] = of_seconds(present - person.last_session);
  row[kSessionViews] = 2 * of_count(static_cast<float>(std::min<std::uint64_t>(live, 32)));
  row[kHistoryViews] = of_count(static_cast<float>(std::min<std::uint64_t>(end - live, 64)));
  for (std::uint64_t event = end; event-- > end - std::min<std::uint64_t>(end, kComparedViews);) {
    const ViewTrends::Entry* entry = views.find(sessions.items[event]);
    if (entry == nullptr) continue;
    person.debuts[person.debut_count++] = entry->first_view;
    row[kAgeWhenViewed] += of_seconds(time_of(event) - entry->first_view);
  }
  if (person.debut_count == 0) return person;
  row[kAgeWhenViewed] /= static_cast<float>(person.debut_count);
  row[kLastItemAge] = of_seconds(present - person.debuts.front());
  return person;
}

void describe_times(const ViewTrends::Entry* trend, const Person& person, double present,
                    float* row) {
  if (trend == nullptr) {
    row[kAge] = row[kIdleTime] = of_seconds(HUGE_VAL);
    return;
  }
  row[kAllViews] = of_count(static_cast<float>(trend->viewers)) - 1;
  row[kAge] = of_seconds(present - trend->first_view);
  row[kIdleTime] = of_seconds(present - trend->last_view);
  row[kCameSinceLastView] = of_truth(trend->first_view > person.last_view);
  row[kCameSinceLastSession] = of_truth(trend->first_view > person.last_session);
  row[kWasPassedOver] = of_seconds(person.last_session - trend->first_view);
  if (person.debut_count == 0) return;
  const double after_last = trend->first_view - person.debuts.front();
  row[after_last > 0 ? kCameAfterLastItem : kCameBeforeLastItem] =
      2 - 0.5F * of_seconds(std::abs(after_last));
  double nearest = HUGE_VAL;
  for (const double debut : std::span(person.debuts).first(person.debut_count)) {
    nearest = std::min(nearest, std::abs(trend->first_view - debut));
  }
  row[kCameNearRecentItem] = of_seconds(nearest);
}

}  // namespace

void describe_for_tail(const TailCounts& counts, const Blend* base, const fp::Query& query,
                       const Candidates& candidates, TailExample& example) {
  std::vector<float>& rows = example.features;
  const std::span<const fp::Ranked> ranked = candidates.ranked();
  rows.assign(round_up(ranked.size(), kRowStep) * kTailFeatureCount, 0);
  example.log_priors.resize(ranked.size());
  if (ranked.empty()) return;
  const double present = candidates.present();
  const BySource& totals = candidates.totals();

  std::array<float, kTailFeatureCount> shared{};
  const Person person = describe_person(counts.views, query, present, shared.data());
  if (!candidates.base_hits().empty()) {
    const auto fitted = static_cast<float>(base->statistics.site.events + 1);
    shared[kBaseAge] = of_count(
        std::min(64 * static_cast<float>(counts.traffic.events_since_fit) / fitted, 128.0F));
    shared[kBaseConfidence] = of_share(candidates.base_hits().front().score / totals[kBaseSource]);
  }
  shared[kBestPrior] = of_share(ranked.front().score());
  for (std::size_t at = 0; at < FP_SIGNAL_COUNT; ++at) {
    shared[kLinkEvidence + at] = of_count(std::min(candidates.link_evidence()[at], 256.0F)) - 0.5F;
  }
  // The slowest only grow, and would take the network where it has never been.
  for (std::size_t rate = 0; rate < ViewTrends::kRates - 2; ++rate) {
    shared[kTrendTotals + rate] = 0.5F * of_count(totals[kViewSources + rate]) - 0.5F;
  }

  fp::run_wide([&] {
    for (std::size_t place = 0; place < ranked.size(); ++place) {
      const Candidate& candidate = candidates.all()[ranked[place].item()];
      float* __restrict const row = &rows[place * kTailFeatureCount];
      std::ranges::copy(shared, row);
      for (std::size_t source = 0; source < kSourceCount; ++source) {
        row[kShares + source] = of_share(candidate.shares[source]);
      }
      example.log_priors[place] = std::numbers::ln2_v<float> * rough_log2(candidate.prior);
      row[kPrior] = of_share(candidate.prior);
      for (std::size_t rate = 0; rate < ViewTrends::kRates; ++rate) {
        row[kFadedViews + rate] =
            of_count(4 * candidate.shares[kViewSources + rate] * totals[kViewSources + rate]) -
            0.5F;
      }
      for (std::size_t at = 0; at < FP_SIGNAL_COUNT; ++at) {
        row[kLinkShares + at] =
            of_share(candidate.shares[kLinkSources + at] * totals[kLinkSources + at]);
      }
      row[kPlace] = 2 * of_count(static_cast<float>(place)) - 2;
      if (candidate.base_place != FP_NONE) {
        row[kBasePlace] = 3 - 2 * of_count(static_cast<float>(candidate.base_place));
      }
      row[kIsInBase] =
          of_truth(base != nullptr && base->statistics.of(candidate.item).features[kViews] > 0);
      describe_times(candidate.trend, person, present, row);
    }
  });
}

}  // namespace footpath::blend
