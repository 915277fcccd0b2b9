#include "plugins/mining/geometry.hpp"

namespace mining {
namespace {

using testing::HasSubstr;

double index_of(const Json& listing) { return listing["quality"]["davies_bouldin"]; }

void expect_shares_within(const Json& listing, double least, double most) {
  double total = 0;
  for (const Json& cluster : listing["clusters"]) total += cluster["size"].get<double>();
  ASSERT_GT(total, 0);
  for (const Json& cluster : listing["clusters"]) {
    EXPECT_GE(cluster["size"].get<double>(), least * total);
    EXPECT_LE(cluster["size"].get<double>(), most * total);
  }
}

struct Cbfo : Mining {
  void expect_to_beat_kmeans_by_a_tenth() const {
    double best = HUGE_VAL;
    for (const int clusters : {10, 20, 30}) {
      best = std::min(best, index_of(fitted_clusters("kmeans", {{"clusters", clusters}})));
    }
    const Json listing = fitted_clusters("cbfo");
    EXPECT_LE(index_of(listing), 0.9 * best);
    expect_shares_within(listing, 0.01, 0.5);
  }

  Json published{{"vectors", "seconds"}, {"min_share", 0},    {"max_share", 1}, {"swims", 0},
                 {"population", 100},    {"iterations", 100}, {"focus", 1}};
};

// Of the 31 ways to halve six points on a line, {10, 12, 14} and {100, 104, 108} has the lowest
// index: the scatters are 4/3 and 8/3, and the centroids 92 apart.
TEST_F(Cbfo, PublishedFormSolvesTheWorkedExample) {
  for (const int seconds : {10, 12, 14, 100, 104, 108}) {
    stay(std::to_string(seconds), {{"/x", seconds}});
  }
  published.update({{"min_pages", 1}, {"max_clusters", 2}});
  const Json listing = fitted_clusters("cbfo", published);
  EXPECT_EQ(groups_of(listing), (Groups{{"10", "12", "14"}, {"100", "104", "108"}}));
  EXPECT_NEAR(index_of(listing), 4.0 / 92, 1e-6);
}

TEST_F(Cbfo, FindsTheNumberOfGroupsItself) {
  for (const int topics : {2, 4, 7}) {
    Points readers = readers_by_topic(topics, 12);
    for (const auto& [user, seconds] : readers) {
      if (engine.profile(user)["events"] == 0) stay(user, seconds);
    }
    EXPECT_EQ(groups_of(fitted_clusters("cbfo")), by_topic(readers)) << topics;
  }
}

TEST_F(Cbfo, PublishedFormSetsAnOutlierApartWhereTheDefaultDoesNot) {
  stay(random_readers(60, 5));
  stay("asleep", {{"/0", 1700}, {"/1", 1700}, {"/2", 1700}});
  published["iterations"] = 10;
  EXPECT_THAT(groups_of(fitted_clusters("cbfo", published)), testing::Contains(Group{"asleep"}));
  expect_shares_within(fitted_clusters("cbfo"), 0.05, 0.5);
}

TEST_F(Cbfo, PutsEveryoneInOneSegmentWithinTheBounds) {
  stay(random_readers(100, 6));
  for (const auto& [least, most, clusters] :
       {std::tuple(0.15, 0.3, 30), std::tuple(0.01, 0.25, 4), std::tuple(0.3, 1.0, 30)}) {
    const Json listing = fitted_clusters(
        "cbfo", {{"min_share", least}, {"max_share", most}, {"max_clusters", clusters}});
    expect_shares_within(listing, least, most);
    EXPECT_LE(std::ssize(listing["clusters"]), clusters);
    std::multiset<std::string> members;
    for (const Group& group : groups_of(listing)) members.insert(group.begin(), group.end());
    EXPECT_EQ(members.size(), 100U);
    EXPECT_EQ(Group(members.begin(), members.end()).size(), 100U);
  }
}

TEST_F(Cbfo, MutationAloneLowersTheIndexWithBeliefsOrWithout) {
  stay(random_readers(150, 7));
  for (const bool beliefs : {true, false}) {
    const auto after = [&](int rounds) {
      return index_of(
          fitted_clusters("cbfo", {{"iterations", rounds}, {"swims", 0}, {"beliefs", beliefs}}));
    };
    const double midway = after(5);
    EXPECT_LT(midway, after(0));
    EXPECT_LT(after(40), midway);
  }
}

TEST_F(Cbfo, RefusesBoundsThatNoPartitionMeets) {
  stay(random_readers(20, 8));
  EXPECT_THAT(refusal("cbfo", {{"min_share", 0.4}, {"max_share", 0.3}}), HasSubstr("min_share"));
  EXPECT_THAT(refusal("cbfo", {{"max_clusters", 3}, {"max_share", 0.2}}), HasSubstr("max_share"));
}

TEST_F(Cbfo, BeatsKMeansOnTheNasaLog) {
  SKIP_WITHOUT_DATA();
  engine.import({test::data_path("nasa-http/access_log_Jul95_first200k.gz")});
  expect_to_beat_kmeans_by_a_tenth();
}

TEST_F(Cbfo, BeatsKMeansOnTheEpaLog) {
  SKIP_WITHOUT_DATA();
  engine.import({test::data_path("epa-http/epa-http.txt.gz")},
                {{"log_start", "1995-08-01T00:00:00-04:00"}});
  expect_to_beat_kmeans_by_a_tenth();
}

}  // namespace
}  // namespace mining
