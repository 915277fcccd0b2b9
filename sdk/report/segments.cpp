// The section on visitor segments. Each is known by the pages that its visitors open more than
// other visitors do, since the site's busiest pages are typical of them all.
#include <tsl/robin_map.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "engine/models/listings.hpp"
#include "engine/serving/profiles.hpp"
#include "report/headings.hpp"
#include "report/markup.hpp"
#include "report/sections.hpp"

namespace footpath::report {
namespace {

constexpr std::size_t traits_shown = 5;

bool clusters_users(const host::Plugin& plugin) {
  return host::groups_users(plugin) && plugin.offers(FP_CLUSTERER);
}

// Some visitors, and how many of them opened each page.
struct Readers {
  void add(std::span<const ItemId> pages, double weight) {
    visitors += weight;
    for (const ItemId page : pages) of_page[page] += weight;
  }

  double visitors = 0;
  tsl::robin_map<ItemId, double> of_page;
};

std::vector<ItemId> pages_opened(const store::Timeline& timeline, const Traffic& traffic) {
  std::vector<ItemId> pages;
  for (const store::Event& event : timeline.events()) {
    if (traffic.may_name(event.item) && traffic.is_on_page(event)) pages.push_back(event.item);
  }
  std::ranges::sort(pages);
  pages.erase(std::ranges::unique(pages).begin(), pages.end());
  return pages;
}

// A model cannot list its sessions without a user, so it is asked about a sample of them.
class SessionSample {
 public:
  void offer(const std::string& session, std::vector<ItemId> pages) {
    if (pages.size() < fewest_pages) return;
    sessions_[{store::page_mark(session), session}] = std::move(pages);
    if (sessions_.size() > most_sessions) sessions_.erase(std::prev(sessions_.end()));
  }

  // The pages of each session, by segment.
  std::map<std::size_t, std::vector<std::span<const ItemId>>> by_segment(
      engine::Engine& engine, const std::string& model) const {
    std::map<std::size_t, std::vector<std::span<const ItemId>>> segments;
    if (!engine::Serving::Lease(engine.serving).model(model).model().loaded().can_assign()) {
      return segments;
    }
    for (const auto& [key, pages] : sessions_) {
      const Json answer =
          Json::parse(engine::segment(engine, {.model = model, .session_id = key.second}));
      if (!answer.at("segment").is_null()) segments[answer.at("segment")].emplace_back(pages);
    }
    return segments;
  }

 private:
  static constexpr std::size_t most_sessions = 5000;
  static constexpr std::size_t fewest_pages = 3;  // as segments are fitted, by default

  std::map<std::pair<std::uint32_t, std::string>, std::vector<ItemId>> sessions_;  // by hash
};

double unlisted_members(const Json& cluster) {
  return number_in(cluster, "size") - static_cast<double>(cluster.at("members").size());
}

// One for each cluster, and then one for them all.
std::vector<Readers> count_readers(const Sources& sources, const std::string& model,
                                   const Json& clusters) {
  tsl::robin_map<std::string_view, std::size_t> segment_of;
  for (std::size_t number = 0; number < clusters.size(); ++number) {
    for (const Json& user : clusters[number].at("members")) {
      segment_of[user.get_ref<const std::string&>()] = number;
    }
  }
  std::vector<Readers> readers(clusters.size() + 1);
  const auto add = [&](std::size_t segment, std::span<const ItemId> pages, double weight) {
    readers[segment].add(pages, weight);
    readers.back().add(pages, weight);
  };
  SessionSample sample;
  for_each_visitor(sources, [&](const store::Owner& owner, const store::Timeline& timeline) {
    if (owner.anonymous) {
      sample.offer(owner.name, pages_opened(timeline, sources.traffic));
    } else if (const auto segment = segment_of.find(owner.name); segment != segment_of.end()) {
      add(segment->second, pages_opened(timeline, sources.traffic), 1);
    }
  });
  for (const auto& [segment, sessions] : sample.by_segment(sources.engine, model)) {
    if (segment >= clusters.size() || unlisted_members(clusters[segment]) == 0) continue;
    const double weight =
        unlisted_members(clusters[segment]) / static_cast<double>(sessions.size());
    for (const auto pages : sessions) add(segment, pages, weight);
  }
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
    const Trait trait{
        page, count / segment.visitors,
        (all.of_page.at(page) - count) / std::max(all.visitors - segment.visitors, 1.0)};
    if (trait.inside > trait.outside) traits.push_back(trait);
  }
  std::ranges::sort(traits, {}, [&](const Trait& trait) {
    return std::pair(trait.outside - trait.inside, std::string_view(catalogue[trait.page].name));
  });
  traits.resize(std::min(traits.size(), traits_shown));
  return traits;
}

struct Segment {
  std::vector<Trait> traits;
  std::vector<ItemId> pages;  // those of the traits or, if it has none, the model's typical ones
};

std::vector<Segment> describe_segments(const Sources& sources, const std::string& model,
                                       const Json& clusters) {
  const std::vector<Readers> readers = count_readers(sources, model, clusters);
  std::vector<Segment> segments(clusters.size());
  for (std::size_t at = 0; Segment& segment : segments) {
    segment.traits = traits_of(readers[at], readers.back(), sources.snapshot.catalogue());
    for (const Trait& trait : segment.traits) segment.pages.push_back(trait.page);
    if (segment.pages.empty()) segment.pages = named_pages(sources, clusters[at].at("typical"));
    segment.pages.resize(std::min(segment.pages.size(), traits_shown));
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
  const std::vector<Segment> segments = describe_segments(sources, models.front(), clusters);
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
                                 {"pages", page_rows(segments[number], sources.sheet)}});
  }
  return {{"model", shown(models.front())},
          {"total", clusters.size()},
          {"visitors", visitors},
          {"is_sampled", std::ranges::any_of(
                             clusters, [](const Json& one) { return unlisted_members(one) > 0; })},
          {"rows", rows}};
}

}  // namespace footpath::report
