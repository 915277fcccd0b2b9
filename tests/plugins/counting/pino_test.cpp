#include <gmock/gmock.h>

#include "support/rig.hpp"

namespace counting_test {
namespace {

struct Route {
  double weight = 1e300;
  int edges = 0;
};

// The method as its authors compute it.
std::vector<std::vector<Route>> floyd_warshall(const Paths& paths, std::uint32_t size,
                                               double max_dist) {
  std::vector<double> holding(size);
  std::vector<std::vector<double>> follows(size, std::vector<double>(size));
  for (const Path& path : paths) {
    Path seen;
    for (const std::uint32_t page : path) {
      if (std::count(seen.begin(), seen.end(), page) > 0) continue;
      for (const std::uint32_t earlier : seen) ++follows[earlier][page];
      seen.push_back(page);
      ++holding[page];
    }
  }
  std::vector<std::vector<Route>> routes(size, std::vector<Route>(size));
  for (std::uint32_t i = 0; i < size; ++i) {
    for (std::uint32_t j = 0; j < size; ++j) {
      if (follows[i][j] > 0 && holding[i] <= max_dist * follows[i][j]) {
        routes[i][j] = {holding[i] / follows[i][j], 1};
      }
    }
  }
  for (std::uint32_t via = 0; via < size; ++via) {
    for (std::uint32_t i = 0; i < size; ++i) {
      for (std::uint32_t j = 0; j < size; ++j) {
        if (routes[i][via].edges == 0 || routes[via][j].edges == 0) continue;
        const Route other{routes[i][via].weight + routes[via][j].weight,
                          routes[i][via].edges + routes[via][j].edges};
        const double gain = routes[i][j].weight - other.weight;
        if (gain > 1e-9 || (gain >= -1e-9 && other.edges < routes[i][j].edges))
          routes[i][j] = other;
      }
    }
  }
  return routes;
}

TEST(Pino, EqualsFloydWarshallOnRandomGraphs) {
  std::size_t compared = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    fp::Random random(seed);
    const std::uint32_t size = 2 + random.below(30);
    const Paths paths = random_paths(random, 1 + random.below(80), size);
    const bool by_mean = seed % 2 == 0;
    const double max_dist = 1 + random.below(24) / 2.0;
    const double cut = seed % 3 == 0 ? 1 + random.below(8) : 0;
    const std::uint32_t limit = 1 + random.below(1 + random.below(40));
    Rig pino("pino", {{"rank", by_mean ? "mean" : "total"},
                      {"max_dist", max_dist},
                      {"max_cluster_size", limit},
                      {"max_cluster_dist", cut}});
    pino.fit(Data(paths, size));

    const auto routes = floyd_warshall(paths, size, max_dist);
    for (std::uint32_t page = 0; page < size; ++page) {
      std::vector<std::pair<float, std::uint32_t>> expected;
      for (std::uint32_t other = 0; other < size; ++other) {
        const Route route = routes[page][other];
        if (other == page || route.edges == 0) continue;
        const double distance = by_mean ? route.weight / route.edges : route.weight;
        if (cut == 0 || distance <= cut + 1e-9) expected.emplace_back(-1 / distance, other);
      }
      std::sort(expected.begin(), expected.end());
      expected.resize(std::min<std::size_t>(expected.size(), limit));
      std::vector<std::pair<float, std::uint32_t>> actual;
      for (const fp_hit& hit : pino.recommend({page}, 50))
        actual.emplace_back(-hit.score, hit.item);
      ASSERT_EQ(actual, expected) << "seed " << seed << ", page " << page;
      compared += actual.size();
    }
  }
  EXPECT_GT(compared, 10000U);
}

// Six sessions hold page 0. Page 1 follows in three (an edge of 2), and page 3 in two (an edge of
// 3). Page 2 follows in three of page 1's six sessions (2 more), and never follows page 0.
const Paths kWorkedExample = {{0, 1}, {0, 1}, {0, 1, 0}, {0, 3}, {0, 3},
                              {0},    {1, 2}, {1, 2},    {1, 2}};

TEST(Pino, RanksByAPathsWholeWeightByDefault) {
  Rig pino("pino");
  pino.fit(Data(kWorkedExample, 4));
  const auto hits = pino.recommend({3, 0}, 5);
  ASSERT_EQ(items_of(hits), (Path{1, 3, 2}));
  EXPECT_FLOAT_EQ(hits[2].score, 1 / 4.0F);
  EXPECT_EQ(hits[2].cause, 0U);
  EXPECT_EQ(pino.groups(), (Paths{{0, 1, 3, 2}, {1, 2}}));
  EXPECT_EQ(pino.recommend({1}, 5).at(0).group, 1U);
}

TEST(Pino, RanksByWeightPerEdgeAsPublished) {
  Rig pino("pino", {{"rank", "mean"}});
  pino.fit(Data(kWorkedExample, 4));
  const auto hits = pino.recommend({0}, 5);
  ASSERT_EQ(items_of(hits), (Path{1, 2, 3}));
  EXPECT_FLOAT_EQ(hits[1].score, 1 / 2.0F);
}

TEST(Pino, OfEquallyLightPathsTakesTheOneWithFewestEdges) {
  // From page 0, page 2 is one edge of 4, or two edges of 2 by way of page 1.
  Rig pino("pino", {{"rank", "mean"}});
  pino.fit(Data({{0, 1}, {0, 1}, {0, 2}, {0}, {1, 2}, {1, 2}}, 3));
  EXPECT_FLOAT_EQ(pino.recommend({0}, 5).at(1).score, 1 / 4.0F);
}

TEST(Pino, StoresABoundedNumberOfPairsForOneEndlessSession) {
  Path endless(100000);
  std::iota(endless.begin(), endless.end(), 0);
  Rig pino("pino");
  EXPECT_LT(pino.fit(Data({endless}, 100000)).state.bytes().size(), 20U * 100000);
  EXPECT_EQ(items_of(pino.recommend({197}, 5)), (Path{198, 199}));
}

}  // namespace
}  // namespace counting_test
