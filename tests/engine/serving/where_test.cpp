#include <algorithm>
#include <map>
#include <random>

#include "engine/serving/shelf.hpp"

namespace test {
namespace {

using Where = Shelf;

TEST_F(Where, TreatsListsAndMissingValuesAsMongoDbDoes) {
  const Cases cases{{"{}", "abcdef"},
                    {R"({"price": {"$gte": 10, "$lt": 20}})", "a"},
                    {R"({"price": {"$ne": 10}})", "bcdef"},
                    {R"({"price": {"$not": {"$gt": 10}}})", "acef"},
                    {R"({"price": null})", "ef"},
                    {R"({"price": {"$ne": null}})", "abcd"},
                    {R"({"price": {"$in": [20.0, null]}})", "bef"},
                    {R"({"stock": false})", "b"},
                    {R"({"brand": {"$nin": ["Acme"]}})", "cef"},
                    {R"({"brand": {"$gt": "Acme"}})", "ce"},
                    {R"({"brand": ["Acme"]})", ""},
                    {R"({"tags": "big"})", "ad"},
                    {R"({"tags": {"$ne": "big"}})", "bcef"},
                    {R"({"tags": ["red", "big"]})", "a"},
                    {R"({"tags": []})", "c"},
                    {R"({"tags": {"$exists": true}})", "abcd"},
                    {R"({"tags": {"$all": ["red", "big"]}})", "ad"},
                    {R"({"tags": {"$all": []}})", ""},
                    {R"({"category": "Pots", "$not": {"category": "Tea"}})", "c"},
                    {R"({"category": {"$exists": false}})", "def"},
                    {R"({"$or": [{"stock": false}, {"price": {"$lte": 5.5}}]})", "bc"}};
  for (const auto& [condition, items] : cases) EXPECT_EQ(where(condition), items) << condition;
  EXPECT_EQ(ask(R"({"where": {"brand": "Bolt"}, "k": 1, "offset": 1})"), "e");
}

TEST_F(Where, TakesADateAsTextSecondsOrMilliseconds) {
  engine.put_item({.item = "b", .published = noon - 1000});
  engine.put_item({.item = "c", .published = noon});
  for (const std::string time : {"\"2023-11-14T23:13:20+01:00\"", "1700000000", "1700000000000"}) {
    EXPECT_EQ(where(R"({"published": {"$gte": )" + time + "}}"), "c") << time;
    EXPECT_EQ(where(R"({"published": )" + time + "}"), "c") << time;
  }
  EXPECT_EQ(where(R"({"published": {"$gt": "2023-11-14"}})"), "bc");
}

TEST_F(Where, AMistakeIsAnErrorThatNamesItsCure) {
  const Cases cases{
      {R"({"prise": 1})",
       R"(unknown attribute "prise" in "where": no item has it; did you mean "price"?)"},
      {R"({"BRAND": "x"})", R"(did you mean "brand"?)"},
      {R"({"categories": "x"})", R"(did you mean "category"?)"},
      {R"({"brand": "none", "stok": true})", R"(did you mean "stock"?)"},
      {R"({"price": {"lt": 1}})", R"(did you mean "$lt"?)"},
      {R"({"price": {"$le": 1}})", R"(did you mean "$lte"?)"},
      {R"({"price": {"$ge": 1}})", R"(did you mean "$gte"?)"},
      {R"({"$nd": []})", R"(did you mean "$and"?)"},
      {R"({"price": {"$lt": "20"}})", R"("price" with the text "20", but it holds numbers)"},
      {R"({"stock": 1})", "holds booleans"},
      {R"({"brand": {"$nin": ["a", 1]}})", "holds text"},
      {R"({"published": {"$gt": "soon"}})", "holds times"},
      {R"({"price": {"$lt": null}})", "takes a number or text"},
      {R"({"price": [1, 2]})", "$in"},
      {R"({"price": {}})", "takes a value or operators"},
      {R"({"brand": {"$in": "a"}})", "takes a list"},
      {R"({"$or": []})", "one or more conditions"},
      {R"("price < 20")", "must be an object"},
      {Json{{"$or", std::vector<Json>(1001, {{"price", 1}})}}.dump(), "at most 1000 comparisons"}};
  for (const auto& [condition, message] : cases) {
    EXPECT_THAT(refusal(R"({"where": )" + condition + "}"), HasSubstr(message));
  }
  EXPECT_THAT(refusal(R"({"fields": ["titel"], "k": 0})"), HasSubstr(R"(did you mean "title"?)"));
  EXPECT_THAT(refusal(R"({"max_per": {"brnd": 1}})"), HasSubstr(R"(did you mean "brand"?)"));
}

TEST_F(Where, AnEmptyAnswerNamesTheFilterThatEmptiedIt) {
  engine.observe({.user = "bob", .item = "b", .type = "dislike"});
  const Cases cases{{R"({"among": ["z"], "where": {"price": 10}})", "among"},
                    {R"({"among": ["a"], "categories": ["Pots"]})", "categories"},
                    {R"({"categories": ["Tea"], "where": {"brand": "Bolt"}})", "where"},
                    {R"({"where": {"price": 10}, "exclude": ["a"]})", "exclude"},
                    {R"({"where": {"price": 10}, "user": "ann"})", "seen"},
                    {R"({"where": {"price": 20}, "user": "bob"})", "user"},
                    {R"({"among": ["a"], "together_with": ["a"]})", "together_with"},
                    {R"({"rank": ["z"], "where": {"price": 10}})", "where"}};
  for (const auto& [query, filter] : cases) EXPECT_EQ(answer(query)["empty"]["filter"], filter);
  EXPECT_EQ(answer(R"({"where": {"brand": "Acme", "price": {"$lt": 6}}})")["empty"]["attribute"],
            "price");
  for (const char* query : {R"({"categories": ["tea"]})", R"({"where": {"category": "TEA"}})"}) {
    EXPECT_THAT(answer(query)["empty"].value("text", ""), HasSubstr(R"(did you mean "Tea"?)"));
  }
  for (const char* query : {"{}", R"({"offset": 9, "where": {"stock": true}})",
                            R"({"among": ["a"], "user": "ann", "pin": {"a": 1}})"}) {
    EXPECT_FALSE(answer(query).contains("empty")) << query;
  }
}

// MongoDB's manual, applied to one item at a time. A missing value is null.
bool value_matches(const Json& value, const std::string& name, const Json& operand) {
  const auto equals = [&](const Json& wanted) {
    return value == wanted || (value.is_array() && std::ranges::count(value, wanted) > 0);
  };
  if (name == "$eq" || name == "$ne") return equals(operand) == (name == "$eq");
  if (name == "$in" || name == "$nin")
    return std::ranges::any_of(operand, equals) == (name == "$in");
  if (name == "$all") return !operand.empty() && std::ranges::all_of(operand, equals);
  if (name == "$exists") return value.is_null() != operand.get<bool>();
  if (name == "$not") return !value_matches(value, operand.begin().key(), operand.front());
  return std::ranges::any_of(value.is_array() ? value : Json::array({value}), [&](const Json& one) {
    if (one.type() != operand.type()) return false;
    if (one == operand) return name.ends_with('e');
    return (one < operand) == name.starts_with("$lt");
  });
}

bool item_matches(const Json& item, const Json& condition) {
  const auto holds = [&](const Json& part) { return item_matches(item, part); };
  bool all = true;
  for (const auto& [key, operand] : condition.items()) {
    if (key == "$and") all = all && std::ranges::all_of(operand, holds);
    if (key == "$or") all = all && std::ranges::any_of(operand, holds);
    if (key == "$nor") all = all && std::ranges::none_of(operand, holds);
    if (key == "$not") all = all && !holds(operand);
    if (key.starts_with('$')) continue;
    for (const auto& test : operand.items()) {
      all = all && value_matches(item.value(key, Json()), test.key(), test.value());
    }
  }
  return all;
}

struct RandomWhere : WithProbe {
  std::size_t below(std::size_t bound) { return random() % bound; }

