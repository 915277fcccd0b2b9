// What a hit says of itself, and what a dislike does to its neighbours.
#include "support/probe.hpp"

namespace test {
namespace {

using testing::UnorderedElementsAre;

// Tea and its things are twice as popular as camping.
struct Reasons : WithEngine {
  Reasons() {
    for (int user = 0; user < 18; ++user) {
      engine.view("u" + std::to_string(user),
                  user % 3 == 0 ? Names{"tent", "stove", "lamp"} : Names{"tea", "teapot", "cups"},
                  noon - ((18 - user) * 60 * minute));
    }
    engine.put_item({.item = "tea", .title = "Green \"Sencha\""});
    engine.put_item({.item = "unviewed"});
    engine.train("pino");
  }

  void tell(const char* user, const char* type, const char* item) const {
    engine.observe({.user = user, .item = item, .type = type, .time = noon});
  }

  // The reason, text, item and type of one item's hit.
  [[nodiscard]] std::string said(const Json& query, const std::string& item) const {
    const Json answer = engine.answer(query);
    for (const Json& hit : answer["items"]) {
      if (hit["item"] != item) continue;
      const Json& why = hit["why"];
      return why.value("reason", "") + "|" + why.value("text", "") + "|" + why.value("item", "") +
             "|" + why.value("type", "");
    }
    return "no hit";
  }
};

TEST_F(Reasons, SayWhatThePersonDidWithWhichItem) {
  tell("ann", "Transaction", "tea");
  tell("bob", "add_to_cart", "tent");
  tell("cy", "sniff", "tent");
  EXPECT_EQ(said({{"user", "ann"}}, "teapot"),
            "history|Because you bought Green \"Sencha\"|tea|Transaction");
  EXPECT_EQ(said({{"user", "bob"}}, "stove"),
            "history|Because you added tent to your cart|tent|add_to_cart");
  EXPECT_EQ(said({{"user", "cy"}}, "stove"),
            "history|Because you showed interest in tent|tent|sniff");
  EXPECT_EQ(said({{"session", {"tent"}}}, "stove"), "history|Because you viewed tent|tent|view");
  EXPECT_EQ(said({{"user", "ann"}, {"model", "auto"}, {"seen", "keep"}}, "tea"),
            "again|You bought this before|tea|Transaction");
}

TEST_F(Reasons, FollowTheQuestionAndTheSource) {
  EXPECT_EQ(said({{"similar_to", "tent"}}, "stove"), "similar|Similar to tent|tent|");
  EXPECT_EQ(said({{"together_with", {"tent"}}}, "stove"), "together|Often bought with tent|tent|");
  EXPECT_EQ(said({{"similar_to", "tent"}}, "cups"), "popular|Popular now||");
  EXPECT_EQ(said({{"model", "trending"}, {"session", {"tent"}}}, "cups"), "popular|Popular now||");
  EXPECT_EQ(said({{"model", "newest"}}, "cups"), "new|Recently added||");
  EXPECT_EQ(said({{"k", 10}}, "unviewed"), "other|You might also like this||");
  EXPECT_THAT(said({{"model", "auto"}}, "unviewed"), testing::MatchesRegex("(other|new).*"));
  EXPECT_EQ(said({{"pin", {{"lamp", 1}}}}, "lamp"), "pinned|Featured||");
  EXPECT_EQ(said({{"rank", {"z"}}}, "z"), "listed|Among your results||");
}

TEST_F(Reasons, UseTheTitleAsItIsNowAndCutALongOneBetweenCharacters) {
  std::string title;
  for (int at = 0; at < 120; ++at) title += "茶";
  engine.put_item({.item = "tea", .title = (title + "壶").c_str()});
  EXPECT_EQ(said({{"similar_to", "tea"}}, "teapot"), "similar|Similar to " + title + "…|tea|");
}

TEST_F(Reasons, NeverNameADislikedItem) {
  tell("ann", "dislike", "tent");
  EXPECT_EQ(said({{"user", "ann"}, {"session", {"tent"}}}, "stove"), "popular|Popular now||");
  EXPECT_EQ(said({{"user", "ann"}, {"similar_to", "tent"}}, "stove"),
            "similar|Similar to this item||");
}

TEST_F(Reasons, NeverNameAHiddenItem) {
  tell("ann", "purchase", "tent");
  EXPECT_EQ(said({{"user", "ann"}}, "stove"), "history|Because you bought tent|tent|purchase");
  engine.import({folder.write("hide.csv", "item,hidden\ntent,true\n")}, {{"kind", "items"}});
  EXPECT_EQ(said({{"user", "ann"}}, "stove"), "personal|Recommended for you||");
}

TEST_F(Reasons, NeverNameAReturnedItemUntilThePersonComesBackToIt) {
  for (const char* type : {"view", "cart", "purchase", "return"}) tell("ann", type, "tent");
  EXPECT_EQ(said({{"user", "ann"}}, "stove"), "personal|Recommended for you||");
  engine.view("ann", {"tent"}, noon + minute);
  EXPECT_EQ(said({{"user", "ann"}}, "stove"), "history|Because you viewed tent|tent|view");
}

TEST_F(Reasons, CallAnUntypedRatingARating) {
  engine.observe({.user = "ann", .item = "tent", .time = noon, .rating = 5, .has_rating = 1});
  EXPECT_EQ(said({{"user", "ann"}}, "stove"), "history|Because you rated tent|tent|rating");
}

TEST_F(Reasons, AreAgainForWhatThePersonHasHadWhateverTheCause) {
  tell("ann", "purchase", "tent");
  tell("ann", "view", "stove");
  for (const char* model : {"pino", "popular", "auto"}) {
    const Json query{{"user", "ann"}, {"model", model}, {"seen", "keep"}};
    EXPECT_EQ(said(query, "tent"), "again|You bought this before|tent|purchase") << model;
    EXPECT_EQ(said(query, "stove"), "again|You viewed this before|stove|view") << model;
    EXPECT_THAT(said(query, "lamp"), testing::Not(testing::StartsWith("again"))) << model;
  }
}

TEST_F(Reasons, OfUntrainedCountsArePopularAndClaimNoLikeness) {
  for (const char* model : {"popular", "trending"}) {
    EXPECT_EQ(said({{"model", model}, {"user", "u0"}}, "cups"), "popular|Popular now||");
    EXPECT_EQ(said({{"model", model}, {"similar_to", "tent"}}, "cups"), "popular|Popular now||");
  }
}

using Untrained = WithEngine;

TEST_F(Untrained, ModelsDoNotCountAPurchaseThatTheSameFileReturns) {
  std::string rows = "user,item,quantity,time\nz,cups,1,1700000000\n";
  for (int user = 0; user < 20; ++user) {
    for (const char* row : {",dud,1,1700000100", ",tea,1,1700000100", ",dud,-1,1700000200"}) {
      rows += "u" + std::to_string(user) + row + "\n";
    }
  }
  engine.import({folder.write("orders.csv", rows)});
  for (const char* model : {"auto", "popular", "trending"}) {
    EXPECT_EQ(engine.recommend({{"model", model}, {"together_with", {"tea"}}}),
              (Names{"cups", "dud"}))
        << model;
  }
}

TEST_F(Untrained, TheFallbackIsByPopularity) {
  const Names items{"a", "b", "c"};
  for (const std::string& item : items) engine.put_item({.item = item.c_str()});
  for (int user = 0; user < 15; ++user) {
    engine.view("u" + std::to_string(user), {items[user < 2 ? 0 : 1 + (user < 6 ? 0 : 1)]});
  }
  for (const Json& query : {Json{{"together_with", {"zzz"}}}, Json{{"similar_to", "zzz"}}}) {
    const Json answer = engine.answer(query);
    EXPECT_EQ(items_of(answer), (Names{"c", "b", "a"})) << query;
    EXPECT_EQ(answer["items"][0]["why"]["reason"], "popular") << answer;
  }
}

using Dislikes = Reasons;

TEST_F(Dislikes, PutLikeItemsAfterLessPopularOnesUnlessTheModelKnowsNoLikeness) {
  tell("ann", "view", "tea");
  tell("ann", "dislike", "tea");
  const auto first = [&](const char* model, const char* user, int count) {
    return engine.recommend(
        {{"model", model}, {"user", user}, {"k", count}, {"exclude", {"unviewed"}}});
  };
  for (const char* model : {"pino", "auto"}) {
    EXPECT_THAT(first(model, "stranger", 4), Contains("teapot")) << model;
    EXPECT_THAT(first(model, "ann", 3), UnorderedElementsAre("tent", "stove", "lamp")) << model;
  }
  EXPECT_THAT(first("popular", "ann", 2), UnorderedElementsAre("teapot", "cups"));
  engine.train("auto");
  EXPECT_THAT(first("auto", "ann", 3), UnorderedElementsAre("tent", "stove", "lamp"));
}

TEST_F(Dislikes, IncludeALowRating) {
  engine.configure({{"rating_scale", "1..5"}});
  engine.observe({.user = "ann", .item = "tent", .time = noon, .rating = 5});
  engine.observe({.user = "ann", .item = "tea", .time = noon + minute, .rating = 1});
  const Json answer = engine.answer({{"user", "ann"}});
  ASSERT_THAT(items_of(answer), Contains("teapot"));
  EXPECT_THAT(engine.recommend({{"user", "ann"}, {"k", 2}}), UnorderedElementsAre("stove", "lamp"));
  for (const Json& hit : answer["items"]) EXPECT_NE(hit["why"].value("item", ""), "tea");
}

TEST_F(Dislikes, QuarterTheScoreOfTheMostAlikeForSomeoneWithOtherInterests) {
  const auto score = [&] {
    const Json query{{"user", "ann"}, {"session", {"tea"}}, {"among", {"cups"}}};
    return engine.answer(query)["items"][0]["score"].get<double>();
  };
  const double before = score();
  tell("ann", "dislike", "teapot");
  EXPECT_GT(before, 0);
  EXPECT_NEAR(score(), before / 4, 1e-6);
}

}  // namespace
}  // namespace test
