#include "platform/clock.hpp"
#include "support/probe.hpp"
#include "support/sql.hpp"
#include "support/stored_bytes.hpp"

namespace test {
namespace {

constexpr const char* subject = "person-7f3a9c";

struct Privacy : WithProbe {
  // The subject gets into every table that can hold a user.
  void hold_everything() const {
    learn_two_trails();
    engine.put_item({.item = "a", .title = "Solar power stations"});
    engine.put_item({.item = "x", .title = "Cricket results"});
    engine.import({folder.write("events.csv",
                                "user,item,time\n" + std::string(subject) + ",z,2020-01-01\n")});
    engine.view(subject, Names(1200, "x"), noon - (3000 * minute));
    engine.view(subject, {"x", "a"});
    engine.observe({.user = subject,
                    .session = "tab-91c2",
                    .text = "rare ailment",
                    .time = noon + (99 * minute)});
    check(footpath_put_user(engine.get(), subject, "Keeps bees"));
    check(footpath_mute(engine.get(), subject, R"({"terms": ["tennis"]})"));
    engine.train("kmeans", {{"clusters", 2}, {"min_users", 1}, {"min_pages", 1}});
    engine.train("interest");
    ASSERT_THAT(engine.profile(subject)["classes"], Not(IsEmpty()));
  }

