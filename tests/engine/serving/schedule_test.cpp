#include <thread>

#include "platform/clock.hpp"
#include "support/probe.hpp"

namespace test {
namespace {

using testing::UnorderedElementsAre;

struct ItemDates : WithEngine {
  static constexpr std::int64_t hour = 60 * minute;
  const std::int64_t wall = footpath::clock_time();

  // Two people, since one alone cannot move the site's time far.
  void move_to(std::int64_t time) const {
    for (const std::string user : {"p", "q"}) engine.view(user, {"always"}, time);
  }
};

TEST_F(ItemDates, NoModelServesAnItemOutsideItsDates) {
  for (const std::string user : {"p", "q"}) {
    engine.view(user, {"always", "early", "gone", "current"}, wall - hour);
  }
  engine.train("pino");
  engine.put_item({.item = "early", .published = wall + hour});
  engine.put_item({.item = "gone", .expires = wall - minute});
  engine.put_item({.item = "current", .published = wall - hour, .expires = wall + hour});
  for (const char* model : {"auto", "trending", "newest", "popular", "pino"}) {
    EXPECT_THAT(engine.recommend({{"model", model}}), UnorderedElementsAre("always", "current"))
        << model;
  }
  EXPECT_THAT(engine.clusters("pino").dump(), Not(HasSubstr("gone")));
}

TEST_F(ItemDates, TheClockAloneChangesTheAnswerWithNoWrite) {
  const std::int64_t soon = wall + 300;
  engine.put_item({.item = "next", .published = soon});
  engine.put_item({.item = "last", .expires = soon});
  while (footpath::clock_time() <= soon) {
    EXPECT_EQ(engine.recommend({}).size(), 1U);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  EXPECT_THAT(engine.recommend({}), ElementsAre("next"));
}

TEST_F(ItemDates, AReplayGoesByItsEventsWithADayOfGraceForPublishing) {
  engine.put_item({.item = "today", .published = noon + 23 * hour});
  engine.put_item({.item = "tomorrow", .published = noon + 25 * hour});
  engine.put_item({.item = "brief", .expires = noon + 2 * hour});
  EXPECT_THAT(engine.recommend({}), UnorderedElementsAre("today", "tomorrow"));
  move_to(noon);
  EXPECT_THAT(engine.recommend({}), UnorderedElementsAre("always", "today", "brief"));
  move_to(noon + 2 * hour);
  EXPECT_THAT(engine.recommend({}), UnorderedElementsAre("always", "today", "tomorrow"));
}

TEST_F(ItemDates, ADateStaysUntilItIsMovedOrCleared) {
  move_to(noon);
  engine.put_item({.item = "a", .expires = noon + minute});
  engine.put_item({.item = "b", .expires = noon - minute});
  EXPECT_THAT(engine.recommend({}), UnorderedElementsAre("always", "a"));
  engine.put_item({.item = "a", .expires = noon + hour});
  engine.put_item({.item = "b", .title = "Still gone"});
  move_to(noon + 2 * minute);
  EXPECT_THAT(engine.recommend({}), UnorderedElementsAre("always", "a"));
  engine.put_item({.item = "b", .expires = FOOTPATH_NO_TIME});
  EXPECT_THAT(Engine(path).recommend({}), UnorderedElementsAre("always", "a", "b"));
}

TEST_F(ItemDates, NewestFollowsAChangeOfPublishedBeforeAndAfterAFit) {
  engine.put_item({.item = "a", .published = wall - 3 * hour});
  engine.put_item({.item = "b", .published = wall - 2 * hour});
  EXPECT_THAT(engine.recommend({{"model", "newest"}}), ElementsAre("b", "a"));
  engine.put_item({.item = "a", .published = wall - hour});
  EXPECT_THAT(engine.recommend({{"model", "newest"}}), ElementsAre("a", "b"));
  engine.train("newest");
  engine.put_item({.item = "b", .published = wall - minute});
  EXPECT_THAT(Engine(path).recommend({{"model", "newest"}}), ElementsAre("b", "a"));
}

TEST_F(ItemDates, AFileSpellsThemAsEventFilesDoAndAnEmptyCellClears) {
  const auto import = [&](const char* text) {
    return engine.import({folder.write("items.csv", text)}, {{"kind", "items"}});
  };
  const Json report = import(
      "item,published,expires\n"
      "a,02/03/2020,\nb,13/02/2020,31/12/9999\nc,1583366400,0\nd,\"March 1, 2020\",2021-01-01\n"
      "e,soon,\n");
  EXPECT_EQ(report["skipped"]["malformed"], 1);
  EXPECT_THAT(engine.recommend({{"model", "newest"}}), ElementsAre("c", "a", "b"));
  import("item,expires\nd,\n");
  EXPECT_THAT(engine.recommend({{"model", "newest"}}), ElementsAre("c", "a", "d", "b"));
  EXPECT_THAT(failure_of([&] { import("item,expires\nd,01/02/2020\n"); }),
              HasSubstr("time_format"));
  import("item,published\nf,TRUE\ng,FALSE\n");
  EXPECT_THAT(engine.recommend({}), testing::AllOf(Contains("f"), testing::Not(Contains("g"))));
}

TEST_F(ItemDates, PagesGiveThemInFrontMatterAndMetaTags) {
  folder.write("a.md", "---\npublished: true\ndate: 2020-03-02\n---\nText");
  folder.write("b.html", R"(<meta content="2020-03-03T10:00Z" property="article:published_time">)");
  folder.write("c.md", "+++\ndate = 2020-03-04\nexpiryDate = \"2021-01-01\"\n+++\nText");
  folder.write("d.md", "---\ndate: last spring\n---\nText");
  EXPECT_THAT(engine.import({folder.path()}, {{"kind", "pages"}})["warnings"].dump(),
              HasSubstr("last spring"));
  EXPECT_THAT(engine.recommend({{"model", "newest"}}), ElementsAre("/b.html", "/a", "/d"));
}

}  // namespace
}  // namespace test
