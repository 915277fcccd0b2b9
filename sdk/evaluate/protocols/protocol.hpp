// A protocol says which sessions count, and what is asked of each one that is held out.
#pragma once

#include <cstdint>
#include <vector>

#include "host/view.hpp"

namespace footpath::evaluate {

// A session's first `shown` views are given, and the `wanted` after them are the right answers.
struct Cut {
  std::uint64_t shown;
  std::uint64_t wanted;
};

struct Protocol {
  const char* name;
  // How it asks, unless the caller says otherwise.
  std::uint32_t k = 20;
  bool keep_seen = true;
  bool fallback = true;
  // Cleans all sessions before they are split. Null takes them as they are.
  fp::SessionBuilder (*clean)(const fp_view& view);
  // Null for a replay, which asks in order of time and not session by session.
  std::vector<Cut> (*cuts)(std::uint64_t session_length);
  // What the cuts go by. By default it is the session as it happened.
  std::vector<fp::Event> (*events)(fp::Session session) = [](fp::Session session) {
    std::vector<fp::Event> all(session.size());
    for (std::size_t at = 0; at < all.size(); ++at) all[at] = session[at];
    return all;
  };
  bool needs_history = false;
  const char* needs = "two views or more";  // of a session that is asked about, for messages

  [[nodiscard]] bool replays() const { return cuts == nullptr; }
};

Protocol replay_protocol();
Protocol next_item_protocol();
Protocol last_item_protocol();
Protocol halves_protocol();
Protocol cart_protocol();
Protocol next_order_protocol();

// Whether most events are lines of orders, whose sequence a replay would take for the buyer's.
bool is_mostly_orders(fp::Sessions sessions);

}  // namespace footpath::evaluate
