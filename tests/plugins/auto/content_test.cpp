// How the blend uses the members that know items by their content.
#include "plugins/auto/gallery.hpp"

namespace sites {
namespace {

struct Content : Gallery {
  Json train(const Names& members = {"interest", "popular", "rules", "vectors"}) const {
    return engine.train("auto", {{"members", members}, {"queries", 600}, {"tune", false}});
  }
};

TEST_F(Content, PicturesWithoutTextServeNewAndSimilarItems) {
  put_vectors(engine, pictures());
  add_visitors();
  train();
  EXPECT_GT(precision_on_new_items(), 0.95);
  EXPECT_GT(precision_of_similar(kViewed), 0.95);
  EXPECT_EQ(
      engine.answer({{"user", "u0"}, {"among", {page(kViewed)}}})["items"][0]["why"]["member"],
      "vectors");
}

TEST_F(Content, VectorsOfNoiseDoNoHarmBesideTextOrBehaviour) {
  put_vectors(engine, meaningless());
  add_visitors();
  train();
  EXPECT_GT(precision_of_similar(0), 0.95);
  add_titles();
  const Json report = train();
  EXPECT_LT(member_of(report, "vectors")["content_weight"], 0.1);
  EXPECT_GT(precision_on_new_items(), 0.9);
  EXPECT_GT(precision_of_similar(kViewed), 0.9);
}

TEST_F(Content, TextOfNoiseDoesNoHarmBesideVectors) {
  put_vectors(engine, pictures());
  for (std::uint32_t item = 0; item < kItems; ++item) {
    const std::string title = "w" + std::to_string(random.below(20));
    engine.put_item({.item = page(item).c_str(), .title = title.c_str()});
  }
  add_visitors();
  train();
  EXPECT_GT(precision_on_new_items(), 0.95);
  EXPECT_GT(precision_of_similar(kViewed), 0.95);
}

TEST_F(Content, ViewsWithoutAPatternLeaveVectorsTrusted) {
  put_vectors(engine, pictures());
  Visits visits(kVisitors);
  for (Names& visit : visits) {
    while (visit.size() < 5) visit.push_back(page(random.below(kViewed)));
  }
  add(engine, visits);
  train();
  EXPECT_GT(precision_of_similar(0), 0.95);
}

TEST_F(Content, WithoutVectorsTheMemberChangesNothingAndItTakesThemWhenTheyCome) {
  add_visitors();
  const Json query{{"user", "u1"}, {"seen", "keep"}, {"k", 30}};
  train({"popular", "rules"});
  const auto without = scores(engine, query);
  EXPECT_EQ(member_of(train({"popular", "rules", "vectors"}), "vectors")["role"], "reserve");
  EXPECT_EQ(scores(engine, query), without);
  put_vectors(engine, pictures());
  EXPECT_GT(precision_on_new_items(), 0.95);
  EXPECT_GT(precision_of_similar(kViewed), 0.95);
  EXPECT_EQ(engine.train("auto", {}, {{"update", true}})["refit_reason"], "most vectors are new");
}

TEST_F(Content, VectorsCountBeforeAnyFit) {
  put_vectors(engine, pictures());
  add_visitors();
  EXPECT_GT(precision_on_new_items(), 0.9);
  EXPECT_GT(precision_of_similar(kViewed), 0.95);
}

// Eight items, one of each subject, are published together. Only their newness offers them.
TEST_F(Content, AmongItemsThatWereJustPublishedThePersonsSubjectComesFirst) {
  add_visitors(/*views=*/30);
  train({"popular", "rules", "vectors"});
  std::vector<Numbers> vectors = pictures();
  vectors.resize(kViewed + kSubjects);
  put_vectors(engine, vectors);
  for (std::uint32_t item = kViewed; item < vectors.size(); ++item) {
    engine.put_item({.item = page(item).c_str(), .published = kStart + kVisitors * kHour});
  }
  engine.view("later", {page(0)}, kStart + (kVisitors + 1) * kHour);
  for (const std::uint32_t user : {3, 5}) {
    const Json hits = engine.answer({{"user", "u" + std::to_string(user)}, {"k", 200}})["items"];
    const auto first = std::find_if(hits.begin(), hits.end(), [](const Json& hit) {
      return number_of(hit["item"]) >= kViewed;
    });
    ASSERT_NE(first, hits.end());
    EXPECT_EQ((*first)["item"], page(kViewed + user));
    EXPECT_EQ((*first)["why"]["reason"], "new");
  }
}

// Each has a word of its own subject, and one by lot that the supplied classes go by.
TEST_F(Gallery, InterestLowersAPartThatMisleadsUnlessItsWeightIsSet) {
  Json classes;
  for (std::uint32_t item = 0; item < kItems; ++item) {
    const std::string word = "w" + std::to_string(item);
    // A long text, so that the subject's word weighs little.
    std::string title = "s" + std::to_string(item % kSubjects);
    for (int more = 0; more < 40; ++more) title += " " + word;
    classes["class " + std::to_string(random.below(4))].push_back(word);
    engine.put_item({.item = page(item).c_str(), .title = title.c_str()});
  }
  add_visitors(/*views=*/3);
  Json settings{{"classes", classes}, {"taste_weight", 0}, {"clusterer", "none"}};
  EXPECT_EQ(engine.train("interest", settings)["class_weight"], 0);
  const double learned = precision_on_new_items();
  settings["class_weight"] = 0.03;
  EXPECT_NEAR(engine.train("interest", settings)["class_weight"], 0.03, 1e-6);
  EXPECT_GT(learned, precision_on_new_items() + 0.1);
}

}  // namespace
}  // namespace sites
