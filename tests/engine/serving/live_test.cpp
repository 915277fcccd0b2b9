#include "support/probe.hpp"

namespace test {
namespace {

struct Live : WithProbe {
  Live() { learn_two_trails(); }
  [[nodiscard]] std::string best_for(const std::string& user) const {
    return engine.recommend({{"user", user}, {"k", 1}}).at(0);
  }
};

TEST_F(Live, TheNextAnswerReflectsANewUsersEvent) {
  EXPECT_EQ(best_for("new"), "a");
  engine.observe({.user = "new", .item = "x"});
  EXPECT_EQ(best_for("new"), "y");
  engine.observe({.user = "new", .item = "y"});
  EXPECT_EQ(best_for("new"), "z");
}

TEST_F(Live, AnItemNeverSeenBeforeIsKnownAtOnce) {
  engine.observe({.user = "new", .item = "fresh"});
  EXPECT_THAT(engine.recommend({{"user", "new"}}), Not(Contains("fresh")));
  EXPECT_THAT(engine.recommend({{"user", "other"}}), Contains("fresh"));
}

TEST_F(Live, AHistorySurvivesARestartAndAnEmptyCache) {
  engine.observe({.user = "new", .item = "x"});
  engine.close();
  engine = Engine(path, {{"cache_mb", 0}});
  EXPECT_EQ(best_for("new"), "y");
}

TEST_F(Live, ALongHistoryIsAllSeenAlsoAfterARestart) {
  engine.view("long", {"b"});
  engine.view("long", Names(3000, "a"), noon + minute);
  EXPECT_EQ(best_for("long"), "c");
  engine.view("long", {"c"}, noon - minute);
  engine = Engine(path);
  EXPECT_THAT(engine.recommend({{"user", "long"}}), testing::UnorderedElementsAre("x", "y", "z"));
  EXPECT_EQ(engine.profile("long")["events"], 3002);
}

TEST_F(Live, APurchaseOutweighsViewsUnlessItsWeightIsChanged) {
  engine.observe({.user = "buyer", .item = "bought", .type = "Purchase"});
  engine.train("popular");
  EXPECT_EQ(best_for("new"), "bought");
  engine.configure({{"event_weights", {{"purchase", 1}}}});
  engine.train("popular");
  EXPECT_EQ(best_for("new"), "a");
  EXPECT_THAT(failure_of([&] { engine.configure({{"event_weights", {{"like", "much"}}}}); }),
              HasSubstr("\"like\""));
}

TEST_F(Live, ARefusedItemStaysAwayFromThatUserAlone) {
  engine.observe({.user = "picky", .item = "a", .type = "not interested"});
  engine.observe({.user = "picky", .item = "b", .weight = -1});
  EXPECT_THAT(engine.recommend({{"user", "picky"}, {"seen", "keep"}}),
              ElementsAre("x", "y", "z", "c"));
  EXPECT_EQ(best_for("other"), "a");
}

TEST_F(Live, AMergeMovesAVisitorOrASessionToTheUser) {
  engine.observe({.user = "cookie", .item = "x"});
  engine.observe({.session = "tab", .item = "y"});
  EXPECT_EQ(best_for("member"), "a");
  check(footpath_merge_users(engine.get(), "cookie", "member"));
  EXPECT_EQ(best_for("member"), "y");
  EXPECT_EQ(best_for("cookie"), "a");
  check(footpath_merge_users(engine.get(), "tab", "member"));
  EXPECT_EQ(best_for("member"), "z");
}

TEST_F(Live, IdsAreThoseThatTheImporterMakes) {
  engine.import(
      {folder.write("access.log",
                    "203.0.113.9 - - [05/Mar/2024:10:00:00 +0000] \"GET /p?utm_source=x&id=1 "
                    "HTTP/1.1\" 200 5 \"-\" \"Mozilla/5.0 Firefox/123.0\"\n")});
  const std::string user =
      call_for_text(footpath_visitor_id, engine.get(), "203.0.113.9", "Mozilla/5.0 Firefox/123.0");
  EXPECT_EQ(engine.exported({{"user", user}}).at(0)["item"], "/p?id=1");
  EXPECT_EQ(
      call_for_text(footpath_item_id, engine.get(), "https://example.com/p?id=1&utm_medium=y"),
      "/p?id=1");
}

TEST_F(Live, AHiddenOrDeletedItemIsNotServedByAnyModel) {
  engine.train("popular");
  const auto served_anywhere = [&](const std::string& item) {
    return std::ranges::any_of(Names{"pino", "popular"}, [&](const std::string& model) {
      return std::ranges::count(engine.recommend({{"model", model}, {"session", {"a"}}}), item) > 0;
    });
  };
  EXPECT_TRUE(served_anywhere("b"));
  engine.put_item({.visibility = FOOTPATH_HIDDEN, .item = "b"});
  EXPECT_FALSE(served_anywhere("b"));
  engine.put_item({.item = "b", .title = "A new title"});
  EXPECT_FALSE(served_anywhere("b"));
  engine.put_item({.visibility = FOOTPATH_VISIBLE, .item = "b"});
  EXPECT_TRUE(served_anywhere("b"));

  check(footpath_delete_items(engine.get(), pointers({"c"}).data(), 1));
  engine.observe({.user = "late", .item = "c"});
  EXPECT_FALSE(served_anywhere("c"));
  engine.train("pino");
  EXPECT_FALSE(served_anywhere("c"));
  EXPECT_EQ(engine.stats()["items"], 5);
}

TEST_F(Live, AnotherEngineOnTheFilePicksUpEventsItemsAndModels) {
  EXPECT_EQ(best_for("new"), "a");
  const Engine other(path, with_probe());
  other.observe({.user = "new", .item = "x"});
  EXPECT_EQ(best_for("new"), "y");
  other.put_item({.visibility = FOOTPATH_HIDDEN, .item = "y"});
  EXPECT_EQ(best_for("new"), "z");
  other.train("probe");
  EXPECT_EQ(best_for("new"), "a");
}

TEST_F(Live, ABadEventStoresNoneOfItsBatch) {
  const auto events =
      std::to_array<footpath_event>({{.size = sizeof(footpath_event), .user = "u", .item = "a"},
                                     {.size = sizeof(footpath_event), .item = "b"}});
  EXPECT_THAT(failure_of([&] { check(footpath_observe(engine.get(), events.data(), 2)); }),
              HasSubstr("event 2 of 2: an event needs a user or a session"));
  EXPECT_EQ(engine.stats()["events"], 15);
}

}  // namespace
}  // namespace test
