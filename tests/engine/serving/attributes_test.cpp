#include "engine/serving/shelf.hpp"

namespace test {
namespace {

struct Attributes : Shelf {
  [[nodiscard]] Json fields(const std::string& item, const Names& names) const {
    return engine.answer({{"among", {item}}, {"fields", names}})["items"][0]["fields"];
  }
};

TEST_F(Attributes, ComeBackWithTheirTypesAndOnlyWhereAnItemHasThem) {
  engine.put_item({.item = "d", .title = "A \"big\" pot", .published = noon}, {"Pots"});
  EXPECT_EQ(
      fields("d", {"price", "stock", "tags", "title", "category", "published", "price"}).dump(),
      R"({"category":["Pots"],"price":100000,"published":1700000000000,"stock":true,)"
      R"("tags":["big","red"],"title":"A \"big\" pot"})");
  EXPECT_EQ(fields("c", {"price", "tags", "title"}).dump(), R"({"price":5.5,"tags":[]})");
  EXPECT_FALSE(answer("{}")["items"][0].contains("fields"));
}

TEST_F(Attributes, AChangeKeepsTheOthersAndNullRemovesOne) {
  put("a", R"({"price": 11, "tags": null, "size": "L"})");
  engine.put_item({.item = "a", .title = "Kettle"});
  EXPECT_EQ(fields("a", {"price", "tags", "brand", "size"}).dump(),
            R"({"brand":"Acme","price":11,"size":"L"})");
}

TEST_F(Attributes, AChangeCountsInTheNextQueryOfAnotherEngine) {
  const Engine other(path, with_probe());
  const Json query = Json::parse(R"({"where": {"price": {"$lt": 15}, "stock": true}})");
  EXPECT_THAT(other.recommend(query), ElementsAre("a", "c"));
  put("a", R"({"stock": false})");
  put("d", R"({"price": 14})");
  put("new", R"({"price": 1, "stock": true})");
  EXPECT_THAT(other.recommend(query), ElementsAre("c", "d", "new"));
}

TEST_F(Attributes, GoWithADeletedItem) {
  put("a", R"({"size": "L"})");
  EXPECT_EQ(where(R"({"size": "L"})"), "a");
  const char* item = "a";
  check(footpath_delete_items(engine.get(), &item, 1));
  engine.put_item({.item = "a"});
  EXPECT_EQ(fields("a", {"price", "brand"}), Json::object());
  EXPECT_THAT(refusal(R"({"where": {"size": "L"}})"), HasSubstr("unknown attribute"));
}

TEST_F(Attributes, NamedLikeAFieldCountWhereTheItemLacksItsOwn) {
  put("a", R"({"category": "Mugs"})");
  put("f", R"({"category": "Mugs"})");
  EXPECT_EQ(where(R"({"category": "Mugs"})"), "f");
}

TEST_F(Attributes, BadOnesNameTheItemAndStoreNothingOfTheirBatch) {
  Json many = Json::object();
  for (int at = 0; at < 997; ++at) many["n" + std::to_string(at)] = at;
  const Cases cases{{"[1]", "must be a JSON object"},
                    {"{", "not valid JSON"},
                    {R"({"size": {"w": 1}})", R"("size" must be a number, a boolean, text or a)"},
                    {R"({"size": [1, true]})", "a list of text, not [1,true]"},
                    {R"({"size": "a\u0000"})", "\"size\" must be"},
                    {R"({"size": 1e999})", "overflow"},
                    {R"({"": 1})", "name is empty"},
                    {Json{{std::string(257, 'n'), 1}}.dump(), "the limit is 256"},
                    {Json{{"n", std::string(1 << 20, 'x')}}.dump(), "the limit is 1048576"},
                    {many.dump(), "1001 attributes; the limit is 1000"}};
  for (const auto& test : cases) {
    const std::array<footpath_item, 2> batch{
        {{.size = sizeof(footpath_item), .item = "b", .attributes = R"({"price": 0})"},
         {.size = sizeof(footpath_item), .item = "a", .attributes = test.first.c_str()}}};
    EXPECT_THAT(failure_of([&] { check(footpath_put_items(engine.get(), batch.data(), 2)); }),
                AllOf(HasSubstr("the item \"a\""), HasSubstr(test.second)));
  }
  EXPECT_EQ(fields("b", {"price"})["price"], 20);
}

TEST_F(Attributes, ReachPluginsInOrderOfNameUntrainedAtTheFitAndSince) {
  const Engine other(path, {{"plugin_paths", Names{PROBE_DIR "/labels"}}});
  const auto why = [&] {
    return other.answer({{"model", "labels"}, {"among", {"a"}}})["items"][0]["why"];
  };
  const Json shown = Json::parse(R"([["brand", 2, 0, "Acme"], ["price", 0, 10, ""],
      ["stock", 1, 1, ""], ["tags", 2, 0, "red"], ["tags", 2, 0, "big"]])");
  EXPECT_EQ(why()["shown"], shown);
  other.train("labels");
  EXPECT_EQ(why()["shown"], shown);
  put("a", R"({"price": 9, "stock": null, "tags": null})");
  EXPECT_EQ(why()["shown"], Json::parse(R"([["brand", 2, 0, "Acme"], ["price", 0, 9, ""]])"));
  EXPECT_EQ(why()["text"], "In your usual price range");
  put("a", R"({"price": null})");
  EXPECT_EQ(why()["text"], "Because you like Acme");
  EXPECT_EQ(why()["reason"], "attribute");
}

