#include "engine/privacy/impression_records.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "platform/iso_time.hpp"
#include "store/experiments.hpp"
#include "store/impressions.hpp"
#include "store/timeline.hpp"

namespace footpath::engine {
namespace {

std::vector<store::Impression> impressions_of(store::Connection& db, const std::string& name) {
  std::vector<store::Impression> all;
  for (const std::uint64_t owner : store::owners_named(db, name)) {
    std::ranges::move(store::find_impressions(db, {.owner = owner, .last = store::never}),
                      std::back_inserter(all));
  }
  std::ranges::sort(all, {}, &store::Impression::request);
  return all;
}

Json record_of(store::Connection& db, const Catalogue& catalogue,
               const store::Impression& impression) {
  Json items = Json::array();
  for (const ItemId item : impression.items) {
    const std::size_t position = impression.skipped + items.size() + 1;
    items.push_back({{"position", position},
                     {"item", catalogue.lists(item) ? Json(catalogue[item].name) : Json()}});
    if (position == impression.explored) items.back()["probability"] = impression.chance;
  }
  for (const store::Response& response : store::read_responses(db, impression.request)) {
    const std::size_t at = response.position - impression.skipped - 1;
    if (at < items.size()) items[at][response.is_conversion ? "converted" : "clicked"] = true;
  }
  const store::Context context = store::read_context(db, impression.request);
  Json record{{"record", "impression"},
              {"request", std::to_string(impression.request)},
              {"time", iso_time(store::time_of_request(impression.request))},
              {"placement", context.placement},
              {"model", context.model},
              {"shown", items}};
  if (!context.experiment.empty())
    record.update({{"experiment", context.experiment}, {"arm", context.arm}});
  return record;
}

}  // namespace

std::string impression_lines(store::Connection& db, const Catalogue& catalogue,
                             const std::string& name) {
  std::string lines;
  const auto add = [&](Json record) {
    record["user"] = name;
    lines.append(to_text(record)).push_back('\n');
  };
  for (const store::Impression& impression : impressions_of(db, name))
    add(record_of(db, catalogue, impression));
  for (const std::uint64_t owner : store::owners_named(db, name)) {
    for (const auto& [experiment, arm, counts] : store::read_enrolments(db, owner)) {
      add({{"record", "enrolment"},
           {"experiment", experiment},
           {"arm", arm},
           {"impressions", counts.impressions},
           {"clicks", counts.clicks},
           {"conversions", counts.conversions}});
    }
  }
  return lines;
}

CarriedRequests read_carried_requests(store::Connection& db, const std::string& name) {
  CarriedRequests carried;
  const auto add = [&](std::uint64_t owner, const store::Response& response) {
    if (response.was_carried) carried[{owner, response.time, response.item}] = response.request;
  };
  if (name.empty()) {
    store::for_each_response(db, 0,
                             [&](std::int64_t, std::string_view, std::uint64_t owner,
                                 const store::Response& response) { add(owner, response); });
    return carried;
  }
  for (const store::Impression& impression : impressions_of(db, name)) {
    for (const store::Response& response : store::read_responses(db, impression.request))
      add(impression.owner, response);
  }
  return carried;
}

}  // namespace footpath::engine
