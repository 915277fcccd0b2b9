#include "engine/training/shop.hpp"
#include "host/calls.hpp"
#include "platform/clock.hpp"

namespace test {
namespace {

using OneClock = Shop;

constexpr std::int64_t kYear2999 = 32'472'144'000'000;

TEST_F(OneClock, AnImportWarnsOfTimesAheadAndKeepsThem) {
  const Json report = import_rows("u,a,2024-01-01T00:00:00Z\nu,b,2999-01-01T00:00:00Z\n");
  EXPECT_THAT(report["warnings"].dump(), testing::ContainsRegex("1 event is .* 2999"));
  EXPECT_EQ(engine.exported().at(1)["time"], "2999-01-01T00:00:00Z");
  EXPECT_THAT(import_rows("u,c,2024-01-02T00:00:00Z\n")["warnings"], IsEmpty());
}

TEST_F(OneClock, EventsAheadAreNeverTheLiveSessionHoweverMany) {
  open_shop();
  std::string rows;
  for (int second = 0; second < 1500; ++second) {
    rows += fmt::format("ann,tent,{}\n", kYear2999 + (second * 1000));
  }
  import_rows(rows);
  engine.view("ann", {"tea"}, kStart + (100 * kHour));
  for (const char* model : {"auto", "pino", "markov"}) {
    engine.train(model);
    const Names best = engine.recommend({{"model", model}, {"user", "ann"}, {"k", 2}});
    EXPECT_THAT(best, Contains(testing::AnyOf("teapot", "cups"))) << model;
    EXPECT_THAT(best, Not(Contains("tent"))) << model;
  }
  EXPECT_EQ(engine.profile("ann")["recent"][0], "tea");
  EXPECT_EQ(engine.profile("ann")["events"], 1501);
}

TEST_F(OneClock, ModelsGetEventsAheadAsTheOldestInTheirOwnSessions) {
  import_rows(
      "u,now,2024-01-01T00:00:00Z\nu,a,2999-01-01T00:00:00Z\nu,b,2999-01-01T00:10:00Z\n"
      "u,c,2999-01-01T02:00:00Z\n");
  engine.import({folder.write("untimed.csv", "user,item\nu,x\nu,y\n")});
  EXPECT_THAT(counted(), ElementsAre("a b", "c", "x y", "now"));
}

TEST_F(OneClock, AProfileThatReachesPastTheClockIsNotUsed) {
  engine.put_item({.item = "tea", .title = "green tea"});
  engine.put_item({.item = "tent", .title = "canvas tent"});
  engine.put_item({.item = "stove", .title = "gas stove"});
  std::string rows = fmt::format("ann,stove,{}\n", kYear2999);
  for (int second = 0; second < 1100; ++second) {
    rows += fmt::format("ann,tent,{}\n", kStart + (second * 1000));
  }
  import_rows(rows);
  engine.view("ann", {"tent"}, kStart + (24 * kHour));
  engine.train("interest");
  EXPECT_THAT(engine.profile("ann")["classes"].dump(), HasSubstr("canva"));
  // As version 1 could leave it.
  ASSERT_EQ(
      Sql(path)(fmt::format("UPDATE profiles SET covered_until = {} RETURNING user", kYear2999)),
      "ann|");
  engine.view("ann", {"tea"}, kStart + (48 * kHour));
  engine.view("ann", {"tent"}, kStart + (72 * kHour));
  EXPECT_THAT(engine.profile("ann")["classes"].dump(), HasSubstr("green"));
}

TEST_F(OneClock, AnUpdateEqualsAFitBesideEventsAhead) {
  open_shop();
  import_rows("ann,tent,2999-01-01T00:00:00Z\n");
  engine.train("rules");
  import_rows("ann,stove,2999-01-01T00:01:00Z\nann,tea,2024-01-01T00:00:00Z\n");
  expect_update_equal_to_fit("rules");
  import_rows("ann,lamp,2998-12-31T23:59:00Z\n");
  expect_update_equal_to_fit("rules");
  import_rows("ann,cups,2024-01-01T00:01:00Z\n");
  expect_update_equal_to_fit("rules");
}

TEST_F(OneClock, AnUpdateGivesWayToAFitOnceTheClockPassesAnEventInEitherDirection) {
  using footpath::engine::Change;
  using footpath::engine::Dataset;
  import_rows("ann,tent,2999-01-01T00:00:00Z\n");
  footpath::store::Store store(path, {});
  footpath::Progress progress;
  const footpath::engine::Snapshot then(store);
  const Dataset early(then, progress, kYear2999 - 1);
  const Dataset late(then, progress, kYear2999);
  engine.view("ann", {"tea"});
  const footpath::engine::Snapshot now(store);
  const auto update = [&](const Dataset& fit, std::int64_t horizon) {
    const Change change(now, then.revisions().sequence, fit.numbering().items(), progress,
                        fit.earliest_ahead(), horizon);
    return sessions_in(*change.raw().added->sessions, now, change.numbering());
  };
  EXPECT_THAT(update(early, kYear2999 - 1), ElementsAre("tea"));
  EXPECT_THAT(update(late, kYear2999), ElementsAre("tea"));
  EXPECT_THROW(update(early, kYear2999), footpath::host::Refit);
  EXPECT_THROW(update(late, kYear2999 - 1), footpath::host::Refit);
}

TEST_F(OneClock, EventsAheadExpireWithTheLastOfTheirImport) {
  const auto days_ago = [](int days) { return footpath::clock_time() - (days * 24 * kHour); };
  import_rows(fmt::format("u,a,{}\nv,b,{}\nann,c,{}\n", days_ago(40), days_ago(20), kYear2999));
  const auto events_kept_for = [&](int days) {
    engine.configure({{"retention_days", days}});
    engine.train("popular");
    return engine.exported().size();
  };
  EXPECT_EQ(events_kept_for(30), 2U);
  EXPECT_EQ(events_kept_for(10), 0U);
}

TEST_F(OneClock, AnEventObservedWithATimeAheadHappensNow) {
  const std::int64_t before = footpath::clock_time();
  engine.observe({.user = "u", .item = "a", .time = kYear2999});
  const std::int64_t stored = std::stoll(Sql(path)("SELECT time FROM events"));
  EXPECT_GE(stored, before);
  EXPECT_LE(stored, footpath::clock_time());
}

TEST_F(OneClock, ATimeInAnotherUnitIsRefused) {
  const auto refusal = [&](std::int64_t time) {
    return failure_of([&] { engine.observe({.user = "u", .item = "a", .time = time}); });
  };
  EXPECT_THAT(refusal(kStart / 1000), HasSubstr("probably in seconds"));
  EXPECT_THAT(refusal(kStart * 1000), HasSubstr("too small a unit"));
  EXPECT_THAT(refusal(kStart * 1'000'000), HasSubstr("too small a unit"));
  EXPECT_THAT(engine.exported(), IsEmpty());
}

}  // namespace
}  // namespace test
