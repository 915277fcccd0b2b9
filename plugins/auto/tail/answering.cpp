#include "answering.hpp"

#include <algorithm>
#include <footpath/orders.hpp>
#include <numeric>

#include "../answer.hpp"
#include "../content/votes.hpp"
#include "../list_end.hpp"
#include "features.hpp"

namespace footpath::blend {
namespace {

// What `why` calls the tail's own sources.
constexpr const char* kByTrend = "trending";
constexpr const char* kByLinks = "tail";

constexpr float kNewItemsPerCandidate = 10;
constexpr float kImaginedRepeats = 1;

// A thread's memory, kept from one query to the next.
struct TailWorkspace {
  Candidates candidates;
  TailExample example;
  Activations activations;
  std::vector<float> shares, scores;
  std::vector<fp::Ranked> ranked;
};

class TailAnswering {
 public:
  TailAnswering(const TailCounts& counts, const TailRanker& ranker, const Blend* base,
                const Debuts& debuts, const fp::Query& query, fp::Hits& hits)
      : counts_(counts),
        ranker_(ranker),
        base_(base),
        debuts_(debuts),
        query_(query),
        hits_(hits) {}

  void run() {
    candidates_.fill(counts_, base_, FP_NONE, debuts_, query_);
    candidates_.weigh(ranker_.mixture(candidates_.situation()));
    hits_.add_work(candidates_.work());
    score_unseen();
    score_seen();
    add_candidates();
    if (!hits_.full() && base_ != nullptr) add_from_base();
    if (!hits_.full()) add_trending();
  }

 private:
  // The network shares out what the prior gave to the ranked candidates. It never meets an item
  // that no one has viewed, so those keep their prior.
  void score_unseen() {
    const std::span<const Candidate> all = candidates_.all();
    const std::span<const fp::Ranked> ranked = candidates_.ranked();
    scores_.resize(all.size());
    std::ranges::transform(all, scores_.begin(), &Candidate::prior);
    if (!ranker_.trusts_network() || ranked.empty()) return;
    describe_for_tail(counts_, base_, query_, candidates_, space_->example);
    ranker_.score(space_->example, space_->activations, space_->shares);
    float whole = 0;
    for (const fp::Ranked one : ranked) whole += one.score();
    const float shrink =
        std::min(whole * std::ranges::min(space_->shares) / ranked.back().score(), 1.0F);
    for (std::size_t at = 0; at < all.size(); ++at) {
      if (all[at].kind == Candidate::Kind::kOrdinary) scores_[at] *= shrink / 2;
    }
    for (std::size_t row = 0; row < ranked.size(); ++row) {
      scores_[ranked[row].item()] = whole * space_->shares[row];
    }
  }

  // The base knows how people come back to items. Without it, the latest seen are the likeliest.
  void score_seen() {
    const std::span<const Candidate> all = candidates_.all();
    const auto is_seen = [&](std::size_t at) { return all[at].kind == Candidate::Kind::kSeen; };
    if (all.empty() || !is_seen(0)) return;
    const bool by_base = base_ != nullptr && base_->statistics.site.events > 0;
    float seen = 1e-30F;
    float unseen = 1e-30F;
    for (std::size_t at = 0; at < all.size(); ++at) (is_seen(at) ? seen : unseen) += scores_[at];
    const float share = std::min(counts_.traffic.repeat_share, 0.99F);
    const float by_recency = unseen * std::max(share / (1 - share), reorder_odds()) / seen;
    const float by_base_score = unseen / candidates_.totals()[kBaseSource];
    for (std::size_t at = 0; at < all.size() && is_seen(at); ++at) {
      const bool is_known = by_base && base_->statistics.of(all[at].item).features[kViews] > 0;
      if (is_known && all[at].base_place != FP_NONE) {
        scores_[at] = by_base_score * candidates_.base_hits()[all[at].base_place].score;
      } else {
        scores_[at] *= is_known ? by_recency / 16 : by_recency;
      }
      scores_[at] = std::clamp(scores_[at], 1e-30F, 1e30F);
    }
  }

  // The tail remembers too few of a customer's orders to know how often people order again, so this
  // goes by their own. The unseen candidates hold only a part of all that would be new to them.
  float reorder_odds() const {
    if (!query_.wants_next_session() || !fp::ends_in_purchase(query_.live())) return 0;
    const auto seen = static_cast<float>(candidates_.seen_count());
    const auto repeats = static_cast<float>(query_.visits().event_count()) - seen;
    return kNewItemsPerCandidate * (repeats + kImaginedRepeats) / seen;
  }

