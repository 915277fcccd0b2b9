#include "related.hpp"

#include <algorithm>
#include <vector>

#include "../content/votes.hpp"

namespace footpath::blend {
namespace {

constexpr std::uint32_t kHitsByContent = 200;
constexpr float kTrustedWeight = 0.25F;  // a member with this content weight counts in full
constexpr std::size_t kLongestOrder = 100;
constexpr std::size_t kSecondSteps = 20;
constexpr float kSecondStepWeight = 0.5F;
// Against a likeness of content, which is at most 1.
constexpr float kBehaviourWeight = 0.4F;
// So that an item whose best association is faint has only faint ones.
constexpr float kImaginedAssociation = 0.02F;
constexpr float kLiveWeight = 0.5F;

void add_associations(const kernels::PackedRows& fitted, const Links* live, std::uint32_t item,
                      float factor, std::uint32_t cause, fp::Scores& scores) {
  scores.add(fitted[item], factor, cause);
  if (live == nullptr) return;
  live->for_each_pair(item, [&](std::uint32_t other, const PairCounts& counts) {
    scores.add(other, kLiveWeight * factor * association(counts), cause);
  });
}

void push_best(fp::Scores& scores, const Ensemble& ensemble, const fp::Query& query,
               fp::Hits& hits) {
  const fp::Items given = query.live().last(kLongestOrder);
  const auto admit = [&](std::uint32_t item) {
    return scores[item] > 0 && query.allows(item) && std::ranges::count(given, item) == 0;
  };
  for (const fp::Ranked hit : scores.best(hits.capacity(), admit)) {
    const std::uint32_t member = scores.group(hit.item());
    hits.push(hit.item(), hit.score(), scores.cause(hit.item()), FP_NONE,
              member == FP_NONE ? nullptr : ensemble.members[member].name.c_str());
  }
  hits.add_work(scores.work());
}

// Where nothing is bought, or never two things at once, a session stands for an order.
void add_complements(const Relations& relations, const fp::Query& query, fp::Scores& scores) {
  const TailCounts* live = relations.live;
  const bool has_orders =
      relations.fitted.in_orders.entry_count() > 0 || (live != nullptr && !live->orders.empty());
  const kernels::PackedRows& fitted =
      has_orders ? relations.fitted.in_orders : relations.fitted.in_sessions;
  const Links* links = nullptr;
  if (live != nullptr) links = has_orders ? &live->orders : &live->links;
  for (const std::uint32_t item : query.live().last(kLongestOrder)) {
    add_associations(fitted, links, item, 1, item, scores);
  }
}

// Two items that stand in for each other are seldom in one session, but they share neighbours.
void add_like_in_behaviour(const Relations& relations, std::uint32_t item, const fp::Query& query,
                           fp::Scores& scores) {
  const Links* links = relations.live == nullptr ? nullptr : &relations.live->links;
  fp::Scores near(query.item_count());
  add_associations(relations.fitted.in_sessions, links, item, 1, item, near);
  const std::span<const fp::Ranked> best = near.best(kSecondSteps);
  if (best.empty()) return;
  const std::vector<fp::Ranked> stops(best.begin(), best.end());
  for (const fp::Ranked stop : stops) {
    const float factor = kSecondStepWeight * stop.score();
    add_associations(relations.fitted.in_sessions, links, stop.item(), factor, item, near);
  }
  const float scale = kBehaviourWeight / (near[stops.front().item()] + kImaginedAssociation);
  for (const std::uint32_t other : near.touched()) scores.add(other, scale * near[other], item);
}

// The members that take new items know them by their content. A score's group names its member.
void add_like_in_content(const Blend& blend, std::uint32_t item, const fp::Query& query,
                         fp::Scores& scores) {
  for (std::uint32_t member = 0; member < blend.models.size(); ++member) {
    if (!blend.models[member] || !blend.models[member]->takes_items()) continue;
    const std::vector<fp_hit> like = ask_member(blend, member, query, kHitsByContent);
    if (like.empty()) continue;
    // To some models of vectors all things are much alike. So the last of a full list counts little
    // more than what was left off it, unless the whole list is a tie.
    const float spread = like.front().score - like.back().score;
    const float common = like.size() < kHitsByContent || spread == 0
                             ? 0
                             : std::max(like.back().score - spread / 4, 0.0F);
    const float trust =
        std::min(blend.ensemble.members[member].content_weight / kTrustedWeight, 1.0F);
    const float best = std::max(like.front().score, 1.0F);
    for (const fp_hit& hit : like) {
      if (hit.cause != item || hit.score <= 0) continue;
      scores.add(hit.item, trust * (hit.score - common) / (best - common), item, member);
    }
  }
}

}  // namespace

void answer_related(const Relations& relations, const fp::Query& query, fp::Hits& hits) {
  if (query.live().empty()) return;
  fp::Scores scores(query.item_count());
  if (query.wants_similar()) {
    const std::uint32_t item = query.live().items().back();
    add_like_in_behaviour(relations, item, query, scores);
    add_like_in_content(relations.blend, item, query, scores);
  } else {
    add_complements(relations, query, scores);
  }
  push_best(scores, relations.blend.ensemble, query, hits);
}

}  // namespace footpath::blend
