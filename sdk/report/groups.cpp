// The sections on index pages and on visitor segments.
#include "report/groups.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "engine/models/listings.hpp"
#include "report/markup.hpp"
#include "urls/hosts.hpp"

namespace footpath::report {
namespace {

constexpr std::size_t members_shown = 30;
constexpr std::size_t typical_shown = 5;

bool clusters_users(const host::Plugin& plugin) {
  return host::groups_users(plugin) && plugin.offers(FP_CLUSTERER);
}

Json clusters_of(const Sources& sources, const std::string& model) {
  return Json::parse(engine::list_clusters(sources.engine, model));
}

Json page_numbers(std::span<const std::string> items, std::size_t most, Sheet& sheet) {
  Json numbers = Json::array();
  for (const std::string& item : items.first(std::min(items.size(), most))) {
    numbers.push_back(sheet.page(item));
  }
  return numbers;
}

// The deepest folder that holds most of the items, such as "/docs/api/", or "".
std::string main_folder(std::vector<std::string> items) {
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

// A group takes the title of its busiest page. Failing that, its folder says more than one path.
IndexPage index_page(std::size_t number, const Json& cluster, const Sources& sources) {
  IndexPage page{number, "", cluster.at("members"), number_in(cluster, "similarity")};
  const auto views = [&](const std::string& item) {
    return sources.traffic.views_of(sources.snapshot.catalogue().find(item));
  };
  const std::string& busiest = *std::ranges::max_element(page.items, {}, views);
  page.title = sources.sheet.title_of(busiest);
  if (page.title.empty()) page.title = main_folder(page.items);
  page.title = shown(page.title.empty() ? busiest : page.title);
  return page;
}

}  // namespace

bool makes_index_pages(const host::Plugin& plugin) {
  return host::groups_by(plugin, FP_GROUPS_AS_INDEX_PAGES);
}

std::optional<IndexPages> read_index_pages(const Sources& sources) {
  const auto models = models_with(sources, makes_index_pages);
  if (models.empty()) return std::nullopt;
  IndexPages index{models.front(), {}};
  const Json clusters = clusters_of(sources, index.model).at("clusters");
  for (std::size_t number = 0; number < clusters.size(); ++number) {
    if (clusters[number].at("members").size() < 2) continue;
    index.pages.push_back(index_page(number, clusters[number], sources));
  }
  std::ranges::stable_sort(index.pages, std::greater(), [](const IndexPage& page) {
    return page.similarity * static_cast<double>(page.items.size() - 1);
  });
  return index;
}

std::string segment_model(const Sources& sources) {
  auto models = models_with(sources, clusters_users);
  if (models.empty()) models = models_with(sources, host::groups_users);
  return models.empty() ? "" : models.front();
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
    sources.sheet.add_row(rows,
                          {{"number", page.number},
                           {"title", page.title},
                           {"size", page.items.size()},
                           {"similarity", rounded(page.similarity)},
                           {"pages", page_numbers(page.items, members_shown, sources.sheet)}});
  }
  return {{"model", shown(index->model)}, {"total", index->pages.size()}, {"rows", rows}};
}

Json segments_section(Sources& sources) {
  const std::string model = segment_model(sources);
  const Json listing = model.empty() ? Json() : clusters_of(sources, model);
  const Json& clusters = array_in(listing, "clusters");
  if (clusters.empty()) {
    return missing(model.empty() ? "No fitted model puts visitors into segments."
                                 : "Too few visitors have read enough to be put into segments.",
                   command_to_train(sources, clusters_users));
  }
  Json rows = Json::array();
  double visitors = 0;
  for (std::size_t number = 0; number < clusters.size(); ++number) {
    const double size = number_in(clusters[number], "size");
    visitors += size;
    if (!sources.sheet.has_room()) continue;
    const std::vector<std::string> typical = clusters[number].at("typical");
    sources.sheet.add_row(rows, {{"number", number},
                                 {"size", size},
                                 {"pages", page_numbers(typical, typical_shown, sources.sheet)}});
  }
  return {{"model", shown(model)},
          {"total", clusters.size()},
          {"visitors", visitors},
          {"davies_bouldin", number_in(listing.at("quality"), "davies_bouldin")},
          {"rows", rows}};
}

}  // namespace footpath::report
