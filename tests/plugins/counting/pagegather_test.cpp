#include <gmock/gmock.h>

#include <set>

#include "support/rig.hpp"

namespace counting_test {
namespace {

Paths each_sorted(Paths groups) {
  for (Path& group : groups) std::sort(group.begin(), group.end());
  return groups;
}

Json published(const Json& more = Json::object()) {
  Json settings = {{"threshold", 0.3}, {"min_sessions", 1}, {"merge_overlap", 1}};
  settings.update(more);
  return settings;
}

// Pages 0 to 5 are in 3, 3, 4, 2, 1 and 1 sessions. The similarities are 0-1: 3/3, 0-2 and 1-2:
// 2/4, 2-3: 2/4, 4-5: 1/1.
const Paths kSixPages = {{0, 1, 2}, {2, 1, 0, 1}, {0, 1}, {2, 3}, {3, 2}, {4, 5}};

Paths clusters(const Paths& paths, std::uint32_t size, const Json& settings) {
  Rig gather("pagegather", settings);
  gather.fit(Data(paths, size));
  return each_sorted(gather.groups());
}

TEST(PageGather, LeavesOutSmallClusters) {
  EXPECT_EQ(clusters(kSixPages, 6, published({{"min_cluster_size", 3}})), (Paths{{0, 1, 2}}));
}

TEST(PageGather, CutsACliqueThatIsTooLargeWithItsTightestPagesTogether) {
  EXPECT_EQ(clusters({{0, 1, 2, 3, 4, 5}, {1, 3, 5}, {0}, {2}, {4}}, 6,
                     published({{"max_cluster_size", 4}})),
            (Paths{{1, 3, 5}, {0, 2, 4}}));
}

TEST(PageGather, RecommendsClusterMatesBySummedSimilarity) {
  Rig gather("pagegather", published());
  gather.fit(Data(kSixPages, 6));
  const auto hits = gather.recommend({2, 0}, 10);
  ASSERT_EQ(items_of(hits), (Path{1, 3}));
  EXPECT_FLOAT_EQ(hits[0].score, 1.5F);
  EXPECT_EQ(hits[0].cause, 0U);
  EXPECT_EQ(hits[0].group, 1U);
  EXPECT_FLOAT_EQ(hits[1].score, 0.5F);
  EXPECT_EQ(hits[1].group, 2U);
}

TEST(PageGather, OffersAComponentsFarPagesLast) {
  Rig gather("pagegather", published({{"grouping", "components"}}));
  gather.fit(Data(kSixPages, 6));
  EXPECT_EQ(items_of(gather.recommend({3}, 10)), (Path{2, 0, 1}));
  EXPECT_EQ(items_of(gather.recommend({3}, 2)), (Path{2, 0}));
}

TEST(PageGather, FindsTheSameCliquesAsTryingEverySetOfPages) {
  constexpr std::uint32_t kPages = 11;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    fp::Random random(seed);
    Paths edges;
    std::array<std::uint32_t, kPages> adjacent{};
    for (std::uint32_t a = 0; a < kPages; ++a) {
      for (std::uint32_t b = 0; b < a; ++b) {
        if (random.below(10) > seed % 9) continue;
        edges.push_back({a, b});
        adjacent[a] |= 1U << b;
        adjacent[b] |= 1U << a;
      }
    }
    Paths expected;
    for (std::uint32_t set = 1; set < 1U << kPages; ++set) {
      Path joined_to_all;
      std::uint32_t closure = 0;
      for (std::uint32_t page = 0; page < kPages; ++page) {
        if (((adjacent[page] | 1U << page) & set) != set) continue;
        joined_to_all.push_back(page);
        closure |= 1U << page;
      }
      if (closure == set && joined_to_all.size() > 1) expected.push_back(joined_to_all);
    }
    EXPECT_THAT(clusters(edges, kPages, published({{"threshold", 0.01}})),
                testing::UnorderedElementsAreArray(expected))
        << seed;
  }
}

TEST(PageGather, StaysBoundedOnAGraphWithAstronomicallyManyCliques) {
  // Moon and Moser's graph: 40 triples, joined to all but each other, have 3^40 maximal cliques.
  Paths edges;
  for (std::uint32_t a = 0; a < 120; ++a) {
    for (std::uint32_t b = 0; b < a / 3 * 3; ++b) edges.push_back({a, b});
  }
  Rig gather("pagegather", published({{"threshold", 0.001}, {"max_cluster_size", 40}}));
  gather.fit(Data(edges, 120));
  ASSERT_FALSE(gather.groups().empty());
  for (const Path& clique : gather.groups()) {
    std::set<std::uint32_t> triples;
    for (const std::uint32_t page : clique) triples.insert(page / 3);
    EXPECT_EQ(triples.size(), 40U);
  }
}

TEST(PageGather, AWindowGivesTheSameAsFittingItsPagesAlone) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    fp::Random random(seed);
    const Paths paths = random_paths(random, 150, 40);
    Path by_first_view;
    for (const Path& path : paths) {
      for (const std::uint32_t page : std::set(path.begin(), path.end())) {
        if (std::ranges::count(by_first_view, page) == 0) by_first_view.push_back(page);
      }
    }
    const std::set newest(by_first_view.end() - 25, by_first_view.end());
    Paths inside = paths;
    for (Path& path : inside)
      std::erase_if(path, [&](auto page) { return !newest.contains(page); });
    std::erase(inside, Path());

    const Paths windowed = clusters(paths, 40, published({{"window", 25}}));
    EXPECT_EQ(windowed, clusters(inside, 40, published())) << seed;
    EXPECT_NE(windowed, clusters(paths, 40, published())) << seed;
  }
}

TEST(PageGather, KeepsNoCountsForPagesOutsideTheWindow) {
  Paths paths(20, Path(50));
  for (std::uint32_t day = 0; day < 20; ++day)
    std::iota(paths[day].begin(), paths[day].end(), 50 * day);
  const std::size_t all = Rig("pagegather").fit(Data(paths, 1000)).state.bytes().size();
  EXPECT_LT(Rig("pagegather", {{"window", 50}}).fit(Data(paths, 1000)).state.bytes().size(),
            all / 5);
}

}  // namespace
}  // namespace counting_test
