// Orders are held out as they are shaped.
#include "evaluate/visits.hpp"

namespace {

using test::Json;

struct Orders : test::WithEngine {
  // Each of five customers orders their own five items every day, always in one sequence.
  void SetUp() override {
    for (std::int64_t order = 0; order < 100; ++order) {
      const std::string user = "u" + std::to_string(order % 5);
      for (int line = 0; line < 5; ++line) {
        const std::string item = user + "-" + std::to_string(line);
        engine.observe({.user = user.c_str(),
                        .item = item.c_str(),
                        .type = "purchase",
                        .time = 1'700'000'000'000 + (order * 17'280'000)});
      }
    }
  }
};

TEST_F(Orders, TheDefaultIsACartWithTheRestOfTheOrderWanted) {
  const Json report = test::evaluate(engine, {{"models", {"walk"}}, {"k", 1}});
  EXPECT_EQ(report.at("protocol"), "cart");
  EXPECT_EQ(report.at("queries"), 20);
  // Three are shown, and one of the other two is found.
  EXPECT_DOUBLE_EQ(report.at("models").at(0).at("coverage"), 0.5);
  EXPECT_EQ(report.at("models").at(1).at("model"), "trending");
}

TEST_F(Orders, ACartGivesNoCreditForKnowingTheSequenceOfLines) {
  const auto hit_rate = [&](const char* protocol) {
    const Json options{
        {"models", {"markov"}}, {"protocol", protocol}, {"k", 1}, {"fallback", false}};
    return test::evaluate(engine, options).at("models").at(0).at("hit_rate").get<double>();
  };
  EXPECT_DOUBLE_EQ(hit_rate("next"), 1);
  EXPECT_LT(hit_rate("cart"), 0.9);
}

TEST_F(Orders, ANextOrderIsAskedFromTheCustomersHistoryAlone) {
  const Json report = test::evaluate(
      engine, {{"models", {"auto", "popular"}}, {"protocol", "next-order"}, {"k", 5}});
  EXPECT_EQ(report.at("queries"), 20);
  EXPECT_DOUBLE_EQ(report.at("models").at(0).at("coverage"), 1);
  EXPECT_NEAR(report.at("models").at(1).at("coverage"), 0.2, 1e-9);
}

TEST_F(Orders, AStoredModelIsComparedOnItsOwnTypes) {
  engine.observe({.user = "u0", .item = "u0-0", .type = "like", .time = 1'600'000'000'000});
  engine.train("walk", {}, {{"as", "liked"}, {"types", {"like"}}});
  engine.train("walk", {}, {{"as", "bought"}, {"types", {"purchase"}}});
  const Json report =
      test::evaluate(engine, {{"models", {"liked", "bought"}}, {"fallback", false}});
  EXPECT_DOUBLE_EQ(report.at("models").at(0).at("hit_rate"), 0);
  EXPECT_DOUBLE_EQ(report.at("models").at(1).at("hit_rate"), 1);
}

}  // namespace