  void add_candidates() {
    const std::span<const Candidate> all = candidates_.all();
    std::vector<fp::Ranked>& ranked = space_->ranked;
    fp::pick_best(
        all, [&](const Candidate& one) { return fp::Ranked(one.item, scores_[&one - all.data()]); },
        [](const Candidate&) { return true; }, hits_.capacity(), ranked);
    std::vector<fp::Ranked> debuts;
    for (const fp::Ranked hit : ranked) {
      const Candidate* candidate = &*std::ranges::find(all, hit.item(), &Candidate::item);
      if (is_only_new(*candidate)) {
        if (debuts.empty()) debuts = debuts_by_content();
        candidate = &all[debuts.back().item()];
        debuts.pop_back();
      }
      push(*candidate, hit.score());
    }
  }

  static bool is_only_new(const Candidate& candidate) {
    return candidate.shares[kDebutSource] > 0 && candidate.base_place == FP_NONE &&
           candidate.kind == Candidate::Kind::kUnviewedByAll;
  }

  // Newness earns such items their places, but their content has a say in which stands where. The
  // best is last.
  std::vector<fp::Ranked> debuts_by_content() {
    const std::span<const Candidate> all = candidates_.all();
    std::vector<std::uint64_t> allowed(query_.item_count() / 64 + 1);
    std::vector<fp::Ranked> debuts;
    for (std::uint32_t at = 0; at < all.size(); ++at) {
      if (!is_only_new(all[at])) continue;
      allowed[all[at].item / 64] |= std::uint64_t{1} << (all[at].item % 64);
      debuts.emplace_back(at, scores_[at]);
    }
    fp_query among = query_.copy();
    among.allowed = allowed.data();
    std::vector<Voted> voted;
    if (base_ != nullptr && debuts.size() > 1) {
      voted = count_votes(*base_, fp::Query(&among), nullptr, hits_.raw()->work);
    }
    for (fp::Ranked& debut : debuts) {
      const auto found = std::ranges::find(voted, all[debut.item()].item, &Voted::item);
      const float votes = found == voted.end() ? 0 : found->votes;
      debut = {debut.item(), debut.score() * (1 + votes)};
    }
    std::ranges::sort(debuts, [&](fp::Ranked one, fp::Ranked other) {
      return fp::Ranked(all[other.item()].item, other.score()) >
             fp::Ranked(all[one.item()].item, one.score());
    });
    return debuts;
  }

  // The reason is the kind of source that gave most to the prior.
  void push(const Candidate& candidate, float score) {
    const BySource& mixture = ranker_.mixture(candidates_.situation());
    const auto part = [&](std::size_t first, std::size_t end) {
      return std::inner_product(&mixture[first], &mixture[end], &candidate.shares[first], 0.0F);
    };
    const float by_trend = part(kViewSources, kLinkSources);
    const float by_links = part(kLinkSources, kBaseSource);
    if (candidate.base_place != FP_NONE &&
        part(kBaseSource, kDebutSource) >= std::max(by_trend, by_links)) {
      const fp_hit& hit = candidates_.base_hits()[candidate.base_place];
      hits_.push(hit.item, score, hit.cause, hit.group, hit.member);
    } else if (candidate.kind == Candidate::Kind::kSeen) {
      hits_.push(candidate.item, score, candidate.item);
    } else if (by_links > by_trend) {
      hits_.push(candidate.item, score, candidates_.links_of(candidate.item).cause, FP_NONE,
                 kByLinks);
    } else {
      const char* otherwise = candidate.shares[kDebutSource] > 0 ? kByDebut : kByLinks;
      hits_.push(candidate.item, score, FP_NONE, FP_NONE, by_trend > 0 ? kByTrend : otherwise);
    }
  }

  void add_from_base() {
    std::vector<fp_hit> room(hits_.capacity());
    answer_in(*base_, query_, room);
    for (const fp_hit& hit : room) end_.append(hit);
  }

  void add_trending() {
    counts_.views.best(
        ViewShape::kKeptBy, hits_.capacity(),
        [&](std::uint32_t item) { return query_.allows(item); },
        [&](std::uint32_t item) { end_.append({item, 0, FP_NONE, FP_NONE, kByTrend}); });
  }

  const TailCounts& counts_;
  const TailRanker& ranker_;
  const Blend* base_;
  const Debuts& debuts_;
  const fp::Query& query_;
  fp::Hits& hits_;
  fp::Scratch<TailWorkspace> space_;
  Candidates& candidates_ = space_->candidates;
  std::vector<float>& scores_ = space_->scores;
  ListEnd end_{hits_};
};

}  // namespace

void answer_with_tail(const TailCounts& counts, const TailRanker& ranker, const Blend* base,
                      const Debuts& debuts, const fp::Query& query, fp::Hits& hits) {
  TailAnswering(counts, ranker, base, debuts, query, hits).run();
}

}  // namespace footpath::blend
