// When a replay is chosen, and what it adds to a comparison.
#include <set>

#include "evaluate/visits.hpp"

namespace {

using test::Json;
using test::Names;

using Replay = test::WithEngine;

// Twenty people read the old story, and then twenty the new one.
void break_news(const test::Engine& engine) {
  test::Visits visits;
  for (int hour = 0; hour < 40; ++hour) {
    visits.push_back({"u" + std::to_string(hour), {hour < 20 ? "old" : "new"}, hour});
  }
  test::observe(engine, visits);
}

TEST_F(Replay, ATailLearnsFromEachViewAndOtherModelsStayAsFitted) {
  break_news(engine);
  const Json report =
      test::evaluate(engine, {{"models", {"newest", "interest"}}, {"test_share", 0.5}, {"k", 1}});
  EXPECT_EQ(report.at("training_views"), 20);
  EXPECT_EQ(report.at("views"), 40);
  EXPECT_DOUBLE_EQ(report.at("models").at(0).at("hit_rate"), 19.0 / 20);
  EXPECT_DOUBLE_EQ(report.at("models").at(1).at("hit_rate"), 0);
}

TEST_F(Replay, ASampleIsAskedButEveryViewIsFollowed) {
  break_news(engine);
  std::set<double> hit_rates;
  for (int seed = 0; seed < 5; ++seed) {
    const Json report = test::evaluate(engine, {{"models", {"newest"}},
                                                {"test_share", 0.5},
                                                {"k", 1},
                                                {"max_queries", 1},
                                                {"seed", seed}});
    EXPECT_EQ(report.at("queries"), 1);
    EXPECT_EQ(report.at("sampled"), true);
    hit_rates.insert(report.at("models").at(0).at("hit_rate").get<double>());
  }
  EXPECT_TRUE(hit_rates.contains(1));
}

TEST_F(Replay, HasTrendingAsItsYardstickOnce) {
  break_news(engine);
  const Json added = test::evaluate(engine, {{"models", {"popular"}}}).at("models");
  ASSERT_EQ(added.size(), 2);
  EXPECT_FALSE(added.at(0).contains("yardstick"));
  EXPECT_EQ(added.at(1).at("model"), "trending");
  EXPECT_EQ(added.at(1).at("yardstick"), true);
  const Json named = test::evaluate(engine, {{"models", {"trending", "popular"}}}).at("models");
  ASSERT_EQ(named.size(), 2);
  EXPECT_EQ(named.at(0).at("yardstick"), true);
}

TEST_F(Replay, IsTheDefaultOnlyWhereEventsHaveTimesAndTheOptionsAllowIt) {
  const auto protocol = [](const test::Engine& of, Json options) {
    options["models"] = {"popular"};
    return test::evaluate(of, options).at("protocol");
  };
  test::observe(engine, test::random_visits(40));
  EXPECT_EQ(protocol(engine, {}), "replay");
  EXPECT_EQ(protocol(engine, {{"history", true}}), "replay");
  EXPECT_EQ(protocol(engine, {{"history", false}}), "next");
  EXPECT_EQ(protocol(engine, {{"folds", 2}}), "next");

  const test::Engine untimed(folder / "untimed.db");
  untimed.import({folder.write("events.csv", "session,item\n1,a\n1,b\n2,a\n2,c\n")});
  EXPECT_EQ(protocol(untimed, {}), "next");
}

}  // namespace
