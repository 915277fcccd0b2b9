// The lines of an order have no sequence, so these hold them out by lot, or all at once.
#include <algorithm>
#include <footpath/orders.hpp>

#include "evaluate/protocols/protocol.hpp"

namespace footpath::evaluate {
namespace {

constexpr std::uint64_t items_in_cart = 3;

std::vector<fp::Event> basket_of(fp::Session session) {
  std::vector<fp::Event> events;
  for (const std::uint32_t item : fp::shuffled_basket(session, fp::Random(session.index()))) {
    events.push_back(fp::listed_event(item, events.size()));
  }
  return events;
}

std::vector<Cut> cart_and_rest(std::uint64_t length) {
  if (length < 2) return {};
  const std::uint64_t shown = std::min(items_in_cart, length - 1);
  return {{shown, length - shown}};
}

std::vector<Cut> all_at_once(std::uint64_t length) {
  if (length == 0) return {};
  return {{0, length}};
}

}  // namespace

Protocol cart_protocol() {
  return {.name = "cart",
          .k = 10,
          .keep_seen = false,
          .cuts = cart_and_rest,
          .events = basket_of,
          .needs = "two different items or more"};
}

Protocol next_order_protocol() {
  return {.name = "next-order",
          .k = 10,
          .cuts = all_at_once,
          .events =
              [](fp::Session session) {
                return session.user() == FP_NONE ? std::vector<fp::Event>() : basket_of(session);
              },
          .needs_history = true,
          .needs = "a user"};
}

bool is_mostly_orders(fp::Sessions sessions) {
  std::uint64_t lines = 0;
  for (const fp::Session session : sessions) {
    lines += session.size() > 1 && fp::is_order(session) ? session.size() : 0;
  }
  return lines > sessions.event_count() / 2;
}

}  // namespace footpath::evaluate
