#include "plugins/mining/mining.hpp"

namespace mining {
namespace {

using testing::HasSubstr;

struct Markov : Mining {
  // After "b": c 3 times, d 2, e 1. After "a b": c 3 times, d 1.
  void visit_example() {
    visit({"a", "b", "c"}, 3);
    visit({"a", "b", "d"});
    visit({"x", "b", "d"});
    visit({"x", "b", "e"});
  }

  // Two kinds of visitor cross at "hub".
  void visit_crossing() {
    visit({"cat1", "cat2", "hub", "cat3"}, 6);
    visit({"dog1", "dog2", "hub", "dog3"}, 4);
  }

  Json update() const { return engine.train("markov", {}, {{"update", true}}); }

  Json by_cluster{{"combine", "sum"}, {"order", 1}, {"clusters", 2}};
};

TEST_F(Markov, SumAddsEachOrdersProbabilities) {
  visit_example();
  engine.train("markov", {{"combine", "sum"}, {"clusters", 1}});
  expect_near(scores({"a", "b"}),
              {{"c", 3 / 6.0 + 3 / 4.0}, {"d", 2 / 6.0 + 1 / 4.0}, {"e", 1 / 6.0}});
}

TEST_F(Markov, BackoffUsesOnlyTheLongestRunThatWasSeen) {
  visit_example();
  engine.train("markov", {{"combine", "backoff"}, {"clusters", 1}});
  expect_near(scores({"e", "a", "b"}), {{"c", 3 / 4.0}, {"d", 1 / 4.0}});
  expect_near(scores({"e", "b"}), {{"c", 3 / 6.0}, {"d", 2 / 6.0}, {"e", 1 / 6.0}});
}

TEST_F(Markov, DefaultAddsTheClustersShrunkTablesToTheSites) {
  visit_crossing();
  engine.train("markov", {{"order", 1}, {"clusters", 2}});
  expect_near(scores({"dog1", "hub"}), {{"cat3", 6 / 20.0}, {"dog3", 4 / 20.0 + 0.1 * 4 / 14.0}});
}

TEST_F(Markov, LooksBackFourPagesAndNoFurther) {
  visit({"p", "a", "b", "c", "d", "after p"});
  visit({"q", "a", "b", "c", "d", "after q"});
  visit({"r", "b", "c", "d", "after r"});
  engine.train("markov", {{"combine", "backoff"}});
  expect_near(scores({"p", "a", "b", "c", "d"}), {{"after p", 0.5}, {"after q", 0.5}});
}

TEST_F(Markov, EachOrderOffersItsTwentyLikeliestPages) {
  for (int page = 0; page < 25; ++page) visit({"a", std::to_string(page)}, page < 5 ? 1 : 2);
  engine.train("markov", {{"combine", "sum"}});
  Values wanted;
  for (int page = 5; page < 25; ++page) wanted[std::to_string(page)] = 2 / 45.0;
  expect_near(scores({"a"}), wanted);
}

TEST_F(Markov, PredictsFromTheNearestClusterWhoeverFoundIt) {
  visit_crossing();
  for (const char* clusterer : {"kmeans", "cbfo", "by_column"}) {
    SCOPED_TRACE(clusterer);
    by_cluster["clusterer"] = clusterer;
    if (clusterer == std::string("cbfo")) by_cluster["clusterer_settings"] = {{"max_share", 1}};
    engine.train("markov", by_cluster);
    by_cluster["clusterer_settings"] = Json::object();
    expect_near(scores({"cat1", "hub"}), {{"cat3", 1}});
    expect_near(scores({"dog1", "hub"}), {{"dog3", 1}});
  }
}

TEST_F(Markov, ListsItsClustersAndPlacesASession) {
  visit_crossing();
  const Json clusters = fitted_clusters("markov", by_cluster)["clusters"];
  ASSERT_EQ(clusters.size(), 2U);
  EXPECT_EQ(clusters[0]["sessions"], 6);
  EXPECT_THAT(clusters[1]["members"], testing::IsSupersetOf({"dog1", "dog2", "dog3"}));
  EXPECT_EQ(segment({{"session", {"hub", "dog2"}}}), 1);
}

TEST_F(Markov, WeighsAPageByItsViewsDwellPerByteAndDate) {
  engine.import({folder.write("events.csv",
                              "session,item,time,bytes\n"
                              "old,a,1700000000,1000\nold,b,1700000010,4000\n"
                              "new,a,1700000099,1000\nnew,b,1700000109,4000\n"
                              "new,a,1700000139,1000\nnew,c,1700000159,\n")});
  const Json report = engine.train(
      "markov", {{"clusterer", "by_column"}, {"clusterer_settings", {{"echo", true}}}});
  Values weights;
  for (const std::string warning : report["warnings"]) {
    const Json entry = Json::parse(warning.substr(warning.find('[')));
    weights[(entry[0] == 0 ? "old " : "new ") + std::string(1, "abc"[entry[1].get<int>()])] =
        entry[2];
  }
  // Seconds per kilobyte are 10 and 2.5 in the old session, whose date is 1/100. In the new one
  // they are 30, 7.5 and 20: "c" takes the session's mean dwell and the site's median size.
  const auto harmonic = [](double a, double b, double c) { return 3 / (1 / a + 1 / b + 1 / c); };
  expect_near(weights, {{"old a", harmonic(0.5, 1, 0.01)},
                        {"old b", harmonic(0.5, 0.25, 0.01)},
                        {"new a", harmonic(0.5, 1, 1)},
                        {"new b", harmonic(0.25, 0.25, 1)},
                        {"new c", harmonic(0.25, 2 / 3.0, 1)}});
}

TEST_F(Markov, NamesWhatIsWrongWithAClusterer) {
  visit_crossing();
  const auto with = [&](const char* clusterer, const Json& settings = Json::object()) {
    return refusal("markov", {{"clusterer", clusterer}, {"clusterer_settings", settings}});
  };
  EXPECT_THAT(with("kmaens"), HasSubstr("\"kmeans\""));
  EXPECT_THAT(with("popular"), HasSubstr("clusterer/1"));
  EXPECT_THAT(with("kmeans", {{"sead", 1}}), HasSubstr("\"seed\""));
  EXPECT_THAT(with("by_column", {{"column", 99}}), HasSubstr("there is no column 99"));
  EXPECT_THAT(with("by_column", {{"label", 4'000'000'000}}), HasSubstr("label"));
}

TEST_F(Markov, UpdatesItsCountsUnderTheClustersThatItHas) {
  visit_crossing();
  engine.train("markov", by_cluster);
  // A full fit would give this crowd a cluster, and join the cats with the dogs.
  visit({"bird1", "bird2"}, 30);
  visit({"dog1", "dog2", "hub", "a new page"}, 12);
  EXPECT_EQ(update()["updated"], true);
  expect_near(scores({"dog1", "hub"}), {{"dog3", 4 / 16.0}, {"a new page", 12 / 16.0}});
  expect_near(scores({"cat1", "hub"}), {{"cat3", 1}});
  expect_near(scores({"bird1"}), {{"bird2", 1}});
}

TEST_F(Markov, AnUpdateMovesASessionThatGrewIntoAnotherCluster) {
  visit_crossing();
  engine.view("turncoat", {"cat1", "hub", "odd"}, kStart);
  engine.train("markov", by_cluster);
  expect_near(scores({"cat1", "hub"}), {{"cat3", 6 / 7.0}, {"odd", 1 / 7.0}});
  engine.view("turncoat", {"dog1", "dog2", "dog3"}, kStart + 200'000);
  EXPECT_EQ(update()["updated"], true);
  expect_near(scores({"cat1", "hub"}), {{"cat3", 1}});
  expect_near(scores({"dog1", "hub"}), {{"dog3", 4 / 5.0}, {"odd", 1 / 5.0}});
}

TEST_F(Markov, WithOneClusterUpdatesAnswerAsAFullFitDoes) {
  std::mt19937 random = seeded(9);
  const auto page = [&](unsigned count) { return std::to_string(random() % count); };
  for (unsigned round = 0; round < 6; ++round) {
    // Late views within two hours lengthen sessions, join them, and fall between their views.
    for (int view = 0; view < 25; ++view) {
      const std::string user = page(6);
      engine.view(user, {page(6 + 2 * round)}, kStart + static_cast<int>(random() % 7'200'000));
    }
    if (round == 0) {
      engine.train("markov", {{"clusters", 1}});
    } else {
      EXPECT_EQ(update()["updated"], true);
    }
  }
  std::map<Names, Values> updated;
  for (int query = 0; query < 60; ++query) {
    const Names session{page(8), page(8), page(16)};
    updated[session] = scores(session);
  }
  engine.train("markov", {{"clusters", 1}});
  for (const auto& [session, found] : updated) EXPECT_EQ(found, scores(session));
}

}  // namespace
}  // namespace mining
