#include "support/probe.hpp"

namespace test {
namespace {

struct Models : WithProbe {
  [[nodiscard]] Json listed() const { return call(footpath_models, engine.get())["models"]; }
  [[nodiscard]] Json answering() const {
    return engine.answer({{"session", {"a"}}})["items"][0]["why"]["model"];
  }
  Json update(const Json& settings = {}) const {
    return engine.train("pino", settings, {{"update", true}});
  }
};

TEST_F(Models, AQueryToOneThatNeedsTrainingSaysSo) {
  EXPECT_THAT(failure_of([&] { return engine.answer({{"model", "pino"}}); }),
              AllOf(StartsWith("not_found"), HasSubstr("train")));
}

TEST_F(Models, AWrongSettingIsTheCallersFaultAlsoWhereThePluginFindsIt) {
  learn_two_trails();
  const auto expect_refusal = [&](const char* model, const Json& settings, const char* cause) {
    EXPECT_THAT(failure_of([&] { return engine.train(model, settings); }),
                AllOf(StartsWith("invalid_argument"), HasSubstr(cause)));
  };
  expect_refusal("markov", {{"order", "55"}}, "not 55");
  expect_refusal("markov", {{"clusterer", "absent"}}, "absent");
  expect_refusal("markov", {{"clusterer", "pino"}}, "does not offer");
  expect_refusal("markov", {{"clusterer_settings", {{"sed", 2}}}}, "sed");
  expect_refusal("interest", {{"language", "xx"}}, "xx");
  expect_refusal("interest", {{"classes", {{"tea", 1}}}}, "tea");
  expect_refusal("auto", {{"members", "absent"}}, "absent");
  expect_refusal("cbfo",
                 {{"min_share", 0.4}, {"max_share", 0.3}, {"min_pages", 1}, {"min_users", 1}},
                 "min_share");
  expect_refusal("pagegather", {{"min_cluster_size", 9}, {"max_cluster_size", 3}}, "size");
}

TEST_F(Models, TheDefaultAnswersIfFittedAndElseTheLastFitted) {
  learn_two_trails();
  engine.train("probe");
  EXPECT_EQ(answering(), "probe");
  engine.train("");
  engine.train("pino");
  EXPECT_EQ(answering(), "auto");
  check(footpath_drop_model(engine.get(), "auto"));
  EXPECT_EQ(answering(), "pino");
  EXPECT_THAT(failure_of([&] { check(footpath_drop_model(engine.get(), "auto")); }),
              StartsWith("not_found"));
}

TEST_F(Models, AStoredNameKeepsItsSettingsAndAPluginsNameStartsAfresh) {
  learn_two_trails();
  engine.train("probe", {{"known", 2}}, {{"as", "short"}});
  engine.train("short");
  EXPECT_EQ(listed().back()["settings"]["known"], 2);
  engine.train("probe", {{"known", 2}});
  engine.train("probe", {}, {{"update", true}});
  EXPECT_EQ(listed().back()["settings"]["known"], 2);
  engine.train("probe");
  EXPECT_EQ(listed().back()["settings"]["known"], 1'000'000);
  EXPECT_EQ(listed().size(), 3U);
}

TEST_F(Models, AnUpdateReadsOnlyTheSessionsThatNewEventsTouch) {
  learn_two_trails();
  engine.view("p1", {"aa"}, noon + (5 * minute));
  engine.view("q1", {"z", "x"}, noon + (500 * minute));
  const Json report = update();
  EXPECT_EQ(report["updated"], true);
  EXPECT_EQ(report["sessions_removed"], 1);
  EXPECT_EQ(report["sessions_added"], 2);
  EXPECT_THAT(engine.recommend({{"session", {"c"}}, {"k", 1}}), ElementsAre("aa"));
}

TEST_F(Models, AnUpdateThatCannotBeExactFitsInFullAndSaysWhy) {
  EXPECT_THAT(update()["refit_reason"], HasSubstr("no model"));
  learn_two_trails();
  EXPECT_THAT(update({{"rank", "mean"}})["refit_reason"], HasSubstr("model's settings"));
  engine.configure({{"min_support", 2}});
  EXPECT_THAT(update()["refit_reason"], HasSubstr("database's settings"));
  EXPECT_THAT(update()["refit_reason"], HasSubstr("min_support"));
}

TEST_F(Models, CancellingAtAnyStepChangesNothing) {
  learn_two_trails();
  const Json before = listed();
  const auto cancel_at_zero = [](void* steps, const char*, uint64_t, uint64_t) {
    return static_cast<int32_t>((*static_cast<int*>(steps))-- == 0);
  };
  int allowed = 0;
  for (;; ++allowed) {
    int steps = allowed;
    const std::string failure = failure_of([&] {
      check(footpath_train(engine.get(), R"({"model": "probe", "as": "pino"})", cancel_at_zero,
                           &steps, nullptr));
    });
    if (failure.empty()) break;
    ASSERT_THAT(failure, StartsWith("cancelled"));
    ASSERT_EQ(listed(), before);
  }
  EXPECT_GT(allowed, 3);
}

TEST_F(Models, ItemsWithoutEventsCanBeTrainedOn) {
  engine.put_item({.item = "only", .title = "The first story"});
  engine.train("");
  EXPECT_THAT(engine.recommend({{"user", "new"}}), ElementsAre("only"));
}

}  // namespace
}  // namespace test
