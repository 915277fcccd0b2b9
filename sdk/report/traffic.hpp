// Everything that the report counts in the events, from one pass over them.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "engine/site/snapshot.hpp"
#include "error/progress.hpp"

namespace footpath::report {

using store::ItemId;

// One page was viewed straight after another.
struct Step {
  ItemId from;
  ItemId to;
  std::uint64_t count;

  bool operator==(const Step&) const = default;
};

// The totals and the times count what `stats` does. Views and steps leave out reloads, and pages
// that are not served.
struct Traffic {
  Traffic(const engine::Snapshot& snapshot, Progress& progress);

  struct Minute {
    std::uint64_t events = 0;
    std::uint64_t sessions = 0;  // that began in it
  };

  [[nodiscard]] std::uint64_t views_of(ItemId page) const;
  [[nodiscard]] std::span<const Step> steps_from(ItemId page) const;  // the busiest first
  [[nodiscard]] std::vector<Step> busiest_steps(std::size_t count) const;

  std::uint64_t events = 0;
  std::uint64_t sessions = 0;
  std::uint64_t users = 0;
  bool only_views = true;
  std::map<std::int64_t, Minute> minutes;          // since 1970
  std::map<std::uint64_t, std::uint64_t> lengths;  // how many sessions have each number of events
  std::vector<ItemId> pages;                       // those served, the busiest first

 private:
  void count_events(const store::Timeline& timeline, const sessions::Rules& rules);
  [[nodiscard]] bool is_busier(const Step& a, const Step& b) const;

  std::vector<std::uint64_t> views_;  // by id
  std::vector<std::uint32_t> ranks_;  // by id: the place in `pages`, which breaks ties
  std::vector<Step> steps_;
};

}  // namespace footpath::report
