#include "candidates.hpp"

#include <algorithm>
#include <numeric>

#include "../answer.hpp"
#include "rough_math.hpp"

namespace footpath::blend {
namespace {

constexpr std::uint32_t kBaseHits = 32;
constexpr std::uint32_t kPercentRankedByBase = 60;
constexpr std::size_t kTrendingPerRate = 16;
constexpr std::size_t kEntriesPerRate = 10;
constexpr std::size_t kDebuts = 8;
constexpr double kDebutHalfLife = 2 * 86'400;
constexpr std::size_t kRankedCandidates = 40;

// Added to what a source's shares are divided by, so that one with little to go on says little.
constexpr float kImaginedTrend = 1;
constexpr float kImaginedLinks = 0.15F;

bool is_unviewed(const TailCounts& counts, const Blend* base, std::uint32_t item) {
  return counts.views.find(item) == nullptr &&
         (base == nullptr || base->statistics.of(item).features[kViews] == 0);
}

template <class Trends>
void put_views(const typename Trends::Entry* entry, double present, float* shares) {
  for (std::size_t rate = 0; entry != nullptr && rate < Trends::kRates; ++rate) {
    shares[rate] = rough_exp2(static_cast<float>(Trends::log_views(*entry, rate, present)));
  }
}

}  // namespace

void Candidates::fill(const TailCounts& counts, const Blend* base, std::uint32_t base_count,
                      const Debuts& debuts, const fp::Query& query) {
  present_ = counts.views.present(query);
  const fp::Items seen = query.recent(SIZE_MAX);
  situation_ = query.wants_next_session() ? kReturning : kInSession;
  if (seen.empty()) situation_ = kStranger;
  const auto add_items = [&] {
    clues_.add_each(items_, FP_NONE, [](std::size_t) { return fp::Signals{}; });
    items_.clear();
  };

  // Seen items come first, which is how they are told from the others.
  clues_.reset(query.item_count());
  std::copy_if(seen.rbegin(), seen.rend(), std::back_inserter(items_),
               [&](std::uint32_t item) { return query.allows(item); });
  add_items();
  weigh_seen(query);

  link_evidence_ = counts.links.collect(query, present_, clues_);
  base_hits_.clear();
  work_ = 0;
  if (base != nullptr) ask_base(*base, base_count, query);
  debuts_.clear();
  add_trending(counts, query);
  add_debuts(counts, base, debuts, query);
  add_items();
  describe(counts, base, query);
  normalize();
}

// Within a session people go back to what they saw last. In the next, they have what they often
// had.
void Candidates::weigh_seen(const fp::Query& query) {
  seen_shares_.assign(clues_.all().size(), 0);
  if (seen_shares_.empty()) return;
  const std::uint64_t count = query.visits().event_count();
  std::uint64_t event = 0;
  for (const fp::Session session : query.visits()) {
    const auto sessions_ago = static_cast<float>(query.visits().size() - session.index());
    for (const std::uint32_t item : session.items()) {
      const auto views_ago = static_cast<float>(count - event++);
      if (!query.allows(item)) continue;
      seen_shares_[&clues_.of(item) - clues_.all().data()] +=
          1 / (query.wants_next_session() ? 4 + sessions_ago : views_ago);
    }
  }
}

void Candidates::ask_base(const Blend& base, std::uint32_t base_count, const fp::Query& query) {
  const fp::NarrowedQuery known(query, base_count);
  base_hits_.resize(kBaseHits + std::min<std::size_t>(seen_shares_.size(), kBaseHits));
  Blend brief = base;
  brief.percent_ranked = kPercentRankedByBase;
  work_ = answer_in(brief, fp::Query(known.raw()), base_hits_);
  for (const fp_hit& hit : base_hits_) items_.push_back(hit.item);
}

void Candidates::add_trending(const TailCounts& counts, const fp::Query& query) {
  fp::OnePersonCap cap;
  for (std::size_t rate = 0; rate < ViewTrends::kRates; ++rate) {
    const auto admit = [&](std::uint32_t item) {
      return query.allows(item) && cap.admits<ViewTrends>(*counts.views.find(item), rate);
    };
    counts.views.best(rate, kTrendingPerRate, admit, [&](std::uint32_t item) {
      cap.take<ViewTrends>(*counts.views.find(item), rate);
      items_.push_back(item);
    });
  }
  for (std::size_t rate = 0; rate < EntryTrends::kRates; ++rate) {
    const auto admit = [&](std::uint32_t item) {
      return query.allows(item) && cap.admits<EntryTrends>(*counts.entries.find(item), rate);
    };
    counts.entries.best_leaders(rate, kEntriesPerRate, admit, [&](std::uint32_t item) {
      cap.take<EntryTrends>(*counts.entries.find(item), rate);
      items_.push_back(item);
    });
  }
}

// They share the rate at which items get their first view: by how lately they were published, or
// else evenly with all that no one has viewed.
void Candidates::add_debuts(const TailCounts& counts, const Blend* base, const Debuts& debuts,
                            const fp::Query& query) {
  const auto add = [&](const Debuts::List& list, const auto& share_at) {
    const std::size_t most = debuts_.size() + kDebuts;
    for (const auto& [published, item] : list) {
      if (debuts_.size() == most) break;
      if (!query.allows(item) || !is_unviewed(counts, base, item)) continue;
      debuts_.emplace_back(item, share_at(published));
      items_.push_back(item);
    }
  };
  float total = 1;
  std::int64_t now = query.now();
  add(debuts.dated(), [&](std::int64_t published) {
    now = now == 0 ? published : std::max(now, published);
    const float share = rough_exp2(
        static_cast<float>(static_cast<double>(published - now) / 1000 / kDebutHalfLife));
    total += share;
    return share;
  });
  for (fp::Ranked& one : debuts_)
    one = {one.item(), counts.traffic.debut_share * one.score() / total};
  const std::size_t viewed =
      std::min<std::size_t>(counts.views.entries().size(), query.item_count());
  add(debuts.undated(), [&](std::int64_t) {
    return counts.traffic.debut_share / static_cast<float>(query.item_count() - viewed + 1);
  });
}

void Candidates::describe(const TailCounts& counts, const Blend* base, const fp::Query& query) {
  const std::span<const fp_clue> clues = clues_.all();
  const double entry_present = counts.entries.present(query);
  candidates_.clear();
  places_.resize(clues.size());
  for (std::size_t at = 0; at < clues.size(); ++at) {
    const std::uint32_t item = clues[at].item;
    if (!query.allows(item)) continue;
    places_[at] = static_cast<std::uint32_t>(candidates_.size());
    Candidate& candidate = candidates_.emplace_back(
        Candidate{.item = item, .base_place = FP_NONE, .trend = counts.views.find(item)});
    if (at < seen_shares_.size()) {
      candidate.kind = Candidate::Kind::kSeen;
      candidate.prior = seen_shares_[at];
      continue;
    }
    std::ranges::copy(clues[at].signals, &candidate.shares[kLinkSources]);
    if (candidate.trend == nullptr && is_unviewed(counts, base, item)) {
      candidate.kind = Candidate::Kind::kUnviewedByAll;
    } else {
      put_views<ViewTrends>(candidate.trend, present_, &candidate.shares[kViewSources]);
      put_views<EntryTrends>(counts.entries.find(item), entry_present,
                             &candidate.shares[kEntrySources]);
    }
  }
  for (std::uint32_t place = 0; place < base_hits_.size(); ++place) {
    Candidate& candidate = candidate_for(base_hits_[place].item);
    candidate.base_place = place;
    if (candidate.kind != Candidate::Kind::kSeen)
      candidate.shares[kBaseSource] = base_hits_[place].score;
  }
}

void Candidates::normalize() {
  totals_.fill(kImaginedTrend);
  std::fill_n(&totals_[kLinkSources], FP_SIGNAL_COUNT, kImaginedLinks);
  totals_[kBaseSource] = 1e-30F;
  for (const Candidate& candidate : candidates_) {
    for (std::size_t source = 0; source < kSourceCount; ++source)
      totals_[source] += candidate.shares[source];
  }
  BySource scales;
  for (std::size_t source = 0; source < kSourceCount; ++source)
    scales[source] = 1 / totals_[source];
  for (Candidate& candidate : candidates_) {
    for (std::size_t source = 0; source < kSourceCount; ++source) {
      candidate.shares[source] *= scales[source];
    }
  }
  for (const fp::Ranked debut : debuts_)
    candidate_for(debut.item()).shares[kDebutSource] = debut.score();
}

Candidate& Candidates::candidate_for(std::uint32_t item) {
  return candidates_[places_[&clues_.of(item) - clues_.all().data()]];
}

void Candidates::weigh(const BySource& mixture) {
  ranked_.clear();
  for (std::uint32_t at = 0; at < candidates_.size(); ++at) {
    Candidate& candidate = candidates_[at];
    if (candidate.kind == Candidate::Kind::kSeen) continue;
    // Four sums side by side, which the compiler may not arrange by itself.
    std::array<float, 4> sums{};
    for (std::size_t source = 0; source < kSourceCount; ++source) {
      sums[source % 4] += mixture[source] * candidate.shares[source];
    }
    candidate.prior = (sums[0] + sums[1]) + (sums[2] + sums[3]) + 1e-12F;
    if (candidate.kind == Candidate::Kind::kOrdinary) ranked_.emplace_back(at, candidate.prior);
  }
  fp::keep_best(ranked_, kRankedCandidates);
}

}  // namespace footpath::blend
