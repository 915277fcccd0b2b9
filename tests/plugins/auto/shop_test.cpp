// The default model in invented shops, whose customers follow known habits.
#include <functional>

#include "plugins/auto/sites.hpp"

namespace sites {
namespace {

using testing::Contains;
using testing::Each;
using testing::Not;
using testing::StartsWith;
using testing::UnorderedElementsAre;

constexpr std::int64_t kWeek = 168 * kHour;

struct Shop : test::WithEngine {
  const Json quick{{"queries", 2000}};

  void buy(const std::string& user, const Names& items, std::int64_t time,
           const char* type = "purchase") const {
    std::vector<footpath_event> events;
    events.reserve(items.size());
    for (const std::string& item : items) {
      events.push_back({.size = sizeof(footpath_event),
                        .user = user.c_str(),
                        .item = item.c_str(),
                        .type = type,
                        .time = time});
    }
    test::check(footpath_observe(engine.get(), events.data(), events.size()));
  }

  Names own_hits(Json query) const {
    query["fallback"] = false;
    return engine.recommend(query);
  }

  // Every order has a bag and one of 12 tools. A third of those with a tool have its refill too.
  void sell_tools(const char* type = "purchase") const {
    fp::Random random(1);
    for (std::uint32_t order = 0; order < 600; ++order) {
      const std::string kind = std::to_string(order % 12);
      Names items{"bag", "tool" + kind, "sweet" + std::to_string(random.below(3))};
      if (order / 12 % 3 == 0) items.push_back("refill" + kind);
      random.shuffle(items);
      buy("u" + std::to_string(order), items, kStart + order * kHour, type);
    }
  }

  // Each week, every customer buys their own two staples, and three things by chance.
  void sell_groceries(std::uint32_t customers) const {
    fp::Random random(1);
    for (std::int64_t week = 0; week < 10; ++week) {
      for (std::uint32_t customer = 0; customer < customers; ++customer) {
        Names items{page(customer), page(customer + 100)};
        while (items.size() < 5) items.push_back(page(random.below(300)));
        buy("u" + std::to_string(customer), items, kStart + week * kWeek + customer * kHour);
      }
    }
  }

  void describe(const std::string& item, const Json& attributes) const {
    engine.put_item({.item = item.c_str(), .attributes = attributes.dump().c_str()});
  }

  // Customers keep to one of four groups of items, and care nothing for a colour.
  void sell_to_loyal_customers(
      const std::function<Json(std::uint32_t group)>& attributes_of) const {
    fp::Random random(1);
    for (std::uint32_t item = 0; item < 200; ++item) {
      Json attributes = attributes_of(item % 4);
      attributes["colour"] = random.below(2) == 0 ? "red" : "blue";
      describe(page(item), attributes);
    }
    for (std::uint32_t visit = 0; visit < 400; ++visit) {
      const auto choice = [&] { return page(4 * random.below(50) + visit % 4); };
      buy("u" + std::to_string(visit % 200), {choice(), choice(), choice()}, kStart + visit * kHour,
          "view");
    }
  }

