#include "votes.hpp"

#include <algorithm>
#include <cmath>

namespace footpath::blend {
namespace {

constexpr double kLeastVote = 0.2;  // for being on a list at all
constexpr double kLargestVote = 1e6;
constexpr std::size_t kLeaders = 50;  // only the top of a list is ever shown

// The best allowed of what a member gave to the pool.
std::vector<fp_hit> pooled_hits(const Blend& blend, const MemberCandidates& output,
                                const fp::Query& query, bool only_unviewed) {
  std::vector<fp::Ranked> best;
  for (std::uint32_t at = 0; at < output.clues.size(); ++at) {
    const fp_clue& clue = output.clues[at];
    if (clue.signals[0] > 0 && query.allows(clue.item) &&
        (!only_unviewed || blend.statistics.of(clue.item).features[kViews] == 0)) {
      best.emplace_back(at, output.hits.empty() ? clue.signals[0] : output.hits[at].score);
    }
  }
  fp::keep_best(best, kVotes);
  std::vector<fp_hit> hits;
  for (const fp::Ranked one : best) {
    const fp_clue& clue = output.clues[one.item()];
    hits.push_back(output.hits.empty() ? fp_hit{clue.item, one.score(), clue.cause, FP_NONE}
                                       : output.hits[one.item()]);
  }
  return hits;
}

}  // namespace

Ballot::Ballot(std::span<const fp_hit> hits) {
  if (hits.empty()) return;
  // A short list has all that the member has an opinion of. The pool cuts others before kVotes.
  floor_ = hits.size() >= kLeaders ? hits.back().score : std::min(hits.back().score, 0.0F);
  double sum = 0;
  double squares = 0;
  for (const fp_hit& hit : hits.first(std::min(hits.size(), kLeaders))) {
    const double lead = double{hit.score} - floor_;
    sum += lead / kLeaders;
    squares += lead * lead / kLeaders;
  }
  spread_ = static_cast<float>(std::sqrt(std::max(squares - sum * sum, 0.0)));
}

float Ballot::vote(float score, float usual_spread) const {
  const double unit = usual_spread > 0 ? usual_spread : spread_;
  const double lead = unit > 0 ? (double{score} - floor_) / unit : 0;
  return static_cast<float>(kLeastVote + std::min(lead, kLargestVote));
}

std::vector<fp_hit> ask_member(const Blend& blend, std::uint32_t member, const fp::Query& query,
                               std::uint32_t count, std::uint64_t* work) {
  std::vector<fp_hit> hits(count);
  const fp_query own = blend.query_for(member, query);
  const std::string failure = failure_of(
      [&] { hits.resize(blend.models[member]->recommend(fp::Query(&own), hits, work).size()); });
  if (failure.empty()) return hits;
  blend.on_failure(member, failure);
  return {};
}

std::vector<Voted> count_votes(const Blend& blend, const fp::Query& query,
                               const CandidatePool* pool, std::uint64_t& work) {
  // An item's cause here is the place of its largest vote among `reasons`.
  fp::Scores votes(query.item_count());
  std::vector<Attribution> reasons;
  for (std::uint32_t member = 0; member < blend.models.size(); ++member) {
    if (!blend.models[member]) continue;
    const MemberSpec& spec = blend.ensemble.members[member];
    const bool takes_items = blend.models[member]->takes_items();
    std::vector<fp_hit> hits;
    if (pool != nullptr && spec.signal_count > 0) {
      hits = pooled_hits(blend, pool->output(member), query, !takes_items);
    } else if (takes_items) {
      hits = ask_member(blend, member, query, kVotes, &work);
    }
    const Ballot ballot(hits);
    const float weight = takes_items ? spec.content_weight : spec.weight;
    for (const fp_hit& hit : hits) {
      votes.add(hit.item, weight * ballot.vote(hit.score, spec.content_spread),
                static_cast<std::uint32_t>(reasons.size()));
      reasons.push_back({member, hit.cause, hit.group});
    }
  }
  std::vector<Voted> voted;
  for (const fp::Ranked one : votes.best(votes.touched().size())) {
    voted.push_back({one.item(), one.score(), reasons[votes.cause(one.item())]});
  }
  return voted;
}

}  // namespace footpath::blend
