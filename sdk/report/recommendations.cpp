// What a model recommends after each of the busiest pages.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "engine/serving/recommend.hpp"
#include "report/markup.hpp"
#include "report/sections.hpp"

namespace footpath::report {
namespace {

constexpr std::uint32_t hits_shown = 6;

Json hit_row(const engine::Hit& hit, Sheet& sheet) {
  return {sheet.page(hit.item), rounded(hit.score),
          sheet.sentence(text_in(parse_json(hit.why, "a reason"), "text"))};
}

// As hits_for() gives them, each followed by how often it really came next.
Json hits_after(ItemId page, const std::string& model, Sources& sources) {
  const engine::Catalogue& catalogue = sources.snapshot.catalogue();
  const engine::Query query{.model = model, .session = {catalogue[page].name}, .k = hits_shown};
  const auto steps = sources.traffic.steps_from(page);
  Json hits = Json::array();
  for (const engine::Hit& hit : engine::recommend(sources.engine, query, engine::Paging::none)) {
    const auto step = std::ranges::find(steps, catalogue.find(hit.item), &Step::to);
    hits.push_back(hit_row(hit, sources.sheet));
    hits.back().push_back(step == steps.end() ? 0 : step->count);
  }
  return hits;
}

}  // namespace

Json hits_for(Sources& sources, const engine::Query& query) {
  Json hits = Json::array();
  for (const engine::Hit& hit : engine::recommend(sources.engine, query, engine::Paging::none)) {
    hits.push_back(hit_row(hit, sources.sheet));
  }
  return hits;
}

// Its rows are in the order of those of busiest_section().
Json recommendations_section(Sources& sources) {
  const std::vector<ItemId>& pages = sources.traffic.pages;
  if (pages.empty()) return missing("There are no pages to show yet.", "footpath import DB FILE");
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
