// Impressions, as an export gives them.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>

#include "engine/site/catalogue.hpp"

namespace footpath::engine {

// A JSON line for each of a person's impressions, oldest first, and for each experiment's totals.
std::string impression_lines(store::Connection& db, const Catalogue& catalogue,
                             const std::string& name);

// The requests that events carried, by the owner of the impression, and the event's time and item.
using CarriedRequests = std::map<std::tuple<std::uint64_t, std::int64_t, ItemId>, std::int64_t>;
CarriedRequests read_carried_requests(store::Connection& db,
                                      const std::string& name);  // or everyone's

}  // namespace footpath::engine
