#include "auto/holdout.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

namespace footpath::blend {
namespace {

constexpr std::uint32_t kBuyers = 50;
constexpr std::uint32_t kOrderLines = 8;

fp_view view_of(const fp_sessions* sessions, std::uint32_t items, std::uint32_t users) {
  return {.size = sizeof(fp_view),
          .item_count = items,
          .user_count = users,
          .sessions = sessions,
          .registration = [](const fp_view*, std::uint32_t) { return ""; }};
}

// Each buyer orders the same items every day, in ascending order and `step` milliseconds apart.
// Gives how many held-out queries show them in another order.
int count_shuffled_queries(std::int64_t step) {
  fp::SessionBuilder orders;
  for (std::int64_t day = 0; day < 10; ++day) {
    for (std::uint32_t buyer = 0; buyer < kBuyers; ++buyer) {
      const std::int64_t start = 1'700'000'000'000 + (day * 86'400'000) + (buyer * 60'000L);
      for (std::uint32_t item = 0; item < kOrderLines; ++item) {
        orders.add({.time = start + (item * step), .item = item, .weight = 5});
      }
      orders.end_session(buyer);
    }
  }
  const fp_view view = view_of(orders.raw(), kOrderLines, kBuyers);
  Holdout holdout(fp::View(&view), 1);
  const Split split = holdout.next_split(1000);
  int shuffled = 0;
  PosedQuery posed;
  for (const HeldOutQuery& query : split.queries) {
    if (query.at == 0) continue;
    holdout.pose(query, posed);
    const fp::Sessions shown = posed.query().visits();
    const fp::Session live = shown[shown.size() - 1];
    std::vector<std::uint32_t> items(live.items().begin(), live.items().end());
    items.insert(items.end(), posed.future().begin(), posed.future().end());
    EXPECT_THAT(items, testing::UnorderedElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
    if (std::ranges::is_sorted(items)) continue;
    ++shuffled;
    EXPECT_EQ(posed.right().size(), kOrderLines - live.size());
    EXPECT_EQ(live.user(), FP_NONE);
    EXPECT_THAT(live.weights(), testing::Each(1));
  }
  return shuffled;
}

TEST(HeldOutOrders, AreAskedAsCartsInAnyOrderWithAllTheRestRight) {
  EXPECT_GT(count_shuffled_queries(0), 20);
}

TEST(HeldOutQueries, SomeShowNoHistoryThoughEveryUserHasOne) {
  constexpr std::uint32_t kUsers = 500;
  constexpr std::uint32_t kItems = 1000;
  fp::Random random(1);
  fp::SessionBuilder sessions;
  for (std::uint32_t session = 0; session < 10 * kUsers; ++session) {
    const std::int64_t start = 1'700'000'000'000 + (session * 600'000L);
    for (std::int64_t at = 0; at < 5; ++at) sessions.add({start + at, random.below(kItems)});
    sessions.end_session(session % kUsers);
  }
  const fp_view view = view_of(sessions.raw(), kItems, kUsers);
  Holdout holdout(fp::View(&view), 1);
  const Split split = holdout.next_split(2000);
  PosedQuery posed;
  const auto anonymous = std::ranges::count_if(split.queries, [&](const HeldOutQuery& query) {
    holdout.pose(query, posed);
    return posed.query().visits().size() == 1 && posed.query().live().user() == FP_NONE;
  });
  EXPECT_GT(anonymous, 20);
  EXPECT_LT(anonymous, std::ssize(split.queries) / 10);
}

TEST(HeldOutOrders, EventsAtDifferentTimesKeepTheirOrder) {
  EXPECT_EQ(count_shuffled_queries(1000), 0);
}

}  // namespace
}  // namespace footpath::blend