  [[nodiscard]] std::string stored_bytes() const { return database_bytes(path); }
};

TEST_F(Privacy, AnExportOfOneUserHasAllThatIsHeldAndNoOneElse) {
  hold_everything();
  const auto rows = engine.exported({{"user", subject}});
  ASSERT_EQ(rows.size(), 1205U);
  for (const Json& row : rows) ASSERT_EQ(row["user"], subject);
  EXPECT_EQ(rows[0]["time"], "2020-01-01T00:00:00Z");
  EXPECT_EQ(rows[1203]["text"], "rare ailment");
  EXPECT_EQ(rows[1204]["registration"], "Keeps bees");
  EXPECT_EQ(rows[1204]["muted_terms"], Json{"tennis"});
  EXPECT_THAT(rows[1204]["profiles"]["interest"], Not(IsEmpty()));
  EXPECT_THAT(rows[1204]["segmented_by"], Contains("kmeans"));
  EXPECT_THAT(failure_of([&] { return engine.exported({{"user", ""}}); }), HasSubstr("empty"));
}

TEST_F(Privacy, AForgottenUserIsNowhereInTheFilesOrTheListings) {
  hold_everything();
  const Engine other(path);
  ASSERT_EQ(other.profile(subject)["events"], 1204);
  ASSERT_THAT(engine.clusters("kmeans").dump(), HasSubstr(subject));
  ASSERT_NE(stored_bytes().find(subject), std::string::npos);

  EXPECT_EQ(engine.forget({subject, "unknown"}), (Json{{"users", 1}, {"events", 1204}}));
  EXPECT_EQ(other.profile(subject)["events"], 0);
  EXPECT_THAT(engine.clusters("kmeans").dump() + engine.export_text(), Not(HasSubstr(subject)));
  EXPECT_EQ(engine.stats()["users"], 5);
  const std::string bytes = stored_bytes();
  for (const char* trace : {subject, "tab-91c2", "rare ailment", "Keeps bees"}) {
    EXPECT_EQ(bytes.find(trace), std::string::npos) << trace;
  }
  EXPECT_EQ(engine.import({folder / "events.csv"})["events"], 0);
}

TEST_F(Privacy, AForgottenUsersSessionsNoLongerCount) {
  engine.view(subject, {"c", "x"});
  learn_two_trails();
  const Json query{{"session", {"c"}}, {"fallback", false}};
  ASSERT_THAT(engine.recommend(query), Contains("x"));
  engine.forget({subject});
  EXPECT_THAT(engine.recommend(query), Not(Contains("x")));
}

TEST_F(Privacy, RetentionDropsOldEventsButNotThoseWithoutTimes) {
  const std::int64_t day = minute * 60 * 24;
  engine.view("u", {"old", "kept"}, footpath::clock_time() - (30 * day) - (minute / 2));
  engine.import({folder.write("untimed.csv", "user,item\nv,timeless\n")});
  engine.configure({{"retention_days", 30}});
  EXPECT_EQ(call(footpath_expire, engine.get())["events"], 1);
  EXPECT_THAT(engine.export_text(),
              AllOf(HasSubstr("kept"), HasSubstr("timeless"), Not(HasSubstr("old"))));

  engine.view("u", {"ancient"}, 1000 * day);
  engine.train("popular");
  EXPECT_EQ(engine.import({folder.write("old.csv", "user,item,time\nu,a,2001-01-01\n")})["expired"],
            1);
  EXPECT_EQ(engine.stats()["events"], 2);
}

TEST_F(Privacy, AUserWhoseEventsHaveAllExpiredIsNowhereThoughNoItemGoes) {
  const std::int64_t day = minute * 60 * 24;
  const std::int64_t now = footpath::clock_time();
  engine.view(subject, {"a", "b", "c"}, now - (40 * day));
  engine.view("regular", {"c"}, now - (40 * day));
  engine.view("lapsed", {"c"}, now - (40 * day));
  check(footpath_put_user(engine.get(), "lapsed", "Bees"));
  for (const char* user : {"regular", "other"}) engine.view(user, {"c", "b", "a"}, now - day);
  engine.train("kmeans", {{"clusters", 2}, {"min_users", 1}, {"min_pages", 1}});
  engine.train("rules");
  const Json query{{"model", "rules"}, {"session", {"a"}}, {"fallback", false}};
  ASSERT_THAT(engine.recommend(query), Contains("b"));
  engine.configure({{"retention_days", 30}});
  EXPECT_EQ(call(footpath_expire, engine.get())["events"], 5);
  EXPECT_EQ(stored_bytes().find(subject), std::string::npos);
  EXPECT_THAT(engine.exported({{"user", subject}}), IsEmpty());
  EXPECT_EQ(engine.exported({{"user", "lapsed"}}).back()["registration"], "Bees");
  EXPECT_THAT(engine.recommend(query), IsEmpty());
}

TEST_F(Privacy, AnImportTakesLongExpiredEventsOutOfTheModels) {
  engine.view("u", {"b", "c", "a"}, footpath::clock_time() - (5 * minute));
  engine.view(subject, {"a", "b"}, 1'000'000'000'000);
  engine.train("transitions");
  const Json query{{"session", {"a"}}, {"fallback", false}};
  ASSERT_THAT(engine.recommend(query), Contains("b"));
  engine.configure({{"retention_days", 30}});
  EXPECT_EQ(engine.import({folder.write("new.csv", "user,item\nv,a\n")})["expired"], 2);
  EXPECT_THAT(engine.recommend(query), Not(Contains("b")));

  // The next import has only a minute to make up for.
  engine.view(subject, {"c"}, footpath::clock_time() - (minute * 60 * 24 * 30) - minute);
  EXPECT_EQ(engine.import({folder.write("more.csv", "user,item\nw,a\n")})["expired"], 1);
  EXPECT_EQ(Sql(path)("SELECT id, (SELECT oldest > 1e12 FROM revisions) FROM models"), "2|1|");
}

TEST_F(Privacy, AnImportLeavesEventsThatJustExpiredToTheNextTrainingWhichFitsEachModelOnce) {
  const auto fits = [&] { return Sql(path)("SELECT max(id) FROM models"); };
  engine.view("u", {"a", "b"}, footpath::clock_time() - minute);
  engine.train("transitions");
  engine.view(subject, {"a", "gone"}, footpath::clock_time() - (minute * 60 * ((24 * 30) + 1)));
  for (const char* model : {"rules", "popular"}) engine.train(model);
  engine.configure({{"retention_days", 30}});
  EXPECT_EQ(engine.import({folder.write("new.csv", "user,item\nv,a\n")})["expired"], 2);
  EXPECT_EQ(fits(), "3|");
  EXPECT_THAT(engine.recommend({{"model", "rules"}, {"session", {"a"}}}), ElementsAre("b"));
  // All three list the erased item.
  engine.train("rules");
  EXPECT_EQ(fits(), "6|");

  engine.view(subject, {"b", "a"}, 1'000'000'000'000);
  call(footpath_expire, engine.get());
  EXPECT_EQ(fits(), "6|") << "no model saw these";
}

TEST_F(Privacy, ABackupOfADatabaseInUseIsWhole) {
  learn_two_trails();
  Engine writer(path);
  const auto write_meanwhile = [](void* context, const char*, uint64_t, uint64_t) {
    static_cast<const Engine*>(context)->observe({.user = "later", .item = "a"});
    return 0;
  };
  const std::string copy = folder / "copy.db";
  check(footpath_backup(engine.get(), copy.c_str(), write_meanwhile, &writer));
  EXPECT_GT(engine.stats()["events"], 15);
  const Engine restored(copy);
  EXPECT_EQ(restored.stats()["events"], 15);
  EXPECT_THAT(restored.recommend({{"session", {"x"}}, {"k", 1}}), ElementsAre("y"));
  EXPECT_THAT(
      failure_of([&] { check(footpath_backup(engine.get(), copy.c_str(), nullptr, nullptr)); }),
      HasSubstr("exists"));
}

}  // namespace
}  // namespace test
