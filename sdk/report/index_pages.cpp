#include "report/index_pages.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "engine/models/listings.hpp"
#include "report/headings.hpp"
#include "report/markup.hpp"
#include "urls/hosts.hpp"

namespace footpath::report {
namespace {

constexpr std::size_t members_shown = 30;

// The deepest folder that holds most of the items, such as "/docs/api/", or "".
std::string main_folder(std::span<const ItemId> pages, const engine::Catalogue& catalogue) {
  std::vector<std::string_view> items;
  items.reserve(pages.size());
  for (const ItemId page : pages) items.emplace_back(catalogue[page].name);
  std::ranges::sort(items);
  std::string deepest;
  for (std::size_t first = 0, last = items.size() / 2; last < items.size(); ++first, ++last) {
    const std::string shared(items[first].begin(),
                             std::ranges::mismatch(items[first], items[last]).in1);
    const std::size_t size = shared.rfind('/', shared.find('?')) + 1;
    const std::size_t origin = urls::origin_of(shared).size();
    const bool is_folder = size > origin && shared[origin] == '/';
    if (is_folder && size > deepest.size()) deepest = shared.substr(0, size);
  }
  return deepest == "/" ? "" : deepest;
}

// The busiest of the pages that are most a group's own give its heading. If they have no titles,
// its folder says more than one path.
void give_headings(std::span<IndexPage> pages, const Sources& sources) {
  std::map<ItemId, std::int64_t> groups_with;
  for (const IndexPage& page : pages) {
    for (const ItemId item : page.items) ++groups_with[item];
  }
  std::vector<HeadingChoices> choices;
  for (const IndexPage& page : pages) {
    std::vector<ItemId> own = page.items;
    std::ranges::stable_sort(own, std::greater(), [&](ItemId item) {
      return std::pair(-groups_with.at(item), sources.traffic.counts_of(item).events);
    });
    std::vector<std::string> headings = headings_from(own, sources.sheet);
    const std::string folder = main_folder(own, sources.snapshot.catalogue());
    if (!folder.empty() && sources.sheet.title_of(own.front()).empty()) {
      headings.insert(headings.begin(), shown(folder));
    }
    choices.push_back({page.number, std::move(headings)});
  }
  for (std::size_t at = 0; std::string& heading : distinct_headings(choices)) {
    pages[at++].title = std::move(heading);
  }
}

}  // namespace

bool makes_index_pages(const host::Plugin& plugin) {
  return host::groups_by(plugin, FP_GROUPS_AS_INDEX_PAGES);
}

std::optional<IndexPages> read_index_pages(const Sources& sources) {
  const auto models = models_with(sources, makes_index_pages);
  if (models.empty()) return std::nullopt;
  IndexPages index{models.front(), {}};
  const Json clusters =
      Json::parse(engine::list_clusters(sources.engine, index.model)).at("clusters");
  for (std::size_t number = 0; number < clusters.size(); ++number) {
    IndexPage page{number, "", named_pages(sources, clusters[number].at("members")),
                   number_in(clusters[number], "similarity")};
    if (page.items.size() > 1) index.pages.push_back(std::move(page));
  }
  give_headings(index.pages, sources);
  std::ranges::stable_sort(index.pages, std::greater(), [](const IndexPage& page) {
    return page.similarity * static_cast<double>(page.items.size() - 1);
  });
  return index;
}

Json index_pages_section(Sources& sources) {
  const auto index = read_index_pages(sources);
  if (!index || index->pages.empty()) {
    return missing(index ? "The model found no pages that are read together often enough. More "
                           "events, or looser settings, may find some."
                         : "No fitted model proposes index pages.",
                   command_to_train(sources, makes_index_pages));
  }
  Json rows = Json::array();
  for (const IndexPage& page : index->pages) {
    if (!sources.sheet.has_room()) break;
    Json members = Json::array();
    for (const ItemId item : page.items) {
      if (members.size() < members_shown) members.push_back(sources.sheet.page(item));
    }
    sources.sheet.add_row(rows, {{"number", page.number},
                                 {"title", page.title},
                                 {"size", page.items.size()},
                                 {"pages", std::move(members)}});
  }
  return {{"model", shown(index->model)}, {"total", index->pages.size()}, {"rows", rows}};
}

}  // namespace footpath::report
