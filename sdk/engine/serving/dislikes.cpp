#include "engine/serving/dislikes.hpp"

#include <algorithm>
#include <cmath>

namespace footpath::engine {

Likeness likeness_to_dislikes(const PluginQuery& person, const ServedModel& served,
                              const fp_query& asked) {
  // Each dislike costs a query of the model.
  constexpr std::size_t most_dislikes = 4;
  constexpr std::uint32_t most_alike = 100;
  Likeness likeness;
  // These two ask about items, and the person only filters.
  if ((asked.flags & (FP_QUERY_SIMILAR | FP_QUERY_TOGETHER)) != 0) return likeness;
  for (const ItemId id : person.latest_refused(most_dislikes)) {
    const std::uint32_t disliked = served.numbering().number(id);
    if (disliked == FP_NONE) continue;
    // Not the query's own mask, under which a faint likeness could be the best.
    ItemMask others = served.servable();
    others.remove(disliked);
    fp::SessionBuilder session;
    session.add({store::first_untimed_stamp, disliked});
    session.end_session();
    const fp_query query{.size = sizeof(fp_query),
                         .flags = FP_QUERY_SIMILAR,
                         .visits = session.raw(),
                         .item_count = others.size(),
                         .allowed = others.words(),
                         .registration = "",
                         .now = asked.now};
    double best = 0;
    for (const fp_hit& hit : served.model().recommend(query, most_alike)) {
      if (hit.cause != disliked || hit.score <= 0) continue;
      best = std::max<double>(best, hit.score);
      // Scores fall steeply from the best, and the tenth item is still much like the first.
      likeness[hit.item] = std::max(likeness[hit.item], std::sqrt(hit.score / best));
    }
  }
  return likeness;
}

}  // namespace footpath::engine
