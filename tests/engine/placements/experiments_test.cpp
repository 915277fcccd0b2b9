// Arms are kept, and results count by user.
#include <map>

#include "engine/placements/front_page.hpp"

namespace test {
namespace {

struct Experiments : FrontPage {
  Json start(const char* name = "test", const char* placement = "home",
             const Json& other = {{"k", 3}}) const {
    const Json arms{{{"name", "control"}}, {{"name", "other"}, {"query", other}}};
    return call(footpath_start_experiment, engine.get(), name,
                Json{{"placement", placement}, {"arms", arms}}.dump().c_str());
  }
  [[nodiscard]] Json outcome() const { return results({{"experiment", "test"}}); }
  static std::string member(int number) { return fmt::format("member{}", number); }
};

TEST_F(Experiments, ApplyAnArmsDefaultsUnlessTheQueryHasItsOwn) {
  start();
  const Engine restarted(path);
  for (int number = 0; number < 20; ++number) {
    const Json answer = show(member(number));
    EXPECT_EQ(answer["items"].size(), answer["arm"] == "other" ? 3 : 10);
    const Json again =
        restarted.answer({{"user", member(number)}, {"placement", "home"}, {"k", 10}});
    EXPECT_EQ(again["arm"], answer["arm"]);
    EXPECT_EQ(again["items"].size(), 10);
  }
  EXPECT_THAT(call(footpath_warnings, restarted.get()).dump(), testing::HasSubstr("overrules"));
  EXPECT_FALSE(engine.answer({{"placement", "home"}}).contains("arm"));
  EXPECT_FALSE(show("ann", {{"placement", "side"}}).contains("arm"));
  show("ann");
  call(footpath_stop_experiment, restarted.get(), "test");
  EXPECT_NE(start()["stopped"], nullptr);
  EXPECT_FALSE(show("ann").contains("arm"));
}

TEST_F(Experiments, AreEvenAndIndependent) {
  start();
  start("second", "side");
  std::map<std::string, int> cells;
  for (int number = 0; number < 400; ++number) {
    ++cells[show(member(number))["arm"].dump() +
            show(member(number), {{"placement", "side"}})["arm"].dump()];
  }
  ASSERT_EQ(cells.size(), 4);
  for (const auto& [cell, users] : cells) EXPECT_NEAR(users, 100, 30) << cell;
  EXPECT_EQ(outcome()["sample_ratio_mismatch"], false);
}

TEST_F(Experiments, KeepAVisitorsArmThroughAMergeUnlessTheUserHasOne) {
  engine.configure({{"retention_days", 365}});
  start();
  for (int number = 0; number < 24; ++number) {
    const std::string visitor = fmt::format("visitor{}", number);
    const char* key = number % 2 == 0 ? "user" : "session_id";
    Json arm = engine.answer({{key, visitor}, {"placement", "home"}})["arm"];
    if (number % 3 == 0) arm = show(member(number))["arm"];
    if (number % 4 == 0) fold_all();
    check(footpath_merge_users(engine.get(), visitor.c_str(), member(number).c_str()));
    fold_all();
    EXPECT_EQ(show(member(number))["arm"], arm) << number;
  }
  EXPECT_EQ(outcome()["arms"][0]["users"].get<int>() + outcome()["arms"][1]["users"].get<int>(),
            24);
}

TEST_F(Experiments, NameAClearWinnerAndKeepTheirResultsWhenFoldedAndStopped) {
  start();
  for (int number = 0; number < 200; ++number) {
    for (int visit = 0; visit < 2; ++visit) {
      const Json answer = show(member(number));
      if (visit == 0 && (answer["arm"] == "other" || number % 4 == 0))
        click(member(number), answer, 1);
      if (number == 100) fold_all();
    }
    if (number == 10) {
      EXPECT_THAT(outcome()["text"], testing::HasSubstr("too early"));
    }
  }
  const Json before = outcome();
  EXPECT_EQ(before["winner"], "other");
  EXPECT_EQ(before["arms"][0]["users"].get<int>() + before["arms"][1]["users"].get<int>(), 200);
  EXPECT_EQ(before["arms"][1]["rate"], 0.5);
  EXPECT_GT(before["arms"][1]["interval"][0], 0);
  call(footpath_stop_experiment, engine.get(), "test");
  fold_all();
  EXPECT_EQ(Sql(path)("SELECT count(*) FROM enrolments"), "0|");
  EXPECT_EQ(outcome()["arms"], before["arms"]);
}

TEST_F(Experiments, RefuseDamagedTotals) {
  start();
  std::ignore = Sql(path)("UPDATE arms SET retired = x'" + std::string(96, '7') + "'");
  EXPECT_THAT(failure_of([&] { std::ignore = outcome(); }),
              testing::HasSubstr("totals are damaged"));
}

TEST_F(Experiments, AreNotWonByOneEagerUser) {
  start();
  for (int number = 0; number < 100; ++number) {
    const Json answer = show(member(number));
    if (number % 5 == 0) click(member(number), answer, 1);
  }
  for (int visit = 0; visit < 300; ++visit) click("eager", show("eager", {{"seen", "keep"}}), 1);
  EXPECT_EQ(outcome()["winner"], nullptr);
  EXPECT_THAT(outcome()["text"], testing::HasSubstr("more users are needed"));
}

TEST_F(Experiments, NameNoWinnerWhenTheSplitIsUneven) {
  start();
  Names lost;
  for (int number = 0; number < 300; ++number) {
    const Json answer = show(member(number));
    if (answer["arm"] == "control") continue;
    click(member(number), answer, 1);
    if (number % 4 != 0) lost.push_back(member(number));
  }
  engine.forget(lost);
  EXPECT_EQ(outcome()["sample_ratio_mismatch"], true);
  EXPECT_EQ(outcome()["winner"], nullptr);
}

TEST_F(Experiments, KeepTheirModelsOnlyWhileTheyRun) {
  engine.train("rules");
  start("test", "home", {{"model", "rules"}});
  const auto drop = [&] { check(footpath_drop_model(engine.get(), "rules")); };
  EXPECT_THAT(failure_of(drop), testing::HasSubstr("stop that first"));
  call(footpath_stop_experiment, engine.get(), "test");
  drop();
  EXPECT_NE(start("test", "home", {{"model", "rules"}})["stopped"], nullptr);
}

TEST_F(Experiments, AreRefusedWithTheCause) {
  const auto refusal = [&](const char* name, const Json& query) {
    return failure_of([&] { start(name, "home", query); });
  };
  EXPECT_THAT(refusal("test", {{"model", "absent"}}),
              testing::HasSubstr(R"(the arm "other": no model)"));
  EXPECT_THAT(refusal("test", {{"bost", 1}}), testing::HasSubstr("boost"));
  EXPECT_THAT(refusal("test", {{"user", "u"}}), testing::HasSubstr("for each query"));
  const Json first = start();
  EXPECT_EQ(start(), first);
  EXPECT_THAT(refusal("test", {{"k", 4}}), testing::HasSubstr("new name"));
  EXPECT_THAT(refusal("second", {{"k", 4}}), testing::HasSubstr("stop it first"));
  EXPECT_THAT(failure_of([&] { std::ignore = results({{"experiment", "tset"}}); }),
              testing::HasSubstr(R"("test")"));
}

}  // namespace
}  // namespace test
