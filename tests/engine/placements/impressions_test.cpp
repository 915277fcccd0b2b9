// What was shown is stored, and events are credited to it.
#include "engine/placements/front_page.hpp"

namespace test {
namespace {

using Impressions = FrontPage;

std::int64_t minutes_from_now(std::int64_t minutes) {
  return (std::time(nullptr) + 60 * minutes) * 1000;
}

TEST_F(Impressions, AreStoredOnlyWithAPlacementAndCountByPositionModelAndDay) {
  EXPECT_FALSE(engine.answer({{"user", "ann"}}).contains("request"));
  EXPECT_THAT(results()["placements"], testing::IsEmpty());
  const Json first = show("ann", {{"k", 2}});
  const Json second = show("ann", {{"k", 2}, {"offset", 1}, {"model", "newest"}});
  EXPECT_NE(first["request"], second["request"]);
  click("ann", first, 2);
  click("ann", first, 2);
  click("ann", first, 2, "purchase");
  click("ann", first, 1, "dislike");
  click("ann", second, 2);

  const Json home = results()["placements"][0];
  EXPECT_EQ(counts(home), "2 2 1");
  Names parts;
  for (const char* kind : {"positions", "models", "days"}) {
    for (const Json& part : home[kind]) parts.push_back(counts(part));
  }
  EXPECT_EQ(parts, (Names{"1 0 0", "2 1 1", "1 1 0", "1 1 0", "1 1 1", "2 2 1"}));
  EXPECT_EQ(Sql(path)("SELECT sum(impressions) || ' ' || sum(clicks) FROM results WHERE day >= "
                      "date('now', '-1 day')"),
            "2 2|");
}

TEST_F(Impressions, TakeEventsWithoutARequestOnlyFromTheirOwnerWithinTheWindow) {
  show("ann", {{"k", 3}});
  engine.observe({.user = "bob", .item = "i00"});
  engine.observe({.user = "ann", .item = "i20"});
  engine.observe({.user = "ann", .item = "i00", .time = minutes_from_now(-1)});
  engine.observe({.user = "ann", .item = "i00", .time = minutes_from_now(32)});
  EXPECT_EQ(counts(), "1 0 0");
  engine.observe({.user = "ann", .item = "i01", .time = minutes_from_now(28)});
  engine.observe({.user = "ann", .item = "i02", .type = "buy", .time = minutes_from_now(600)});
  EXPECT_EQ(counts(), "1 1 1");
}

TEST_F(Impressions, GiveAConversionToTheOneThatWasClicked) {
  click("ann", show("ann"), 1);
  show("ann", {{"placement", "side"}, {"seen", "keep"}});
  engine.observe({.user = "ann", .item = "i00", .type = "purchase"});
  EXPECT_EQ(counts(), "1 1 1");
}

TEST_F(Impressions, OfASessionTakeItsEventsAfterALogin) {
  std::ignore = engine.answer({{"session_id", "s"}, {"placement", "home"}});
  engine.observe({.user = "ann", .session = "s", .item = "i00"});
  EXPECT_EQ(counts(), "1 1 0");
}

TEST_F(Impressions, OfASessionAreErasedWithItsUser) {
  std::ignore = engine.answer({{"session_id", "s"}, {"placement", "home"}});
  engine.observe({.user = "ann", .session = "s", .item = "i00"});
  EXPECT_THAT(engine.export_text({{"user", "ann"}}), testing::HasSubstr("clicked"));
  engine.forget({"ann"});
  EXPECT_THAT(results()["placements"], testing::IsEmpty());
}

TEST_F(Impressions, GainNoClickFromWhatFollowsAClickElsewhere) {
  const Json home = show("ann");
  show("ann", {{"placement", "side"}});
  click("ann", home, 1);
  engine.observe({.user = "ann", .item = "i00", .type = "cart"});
  EXPECT_EQ(counts(results()["placements"][1]), "1 0 0");
}

TEST_F(Impressions, KnowThePositionsOfItemsThatWereUnknown) {
  const Json answer = show("ann", {{"rank", {"n1", "n2", "n3"}}});
  click("ann", answer, 3);
  engine.observe({.user = "ann", .item = "n2"});
  const Json positions = results()["placements"][0]["positions"];
  EXPECT_EQ(counts(positions[0]) + counts(positions[1]) + counts(positions[2]), "1 0 01 1 01 1 0");
}

TEST_F(Impressions, AreNotHeldUpByOneFromWhenTheClockWasAhead) {
  show("ann");
  shift_impressions(400);
  show("bob");
  engine.observe({.user = "bob", .item = "i00"});
  EXPECT_EQ(counts(), "2 1 0");
}

TEST_F(Impressions, TakeTwoPeoplesImportedClicksInOneSecond) {
  const std::string request = show("ann")["request"];
  show("bob");
  engine.import({folder.write(
      "log.csv", fmt::format("user,item,time,request\nann,i00,{1},{0}\nbob,i00,{1},\n", request,
                             minutes_from_now(1)))});
  EXPECT_EQ(counts(), "2 2 0");
}

TEST_F(Impressions, ThatAreUnknownLoseNoEvent) {
  const int events = engine.stats()["events"];
  for (const char* request : {"12345", "undefined"})
    engine.observe({.user = "ann", .item = "i00", .request = request});
  EXPECT_EQ(engine.stats()["events"], events + 2);
  EXPECT_THAT(call(footpath_warnings, engine.get()).dump(),
              testing::HasSubstr("no stored impression"));
}

TEST_F(Impressions, TakeImportedEventsUntilThoseAreUndone) {
  const std::string request = show("ann")["request"];
  show("ann");
  const Json report = engine.import({folder.write(
      "log.csv",
      fmt::format("user,item,time,request\nann,i00,2024-03-05,{0}\nann,i01,{1},{0}\nann,i02,{1},\n",
                  request, minutes_from_now(1)))});
  EXPECT_EQ(counts(), "2 3 0");
  engine.undo(report["import"]);
  EXPECT_EQ(counts(), "2 0 0");
}

TEST_F(Impressions, AreExportedMergedAndForgottenWithTheirOwner) {
  const Json answer = show("visitor", {{"k", 2}});
  click("visitor", answer, 2);
  show("lurker");
  check(footpath_merge_users(engine.get(), "visitor", "ann"));
  EXPECT_THAT(engine.exported({{"user", "visitor"}}), testing::IsEmpty());
  const std::vector<Json> lines = engine.exported({{"user", "ann"}});
  ASSERT_EQ(lines.size(), 2);
  EXPECT_EQ(lines[0]["request"], answer["request"]);
  EXPECT_EQ(lines[1]["request"], answer["request"]);
  EXPECT_EQ(
      lines[1]["shown"],
      Json::parse(
          R"([{"position": 1, "item": "i00"}, {"position": 2, "item": "i01", "clicked": true}])"));
  EXPECT_EQ(Engine(folder / "copy.db")
                .import({folder.write("ann", engine.export_text({{"user", "ann"}}))})["lines"],
            1);

  EXPECT_EQ(engine.forget({"ann", "lurker"})["users"], 2);
  EXPECT_EQ(
      Sql(path)("SELECT (SELECT count(*) FROM impressions) + (SELECT count(*) FROM responses)"),
      "0|");
}

TEST_F(Impressions, FoldIntoTotalsThatGiveTheSameResults) {
  for (const char* user : {"ann", "bob"})
    click(user, show(user), 3, user[0] == 'a' ? "view" : "purchase");
  const Json before = results();
  fold_all();
  EXPECT_EQ(Sql(path)("SELECT count(*) FROM impressions"), "0|");
  EXPECT_EQ(results(), before);
  click("cy", show("cy"), 3);
  fold_all();
  EXPECT_EQ(counts(), "3 2 1");
}

TEST_F(Impressions, StayBoundedWithoutMaintenanceAndWithinRetention) {
  engine.configure({{"impression_days", 0}});
  for (int shown = 0; shown < 2200; ++shown) show("ann", {{"k", 1}});
  EXPECT_LT(std::stoi(Sql(path)("SELECT count(*) FROM impressions")), 1100);
  engine.configure({{"impression_days", nullptr}, {"retention_days", 1e-9}});
  call(footpath_expire, engine.get());
  EXPECT_THAT(engine.exported({{"user", "ann"}}), testing::IsEmpty());
  EXPECT_EQ(counts(), "2200 0 0");
}

TEST_F(Impressions, AreInABackupAndLeaveCachedUsersAndModelsCurrent) {
  const char* counters = "SELECT sequence + items + models + rewrites FROM revisions";
  const std::string before = Sql(path)(counters);
  show("ann");
  EXPECT_EQ(Sql(path)(counters), before);
  const std::string copy = folder / "copy.db";
  check(footpath_backup(engine.get(), copy.c_str(), nullptr, nullptr));
  EXPECT_EQ(call(footpath_results, Engine(copy).get(), nullptr), results());
}

TEST_F(Impressions, DoNotHideAnotherProcesssChanges) {
  const Engine other(path);
  for (const char* item : {"i00", "i01", "i02"}) {
    EXPECT_EQ(items_of(show("ann", {{"adapt", false}}))[0], item);
    EXPECT_EQ(items_of(show("ann", {{"adapt", false}}))[0], item);
    other.observe({.user = "ann", .item = item});
  }
}

TEST_F(Impressions, NeedAFileThatCanBeWritten) {
  const Engine reader(path, {{"read_only", true}});
  EXPECT_THAT(failure_of([&] { std::ignore = reader.answer({{"placement", "home"}}); }),
              testing::StartsWith("read_only"));
}

}  // namespace
}  // namespace test
