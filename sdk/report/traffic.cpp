#include "report/traffic.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <tuple>

#include "platform/clock.hpp"
#include "report/period.hpp"
#include "store/events.hpp"
#include "store/users.hpp"

namespace footpath::report {
namespace {

constexpr std::size_t owners_per_step = 4096;

std::size_t index_of(ItemId item) { return static_cast<std::size_t>(item); }

}  // namespace

// The table takes a hash's low bits, and those of a pair of ids hold only the second.
struct StepHash {
  std::size_t operator()(const std::pair<ItemId, ItemId>& pair) const {
    return ((index_of(pair.first) << 32U | index_of(pair.second)) * 0x9E3779B97F4A7C15) >> 32U;
  }
};

class Traffic::StepCounts
    : public tsl::robin_map<std::pair<ItemId, ItemId>, std::uint64_t, StepHash> {};

Traffic::Traffic(const engine::Snapshot& snapshot, Progress& progress)
    : silent_users(static_cast<std::uint64_t>(store::count_silent_users(snapshot.db()))),
      rules_(snapshot.rules().sessions) {
  find_pages(snapshot);
  StepCounts counts;
  std::size_t owners = 0;
  const auto count = [&](const store::Owner& owner, const store::Timeline& timeline) {
    if (owners++ % owners_per_step == 0) progress.step("reading events", events, 0);
    users += owner.anonymous ? 0 : 1;
    const sessions::Split split = sessions::split(timeline, rules_);
    anonymous_sessions += owner.anonymous ? split.count : 0;
    count_times(timeline, split);
    count_pages(timeline, split, counts);
  };
  store::for_each_timeline(snapshot.db(), snapshot.revisions().sequence, count);
  rank(counts);
}

// A page that is merely never recommended, such as a checkout or an expired story, is no secret.
void Traffic::find_pages(const engine::Snapshot& snapshot) {
  const engine::Catalogue& catalogue = snapshot.catalogue();
  pages = catalogue.by_name();
  is_named_.resize(pages.empty() ? 1 : index_of(std::ranges::max(pages)) + 1);
  counts_.resize(is_named_.size());
  const std::int64_t now = clock_time();
  store::for_each_item(snapshot.db(), 0, [&](const store::ItemRow& row) {
    items += row.deleted ? 0 : 1;
    is_named_.at(index_of(row.id)) =
        catalogue.may_name(row.id) && !row.withdrawn && row.dates.published <= now;
  });
  std::erase_if(pages, [&](ItemId page) { return !may_name(page); });
}

void Traffic::count_times(const store::Timeline& timeline, const sessions::Split& split) {
  std::vector<std::uint64_t> sizes(split.count);
  const std::int64_t horizon = clock_horizon();
  for (std::size_t at = 0; const store::Event& event : timeline.events()) {
    const bool begins = sizes[split.session_of[at++]]++ == 0;
    if (!store::has_time(event.time) || event.time > horizon) continue;
    Minute& minute = minutes[minute_of(event.time)];
    ++minute.events;
    minute.sessions += begins ? 1 : 0;
  }
  for (const std::uint64_t size : sizes) ++lengths[size];
  events += timeline.events().size();
  sessions += split.count;
}

void Traffic::count_pages(const store::Timeline& timeline, const sessions::Split& split,
                          StepCounts& counts) {
  std::vector<ItemId> last_viewed(split.count, ItemId::none);
  for (std::size_t at = 0; const store::Event& event : timeline.events()) {
    ItemId& last = last_viewed[split.session_of[at++]];
    only_views = only_views && event.type == store::TypeId::view;
    if (!is_on_page(event)) {
      ++(event.item == ItemId::none ? searches : without_interest);
      continue;
    }
    Page& page = counts_[index_of(page_of(event.item))];
    ++page.events;
    // No one goes from one line of an order to the next.
    if (rules_.type(event.type).meaning != sessions::Meaning::view) continue;
    ++views;
    if (last == event.item) {
      ++page.repeats;
    } else if (last != ItemId::none) {
      ++counts[{page_of(last), page_of(event.item)}];
    }
    last = event.item;
  }
  for (const ItemId last : last_viewed) {
    if (last != ItemId::none) ++counts_[index_of(page_of(last))].exits;
  }
}

void Traffic::rank(const StepCounts& counts) {
  std::ranges::stable_sort(pages, std::greater(),
                           [&](ItemId page) { return counts_of(page).events; });
  ranks_.assign(counts_.size(), UINT32_MAX);
  for (std::uint32_t place = 0; place < pages.size(); ++place) {
    ranks_[index_of(pages[place])] = place;
  }
  steps_.reserve(counts.size());
  for (const auto& [pair, count] : counts) {
    steps_.push_back({pair.first, pair.second, count});
    steps += count;
  }
  std::ranges::sort(steps_, [&](const Step& a, const Step& b) {
    return a.from != b.from ? a.from < b.from : is_busier(a, b);
  });
}

bool Traffic::is_busier(const Step& a, const Step& b) const {
  return std::tuple(b.count, ranks_[index_of(a.from)], ranks_[index_of(a.to)]) <
         std::tuple(a.count, ranks_[index_of(b.from)], ranks_[index_of(b.to)]);
}

std::uint64_t Traffic::times_taken(ItemId from, ItemId to) const {
  const auto onward = steps_from(from);
  const auto step = std::ranges::find(onward, to, &Step::to);
  return step == onward.end() ? 0 : step->count;
}

bool Traffic::may_name(ItemId item) const {
  return index_of(item) < is_named_.size() && is_named_[index_of(item)];
}

bool Traffic::is_on_page(const store::Event& event) const {
  return event.item != ItemId::none &&
         rules_.type(event.type).meaning <= sessions::Meaning::purchase;
}

const Traffic::Page& Traffic::counts_of(ItemId page) const {
  return counts_[index_of(page_of(page))];
}

std::span<const Step> Traffic::steps_from(ItemId page) const {
  return std::span(std::ranges::lower_bound(steps_, page, {}, &Step::from),
                   std::ranges::upper_bound(steps_, page, {}, &Step::from));
}

std::vector<Step> Traffic::busiest_steps(std::size_t count) const {
  const auto is_among_others = [](const Step& step) {
    return step.from == other_pages && step.to == other_pages;
  };
  std::vector<Step> busiest(std::min(count + 1, steps_.size()));
  std::partial_sort_copy(steps_.begin(), steps_.end(), busiest.begin(), busiest.end(),
                         [&](const Step& a, const Step& b) { return is_busier(a, b); });
  std::erase_if(busiest, is_among_others);
  busiest.resize(std::min(count, busiest.size()));
  return busiest;
}

}  // namespace footpath::report