  // Of four items that came after the fit, one from each group, the first for each customer.
  void expect_own_group_first(const std::function<Json(std::uint32_t group)>& attributes_of) const {
    const Names fresh{"new0", "new1", "new2", "new3"};
    for (std::uint32_t group = 0; group < 4; ++group) describe(fresh[group], attributes_of(group));
    for (std::uint32_t customer = 0; customer < 8; ++customer) {
      const Json query{{"user", "u" + std::to_string(customer)}, {"among", fresh}, {"k", 1}};
      EXPECT_EQ(own_hits(query), Names{fresh[customer % 4]});
    }
  }
};

TEST_F(Shop, TogetherWithPutsTheRefillAboveWhatEveryoneBuys) {
  sell_tools();
  const Json query{{"together_with", {"tool4"}}, {"k", 1}};
  EXPECT_EQ(own_hits(query), Names{"refill4"}) << "untrained";
  engine.train("auto", quick);
  EXPECT_EQ(own_hits(query), Names{"refill4"});
}

TEST_F(Shop, TogetherWithGoesByPurchasesAndCountsNewOrdersAtOnce) {
  sell_tools();
  for (int visit = 0; visit < 100; ++visit) {
    buy("v" + std::to_string(visit), {"tool4", "tool5"}, kStart + visit * kHour, "view");
  }
  engine.train("auto", quick);
  EXPECT_THAT(own_hits({{"together_with", {"tool4"}}}), Not(Contains("tool5")));
  buy("late", {"kettle", "descaler"}, kStart + 601 * kHour);
  EXPECT_EQ(own_hits({{"together_with", {"kettle"}}}), Names{"descaler"});
}

TEST_F(Shop, WithoutPurchasesASessionStandsForAnOrder) {
  sell_tools("view");
  engine.train("auto", quick);
  EXPECT_EQ(own_hits({{"together_with", {"tool4"}}, {"k", 1}}), Names{"refill4"});
}

TEST_F(Shop, SimilarItemsAreNotTheBestsellers) {
  fp::Random random(1);
  Visits visits(600);
  for (std::size_t visit = 0; visit < visits.size(); ++visit) {
    const std::string kind = "kind" + std::to_string(visit % 6) + "-";
    visits[visit] = {kind + std::to_string(random.below(8)), "bestseller",
                     kind + std::to_string(random.below(8))};
  }
  add(engine, visits);
  engine.train("auto", quick);
  const Names similar = own_hits({{"similar_to", "kind2-0"}, {"k", 5}});
  EXPECT_EQ(similar.size(), 5);
  EXPECT_THAT(similar, Each(StartsWith("kind2-")));
}

TEST_F(Shop, AnItemAddedSinceTheFitIsSimilarToThoseWithItsWords) {
  sell_tools();
  engine.put_item({.item = "tool1", .title = "Steel garden spade"});
  engine.put_item({.item = "tool2", .title = "Small garden spade"});
  engine.put_item({.item = "bag", .title = "Paper carrier bag"});
  engine.put_item({.item = "sweet0", .title = "Mint toffee"});
  engine.train("auto", quick);
  engine.put_item({.item = "fresh", .title = "Folding garden spade"});
  EXPECT_THAT(own_hits({{"similar_to", "fresh"}, {"k", 2}}),
              UnorderedElementsAre("tool1", "tool2"));
}

TEST_F(Shop, ANewPriceLeavesWhatTheTextSaysAsItWas) {
  engine.put_item({.item = "a", .title = "Steel garden spade"});
  engine.put_item({.item = "b", .title = "Small garden spade"});
  engine.put_item({.item = "c", .title = "Mint toffee"});
  engine.train("interest");
  const auto before = scores(engine, {{"similar_to", "a"}});
  describe("b", {{"price", 3}});
  EXPECT_EQ(scores(engine, {{"similar_to", "a"}}), before);
  engine.put_item({.item = "b", .title = "Plain toffee", .attributes = R"({"price": 4})"});
  describe("b", {{"price", 5}});
  const test::Engine later(path);
  EXPECT_THAT(scores(later, {{"similar_to", "c"}}), Contains(testing::Key("b")));
}

struct Groceries : Shop, testing::WithParamInterface<std::uint32_t> {};

// Ten customers are too few to learn a ranker from.
INSTANTIATE_TEST_SUITE_P(Customers, Groceries, testing::Values(10, 100));

TEST_P(Groceries, AReturningCustomerIsOfferedTheirStaples) {
  sell_groceries(GetParam());
  const auto expect_staples = [&](const char* stage) {
    // The last of them has only just ordered.
    for (const std::uint32_t customer : {0U, 3U, GetParam() - 1}) {
      EXPECT_THAT(own_hits({{"user", "u" + std::to_string(customer)}, {"seen", "keep"}, {"k", 2}}),
                  UnorderedElementsAre(page(customer), page(customer + 100)))
          << stage;
    }
  };
  expect_staples("untrained");
  engine.train("auto", quick);
  expect_staples("trained");
  buy("late", {page(7)}, kStart + 10 * kWeek);
  expect_staples("with a tail");
}

TEST_F(Shop, SomeoneWhoOrdersOneThingEveryWeekIsOfferedItFirst) {
  sell_groceries(100);
  engine.train("auto", quick);
  for (std::int64_t week = 10; week < 18; ++week)
    buy("regular", {page(250)}, kStart + week * kWeek);
  EXPECT_EQ(own_hits({{"user", "regular"}, {"seen", "keep"}, {"k", 1}}), Names{page(250)});
}

TEST_F(Shop, ACustomersBrandLeadsAmongItemsThatNoOneHasSeen) {
  const auto brand = [](std::uint32_t group) {
    return Json{{"brand", "b" + std::to_string(group)}};
  };
  sell_to_loyal_customers(brand);
  engine.train("auto", quick);
  expect_own_group_first(brand);
}

TEST_F(Shop, ACustomersPriceRangeLeadsAmongItemsThatNoOneHasSeen) {
  const auto price = [](std::uint32_t group) { return Json{{"price", 5 << (2 * group)}}; };
  sell_to_loyal_customers(price);
  engine.train("auto", quick);
  expect_own_group_first(price);
}

TEST_F(Shop, AffinityLearnsWhichAttributesPeopleKeepToAndFollowsAChange) {
  sell_to_loyal_customers(
      [](std::uint32_t group) { return Json{{"brand", "b" + std::to_string(group)}}; });
  const Json report = engine.train("affinity");
  std::map<std::string, double> loyalty;
  for (const Json& one : report.at("loyalty")) loyalty[one.at("attribute")] = one.at("loyalty");
  EXPECT_GT(loyalty.at("brand"), 0.9);
  EXPECT_LT(loyalty.at("colour"), 0.1);

  const Json query{{"user", "u0"}, {"among", {page(1), page(2)}}, {"seen", "keep"}, {"k", 1}};
  describe(page(2), {{"brand", "b0"}});
  EXPECT_EQ(own_hits(query), Names{page(2)});
  EXPECT_EQ(engine.answer(query)["items"][0]["why"]["value"], "b0");
  describe(page(2), {{"brand", "b2"}});
  describe(page(1), {{"brand", "b0"}});
  EXPECT_EQ(own_hits(query), Names{page(1)});
}

}  // namespace
}  // namespace sites
