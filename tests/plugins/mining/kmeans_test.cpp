#include "plugins/mining/geometry.hpp"

namespace mining {
namespace {

struct KMeans : Mining {
  Json on_seconds{{"vectors", "seconds"}, {"min_pages", 1}, {"min_users", 1}, {"clusters", 2}};
};

// The centroids are (12, 0) and (0, 23), and the scatters 2 and 3.
TEST_F(KMeans, GivesTheWorkedExamplesClustersAndMeasures) {
  stay({{"a", {{"/x", 10}}}, {"b", {{"/x", 14}}}, {"c", {{"/y", 20}}}, {"d", {{"/y", 26}}}});
  const Json listing = fitted_clusters("kmeans", on_seconds);
  EXPECT_EQ(groups_of(listing), (Groups{{"a", "b"}, {"c", "d"}}));
  const double gap = std::hypot(12, 23);
  expect_near(listing["quality"], {{"intra_cluster_distance", 2.5},
                                   {"davies_bouldin", (2 + 3) / gap},
                                   {"cs", (4 + 6) / (gap + gap)}});
}

TEST_F(KMeans, CosineGroupsByDirectionAndEuclideanByLength) {
  stay("short x", {{"/x", 4}, {"/y", 2}});
  stay("short y", {{"/x", 2}, {"/y", 4}});
  stay("long x", {{"/x", 400}, {"/y", 200}});
  stay("long y", {{"/x", 200}, {"/y", 400}});
  EXPECT_EQ(groups_of(fitted_clusters("kmeans", on_seconds)),
            (Groups{{"short x", "short y"}, {"long x", "long y"}}));
  on_seconds["distance"] = "cosine";
  EXPECT_EQ(groups_of(fitted_clusters("kmeans", on_seconds)),
            (Groups{{"short x", "long x"}, {"short y", "long y"}}));
}

// Seeds drawn evenly would nearly always fall in the crowd, and stay there.
TEST_F(KMeans, PlainSeedingReachesSmallFarGroups) {
  for (int user = 0; user < 40; ++user) stay("u" + std::to_string(user), {{"/x", 10 + user % 2}});
  stay({{"far", {{"/y", 1000}}}, {"farther", {{"/z", 1500}}}});
  on_seconds.update({{"clusters", 3}, {"trials", 1}, {"starts", 1}, {"iterations", 1}});
  for (int seed = 0; seed < 5; ++seed) {
    on_seconds["seed"] = seed;
    EXPECT_THAT(groups_of(fitted_clusters("kmeans", on_seconds)),
                testing::IsSupersetOf({Group{"far"}, Group{"farther"}}));
  }
}

TEST_F(KMeans, EndsWithEachVisitorNearestToTheirOwnCentroid) {
  const Points seconds = random_readers(80, 1);
  stay(seconds);
  const Points points = log_unit_vectors(seconds);
  const Groups groups = groups_of(fitted_clusters("kmeans", {{"clusters", 5}, {"tolerance", 0}}));
  ASSERT_EQ(groups.size(), 5U);
  for (const Group& own : groups) {
    const Values home = centroid(own, points);
    for (const Group& other : groups) {
      const Values away = centroid(other, points);
      for (const std::string& user : own) {
        EXPECT_LE(distance(points.at(user), home), distance(points.at(user), away) + 1e-6);
      }
    }
  }
}

TEST_F(KMeans, TheSeedAloneDecidesTheResult) {
  stay(random_readers(80, 2));
  const Json first = fitted_clusters("kmeans", {{"seed", 7}});
  EXPECT_NE(groups_of(fitted_clusters("kmeans", {{"seed", 8}})), groups_of(first));
  EXPECT_EQ(fitted_clusters("kmeans", {{"seed", 7}}), first);
}

TEST_F(KMeans, MakesNoMoreClustersThanThereAreDifferentVisitors) {
  stay({{"a", {{"/x", 10}}}, {"b", {{"/x", 10}}}, {"c", {{"/y", 20}}}});
  on_seconds["clusters"] = 50;
  EXPECT_EQ(groups_of(fitted_clusters("kmeans", on_seconds)), (Groups{{"a", "b"}, {"c"}}));
}

}  // namespace
}  // namespace mining