TEST_F(Attributes, AreNamedToCustomersOnlyIfPlainlyPublic) {
  const Engine other(path, {{"plugin_paths", Names{PROBE_DIR "/labels"}}});
  const Cases cases{{R"({"supplier": "Sweatshop-5"})", "Like what you usually choose"},
                    {R"({"cost": 4})", "Like what you usually choose"},
                    {R"({"Author": "Austen"})", "Because you like Austen"},
                    {R"({"Price": 4})", "In your usual price range"}};
  for (const auto& [attributes, text] : cases) {
    put(attributes, attributes);
    const Json why =
        other.answer({{"model", "labels"}, {"among", {attributes}}})["items"][0]["why"];
    EXPECT_EQ(why["text"], text);
    EXPECT_EQ(why["attribute"], Json::parse(attributes).begin().key());
  }
}

TEST_F(Attributes, TakeTheNumbersOfAListAsText) {
  put("a", R"({"sizes": [38, 38.5, 39.0]})");
  EXPECT_EQ(fields("a", {"sizes"})["sizes"], (Names{"38", "38.5", "39"}));
  EXPECT_EQ(where(R"({"sizes": "38"})"), "a");
  EXPECT_THAT(refusal(R"({"where": {"sizes": 38}})"), HasSubstr(R"(quote it, as in "38")"));
}

TEST_F(Attributes, AndTheEmptyingFilterAreReadThroughTheStructsToo) {
  const auto ask_struct = [&](const char* json) {
    const footpath_query query{.size = sizeof query, .k = 5, .user = "ann", .json = json};
    footpath_answer* made = nullptr;
    check(footpath_recommend(engine.get(), &query, &made));
    return std::unique_ptr<footpath_answer, void (*)(footpath_answer*)>(made, footpath_answer_free);
  };
  const auto found = ask_struct(R"({"k": 1, "where": {"stock": true}, "fields": ["brand"]})");
  ASSERT_EQ(footpath_answer_count(found.get()), 1U);
  EXPECT_STREQ(footpath_answer_item(found.get(), 0), "c");
  EXPECT_STREQ(footpath_answer_fields(found.get(), 0), R"({"brand":"Bolt"})");
  EXPECT_EQ(footpath_answer_fields(found.get(), 1), nullptr);
  EXPECT_EQ(footpath_answer_empty(found.get()), nullptr);
  EXPECT_EQ(footpath_answer_fields(ask_struct(nullptr).get(), 0), nullptr);
  const auto none = ask_struct(R"({"where": {"price": 10}})");
  EXPECT_EQ(Json::parse(footpath_answer_empty(none.get()))["filter"], "seen");
}

}  // namespace
}  // namespace test
