// What holds for every clusterer that is trained as a model of visitor segments.
#include "plugins/mining/geometry.hpp"

namespace mining {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Segments : Mining, testing::WithParamInterface<std::string> {
  Json fit() const {
    return fitted_clusters(GetParam(), GetParam() == "kmeans" ? Json{{"clusters", 3}} : Json());
  }
  const Points readers = readers_by_topic(3, 12);
};

TEST_P(Segments, AreListedWithTheirSizesAndTypicalPages) {
  stay(readers);
  const Json listing = fit();
  EXPECT_EQ(listing["of"], "users");
  EXPECT_EQ(groups_of(listing), by_topic(readers));
  for (const Json& cluster : listing["clusters"]) {
    const std::string topic = "/" + cluster["members"][0].get<std::string>().substr(0, 2);
    const Names typical = cluster["typical"];
    EXPECT_EQ(cluster["size"], 12);
    ASSERT_EQ(typical.size(), 9U);
    EXPECT_THAT(typical, testing::Each(testing::StartsWith(topic)));
    EXPECT_EQ(typical.back(), topic + "/aside");
  }
}

TEST_P(Segments, ReportTheIndexOfTheListedPartition) {
  const Points seconds = random_readers(90, 3);
  stay(seconds);
  const Json listing = fit();
  EXPECT_NEAR(listing["quality"]["davies_bouldin"],
              davies_bouldin(groups_of(listing), log_unit_vectors(seconds)), 1e-4);
}

TEST_P(Segments, PlaceEachMemberWhereTheListingHasThem) {
  stay(random_readers(90, 4));
  const Json clusters = fit()["clusters"];
  ASSERT_GE(clusters.size(), 2U);
  for (std::size_t index = 0; index < clusters.size(); ++index) {
    for (const Json& user : clusters[index]["members"]) {
      EXPECT_EQ(segment({{"user", user}}), index) << user;
    }
  }
}

TEST_P(Segments, PlaceSomeoneNewFromTheirFirstView) {
  stay(readers);
  fit();
  engine.view("new", {"/t1/4"});
  EXPECT_NE(segment({{"user", "t1u0"}}), segment({{"user", "t2u0"}}));
  EXPECT_EQ(segment({{"user", "new"}}), segment({{"user", "t1u0"}}));
  EXPECT_EQ(segment({{"session", {"/unknown", "/t2/0"}}}), segment({{"user", "t2u0"}}));
}

TEST_P(Segments, PlaceNoOneOfWhomNothingIsKnown) {
  stay(readers);
  fit();
  EXPECT_EQ(segment({{"user", "stranger"}}), nullptr);
  EXPECT_EQ(segment({{"session", {"/unknown"}}}), nullptr);
}

TEST_P(Segments, RecommendPagesByTheShareOfTheSegmentThatReadThem) {
  stay(readers);
  fit();
  expect_near(scores({"/t1/0", "/t1/1", "/t1/2", "/t1/3", "/t1/4", "/t1/5"}, "drop"),
              {{"/t1/6", 1}, {"/t1/7", 1}, {"/exit", 1}, {"/t1/aside", 0.25}});
}

TEST_P(Segments, CountSessionsWithoutAUserInTheSizeButDoNotNameThem) {
  for (const auto& [visitor, seconds] : readers) stay(visitor, seconds, !visitor.ends_with("u0"));
  const Json listing = fit();
  EXPECT_EQ(groups_of(listing), (Groups{{"t0u0"}, {"t1u0"}, {"t2u0"}}));
  for (const Json& cluster : listing["clusters"]) EXPECT_EQ(cluster["size"], 12);
}

TEST_P(Segments, NeitherNameNorCountAForgottenUser) {
  stay(readers);
  fit();
  engine.forget({"t1u5"});
  const Json listing = engine.clusters(GetParam());
  EXPECT_THAT(listing.dump(), testing::Not(HasSubstr("t1u5")));
  EXPECT_EQ(listing["clusters"][segment({{"user", "t1u4"}}).get<std::size_t>()]["size"], 11);
}

TEST_P(Segments, UseViewsWhereEventsHaveNoTimes) {
  std::string rows = "user,item\n";
  for (const auto& [user, seconds] : readers) {
    for (const auto& [page, dwell] : seconds) {
      if (dwell > 1) ((rows += user) += "," + page) += '\n';
    }
  }
  engine.import({folder.write("events.csv", rows)});
  EXPECT_EQ(groups_of(fit()), by_topic(readers));
}

// "/rare" has three readers, but one of them has too few pages to count.
TEST_P(Segments, KeepBusyUsersThenTheirCommonPagesThenUsersWithAPageLeft) {
  stay("a", {{"/common", 9}, {"/rare", 9}, {"/a", 9}});
  stay("b", {{"/common", 9}, {"/rare", 9}, {"/b", 9}});
  stay("c", {{"/common", 9}, {"/c1", 9}, {"/c2", 9}});
  stay("two pages", {{"/common", 9}, {"/rare", 9}});
  stay("no common page", {{"/d1", 9}, {"/d2", 9}, {"/d3", 9}});
  const Json listing = fit();
  EXPECT_EQ(groups_of(listing), (Groups{{"a", "b", "c"}}));
  EXPECT_THAT(listing["clusters"][0]["typical"], ElementsAre("/common"));
}

TEST_P(Segments, SayWhyThereAreNone) {
  visit({"/a", "/b"}, 5);
  EXPECT_THAT(engine.train(GetParam())["warnings"].dump(), HasSubstr("min_pages"));
  EXPECT_EQ(engine.clusters(GetParam())["clusters"], Json::array());
}

INSTANTIATE_TEST_SUITE_P(Clusterers, Segments, testing::Values("kmeans", "cbfo"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace mining
