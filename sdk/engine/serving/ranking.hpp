// Fills a shortlist: from the model, then from the fallback, then with what neither would rank.
#pragma once

#include "engine/serving/shortlist.hpp"

namespace footpath::engine {

// `asked` is the query for the model.
void rank_items(const Query& query, const fp_query& asked, const QueryItems& items,
                const Admitted& admitted, Shortlist& shortlist);

}  // namespace footpath::engine
