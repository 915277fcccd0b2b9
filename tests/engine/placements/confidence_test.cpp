// Simulated experiments, looked at every day. docs/benchmarks/placements.md states their figures.
#include "engine/placements/confidence.hpp"

#include <gtest/gtest.h>

#include <array>
#include <footpath/random.hpp>

namespace test {
namespace {

struct Traffic {
  int users;
  int days;
  double lift;
};

// The first winner that a daily look names. Users arrive evenly over the days. One in twenty is
// heavy: they see 20 lists on every later day, and click more. The others see one list, and one
// more on one later day in ten. Each has a click rate of their own.
std::optional<std::size_t> first_winner(Traffic traffic, fp::Random random) {
  struct User {
    std::size_t arm;
    bool is_heavy;
    double rate;
    footpath::store::Counts counts;
  };
  std::vector<User> users;
  for (int day = 0; day < traffic.days; ++day) {
    for (int arrived = 0; arrived < traffic.users / traffic.days; ++arrived) {
      const std::size_t arm = random.below(2);
      const bool is_heavy = random.below(20) == 0;
      users.push_back(
          {arm, is_heavy,
           (is_heavy ? 0.8 : 0.38) * random.uniform() * (arm == 1 ? 1 + traffic.lift : 1)});
    }
    std::array<footpath::store::ArmTotals, 2> arms{};
    for (User& user : users) {
      const bool comes = user.counts.impressions == 0 || random.below(10) == 0;
      for (int lists = user.is_heavy ? 20 : int{comes}; lists > 0; --lists) {
        ++user.counts.impressions;
        user.counts.clicks += random.uniform() < user.rate ? 1 : 0;
      }
      arms.at(user.arm).add_user(user.counts, user.counts.clicks);
    }
    const auto conclusion = footpath::engine::conclude(arms);
    if (conclusion.leader_has_won) return conclusion.leader;
  }
  return std::nullopt;
}

TEST(Confidence, NamesAWinnerInAtMostOneOfTwentyTestsOfEqualArms) {
  int winners = 0;
  for (int test = 0; test < 1000; ++test)
    winners += first_winner({.users = 2100, .days = 14}, fp::Random(1, test)) ? 1 : 0;
  RecordProperty("false_winners", winners);
  EXPECT_LE(winners, 50);
}

TEST(Confidence, UsuallyFindsALiftOfATenthAmongTwentyThousandUsers) {
  int found = 0;
  for (int test = 0; test < 100; ++test) {
    const auto winner =
        first_winner({.users = 21'000, .days = 14, .lift = 0.1}, fp::Random(2, test));
    EXPECT_NE(winner, 0);
    found += winner ? 1 : 0;
  }
  RecordProperty("found", found);
  EXPECT_GE(found, 75);
}

TEST(Confidence, AsksForAboutAsManyUsersAsThenSettleIt) {
  const auto arms_of = [](std::int64_t users) {
    std::array<footpath::store::ArmTotals, 2> arms{};
    for (std::int64_t user = 0; user < users / 2; ++user) {
      arms[0].add_user({.impressions = 1}, user % 10 < 2 ? 1 : 0);
      arms[1].add_user({.impressions = 1}, user % 4 == 0 ? 1 : 0);
    }
    return arms;
  };
  const std::int64_t more = footpath::engine::conclude(arms_of(400)).more_users.value_or(0);
  EXPECT_FALSE(footpath::engine::conclude(arms_of(400 + (more * 8 / 10))).leader_has_won);
  EXPECT_TRUE(footpath::engine::conclude(arms_of(400 + (more * 11 / 10))).leader_has_won);
}

TEST(Confidence, ATinyRateAsksForACountableNumberOfUsers) {
  const std::array<footpath::store::ArmTotals, 2> arms{
      {{.users = 50, .rates = 1e-300}, {.users = 50, .rates = 1e-300}}};
  EXPECT_GT(footpath::engine::conclude(arms).more_users, 1'000'000'000'000);
}

}  // namespace
}  // namespace test
