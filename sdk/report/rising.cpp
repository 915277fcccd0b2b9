// The pages that have more visitors now than just before. It counts visitors, not views, so that
// no one can raise a page alone.
#include <tsl/robin_map.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "report/period.hpp"
#include "report/sections.hpp"

namespace footpath::report {
namespace {

constexpr double least_deviations = 3;
constexpr std::size_t enough_rises = 3;
constexpr std::size_t rises_shown = 10;

// The last so many minutes of the period, beside as many before them.
struct Window {
  using Visitors = std::array<std::uint64_t, 2>;  // now, and before

  void add_visitor(const store::Timeline& timeline, const Traffic& traffic) {
    std::vector<std::pair<ItemId, std::size_t>> visits;
    for (const store::Event& event : timeline.events()) {
      if (!store::has_time(event.time) || !traffic.is_on_page(event)) continue;
      const std::int64_t age = last - minute_of(event.time);
      if (age >= 0 && age < 2 * length) visits.emplace_back(event.item, age / length);
    }
    std::ranges::sort(visits);
    visits.erase(std::ranges::unique(visits).begin(), visits.end());
    for (const auto& [page, half] : visits) {
      ++visitors[page].at(half);
      ++totals.at(half);
    }
  }

  // How far the page's visitors lean to the later half, in standard deviations: beyond an even
  // split, and beyond those of the rest of the site, whichever is less.
  [[nodiscard]] double deviations(const Visitors& page) const {
    const auto now = static_cast<double>(page[0]);
    const auto both = static_cast<double>(page[0] + page[1]);
    const double beyond_even = (2 * now - both) / std::sqrt(both);
    const auto all = static_cast<double>(totals[0] + totals[1]);
    const double usual = static_cast<double>(totals[0]) / all;
    if (both == all) return beyond_even;
    if (usual == 0 || usual == 1) return 0;
    const double variance = both * usual * (1 - usual) * (all - both) / all;
    return std::min(beyond_even, (now - both * usual) / std::sqrt(variance));
  }

  // The clearest first.
  [[nodiscard]] std::vector<ItemId> rising_pages(const Traffic& traffic) const {
    // Chance alone would give about this among ten times as many pages.
    const double by_chance = std::sqrt(2 * std::log(10 * static_cast<double>(visitors.size()) + 1));
    const double least = std::max(least_deviations, by_chance);
    std::vector<ItemId> pages;
    for (const ItemId page : traffic.pages) {
      const auto found = visitors.find(page);
      if (found != visitors.end() && deviations(found->second) >= least) {
        pages.push_back(page);
      }
    }
    std::ranges::stable_sort(pages, std::greater(),
                             [&](ItemId page) { return deviations(visitors.at(page)); });
    return pages;
  }

  std::int64_t length;
  std::int64_t last;
  tsl::robin_map<ItemId, Visitors> visitors;
  Visitors totals{};
};

// Those that the period holds twice over, the shortest first.
std::vector<Window> count_windows(const Sources& sources) {
  std::vector<Window> windows;
  const std::optional<Period> period = main_period(sources.traffic);
  for (const std::int64_t length : {hour, day, week, 4 * week}) {
    if (period && period->last - period->first + 1 >= 2 * length) {
      windows.push_back({length, period->last});
    }
  }
  if (windows.empty()) return windows;
  for_each_visitor(sources, [&](const store::Owner&, const store::Timeline& timeline) {
    for (Window& window : windows) window.add_visitor(timeline, sources.traffic);
  });
  return windows;
}

}  // namespace

// A quiet site needs a longer window than a busy one, so it takes the shortest that shows enough.
Json rising_section(Sources& sources) {
  const std::vector<Window> windows = count_windows(sources);
  Json rows = Json::array();
  if (windows.empty()) return {{"has_times", !sources.traffic.minutes.empty()}, {"rows", rows}};
  const Window& window = *std::ranges::max_element(windows, {}, [&](const Window& one) {
    return std::min(one.rising_pages(sources.traffic).size(), enough_rises);
  });
  for (const ItemId page : window.rising_pages(sources.traffic)) {
    if (rows.size() == rises_shown) break;
    const auto [now, before] = window.visitors.at(page);
    sources.sheet.add_row(rows, {sources.sheet.page(page), now, before});
  }
  return {{"window", window.length}, {"last", window.last}, {"rows", std::move(rows)}};
}

}  // namespace footpath::report