  Json scalar(const std::string& field) {
    if (field == "flag") return below(2) == 0;
    if (field == "number" || (field == "mixed" && below(2) == 0))
      return (static_cast<double>(below(12)) - 3) / 2;
    return std::to_array({"", "a", "ab", "B", "é"})[below(5)];
  }

  Json value(const std::string& field) {
    if (below(6) == 0) return nullptr;
    if ((field != "list" && field != "mixed") || below(2) == 0) return scalar(field);
    Json list = Json::array();
    for (auto left = below(4); left > 0; --left) list.push_back(scalar("text"));
    return list;
  }

  Json operators(const std::string& field) {
    const std::string name = std::to_array({"$eq", "$ne", "$in", "$nin", "$all", "$exists", "$not",
                                            "$lt", "$lte", "$gt", "$gte"})[below(11)];
    Json operand = name == "$eq" || name == "$ne" ? value(field) : scalar(field);
    if (name == "$exists") operand = below(2) == 0;
    if (name == "$not") operand = operators(field);
    if (name == "$in" || name == "$nin" || name == "$all") {
      operand = Json::array();
      for (auto left = below(4); left > 0; --left) operand.push_back(value(field));
    }
    return Json::object({{name, operand}});
  }

  Json condition(int depth) {
    Json all = Json::object();
    for (auto left = 1 + below(2); left > 0; --left) {
      const std::string& field = fields[below(fields.size())];
      if (depth == 0 || below(3) > 0) {
        all[field].update(operators(field));
      } else if (below(4) == 0) {
        all["$not"] = condition(depth - 1);
      } else {
        Json& parts = all[std::to_array({"$and", "$or", "$nor"})[below(3)]];
        for (int part = 0; part < 2; ++part) parts.push_back(condition(depth - 1));
      }
    }
    return all;
  }

  void change(std::size_t number) {
    Json changes = Json::object();
    for (const std::string& field : fields) {
      if (below(4) > 0) changes[field] = value(field);
    }
    const std::string name = std::to_string(1000 + number);
    put_attributes(engine, name, changes.dump());
    items[name].merge_patch(changes);
  }

  const Names fields{"number", "flag", "text", "list", "mixed"};
  std::mt19937 random{7};
  std::map<std::string, Json> items;
};

TEST_F(RandomWhere, EqualsTestingEachItemWhileItemsChangeAndArrive) {
  // Ids are given in another order than the fit's numbers.
  for (std::size_t number = 120; number-- > 0;) change(number);
  engine.view("u", {"1000"});
  engine.train("probe");
  int partial = 0;
  for (int round = 0; round < 300; ++round) {
    change(below(200));
    const Json where = condition(2);
    Names expected;
    for (const auto& [name, item] : items) {
      if (item_matches(item, where)) expected.push_back(name);
    }
    Names found = engine.recommend({{"where", where}, {"k", 200}});
    std::ranges::sort(found);
    ASSERT_EQ(found, expected) << where;
    partial += !found.empty() && found.size() < items.size() ? 1 : 0;
  }
  EXPECT_GT(partial, 150);
}

}  // namespace
}  // namespace test
