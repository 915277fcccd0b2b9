#include <gmock/gmock.h>

#include <set>

#include "support/rig.hpp"

namespace counting_test {
namespace {

TEST(Popular, CountsASessionOnceAtItsHeaviestView) {
  Data data({{0, 0, 0, 1}, {1, 2, 2}, {1}, {3}}, 5);
  data.weights[6] = 4;  // the second view of item 2
  Rig popular("popular");
  popular.fit(data);
  const auto hits = popular.recommend({}, 10);
  ASSERT_EQ(items_of(hits), (Path{2, 1, 0, 3}));
  EXPECT_FLOAT_EQ(hits[0].score, 4.0F / 4);
  EXPECT_FLOAT_EQ(hits[1].score, 3.0F / 4);
}

TEST(Popular, AMaskGivesTheSameAsFilteringTheWholeRanking) {
  fp::Random random(1);
  Rig popular("popular");
  popular.fit(Data(random_paths(random, 1500, 3000), 3000));
  const Path ranking = items_of(popular.recommend({}, 3000));
  for (const std::uint32_t size : {0, 1, 5, 40, 300, 2000}) {
    std::set<std::uint32_t> chosen;
    while (chosen.size() < size) chosen.insert(random.below(3000));
    const Path allowed(chosen.begin(), chosen.end());
    Path expected = ranking;
    std::erase_if(expected, [&](std::uint32_t item) { return !chosen.contains(item); });
    expected.resize(std::min<std::size_t>(expected.size(), 10));
    EXPECT_EQ(items_of(popular.recommend({}, 10, &allowed)), expected) << size;
    EXPECT_LT(popular.work, ranking.size() / 4) << size;
  }
}

}  // namespace
}  // namespace counting_test
