#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <random>

#include "support/probe.hpp"

namespace test {
namespace {

// The probe scores item n at 1 / (n + 1). Item n is in category "c" + n % 7.
struct Queries : WithProbe {
  static constexpr int count = 300;
  static std::string name(int item) { return fmt::format("i{:03}", item); }

  Queries() {
    std::string rows = "item,category\n";
    for (int item = 0; item < count; ++item) {
      rows += fmt::format("{},c{}{}\n", name(item), item % 7, item % 100 == 99 ? "|rare" : "");
    }
    engine.import({folder.write("items.csv", rows)}, {{"kind", "items"}});
    engine.view("u", {name(0), name(250)});
    engine.view("v", {name(250)});
    engine.train("probe");
  }
};

TEST_F(Queries, FiltersApplyBeforeTheCut) {
  EXPECT_THAT(engine.recommend({{"categories", {"rare"}}, {"k", 2}, {"fallback", false}}),
              ElementsAre("i099", "i199"));
  EXPECT_THAT(engine.recommend({{"among", {"i280", "unknown", "i020"}}}),
              ElementsAre("i020", "i280"));
  EXPECT_THAT(engine.recommend({{"exclude", {"i001"}}, {"k", 2}}), ElementsAre("i000", "i002"));
  EXPECT_THAT(engine.recommend({{"among", Json::array()}}), IsEmpty());
  EXPECT_THAT(engine.recommend({{"categories", {"unknown"}}}), IsEmpty());
}

TEST_F(Queries, SeenCoversHistoryAndSession) {
  Json query{{"user", "u"}, {"session", {"i001", "unknown"}}, {"k", 1}};
  EXPECT_THAT(engine.recommend(query), ElementsAre("i002"));
  query["seen"] = "keep";
  EXPECT_THAT(engine.recommend(query), ElementsAre("i000"));
}

TEST_F(Queries, AChangeOfCategoryCountsAtOnce) {
  engine.put_item({.item = "i099"}, {"moved"});
  EXPECT_THAT(engine.recommend({{"categories", {"rare"}}}), ElementsAre("i199", "i299"));
  EXPECT_THAT(engine.recommend({{"categories", {"moved"}}}), ElementsAre("i099"));
}

TEST_F(Queries, PopularAndThenUnviewedItemsFillAShortListAndSaySo) {
  engine.train("probe", {{"known", 2}});
  const Json answer = engine.answer({{"k", 4}});
  EXPECT_THAT(items_of(answer), ElementsAre("i000", "i001", "i250", "i002"));
  EXPECT_EQ(answer["items"][1]["why"],
            (Json{{"model", "probe"}, {"reason", "popular"}, {"text", "Popular now"}}));
  EXPECT_EQ(answer["items"][2]["why"], (Json{{"model", "popular"},
                                             {"fallback", true},
                                             {"reason", "popular"},
                                             {"text", "Popular now"}}));
  EXPECT_THAT(engine.recommend({{"fallback", false}}), ElementsAre("i000", "i001"));
}

TEST_F(Queries, BoostsAndCapsMatchRankingEveryItem) {
  std::mt19937 random(3);
  for (int round = 0; round < 60; ++round) {
    std::vector<double> factors(7, 1);
    Json query{{"k", 1 + (random() % 20)},
               {"max_per_category", random() % 4},
               {"exclude", {"i099", "i199", "i299"}}};
    for (auto boosts = random() % 3; boosts > 0; --boosts) {
      const auto category = random() % 7;
      factors[category] = std::to_array({0.013, 1.7, 31.3, 997.0})[random() % 4];
      query["boost"][fmt::format("c{}", category)] = factors[category];
    }
    std::vector<int> items;
    for (int item = 0; item < count; ++item) {
      if (item % 100 != 99) items.push_back(item);
    }
    std::ranges::stable_sort(items, std::greater(),
                             [&](int item) { return factors[item % 7] / (item + 1); });
    Names expected;
    std::map<int, int> taken;
    for (const int item : items) {
      const bool capped =
          query["max_per_category"] > 0 && taken[item % 7]++ >= query["max_per_category"];
      if (!capped && expected.size() < query["k"]) expected.push_back(name(item));
    }
    EXPECT_EQ(engine.recommend(query), expected) << query;
  }
}

TEST_F(Queries, PagesJoinUpIntoTheWholeList) {
  engine.train("probe", {{"known", 12}});
  for (Json query : {Json::object(), Json{{"boost", {{"c3", 5}}}, {"max_per_category", 3}}}) {
    query["k"] = 35;
    const Json whole = engine.answer(query)["items"];
    Json joined = Json::array();
    for (query["k"] = 7, query["offset"] = 0; query["offset"] < 35;
         query["offset"] = query["offset"].get<int>() + 7) {
      const Json page = engine.answer(query)["items"];
      joined.insert(joined.end(), page.begin(), page.end());
    }
    EXPECT_GT(whole.size(), 14U);
    EXPECT_EQ(joined, whole);
  }
  EXPECT_THAT(engine.recommend({{"offset", 4'000'000'000}}), IsEmpty());
}

TEST_F(Queries, ABadOneNamesItsCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"({"sesion": []})", "did you mean \"session\""},
      {R"({"k": 10001})", "limit: k may be at most 10000"},
      {R"({"k": -1})", "\"k\" must be a whole number"},
      {R"({"seen": true})", R"("drop" or "keep")"},
      {R"({"session": "a"})", "a list of text"},
      {R"({"boost": {"c1": 0}})", "above 0"},
      {R"({"user": "a\u0000b"})", "not valid UTF-8 text"},
      {R"({"model": "other"})", "use one of: auto, newest, popular, trending, probe"},
      {"[]", "must be a JSON object"},
      {"{", "not valid JSON"},
      {std::string(65, '[') + std::string(65, ']'), "64"}};
  for (const auto& test : cases) {
    EXPECT_THAT(failure_of([&] {
                  call(footpath_recommend_json, engine.get(), test.first.c_str(), nullptr);
                }),
                HasSubstr(test.second));
  }
}

using Answers = WithProbe;

TEST_F(Answers, NameTheModelAndTheViewThatCounted) {
  learn_two_trails();
  const Json why = engine.answer({{"session", {"x"}}})["items"][0]["why"];
  EXPECT_EQ(why["model"], "pino");
  EXPECT_EQ(why["item"], "x");
}

TEST_F(Answers, ForSimilarItemsLeaveOutTheItemItself) {
  learn_two_trails();
  EXPECT_THAT(engine.recommend(
                  {{"similar_to", "x"}, {"seen", "keep"}, {"user", "p1"}, {"fallback", false}}),
              ElementsAre("y", "z"));
}

TEST_F(Answers, TakeWholeNumbersAsIds) {
  engine.view("7", {"1"});
  engine.view("8", {"2", "3"});
  engine.train("probe");
  EXPECT_THAT(engine.recommend({{"user", 7}, {"exclude", {2}}}), ElementsAre("3"));
}

TEST_F(Answers, ForEveryPageMakeOneJsonObject) {
  learn_two_trails();
  engine.put_item({.visibility = FOOTPATH_HIDDEN, .item = "b"});
  std::string text;
  const auto sink = [](void* context, const char* data, size_t size) {
    static_cast<std::string*>(context)->append(data, size);
    return 0;
  };
  check(footpath_recommend_all(engine.get(), R"({"k": 1})", sink, nullptr, &text));
  const Json pages = Json::parse(text);
  EXPECT_EQ(pages.size(), 5U);
  EXPECT_EQ(pages["a"][0]["item"], "c");
  EXPECT_EQ(pages["x"][0]["item"], "y");
}

}  // namespace
}  // namespace test
