// The sections on the busiest pages, and on the steps between pages. Neither needs a model.
#include <nlohmann/json.hpp>

#include "report/sections.hpp"

namespace footpath::report {
namespace {

constexpr std::size_t most_pages = 5000;
constexpr std::size_t next_pages_shown = 6;
constexpr std::size_t steps_mapped = 20;

// [page, steps from it, repeats, exits, [page, count] for the busiest next pages].
Json page_row(ItemId page, Sources& sources) {
  std::uint64_t departures = 0;
  Json next = Json::array();
  for (const Step& step : sources.traffic.steps_from(page)) {
    departures += step.count;
    if (next.size() < next_pages_shown) next.push_back({sources.sheet.page(step.to), step.count});
  }
  const Traffic::Page& counts = sources.traffic.counts_of(page);
  return {sources.sheet.page(page), departures, counts.repeats, counts.exits, std::move(next)};
}

}  // namespace

Json busiest_section(Sources& sources) {
  const Traffic& traffic = sources.traffic;
  if (traffic.items == 0 && traffic.events == 0) {
    return missing("There are no pages yet.", "footpath import DB FILE");
  }
  Json rows = Json::array();
  for (const ItemId page : traffic.pages) {
    if (rows.size() == most_pages || !sources.sheet.has_room()) break;
    sources.sheet.add_row(rows, page_row(page, sources));
  }
  sources.pages_listed = rows.size();
  return {{"total", traffic.pages.size()},
          {"unnamed", traffic.items - traffic.pages.size()},
          {"events", traffic.events},
          {"searches", traffic.searches},
          {"without_interest", traffic.without_interest},
          {"rows", std::move(rows)}};
}

Json paths_section(Sources& sources) {
  // More orders would bring no steps either.
  if (sources.traffic.steps == 0 && (sources.traffic.views > 0 || sources.traffic.events == 0)) {
    return missing("No session has a view of one page and then of another.",
                   "footpath import DB FILE");
  }
  Json rows = Json::array();
  Sheet& sheet = sources.sheet;
  for (const Step& step : sources.traffic.busiest_steps(steps_mapped)) {
    sheet.add_row(rows, {sheet.page(step.from), sheet.page(step.to), step.count});
  }
  return {{"steps", sources.traffic.steps},
          {"among_others", sources.traffic.times_taken(other_pages, other_pages)},
          {"rows", std::move(rows)}};
}

}  // namespace footpath::report
