// Turns a shortlist into hits, with their reasons and fields.
#pragma once

#include <vector>

#include "engine/serving/shortlist.hpp"

namespace footpath::engine {

// `asked` is the query that the model answered. Throws if `fields` names an unknown attribute.
std::vector<Hit> page_of(const Shortlist& shortlist, const Query& query, const PluginQuery& person,
                         const fp_query& asked, const QueryItems& items);

}  // namespace footpath::engine
