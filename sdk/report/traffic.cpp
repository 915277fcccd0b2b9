#include "report/traffic.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <chrono>
#include <tuple>

#include "platform/clock.hpp"
#include "sessions/split.hpp"
#include "store/events.hpp"

namespace footpath::report {
namespace {

constexpr std::size_t owners_per_step = 4096;

std::size_t index_of(ItemId item) { return static_cast<std::size_t>(item); }

// The table takes a hash's low bits, and those of a pair of ids hold only the second.
struct PairHash {
  std::size_t operator()(const std::pair<ItemId, ItemId>& pair) const {
    return ((index_of(pair.first) << 32U | index_of(pair.second)) * 0x9E3779B97F4A7C15) >> 32U;
  }
};

}  // namespace

Traffic::Traffic(const engine::Snapshot& snapshot, Progress& progress) {
  const engine::Catalogue& catalogue = snapshot.catalogue();
  const sessions::Rules& rules = snapshot.rules().sessions;
  pages = catalogue.by_name();
  views_.resize(pages.empty() ? 0 : index_of(std::ranges::max(pages)) + 1);
  std::erase_if(pages, [&](ItemId page) { return !catalogue[page].servable; });

  tsl::robin_map<std::pair<ItemId, ItemId>, std::uint64_t, PairHash> steps;
  const auto count_steps = [&](const sessions::Session& visit) {
    ItemId previous = ItemId::none;
    for (const sessions::PageView& view : visit.views) {
      const ItemId page = catalogue[view.item].servable ? view.item : ItemId::none;
      if (page != ItemId::none) {
        ++views_[index_of(page)];
        if (previous != ItemId::none && previous != page) ++steps[{previous, page}];
      }
      previous = page;
    }
  };
  std::size_t owners = 0;
  store::for_each_timeline(snapshot.db(), snapshot.revisions().sequence,
                           [&](const store::Owner& owner, const store::Timeline& timeline) {
                             if (owners++ % owners_per_step == 0)
                               progress.step("reading events", events, 0);
                             users += owner.anonymous ? 0 : 1;
                             count_events(timeline, rules);
                             std::ranges::for_each(
                                 sessions::sessions_for_query(timeline, rules, catalogue.pages()),
                                 count_steps);
                           });

  std::ranges::stable_sort(pages, std::greater(), [&](ItemId page) { return views_of(page); });
  ranks_.resize(views_.size());
  for (std::uint32_t rank = 0; rank < pages.size(); ++rank) ranks_[index_of(pages[rank])] = rank;
  steps_.reserve(steps.size());
  for (const auto& [pair, count] : steps) steps_.push_back({pair.first, pair.second, count});
  std::ranges::sort(steps_, [&](const Step& a, const Step& b) {
    return a.from != b.from ? a.from < b.from : is_busier(a, b);
  });
}

void Traffic::count_events(const store::Timeline& timeline, const sessions::Rules& rules) {
  const sessions::Split split = sessions::split(timeline, rules);
  std::vector<std::uint64_t> sizes(split.count);
  const std::int64_t horizon = clock_horizon();
  for (std::size_t at = 0; at < timeline.events().size(); ++at) {
    const store::Event& event = timeline.events()[at];
    const bool begins = sizes[split.session_of[at]]++ == 0;
    only_views = only_views && event.type == store::TypeId::view;
    if (!store::has_time(event.time) || event.time > horizon) continue;
    Minute& minute =
        minutes[floor<std::chrono::minutes>(std::chrono::milliseconds(event.time)).count()];
    ++minute.events;
    minute.sessions += begins ? 1 : 0;
  }
  for (const std::uint64_t size : sizes) ++lengths[size];
  events += timeline.events().size();
  sessions += split.count;
}

bool Traffic::is_busier(const Step& a, const Step& b) const {
  return std::tuple(b.count, ranks_[index_of(a.from)], ranks_[index_of(a.to)]) <
         std::tuple(a.count, ranks_[index_of(b.from)], ranks_[index_of(b.to)]);
}

std::uint64_t Traffic::views_of(ItemId page) const {
  return index_of(page) < views_.size() ? views_[index_of(page)] : 0;
}

std::span<const Step> Traffic::steps_from(ItemId page) const {
  return std::span(std::ranges::lower_bound(steps_, page, {}, &Step::from),
                   std::ranges::upper_bound(steps_, page, {}, &Step::from));
}

std::vector<Step> Traffic::busiest_steps(std::size_t count) const {
  std::vector<Step> busiest(std::min(count, steps_.size()));
  std::partial_sort_copy(steps_.begin(), steps_.end(), busiest.begin(), busiest.end(),
                         [&](const Step& a, const Step& b) { return is_busier(a, b); });
  return busiest;
}

}  // namespace footpath::report
