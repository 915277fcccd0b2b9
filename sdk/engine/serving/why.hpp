// Writes a hit's `why`: what counted most, as a code and as a sentence fit to show.
#pragma once

#include <string>

#include "engine/serving/shortlist.hpp"

namespace footpath::engine {

// Whether the query tells the model nothing, so that its answer is what it gives everyone.
bool is_impersonal(const fp_query& query);

// The query that the model answered, and what it was made from.
struct Asked {
  const fp_query& query;
  const PluginQuery& person;
  const QueryItems& items;
};

// A JSON object. `more` is what the plugin's explainer added, or null.
std::string why_of(const Shortlist::Entry& entry, const Json& more, const Asked& asked);

// Whether they have the same `why`, if the explainer adds nothing.
bool share_why(const Shortlist::Entry& one, const Shortlist::Entry& other, const Asked& asked);

}  // namespace footpath::engine
