// An update of the default model leaves a few new events to its tail.
#include "plugins/auto/sites.hpp"

namespace test {
namespace {

struct SmallUpdates : WithEngine {
  SmallUpdates() {
    sites::add(engine, sites::browsing(9000));
    engine.train("auto", {{"members", {"rules"}}, {"queries", 0}});
  }

  Json update() const { return engine.train("auto", {}, {{"update", true}}); }
};

TEST_F(SmallUpdates, WriteNoModelUntilTheyAddUpAndYetCount) {
  const std::string fitted = sites::fingerprint(path, "auto");
  sites::add(engine, sites::Visits(50, {sites::page(3), "new"}), 9000);
  EXPECT_EQ(update()["left_to_tail"], 100);
  EXPECT_EQ(sites::fingerprint(path, "auto"), fitted);
  EXPECT_THAT(Engine(path).recommend({{"session", {sites::page(3)}}, {"k", 2}}),
              testing::Contains("new"));

  sites::add(engine, sites::browsing(100, 2), 9050);
  const Json report = update();
  EXPECT_EQ(report["updated"], true);
  EXPECT_FALSE(report.contains("left_to_tail"));
  EXPECT_NE(sites::fingerprint(path, "auto"), fitted);
}

TEST_F(SmallUpdates, ThatTakeSomethingBackAreMadeAtOnce) {
  const std::string item = sites::browsing(1)[0][0];
  engine.observe({.user = "u0",
                  .item = item.c_str(),
                  .type = "dislike",
                  .time = sites::kStart + sites::kHour});
  EXPECT_FALSE(update().contains("left_to_tail"));
}

}  // namespace
}  // namespace test
