#include "engine/serving/ranking.hpp"

#include <algorithm>

#include "engine/serving/why.hpp"

namespace footpath::engine {
namespace {

using Source = Shortlist::Source;

std::vector<fp_hit> fill_from_model(const fp_query& asked, const ServedModel& served,
                                    Shortlist& shortlist) {
  return shortlist.fill_from(
      [&](std::uint32_t capacity) { return served.model().recommend(asked, capacity); },
      Source::model,
      is_impersonal(asked) ? Shortlist::dislike_against_popularity
                           : Shortlist::dislike_against_interest);
}

std::vector<fp_hit> fill_with_popular(const ItemMask& left, const host::Model& fallback,
                                      std::int64_t now, Shortlist& shortlist) {
  fp::SessionBuilder nobody;
  nobody.end_session();
  const fp_query query{.size = sizeof(fp_query),
                       .visits = nobody.raw(),
                       .item_count = left.size(),
                       .allowed = left.words(),
                       .registration = "",
                       .now = now};
  return shortlist.fill_from(
      [&](std::uint32_t capacity) { return fallback.recommend(query, capacity); }, Source::popular,
      Shortlist::dislike_against_popularity);
}

// By place in `rank`. An item that an object of scores leaves out has the lowest of them.
std::vector<double> callers_scores(const Query& query) {
  if (const auto* list = std::get_if<std::vector<double>>(&*query.rank_scores)) return *list;
  const auto& named = std::get<NamedNumbers>(*query.rank_scores);
  const auto lowest = std::ranges::min_element(named, {}, &NamedNumbers::value_type::second);
  std::vector<double> scores;
  scores.reserve(query.rank->size());
  for (const std::string& item : *query.rank) {
    const auto found = std::ranges::lower_bound(named, item, {}, &NamedNumbers::value_type::first);
    const auto given = found != named.end() && found->first == item ? found : lowest;
    scores.push_back(given == named.end() ? 0 : given->second);
  }
  return scores;
}

// The model's scores are on no scale that the caller's could be added to, so they act as a boost:
// of 2 for the person's best item. What the model gives everyone only breaks ties.
void blend_with_scores(const Query& query, const fp_query& asked, const QueryItems& items,
                       const Admitted& admitted, Shortlist& shortlist) {
  const std::vector<double> scores = callers_scores(query);
  const std::vector<fp_hit> hits = items.served().model().recommend(
      asked, std::min<std::size_t>(items.listed().size(), asked.item_count));
  const double best = hits.empty() || is_impersonal(asked) ? 0 : hits.front().score;
  std::vector<Shortlist::Entry> entries;
  ItemMask ranked(items.size());
  for (const fp_hit& hit : hits) {
    const double boost = best > 0 ? 1 + (std::max(hit.score, 0.0F) / best) : 1;
    entries.push_back({hit, Source::model, scaled_score(scores[items.place(hit.item)], boost)});
    ranked.add(hit.item);
  }
  for (const std::uint32_t item : items.listed()) {
    const bool is_new = item >= asked.item_count && admitted.unranked.has(item);
    if (!is_new && (!admitted.allowed.has(item) || ranked.has(item))) continue;
    entries.push_back(
        Shortlist::entry_for(item, Source::listed, scaled_score(scores[items.place(item)], 1)));
  }
  std::ranges::stable_sort(entries, std::greater(), &Shortlist::Entry::score);
  shortlist.fill_from(std::move(entries));
}

template <class Wanted>
void fill_with_listed(const QueryItems& items, Shortlist& shortlist, const Wanted& is_wanted) {
  const auto walk = [&](const Shortlist::Offer& offer) {
    for (const std::uint32_t item : items.listed()) {
      if (is_wanted(item) && !offer(item)) return;
    }
  };
  shortlist.fill_in_order(walk, Source::listed);
}

// With what the model has left unranked: popular items, and then the rest.
void fill_up(const Query& query, std::int64_t now, std::span<const fp_hit> ranked,
             const QueryItems& items, const Admitted& admitted, Shortlist& shortlist) {
  if (shortlist.full() || (!query.fallback && !query.rank)) return;
  ItemMask left = admitted.allowed;
  for (const fp_hit& hit : ranked) left.remove(hit.item);
  const host::Model* fallback = items.served().fallback();
  // Before a fit there is none, but a tail knows what it would give a stranger.
  if (fallback == nullptr && items.served().model().loaded().tail() != nullptr) {
    fallback = &items.served().model();
  }
  if (query.fallback && fallback != nullptr) {
    for (const fp_hit& hit : fill_with_popular(left, *fallback, now, shortlist))
      left.remove(hit.item);
  }
  if (query.rank) {
    fill_with_listed(items, shortlist, [&](std::uint32_t item) {
      return (item < left.size() ? left : admitted.unranked).has(item);
    });
    return;
  }
  const auto walk = [&](const Shortlist::Offer& offer) {
    for (auto item = left.next(0); item != FP_NONE && offer(item);) item = left.next(item + 1);
  };
  shortlist.fill_in_order(walk, Source::unviewed);
}

}  // namespace

void rank_items(const Query& query, const fp_query& asked, const QueryItems& items,
                const Admitted& admitted, Shortlist& shortlist) {
  if (query.rank_scores) {
    blend_with_scores(query, asked, items, admitted, shortlist);
    shortlist.end_scoring();
  } else {
    const std::vector<fp_hit> ranked = fill_from_model(asked, items.served(), shortlist);
    shortlist.end_scoring();
    fill_up(query, asked.now, ranked, items, admitted, shortlist);
  }
  if (query.rank) {
    // Those that no other query would serve, such as hidden and disliked ones.
    fill_with_listed(items, shortlist, [&](std::uint32_t item) {
      return item < asked.item_count && admitted.unranked.has(item);
    });
  }
  shortlist.place_pins();
}

}  // namespace footpath::engine
