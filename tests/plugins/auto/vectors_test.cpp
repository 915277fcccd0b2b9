#include <numeric>

#include "kernels/products.hpp"
#include "plugins/auto/gallery.hpp"

namespace sites {
namespace {

using testing::ElementsAre;

TEST(VectorKernels, EveryInstructionSetGivesThePlainSums) {
  constexpr std::size_t kWidth = 192;
  fp::Random random(1);
  std::vector<std::int16_t> probe(kWidth);
  std::vector<std::int8_t> row(kWidth);
  std::vector<std::int8_t> packed(kWidth / 2);
  std::vector<int> nibbles(kWidth);
  for (std::size_t at = 0; at < kWidth; ++at) {
    probe[at] = static_cast<std::int16_t>(random.next());
    row[at] = static_cast<std::int8_t>(random.next());
    nibbles[at] = static_cast<int>(random.below(16)) - 8;
    const int nibble = nibbles[at] & 15;
    packed[at % packed.size()] |=
        static_cast<std::int8_t>(at < packed.size() ? nibble << 4 : nibble);
  }
  ASSERT_FALSE(kernels::product_kernels().empty());
  for (const kernels::ProductKernels& kernels : kernels::product_kernels()) {
    const std::int8_t* const start = row.data();
    std::int32_t sum = 0;
    kernels.bytes(probe.data(), &start, 1, kWidth, &sum);
    EXPECT_EQ(sum, std::inner_product(probe.begin(), probe.end(), row.begin(), 0));
    EXPECT_EQ(kernels.nibbles(probe.data(), packed.data(), kWidth),
              std::inner_product(probe.begin(), probe.end(), nibbles.begin(), 0));
    EXPECT_EQ(kernels.pair(start, start, kWidth),
              std::inner_product(row.begin(), row.end(), row.begin(), 0));
  }
}

double cosine(const Numbers& one, const Numbers& other) {
  const auto dot = [](const Numbers& a, const Numbers& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  return dot(one, other) / std::sqrt(dot(one, one) * dot(other, other));
}

struct VectorSearch : test::WithEngine {
  void fill(std::size_t count, std::size_t size) {
    while (vectors.size() < count) vectors.push_back(noise(random, size, 1 + random.below(100)));
    put_vectors(engine, vectors);
  }

  // The share of the hits that are, to within rounding, as near as those of a plain search.
  double recall(std::uint32_t step) const {
    Names among;
    for (std::uint32_t item = 0; item < vectors.size(); item += step) among.push_back(page(item));
    double found = 0;
    for (std::uint32_t item = 0; item < 10; ++item) {
      std::vector<double> cosines;
      for (std::uint32_t other = 0; other < vectors.size(); other += step) {
        if (other != item) cosines.push_back(cosine(vectors[item], vectors[other]));
      }
      std::ranges::sort(cosines, std::greater());
      for (const auto& [hit, score] :
           scores(engine, {{"similar_to", page(item)}, {"among", among}})) {
        EXPECT_NEAR(score, cosine(vectors[item], vectors[number_of(hit)]), 5e-4);
        found += score > cosines[9] - 5e-4 ? 1 : 0;
      }
    }
    return found / 100;
  }

  fp::Random random{1};
  std::vector<Numbers> vectors;
};

TEST_F(VectorSearch, SimilarItemsAreThoseOfTheHighestCosineAmongTheAllowed) {
  fill(400, 100);
  engine.train("vectors");
  EXPECT_EQ(recall(1), 1);
  EXPECT_EQ(recall(7), 1);
  const Json why = engine.answer({{"similar_to", page(0)}})["items"][0]["why"];
  EXPECT_EQ(why["reason"], "similar");
  EXPECT_EQ(why["item"], page(0));
}

TEST_F(VectorSearch, TheIndexFindsNearlyAllObeysFiltersAndTakesLaterVectors) {
  fill(1200, 8);
  const Json settings{{"index_from", 1000}, {"beam", 24}};
  EXPECT_EQ(engine.train("vectors", settings)["indexed"], true);
  for (const std::uint32_t step : {1, 2, 20}) EXPECT_GE(recall(step), 0.95) << step;
  const Names deep = engine.recommend({{"similar_to", page(0)}, {"k", 100}, {"fallback", false}});
  ASSERT_EQ(deep.size(), 100);
  EXPECT_EQ(engine.recommend({{"similar_to", page(0)}}), Names(deep.begin(), deep.begin() + 10));

  put_vectors(engine, {vectors[0]}, 5000);
  put_vectors(engine, {{}}, number_of(deep[0]));
  EXPECT_THAT(engine.recommend({{"similar_to", page(0)}, {"k", 2}}),
              ElementsAre(page(5000), deep[1]));
}

TEST_F(VectorSearch, VectorsThatComeChangeOrGoAfterTheFitCountAtOnce) {
  engine.view("u", {page(0)});
  engine.train("vectors");
  const Json similar{{"similar_to", page(0)}};
  put_vectors(engine, {{1, 0}, {3, 4}, {4, 3}, {-1, 0}});
  const auto near = [](std::uint32_t item, double score) {
    return testing::Pair(page(item), testing::DoubleNear(score, 1e-3));
  };
  EXPECT_THAT(scores(engine, similar), ElementsAre(near(1, 0.6), near(2, 0.8)));
  const Json hit = engine.answer({{"user", "u"}})["items"][0];
  EXPECT_EQ(hit["item"], page(2));
  EXPECT_EQ(hit["why"]["text"], "Because you viewed " + page(0));

  engine.train("vectors");
  put_vectors(engine, {{5, 12}, {}}, 1);
  EXPECT_THAT(scores(engine, similar), ElementsAre(near(1, 5.0 / 13)));
  test::call(footpath_clear_vectors, engine.get());
  put_vectors(engine, {{1, 2, 2}, {}, {}, {1, 0, 0}});
  EXPECT_THAT(scores(engine, similar), ElementsAre(near(3, 1.0 / 3)));
  EXPECT_EQ(engine.recommend({{"user", "u"}, {"fallback", false}}), Names{page(3)});
}

TEST_F(Gallery, VectorsLearnWhichDirectionsMatterOnAnyNumberOfThreads) {
  put_vectors(engine, pictures(/*clutter=*/1.5F));
  add_visitors();
  engine.train("vectors", {{"whitening", 0}, {"sharing_weight", 0}, {"appeal_weight", 0}});
  EXPECT_LT(precision_on_new_items(), 0.5);
  engine.train("vectors");
  EXPECT_GT(precision_on_new_items(), 0.8);
  test::Engine(path, {{"threads", 3}}).train("vectors", {}, {{"as", "again"}});
  EXPECT_EQ(fingerprint(path, "again"), fingerprint(path, "vectors"));
}

// Items whose first number is high draw five times the readers. Two new ones differ only in that.
TEST_F(Gallery, VectorsLearnInWhichDirectionPopularItemsLie) {
  std::vector<Numbers> vectors = meaningless();
  for (std::uint32_t item = 0; item < kItems; ++item) vectors[item][0] = item % 2 == 0 ? 1 : -1;
  Numbers plain(kSize);
  plain[1] = 1;
  vectors[kViewed + 2] = vectors[kViewed + 1] = vectors[kViewed] = plain;
  vectors[kViewed + 1][0] = -0.2F;
  vectors[kViewed + 2][0] = 0.2F;
  put_vectors(engine, vectors);
  Visits visits(kVisitors);
  for (Names& visit : visits) {
    while (visit.size() < 5)
      visit.push_back(page(2 * random.below(kViewed / 2) + (random.below(6) == 0)));
  }
  add(engine, visits);
  const auto lead = [&](const Json& settings) {
    engine.train("vectors", settings);
    auto found = scores(engine, {{"session", {page(kViewed)}}, {"k", kItems}});
    return found[page(kViewed + 2)] - found[page(kViewed + 1)];
  };
  EXPECT_NEAR(lead({{"sharing_weight", 0}, {"appeal_weight", 0}}), 0, 0.02);
  EXPECT_GT(lead({{"sharing_weight", 0}}), 0.1);
}

}  // namespace
}  // namespace sites
