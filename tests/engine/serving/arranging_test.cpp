// Caps, pins and the caller's own lists.
#include <algorithm>

#include "engine/serving/shelf.hpp"

namespace test {
namespace {

struct Arranging : Shelf {
  void expect_items(const Cases& cases) const {
    for (const auto& [query, items] : cases) EXPECT_EQ(ask(query), items) << query;
  }
};

TEST_F(Arranging, ACapCountsEachValueAndSparesItemsWithout) {
  expect_items({{R"({"max_per": {"brand": 1}})", "acf"},
                {R"({"max_per": {"brand": 2}, "k": 4})", "abce"},
                {R"({"max_per": {"tags": 2}})", "abcef"},
                {R"({"max_per": {"stock": 1}})", "abef"},
                {R"({"max_per": {"category": 1}})", "acdef"},
                {R"({"max_per": {"brand": 1}, "where": {"price": {"$gt": 10}}})", "b"}});
}

TEST_F(Arranging, APinOverridesOrderAndSeenButNoStatedFilter) {
  engine.put_item({.visibility = FOOTPATH_HIDDEN, .item = "f"});
  engine.observe({.user = "bob", .item = "e", .type = "dislike"});
  expect_items({{R"({"pin": {"e": 1, "a": 3}, "k": 4})", "ebac"},
                {R"({"pin": {"a": 4}, "k": 3})", "bcd"},
                {R"({"pin": {"a": 50, "b": 40}})", "cdeba"},
                {R"({"pin": {"a": 2}, "user": "ann"})", "bacde"},
                {R"({"pin": {"b": 1, "d": 2}, "where": {"stock": true}})", "adc"},
                {R"({"pin": {"z": 1, "f": 2, "e": 3}, "user": "bob"})", "abcd"},
                {R"({"pin": {"d": 2}, "max_per": {"brand": 1}})", "cd"}});
}

TEST_F(Arranging, RankReturnsEachItemOnceWithThoseNeverServedLast) {
  engine.put_item({.visibility = FOOTPATH_HIDDEN, .item = "b"});
  engine.put_item({.item = "d", .expires = noon - minute});
  engine.observe({.user = "ann", .item = "c", .type = "dislike", .time = noon});
  expect_items(
      {{R"({"rank": ["d", "z", "c", "f", "b", "y", "a", "z", "f"], "user": "ann"})", "afzydcb"},
       {R"({"rank": ["z", "f", "a"], "k": 2})", "af"},
       {R"({"rank": ["z", "f", "a"], "pin": {"z": 1, "e": 2, "b": 3}})", "zeaf"},
       {R"({"rank": ["z", "y", "f", "a"], "exclude": ["y", "a"]})", "fz"},
       {R"({"rank": ["z", "e", "b", "a"], "where": {"brand": "Acme"}})", "ab"},
       {R"({"rank": ["z", "e", "a"], "where": {"brand": {"$ne": "Acme"}}})", "ez"},
       {R"({"rank": ["f", "a"], "user": "ann", "seen": ["view"]})", "f"},
       {R"({"rank": []})", ""}});
  engine.train("probe", {{"known", 1}});
  EXPECT_EQ(ask(R"({"rank": ["f", "z", "e", "a"], "fallback": false})"), "afze");
  Names many;
  for (int at = 0; at < 30; ++at) many.push_back(std::to_string(99 - at));
  EXPECT_EQ(engine.recommend({{"rank", many}}), many);
}

TEST_F(Arranging, APersonAtMostDoublesTheCallersScoreAndAStrangerOnlyBreaksTies) {
  const std::string list = R"({"rank": ["d", "z", "a", "b"], )";
  const std::string anns = list + R"("user": "ann", )";
  expect_items({{anns + R"("rank_scores": [10, 9, 8, 1]})", "adzb"},
                {anns + R"("rank_scores": [10, 30, 6, 1]})", "zdab"},
                {anns + R"("rank_scores": [0, 0, 0, 0]})", "abdz"},
                {anns + R"("rank_scores": [-1, -2, -3, -9]})", "dazb"},
                {anns + R"("rank_scores": {"z": 9, "d": 2, "other": 5}})", "zabd"},
                {list + R"("rank_scores": [10, 9, 8, 8]})", "dzab"}});
  EXPECT_EQ(answer(anns + R"("rank_scores": [10, 9, 8, 1]})")["items"][0]["score"], 16);
}

TEST_F(Arranging, PagesAreSlicesOfOneAnswerWhoseScoresFall) {
  engine.train("probe", {{"known", 4}});
  for (
      const char* text :
      {R"({"pin": {"a": 3, "e": 4, "b": 30}})", R"({"pin": {"d": 3}, "max_per": {"brand": 2}})",
       R"({"rank": ["z", "e", "y", "a", "c"], "pin": {"y": 2, "b": 5}})",
       R"({"rank": ["z", "e", "y", "a"], "rank_scores": [4, 3, 2, 1], "where": {"price": null}})"}) {
    Json query = Json::parse(text);
    const Json whole = engine.answer(query)["items"];
    EXPECT_TRUE(std::is_sorted(whole.rbegin(), whole.rend(), [](const Json& low, const Json& high) {
      return low["score"] < high["score"];
    })) << whole;
    for (const bool is_remembered : {true, false}) {
      Json joined = Json::array();
      query["k"] = 2;
      for (int offset = 0; offset < 8; offset += 2) {
        query["offset"] = offset;
        if (!is_remembered) query["session_id"] = offset;
        const Json page = engine.answer(query)["items"];
        joined.insert(joined.end(), page.begin(), page.end());
      }
      EXPECT_EQ(joined, whole) << query;
    }
  }
}

TEST_F(Arranging, PagesNeitherRepeatNorSkipWhenItemsChangeBetweenThem) {
  const std::string cheap = R"({"where": {"price": {"$lt": 30}}, "pin": {"a": 3}, "k": 2)";
  EXPECT_EQ(ask(cheap + "}"), "bc");
  EXPECT_EQ(ask(R"({"where": {"price": {"$lt": 7}}, "pin": {"a": 3}, "k": 2})"), "c");
  put("b", R"({"price": 99})");
  put("d", R"({"price": 1})");
  EXPECT_EQ(ask(cheap + R"(, "offset": 2})"), "ad");

  EXPECT_EQ(ask(R"({"rank": ["z", "y", "a"], "k": 2})"), "az");
  put("y", "{}");
  put("z", "{}");
  EXPECT_EQ(ask(R"({"rank": ["z", "y", "a"], "k": 2, "offset": 2})"), "y");
}

TEST_F(Arranging, SeenTakesTypesAndAnOrdersOwnItemsStayOut) {
  engine.observe({.user = "ann", .item = "b", .type = "purchase"});
  expect_items({{R"({"user": "ann", "seen": ["purchase"], "k": 2})", "ac"},
                {R"({"user": "ann", "seen": [], "k": 2})", "ab"},
                {R"({"together_with": ["a", "z", "c"], "seen": "keep", "k": 2})", "bd"}});
  EXPECT_THAT(items_of(call(footpath_recommend_json, engine.get(), R"({"seen": "drop", "k": 1})",
                            R"({"user": "ann", "seen": ["purchase"]})")),
              ElementsAre("c"));
}

TEST_F(Arranging, ABadKeyNamesItsCause) {
  const Cases cases{{R"({"pin": {"a": 0}})", "positions from 1"},
                    {R"({"pin": {"a": 2, "b": 2}})", "at position 2"},
                    {R"({"max_per": {"brand": 1.5}})", "whole numbers from 1"},
                    {R"({"rank_scores": [1]})", "needs the items"},
                    {R"({"rank": ["a", "b"], "rank_scores": [1]})", "1 scores for the 2 items"},
                    {R"({"rank": ["a"], "rank_scores": ["1"]})", "a list of numbers"},
                    {Json{{"rank", Names(10'001, "a")}}.dump(), "the limit is 10000"}};
  for (const auto& [query, message] : cases) EXPECT_THAT(refusal(query), HasSubstr(message));
}

}  // namespace
}  // namespace test
