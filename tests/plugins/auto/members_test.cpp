// The four scorers that were made for the blend, on examples worked out by hand.
#include <cmath>

#include "plugins/auto/sites.hpp"

namespace sites {
namespace {

using testing::ElementsAre;

// From a: b is one step on once, and c is two steps on once and one step on once.
struct TwoVisits : test::WithEngine {
  TwoVisits() { add(engine, {{"a", "b", "c"}, {"a", "c"}}); }
};
using Rules = TwoVisits;
using Transitions = TwoVisits;

TEST_F(Rules, AViewCountsOneOverItsDistanceAndRowsAddUpToOne) {
  engine.train("rules");
  EXPECT_THAT(scores(engine, {{"session", {"a"}}}),
              ElementsAre(scored("b", 1 / 2.5), scored("c", 1.5 / 2.5)));
}

TEST_F(Rules, OlderViewsOfTheQueryFade) {
  engine.train("rules", {{"decay", 0.25}});
  EXPECT_THAT(scores(engine, {{"session", {"a", "b"}}, {"seen", "keep"}}),
              ElementsAre(scored("b", 0.25 * 0.4), scored("c", 1 + 0.25 * 0.6)));
}

TEST_F(Rules, NothingCountsBeyondTheReach) {
  engine.train("rules", {{"reach", 1}});
  EXPECT_THAT(scores(engine, {{"session", {"a"}}}),
              ElementsAre(scored("b", 0.5), scored("c", 0.5)));
}

TEST_F(Rules, AHeavyEventCountsByItsWeight) {
  engine.configure({{"max_event_weight", 0}});
  engine.observe({.user = "buyer", .item = "a", .time = kStart});
  engine.observe({.user = "buyer", .item = "b", .time = kStart + 1000, .weight = 5});
  engine.train("rules");
  EXPECT_THAT(scores(engine, {{"session", {"a"}}}),
              ElementsAre(scored("b", 6 / 7.5), scored("c", 1.5 / 7.5)));
}

TEST_F(Rules, AnEarlierVisitFadesByThePauseSinceIt) {
  engine.train("rules", {{"decay", 0.5}});
  engine.view("back", {"a"}, kStart);
  engine.view("back", {"c"}, kStart + 24 * kHour);
  const double age = 1 + std::log(1 + 24.0) / 4;
  EXPECT_THAT(scores(engine, {{"user", "back"}}),
              ElementsAre(scored("b", 0.4 * std::pow(0.5, age))));
}

// A smoothing of 3 over three items makes each prior count 1.
TEST_F(Transitions, TheLogsOfSmoothedCountsArePooled) {
  engine.train("transitions", {{"smoothing", 3}, {"decay", 0.6}});
  const double a_to_c = std::log(1 + 1 + 1 / std::sqrt(2));
  EXPECT_THAT(scores(engine, {{"session", {"a"}}}),
              ElementsAre(scored("b", std::log(2)), scored("c", a_to_c)));
  EXPECT_THAT(scores(engine, {{"session", {"a", "b"}}}),
              ElementsAre(scored("c", std::log(2) + 0.6 * a_to_c)));
}

// The totals are 1, 2 and 1, so both links have a cosine of 1 over the root of 2.
struct Walk : test::WithEngine {
  Walk() { add(engine, {{"a", "b"}, {"c", "b"}}); }
};

TEST_F(Walk, TheSecondStepReachesAnItemThatSharesNoVisitWithTheQuery) {
  engine.train("walk", {{"shrink", 0}, {"direct", 0.1}});
  EXPECT_THAT(scores(engine, {{"session", {"a"}}}),
              ElementsAre(scored("b", 0.1 / std::sqrt(2)), scored("c", 0.5)));
  EXPECT_EQ(engine.answer({{"session", {"a"}}})["items"][0]["why"]["item"], "a");
}

TEST_F(Walk, ShrinkingIsAddedToBothTotals) {
  engine.train("walk", {{"shrink", 2}, {"direct", 1}, {"stops", 0}});
  EXPECT_THAT(scores(engine, {{"session", {"a"}}}), ElementsAre(scored("b", 1 / std::sqrt(3 * 4))));
}

struct Neighbours : test::WithEngine {
  Neighbours() { add(engine, {{"a", "b", "c"}, {"a", "d"}, {"e", "f"}}); }
};

TEST_F(Neighbours, VotesFallWithASessionsLengthAndWithDistanceFromTheSharedItem) {
  engine.train("neighbours", {{"decay", 0.5}});
  EXPECT_THAT(scores(engine, {{"session", {"a"}}}),
              ElementsAre(scored("b", 0.5 / std::sqrt(3)), scored("c", 0.25 / std::sqrt(3)),
                          scored("d", 0.5 / std::sqrt(2))));
}

// Of three sessions, two hold a and one holds e.
TEST_F(Neighbours, ARareItemCountsForMore) {
  engine.train("neighbours", {{"decay", 1}, {"neighbours", 1}});
  const double share = std::log(4.0 / 1) / (std::log(4.0 / 1) + std::log(4.0 / 2));
  EXPECT_THAT(scores(engine, {{"session", {"e", "a"}}}),
              ElementsAre(scored("f", share / std::sqrt(2))));
}

TEST_F(Neighbours, OnlyAnItemsLatestSessionsAreCompared) {
  engine.train("neighbours", {{"sample", 1}});
  EXPECT_THAT(scores(engine, {{"session", {"a"}}}), ElementsAre(testing::Key("d")));
}

using CountingMembers = test::WithEngine;

TEST_F(CountingMembers, AnUpdateGivesTheBytesOfAFullFit) {
  const Names models{"rules", "transitions", "walk"};
  add(engine, browsing(100));
  for (const std::string& model : models) engine.train(model);
  add(engine, browsing(30, 2), 100);
  engine.view("u7", {"a new page", page(3)}, kStart + 7 * kHour + 60'000);
  for (const std::string& model : models) {
    const std::string before = fingerprint(path, model);
    EXPECT_EQ(engine.train(model, {}, {{"update", true}})["updated"], true) << model;
    engine.train(model, {}, {{"as", "full"}});
    EXPECT_EQ(fingerprint(path, model), fingerprint(path, "full")) << model;
    EXPECT_NE(fingerprint(path, model), before) << model;
  }
}

}  // namespace
}  // namespace sites
