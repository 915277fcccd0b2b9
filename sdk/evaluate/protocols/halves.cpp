// Pino's protocol: five pages for a session's second half, given its first.
#include <algorithm>
#include <utility>

#include "evaluate/protocols/protocol.hpp"

namespace footpath::evaluate {
namespace {

constexpr std::uint64_t rarest_one_in = 1000;  // sessions
constexpr std::size_t least_pages = 4;

// Calls visit(session, events) with the events that are the first views of their items.
template <class Visit>
void for_each_first_views(const fp_view& view, const Visit& visit) {
  const fp_sessions& sessions = *view.sessions;
  std::vector<std::uint32_t> last_seen_in(view.item_count, FP_NONE);
  std::vector<std::uint64_t> events;
  for (std::uint32_t session = 0; session < sessions.count; ++session) {
    events.clear();
    for (auto at = sessions.starts[session]; at < sessions.starts[session + 1]; ++at) {
      if (std::exchange(last_seen_in[sessions.items[at]], session) != session) events.push_back(at);
    }
    visit(session, events);
  }
}

fp::SessionBuilder without_repeats_and_rarities(const fp_view& view) {
  const fp_sessions& all = *view.sessions;
  std::vector<std::uint64_t> support(view.item_count);
  for_each_first_views(view, [&](std::uint32_t, const std::vector<std::uint64_t>& events) {
    for (const std::uint64_t at : events) ++support[all.items[at]];
  });
  fp::SessionBuilder kept;
  for_each_first_views(view, [&](std::uint32_t session, std::vector<std::uint64_t>& events) {
    std::erase_if(events,
                  [&](auto at) { return support[all.items[at]] * rarest_one_in < all.count; });
    if (events.size() < least_pages) return;
    for (const std::uint64_t at : events) kept.add(fp::event_at(all, at));
    kept.end_session(all.users[session]);
  });
  return kept;
}

std::vector<Cut> in_the_middle(std::uint64_t length) {
  return {{length / 2, length - (length / 2)}};
}

}  // namespace

Protocol halves_protocol() {
  return {.name = "halves",
          .k = 5,
          .keep_seen = false,
          .fallback = false,
          .clean = without_repeats_and_rarities,
          .cuts = in_the_middle,
          .needs = "four different items or more, each in at least 0.1% of all sessions"};
}

}  // namespace footpath::evaluate
