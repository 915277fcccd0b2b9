// The calls that spare a foreign-function interface the structs.
#include "support/engine.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

struct AsJson : WithEngine {
  Json observe(const char* events, const char* options = nullptr) const {
    return call(footpath_observe_json, engine.get(), events, options);
  }
  Json put(const char* items) const { return call(footpath_put_items_json, engine.get(), items); }
  [[nodiscard]] Json fields_of(const std::string& item) const {
    const Names all{"title", "category", "published", "price", "tags"};
    return engine.answer({{"rank", {item}}, {"fields", all}})["items"][0]["fields"];
  }
};

TEST_F(AsJson, AListOfEventsStoresWhatItsLinesWould) {
  const std::string first =
      R"({"user": 12345678901234567890123, "item": "a]", "time": 1709632800})";
  const std::string second = R"({"user": "u", "item": "b", "rating": 0, "time": "2024-03-06"})";
  EXPECT_EQ(observe((" [\n" + first + " ,\n" + second + "\n]\n").c_str())["events"], 2);
  const Engine other(folder / "other.db");
  call(footpath_observe_json, other.get(), (first + "\n" + second).c_str(), nullptr);
  EXPECT_EQ(engine.exported(), other.exported());
  EXPECT_THAT(engine.export_text(), HasSubstr("12345678901234567890123"));
  EXPECT_EQ(observe("[]")["events"], 0);
  EXPECT_THAT(observe("[{\"user\": \"u\",\n\"item\": \"a\", \"tpye\": \"x\"}]")["warnings"],
              ElementsAre(HasSubstr("tpye")));
}

TEST_F(AsJson, AFaultyListOfEventsStoresNothing) {
  const std::string start = R"([{"user": "u", "item": "a"})";
  for (const char* rest : {"", ",", ",]", "] x", "]]", "][]", " {}]", ", 3]", ", null]", ", []]",
                           R"(, {"user": "u"}])", R"(, {"user": "u", "item": "b"])"}) {
    EXPECT_THAT(failure_of([&] { observe((start + rest).c_str()); }), HasSubstr("bad_input"))
        << rest;
  }
  EXPECT_THAT(failure_of([&] { observe((start + ", {}]").c_str()); }), HasSubstr("event 2,"));
  EXPECT_THAT(failure_of([&] { observe((start + "]").c_str(), R"({"first_line": 1})"); }),
              HasSubstr("line 1,"));
  EXPECT_EQ(engine.stats()["events"], 0);
}

TEST_F(AsJson, AnItemKeepsWhatAChangeLeavesOut) {
  EXPECT_EQ(put(R"([{"item": 7, "title": "Mug", "category": "kitchen", "price": 4,
                     "attributes": {"tags": ["red"]}, "published": "2024-03-05T10:00:00Z",
                     "vector": [1, 2]}])"),
            Json({{"items", 1}}));
  put(R"([{"item": "7", "title": null}, {"item": "8", "price": 5}])");
  EXPECT_EQ(fields_of("7"), Json::parse(R"({"title": "Mug", "category": ["kitchen"], "price": 4,
                                            "tags": ["red"], "published": 1709632800000})"));
  EXPECT_EQ(engine.stats()["vectors"]["size"], 2);
  put(R"([{"item": "7", "categories": ["a", "b"], "price": null, "published": 0, "vector": []}])");
  EXPECT_EQ(fields_of("7"),
            Json::parse(R"({"title": "Mug", "category": ["a", "b"], "tags": ["red"]})"));
  EXPECT_FALSE(engine.stats().contains("vectors"));
}

TEST_F(AsJson, HiddenAndExpiredItemsAreNotServed) {
  engine.observe({.user = "u", .item = "a"});
  put(R"([{"item": "b", "hidden": true}, {"item": "c", "expires": 1709632800000},
          {"item": "d", "expires": 1709632800}, {"item": "e", "expires": "2999-01-01"}])");
  EXPECT_THAT(engine.recommend({{"model", "newest"}}), UnorderedElementsAre("a", "e"));
}

TEST_F(AsJson, AFaultyListOfItemsStoresNothing) {
  for (const auto& [item, cause] : {std::pair{"3", "item 2 of 2"},
                                    {R"({"id": "b"})", R"(under "item")"},
                                    {R"({"item": null})", "empty"},
                                    {R"({"item": 1.5})", "must be text"},
                                    {R"({"item": "b\u0000"})", "id"},
                                    {R"({"item": "b", "hidden": "no"})", "true or false"},
                                    {R"({"item": "b", "published": "01/02/2024"})", "a time"},
                                    {R"({"item": "b", "categories": [[]]})", "list of text"},
                                    {R"({"item": "b", "vector": [1, null]})", "vector"},
                                    {R"({"item": "b", "attributes": []})", "an object"},
                                    {R"({"item": "b", "size": {"cm": 3}})", "size"}}) {
    const std::string list = std::string(R"([{"item": "a"}, )") + item + "]";
    EXPECT_THAT(failure_of([&] { put(list.c_str()); }), HasSubstr(cause));
  }
  EXPECT_THAT(failure_of([&] { put(R"({"item": "a"})"); }), HasSubstr("a JSON list"));
  EXPECT_THAT(failure_of([&] { put(nullptr); }), HasSubstr("must not be null"));
  EXPECT_EQ(engine.stats()["items"], 0);
}

}  // namespace
}  // namespace test
