// The section on visitor segments. Each is known by the pages that its visitors open more than
// other visitors do, since the site's busiest pages are typical of them all.
#include <tsl/robin_map.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "engine/models/listings.hpp"
#include "report/headings.hpp"
#include "report/markup.hpp"
#include "report/sections.hpp"

namespace footpath::report {
namespace {

constexpr std::size_t traits_shown = 5;

bool clusters_users(const host::Plugin& plugin) {
  return host::groups_users(plugin) && plugin.offers(FP_CLUSTERER);
}

// Some users, and how many of them opened each page.
struct Readers {
  void add(std::span<const ItemId> pages) {
    ++users;
    for (const ItemId page : pages) ++of_page[page];
  }

  double users = 0;
  tsl::robin_map<ItemId, double> of_page;
};

// One for each cluster, and then one for them all.
std::vector<Readers> count_readers(const Sources& sources, const Json& clusters) {
  tsl::robin_map<std::string_view, std::size_t> segment_of;
  for (std::size_t number = 0; number < clusters.size(); ++number) {
    for (const Json& user : clusters[number].at("members")) {
      segment_of[user.get_ref<const std::string&>()] = number;
    }
  }
  std::vector<Readers> readers(clusters.size() + 1);
  for_each_visitor(sources, [&](const store::Owner& owner, const store::Timeline& timeline) {
    const auto segment = segment_of.find(owner.name);
    if (owner.anonymous || segment == segment_of.end()) return;
    std::vector<ItemId> pages;
    for (const store::Event& event : timeline.events()) {
      if (sources.traffic.may_name(event.item) && sources.traffic.is_on_page(event)) {
        pages.push_back(event.item);
      }
    }
    std::ranges::sort(pages);
    pages.erase(std::ranges::unique(pages).begin(), pages.end());
    readers[segment->second].add(pages);
    readers.back().add(pages);
  });
  return readers;
}

// A page, and the shares of a segment's users and of the others who opened it.
struct Trait {
  ItemId page;
  double inside;
  double outside;
};

std::vector<Trait> traits_of(const Readers& segment, const Readers& all,
                             const engine::Catalogue& catalogue) {
  std::vector<Trait> traits;
  for (const auto& [page, count] : segment.of_page) {
    const Trait trait{page, count / segment.users,
                      (all.of_page.at(page) - count) / std::max(all.users - segment.users, 1.0)};
    if (trait.inside > trait.outside) traits.push_back(trait);
  }
  std::ranges::sort(traits, {}, [&](const Trait& trait) {
    return std::pair(trait.outside - trait.inside, std::string_view(catalogue[trait.page].name));
  });
  traits.resize(std::min(traits.size(), traits_shown));
  return traits;
}

struct Segment {
  std::vector<Trait> traits;  // only if most of it are users
  // Those of the traits or, as a model cannot list sessions without a user, its own typical pages.
  std::vector<ItemId> pages;
};

std::vector<Segment> describe_segments(const Sources& sources, const Json& clusters) {
  Overlap overlap;
  for (const Json& cluster : clusters) overlap.add_group(named_pages(sources, cluster["typical"]));
  const std::vector<Readers> readers = count_readers(sources, clusters);
  std::vector<Segment> segments(clusters.size());
  for (std::size_t at = 0; Segment& segment : segments) {
    if (2 * readers[at].users >= number_in(clusters[at], "size")) {
      segment.traits = traits_of(readers[at], readers.back(), sources.snapshot.catalogue());
    }
    for (const Trait& trait : segment.traits) segment.pages.push_back(trait.page);
    if (segment.pages.empty()) {
      segment.pages = overlap.rarest_first(named_pages(sources, clusters[at]["typical"]));
      segment.pages.resize(std::min(segment.pages.size(), traits_shown));
    }
    ++at;
  }
  return segments;
}

std::vector<std::string> names_of(std::span<const Segment> segments, const Sheet& sheet) {
  std::vector<HeadingChoices> choices;
  for (const Segment& segment : segments) {
    std::vector<std::string> headings = headings_from(segment.pages, sheet);
    if (headings.empty()) headings.emplace_back("other pages");
    choices.push_back({choices.size(), std::move(headings)});
  }
  return distinct_headings(choices);
}

// Each is [page], or [page, inside, outside].
Json page_rows(const Segment& segment, Sheet& sheet) {
  Json rows = Json::array();
  for (const ItemId page : segment.pages) rows.push_back(Json::array({sheet.page(page)}));
  for (std::size_t at = 0; const Trait& trait : segment.traits) {
    rows[at].push_back(rounded(trait.inside));
    rows[at++].push_back(rounded(trait.outside));
  }
  return rows;
}

}  // namespace

Json segments_section(Sources& sources) {
  auto models = models_with(sources, clusters_users);
  if (models.empty()) models = models_with(sources, host::groups_users);
  const Json listing =
      models.empty() ? Json() : Json::parse(engine::list_clusters(sources.engine, models.front()));
  const Json& clusters = array_in(listing, "clusters");
  if (clusters.empty()) {
    return missing(models.empty() ? "No fitted model puts visitors into segments."
                                  : "Too few visitors have read enough to be put into segments.",
                   command_to_train(sources, clusters_users));
  }
  const std::vector<Segment> segments = describe_segments(sources, clusters);
  const std::vector<std::string> names = names_of(segments, sources.sheet);
  Json rows = Json::array();
  double visitors = 0;
  for (std::size_t number = 0; number < clusters.size(); ++number) {
    const double size = number_in(clusters[number], "size");
    visitors += size;
    if (!sources.sheet.has_room()) continue;
    sources.sheet.add_row(rows, {{"number", number},
                                 {"name", names[number]},
                                 {"size", size},
                                 {"users", clusters[number].at("members").size()},
                                 {"pages", page_rows(segments[number], sources.sheet)}});
  }
  return {{"model", shown(models.front())},
          {"total", clusters.size()},
          {"visitors", visitors},
          {"rows", rows}};
}

}  // namespace footpath::report
