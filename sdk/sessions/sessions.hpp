// An owner's sessions as models see them: cleaned, and with a weight on each view.
#pragma once

#include <compare>
#include <cstdint>
#include <footpath/data.hpp>
#include <span>
#include <string>
#include <vector>

#include "sessions/rules.hpp"
#include "store/timeline.hpp"

namespace footpath::sessions {

// What cleaning needs to know of an item that was seen in a log.
struct PageFacts {
  std::uint32_t mark = 0;  // store::page_mark()
  bool noise = false;
};

inline PageFacts facts_of(std::span<const PageFacts> pages, store::ItemId item) {
  const auto index = static_cast<std::size_t>(item);
  return index < pages.size() ? pages[index] : PageFacts{};
}

struct PageView {
  std::int64_t time = 0;
  store::ItemId item = store::ItemId::none;
  float weight = 1;
  std::uint32_t bytes = 0;
  std::uint32_t type = FP_TYPE_VIEW;

  // As plugins see it.
  [[nodiscard]] fp::Event numbered(std::uint32_t number) const {
    return {time, number, weight, bytes, type};
  }
  auto operator<=>(const PageView&) const = default;
};

// It has a view or a search.
struct Session {
  std::int64_t end = 0;  // the time of the last of them
  std::vector<PageView> views;
  std::vector<std::string> searches;
  std::uint32_t given = 0;  // as TimelineEvent::session

  auto operator<=>(const Session&) const = default;
};

// In both, `pages` are by ItemId, and sessions come in the order in which they end. They hold
// the events of these types that show interest, and that no later event cancels.

// Leaves out only the refused items, which are sorted, and a log's noise and reloads: a user is
// served whatever their session looks like.
std::vector<Session> sessions_for_query(const store::Timeline& timeline, const Rules& rules,
                                        std::span<const PageFacts> pages,
                                        std::span<const store::ItemId> refused = {},
                                        const TypeChoice& types = {});

// Applies every rule but min_support, which needs all the data. Each session has a view. The
// timeline is all of an owner's, so it tells what they have refused.
std::vector<Session> sessions_for_fitting(const store::Timeline& timeline, const Rules& rules,
                                          std::span<const PageFacts> pages,
                                          const TypeChoice& types);

}  // namespace footpath::sessions
