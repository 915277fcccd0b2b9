// Choosing models and splits, and what an evaluation leaves behind.
#include "evaluate/visits.hpp"

namespace {

using test::Json;
using test::Names;
using testing::Contains;
using testing::HasSubstr;

struct Evaluation : test::WithEngine {
  Evaluation() { test::observe(engine, test::random_visits(200)); }

  [[nodiscard]] std::string refusal(const Json& options) const {
    return test::failure_of([&] { test::evaluate(engine, options); });
  }
};

Names names_in(const Json& report) {
  Names names;
  for (const Json& model : report.at("models")) names.push_back(model.at("model"));
  return names;
}

Json without_timings(Json report) {
  for (Json& model : report.at("models")) {
    model.erase("fit_seconds");
    model.erase("latency_ms");
  }
  return report;
}

// Training offers a, b, c in that order. The answers b, c and x come at ranks 2, 3 and none.
TEST(WorkedExample, PopularItemsScoreAsByHand) {
  const test::Folder folder;
  const test::Engine engine(folder / "site.db");
  test::observe(engine, {{"1", {"a", "b", "c"}, 0},
                         {"2", {"a", "b"}, 1},
                         {"3", {"a"}, 2},
                         {"4", {"a", "b", "c", "x"}, 3}});
  const Json report = test::evaluate(
      engine, {{"models", {"popular"}}, {"protocol", "next"}, {"test_share", 0.25}, {"k", 3}});
  const Json& model = report.at("models").at(0);
  EXPECT_EQ(report.at("training_sessions"), 3);
  EXPECT_DOUBLE_EQ(model.at("mrr"), (1.0 / 2 + 1.0 / 3) / 3);
  EXPECT_NEAR(model.at("ndcg"), (0.63093 + 0.5) / 3, 1e-5);
  EXPECT_EQ(model.at("hits_by_rank"), (Json{0, 1.0 / 3, 2.0 / 3}));
  EXPECT_THAT(report.at("warnings").get<Names>(), Contains(HasSubstr("only 1 of the sessions")));
}

TEST_F(Evaluation, LeavesTheStoredModelsAloneAndNeedsNoRightToWrite) {
  engine.train("pino", {{"max_dist", 3}}, {{"as", "tight"}});
  const Json before = test::call(footpath_models, engine.get());
  const Json options{{"models", {"tight", "popular"}}};
  const Json report = test::evaluate(engine, options);
  EXPECT_EQ(test::call(footpath_models, engine.get()), before);
  EXPECT_EQ(report.at("models").at(0).at("settings").at("max_dist"), 3);
  EXPECT_EQ(without_timings(test::evaluate(test::Engine(path, {{"read_only", true}}), options)),
            without_timings(report));
}

TEST_F(Evaluation, GivesTheSameFiguresOnAnyNumberOfThreads) {
  const Json options{{"models", {"markov", "pino"}}, {"folds", 4}};
  EXPECT_EQ(without_timings(test::evaluate(test::Engine(path, {{"threads", 1}}), options)),
            without_timings(test::evaluate(test::Engine(path, {{"threads", 5}}), options)));
}

TEST_F(Evaluation, ComparesEveryPluginAndStoredModelIfNoneIsNamed) {
  engine.train("popular");
  engine.train("pino", {{"max_dist", 3}});
  engine.train("markov", {}, {{"as", "mine"}});
  const Names names = names_in(test::evaluate(engine, {}));
  EXPECT_THAT(names, testing::IsSupersetOf({"auto", "popular", "pino", "pino (stored)", "mine"}));
  EXPECT_THAT(names, testing::Not(Contains("popular (stored)")));
  EXPECT_THAT(test::evaluate(engine, {{"models", {"pino"}}}).at("warnings").get<Names>(),
              Contains(HasSubstr("not the settings of the stored model")));
}

TEST_F(Evaluation, SweepsEveryCombinationOverTheModelsThatHaveTheSettings) {
  const Json swept = without_timings(
      test::evaluate(engine, {{"models", {"popular", "pino"}},
                              {"sweep", {{"max_dist", {2, 20}}, {"rank", "mean, total"}}}}));
  EXPECT_EQ(names_in(swept),
            (Names{"popular", "pino:max_dist=2,rank=mean", "pino:max_dist=2,rank=total",
                   "pino:max_dist=20,rank=mean", "pino:max_dist=20,rank=total", "trending"}));
  const Json& models = swept.at("models");
  EXPECT_NE(models.at(1).at("mrr"), models.at(3).at("mrr"));
  for (const Json& options :
       {Json{{"models", {"pino:max_dist=20,rank=mean"}}},
        Json{{"models", {"pino:max_dist=20"}}, {"settings", {{"rank", "mean"}}}}}) {
    EXPECT_EQ(without_timings(test::evaluate(engine, options)).at("models").at(0), models.at(3));
  }
}

TEST_F(Evaluation, ASettingInAModelsNameOutranksOneForAll) {
  const Json report = test::evaluate(
      engine, {{"models", {"pino:max_dist=2", "pino"}}, {"settings", {{"max_dist", 9}}}});
  EXPECT_EQ(report.at("models").at(0).at("settings").at("max_dist"), 2);
  EXPECT_EQ(report.at("models").at(1).at("settings").at("max_dist"), 9);
}

TEST_F(Evaluation, GoesOnWithoutABrokenPluginUnlessItWasNamed) {
  const test::Engine with_faulty(path, {{"plugin_paths", {TEST_BUILD_DIR "/tests/conformance"}}});
  Json options{{"settings", {{"fault", "no mask"}}}, {"seen", "drop"}};
  const Json report = test::evaluate(with_faulty, options);
  EXPECT_THAT(names_in(report), Contains("walk"));
  EXPECT_THAT(report.at("warnings").get<Names>(),
              Contains(HasSubstr("is left out: the plugin faulty")));
  options["models"] = {"faulty"};
  EXPECT_THAT(test::failure_of([&] { test::evaluate(with_faulty, options); }),
              HasSubstr("an item that is not allowed"));
}

TEST_F(Evaluation, FoldsAskAboutEverySessionOnceAndFollowTheSeed) {
  std::size_t queries = 0;
  for (const test::Visit& visit : test::random_visits(200)) queries += visit.items.size() - 1;
  Json options{{"models", {"pino"}}, {"split", "folds"}};
  const Json first = test::evaluate(engine, options);
  options["seed"] = 1;
  const Json second = test::evaluate(engine, options);
  EXPECT_EQ(first.at("folds"), 10);
  EXPECT_EQ(first.at("queries"), queries);
  EXPECT_EQ(second.at("queries"), queries);
  EXPECT_NE(first.at("models").at(0).at("mrr"), second.at("models").at(0).at("mrr"));
}

TEST_F(Evaluation, AsksASampleOfWholeSessionsPastTheLimit) {
  const Json report =
      test::evaluate(engine, {{"models", {"popular"}}, {"protocol", "next"}, {"max_queries", 30}});
  EXPECT_EQ(report.at("sampled"), true);
  EXPECT_GE(report.at("queries"), 30);
  EXPECT_LT(report.at("queries"), 30 + 7);
}

TEST_F(Evaluation, AsksAThousandQueriesAtMostOfOneSession) {
  test::observe(engine, {{"robot", Names(3000, "/page/1"), 500}});
  for (Json options : {Json{{"protocol", "next"}, {"test_share", 0.001}},
                       Json{{"protocol", "replay"}, {"test_share", 0.5}, {"seen", "keep"}}}) {
    options["models"] = {"popular"};
    EXPECT_EQ(test::evaluate(engine, options).at("queries"), 1000);
  }
}

TEST_F(Evaluation, NamesTheCauseOfWrongOptions) {
  EXPECT_THAT(refusal({{"models", {"pinot"}}}), HasSubstr(R"(did you mean "pino")"));
  EXPECT_THAT(refusal({{"models", {"pino:mean"}}}), HasSubstr("such as a=1,b=2"));
  EXPECT_THAT(refusal({{"models", {"pino"}}, {"sweep", {{"maxdist", "1,2"}}}}),
              HasSubstr(R"(did you mean "max_dist")"));
  EXPECT_THAT(refusal({{"models", {"pino"}}, {"sweep", {{"max_dist", "3,far"}}}}),
              HasSubstr("far"));
  EXPECT_THAT(refusal({{"models", {"pino"}}, {"sweep", {{"max_dist", ""}}}}),
              HasSubstr("no values"));
  EXPECT_THAT(refusal({{"models", {"pino"}}, {"sweep", {{"max_dist", std::vector(1001, 3)}}}}),
              HasSubstr("more than 1000"));
  EXPECT_THAT(refusal({{"folds", 5}, {"test_share", 0.5}}), HasSubstr("only the one"));
  EXPECT_THAT(refusal({{"protocol", "replay"}, {"folds", 5}}), HasSubstr(R"(use "next")"));
  EXPECT_THAT(refusal({{"folds", 5}, {"split", "time"}}), HasSubstr("only the one"));
}

TEST(TooFewSessions, AreRefusedWithWhatTheProtocolNeeds) {
  const test::Folder folder;
  const test::Engine engine(folder / "site.db");
  const auto refusal = [&](const Json& options) {
    return test::failure_of([&] { test::evaluate(engine, options); });
  };
  EXPECT_THAT(refusal({}), HasSubstr("(0 usable)"));
  EXPECT_THAT(refusal({{"protocol", "replay"}}), HasSubstr("views with times"));
  test::observe(engine, {{"1", {"a", "b"}, 0}});
  EXPECT_THAT(refusal({{"protocol", "next"}}), HasSubstr("one to fit on"));
  EXPECT_THAT(refusal({{"folds", 2}}), HasSubstr("one to fit on"));
  test::observe(engine, {{"2", {"a"}, 1}});
  EXPECT_THAT(refusal({{"protocol", "next"}}), HasSubstr("two views or more"));
  EXPECT_THAT(refusal({{"protocol", "halves"}}), HasSubstr("four different items"));
}

TEST_F(Evaluation, CanBeCancelledWhileFittingOrAsking) {
  for (std::string stop : {"pino: counting", "pino: asking"}) {
    const auto progress = [](void* context, const char* stage, uint64_t, uint64_t) {
      return *static_cast<std::string*>(context) == stage ? 1 : 0;
    };
    EXPECT_THAT(test::failure_of([&] {
                  test::call(footpath_evaluate, engine.get(), R"({"models": ["pino"]})", +progress,
                             &stop);
                }),
                testing::StartsWith("cancelled"));
  }
}

TEST_F(Evaluation, TheCommandPrintsATableWithTheBestModelFirst) {
  const std::string line = "'" TEST_BUILD_DIR "/bin/footpath' evaluate " + path +
                           " --model popular --model markov --sweep combine=sum,backoff -k 3 >" +
                           (folder / "out");
  ASSERT_EQ(std::system(line.c_str()), 0);  // NOLINT(bugprone-command-processor)
  EXPECT_THAT(
      test::read_file(folder / "out"),
      testing::ContainsRegex("first [0-9]+ of [0-9]+ views.*3 items each.*model +MRR +hit rate.*"
                             "markov:combine=sum +0[.][0-9]{3} ±0[.][0-9]{3}.*popular"));
  EXPECT_THAT(test::read_file(folder / "out"), HasSubstr("trending (yardstick)"));
}

}  // namespace
