// What happened, from one pass over the events as they are stored. Nothing is cleaned away, as it
// is for models, so the figures add up to those of `stats` and `export`.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "engine/site/snapshot.hpp"
#include "error/progress.hpp"
#include "sessions/split.hpp"

namespace footpath::report {

using store::ItemId;

// Stands for all the pages that may not be named: private, hidden, deleted, missing or unpublished.
inline constexpr ItemId other_pages = ItemId::none;

// One page was viewed straight after another.
struct Step {
  ItemId from;
  ItemId to;
  std::uint64_t count;
};

class Traffic {
 public:
  Traffic(const engine::Snapshot& snapshot, Progress& progress);

  struct Minute {
    std::uint64_t events = 0;
    std::uint64_t sessions = 0;  // that began in it
  };

  // After each view comes a step, a repeat or the session's end.
  struct Page {
    std::uint64_t events = 0;
    std::uint64_t repeats = 0;
    std::uint64_t exits = 0;
  };

  [[nodiscard]] bool may_name(ItemId item) const;
  [[nodiscard]] ItemId page_of(ItemId item) const { return may_name(item) ? item : other_pages; }
  // Whether it counts for its page. A search has none, and an impression, a dislike or a
  // return does not make a page busy.
  [[nodiscard]] bool is_on_page(const store::Event& event) const;
  [[nodiscard]] const Page& counts_of(ItemId page) const;
  [[nodiscard]] std::span<const Step> steps_from(ItemId page) const;  // the busiest first
  [[nodiscard]] std::uint64_t times_taken(ItemId from, ItemId to) const;
  // Less those among other pages, which say nothing of a path.
  [[nodiscard]] std::vector<Step> busiest_steps(std::size_t count) const;

  std::uint64_t events = 0;
  std::uint64_t searches = 0;
  std::uint64_t without_interest = 0;
  std::uint64_t sessions = 0;
  std::uint64_t anonymous_sessions = 0;
  std::uint64_t views = 0;
  std::uint64_t steps = 0;
  std::uint64_t users = 0;  // with events
  std::uint64_t silent_users = 0;
  std::uint64_t items = 0;  // less the deleted
  bool only_views = true;
  std::map<std::int64_t, Minute> minutes;          // since 1970, less those ahead of the clock
  std::map<std::uint64_t, std::uint64_t> lengths;  // how many sessions have each number of events
  std::vector<ItemId> pages;                       // those that may be named, the busiest first

 private:
  class StepCounts;

  void find_pages(const engine::Snapshot& snapshot);
  void count_times(const store::Timeline& timeline, const sessions::Split& split);
  void count_pages(const store::Timeline& timeline, const sessions::Split& split,
                   StepCounts& counts);
  void rank(const StepCounts& counts);
  [[nodiscard]] bool is_busier(const Step& a, const Step& b) const;

  const sessions::Rules& rules_;
  // These three are by id.
  std::vector<bool> is_named_;
  std::vector<Page> counts_;
  std::vector<std::uint32_t> ranks_;  // the place in `pages`, which breaks ties
  std::vector<Step> steps_;
};

}  // namespace footpath::report
