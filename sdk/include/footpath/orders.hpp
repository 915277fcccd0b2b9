// Orders: the purchases of one session. Their sequence is the shop's, and not the buyer's.
#pragma once

#include <cstdint>
#include <footpath/data.hpp>
#include <footpath/random.hpp>
#include <unordered_set>
#include <vector>

namespace fp {

inline std::size_t purchase_count(Session session) {
  std::size_t count = 0;
  for (std::size_t at = 0; at < session.size(); ++at) {
    count += session.type(at) == FP_TYPE_PURCHASE ? 1 : 0;
  }
  return count;
}

inline bool is_order(Session session) {
  return !session.empty() && purchase_count(session) == session.size();
}

inline bool ends_in_purchase(Session session) {
  return !session.empty() && session.type(session.size() - 1) == FP_TYPE_PURCHASE;
}

// What was bought in a session or, if nothing was, all its items: each once, in a random order.
inline std::vector<std::uint32_t> shuffled_basket(Session session, Random random) {
  const bool has_purchases = purchase_count(session) > 0;
  std::unordered_set<std::uint32_t> met;
  std::vector<std::uint32_t> items;
  for (std::size_t at = 0; at < session.size(); ++at) {
    if (has_purchases && session.type(at) != FP_TYPE_PURCHASE) continue;
    if (met.insert(session.items()[at]).second) items.push_back(session.items()[at]);
  }
  random.shuffle(items);
  return items;
}

// An item as a query lists it in its own session: with no time, type or weight.
inline Event listed_event(std::uint32_t item, std::size_t place) {
  return {.time = (2 * FP_FIRST_TIME) + static_cast<std::int64_t>(place), .item = item};
}

}  // namespace fp
