// What a model recommends after each of the busiest pages.
#include <nlohmann/json.hpp>

#include "engine/serving/recommend.hpp"
#include "report/markup.hpp"
#include "report/sections.hpp"

namespace footpath::report {
namespace {

constexpr std::uint32_t hits_shown = 6;

Json hit_row(const engine::Hit& hit, Sources& sources) {
  const Json why = parse_json(hit.why, "a reason");
  // A user may be told of a page that they have seen, and that the report may not name.
  const bool may_tell =
      !why.contains("item") ||
      sources.traffic.may_name(sources.snapshot.catalogue().find(text_in(why, "item")));
  return {sources.sheet.page(hit.item), rounded(hit.score),
          sources.sheet.sentence(may_tell ? text_in(why, "text")
                                          : "Because of one of the other pages")};
}

// As hits_for() gives them, each followed by how often it really came next.
Json hits_after(ItemId page, const std::string& model, Sources& sources) {
  const engine::Catalogue& catalogue = sources.snapshot.catalogue();
  const engine::Query query{.model = model, .session = {catalogue[page].name}, .k = hits_shown};
  Json hits = Json::array();
  for (const engine::Hit& hit : engine::recommend(sources.engine, query, engine::Paging::none)) {
    hits.push_back(hit_row(hit, sources));
    hits.back().push_back(sources.traffic.times_taken(page, catalogue.find(hit.item)));
  }
  return hits;
}

}  // namespace

Json hits_for(Sources& sources, const engine::Query& query) {
  Json hits = Json::array();
  for (const engine::Hit& hit : engine::recommend(sources.engine, query, engine::Paging::none)) {
    hits.push_back(hit_row(hit, sources));
  }
  return hits;
}

// Its rows are in the order of those of busiest_section().
Json recommendations_section(Sources& sources) {
  const std::vector<ItemId>& pages = sources.traffic.pages;
  if (sources.traffic.items == 0)
    return missing("There are no pages yet.", "footpath import DB FILE");
  if (pages.empty()) {
    return missing("Every page is hidden, or has too few visitors to be named. To name one:",
                   "footpath show DB PAGE");
  }
  const std::string model = model_in_use(sources);
  Json rows = Json::array();
  for (std::size_t at = 0; at < sources.pages_listed && sources.sheet.has_room(); ++at) {
    sources.progress.step("recommending", at, sources.pages_listed);
    sources.sheet.add_row(rows, hits_after(pages[at], model, sources));
  }
  return {{"model", shown(model, 80)},
          {"is_trained", !store::read_models(sources.snapshot.db()).empty()},
          {"rows", std::move(rows)}};
}

}  // namespace footpath::report
