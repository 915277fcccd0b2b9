// What a model recommends after each of the busiest pages, beside where visitors really went.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "engine/serving/recommend.hpp"
#include "report/markup.hpp"
#include "report/sections.hpp"

namespace footpath::report {
namespace {

constexpr std::size_t most_pages = 5000;
constexpr std::uint32_t hits_shown = 6;
constexpr std::size_t terms_in_reason = 5;

// The documented keys of a hit's "why". After one page, that page as the cause goes unsaid.
Json reason_for(const engine::Hit& hit, const engine::Query& query, Sheet& sheet) {
  const Json why = parse_json(hit.why, "a reason");
  Json reason = Json::object();
  for (const char* key : {"member", "class"}) {
    if (why.contains(key)) reason[key] = shown(text_in(why, key), 80);
  }
  if (why.contains("group")) reason["group"] = number_in(why, "group");
  if (why.contains("fallback")) reason["fallback"] = true;
  const std::string cause = text_in(why, "item");
  if (query.session.empty() && sheet.is_served(cause)) reason["item"] = sheet.page(cause);
  for (const Json& term : array_in(why, "terms")) {
    if (!term.is_string() || array_in(reason, "terms").size() == terms_in_reason) break;
    reason["terms"].push_back(shown(term.get<std::string>(), 60));
  }
  return reason;
}

// [page, hits, departures, [page, count] for the busiest next pages and for each hit].
Json row_for(ItemId page, const std::string& model, Sources& sources) {
  const engine::Catalogue& catalogue = sources.snapshot.catalogue();
  const engine::Query query{.model = model, .session = {catalogue[page].name}, .k = hits_shown};
  Json hits = hits_for(sources, query);
  std::uint64_t departures = 0;
  Json next = Json::array();
  for (const Step& step : sources.traffic.steps_from(page)) {
    departures += step.count;
    const auto number = sources.sheet.find(catalogue[step.to].name);
    const auto is_hit = [&](const Json& hit) { return hit[0] == *number; };
    if (next.size() < hits_shown || (number && std::ranges::any_of(hits, is_hit))) {
      next.push_back({sources.sheet.page(step.to), step.count});
    }
  }
  return {sources.sheet.page(page), std::move(hits), departures, std::move(next)};
}

Json plugin_descriptions(const host::Plugins& plugins) {
  constexpr std::size_t most_plugins = 50;
  Json descriptions = Json::object();
  for (const host::Plugin& plugin : plugins.all()) {
    if (descriptions.size() == most_plugins) break;
    descriptions[shown(plugin.name(), 80)] = shown(plugin.entry->description, 120);
  }
  return descriptions;
}

}  // namespace

Json hits_for(Sources& sources, const engine::Query& query) {
  Json hits = Json::array();
  for (const engine::Hit& hit : engine::recommend(sources.engine, query, engine::Paging::none)) {
    hits.push_back(
        {sources.sheet.page(hit.item), rounded(hit.score), reason_for(hit, query, sources.sheet)});
  }
  return hits;
}

Json recommendations_section(Sources& sources) {
  if (store::read_models(sources.snapshot.db()).empty()) {
    return missing("No model is fitted yet.", "footpath train DB");
  }
  const std::vector<ItemId>& pages = sources.traffic.pages;
  if (pages.empty()) return missing("There are no pages yet.", "footpath import DB FILE");
  const store::ModelRow model =
      engine::Serving::Lease(sources.engine.serving).model(sources.options.text("model")).row();
  const std::size_t count = std::min(pages.size(), most_pages);
  Json rows = Json::array();
  for (std::size_t at = 0; at < count && sources.sheet.has_room(); ++at) {
    sources.progress.step("recommending", at, count);
    sources.sheet.add_row(rows, row_for(pages[at], model.name, sources));
  }
  return {{"model", shown(model.name)},
          {"plugin", shown(model.plugin, 80)},
          {"plugins", plugin_descriptions(sources.engine.plugins)},
          {"total", pages.size()},
          {"rows", std::move(rows)}};
}

}  // namespace footpath::report
