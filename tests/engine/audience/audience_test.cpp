#include "engine/training/shop.hpp"

namespace test {
namespace {

using testing::UnorderedElementsAre;

struct Audience : Shop {
  Audience() {
    for (const std::string user : {"t1", "t2", "t3"}) engine.view(user, {"tea", "teapot", "cups"});
    for (const std::string user : {"c1", "c2", "c3"}) engine.view(user, {"tent", "stove", "lamp"});
    engine.view("busy", {"tent", "stove", "lamp", "mat", "rope", "map"});
    engine.view("ann", {"tea"});
  }

  [[nodiscard]] Json answer(const char* item, const Json& options) const {
    return call(footpath_audience, engine.get(), item, options.dump().c_str(), nullptr, nullptr);
  }
  [[nodiscard]] Names users(const char* item, const Json& options = {}) const {
    Names names;
    const Json all = answer(item, options);
    for (const Json& one : all.at("users")) names.push_back(one.at("user"));
    return names;
  }
};

TEST_F(Audience, IsThoseWithRelatedItemsAndNotTheMostActiveTrainedOrNot) {
  EXPECT_THAT(users("teapot", {{"k", 2}}), ElementsAre("ann", "busy"));
  engine.train("auto");
  engine.view("bob", {"tea", "cups"});
  EXPECT_THAT(users("teapot", {{"k", 2}}), ElementsAre("bob", "ann"));
  EXPECT_EQ(answer("teapot", {}),
            call(footpath_audience, Engine(path).get(), "teapot", nullptr, nullptr, nullptr));
}

TEST_F(Audience, LeavesOutSessionsRefusersAndWhomSeenNames) {
  engine.observe({.session = "s", .item = "tea"});
  engine.observe({.user = "t1", .item = "teapot", .type = "dislike"});
  engine.observe({.user = "t2", .item = "teapot", .type = "purchase"});
  EXPECT_THAT(users("teapot"), UnorderedElementsAre("ann", "busy", "c1", "c2", "c3"));
  EXPECT_THAT(users("teapot", {{"k", 2}, {"seen", Names{"purchase"}}}), ElementsAre("t3", "ann"));
  EXPECT_THAT(users("teapot", {{"k", 3}, {"seen", "keep"}}), ElementsAre("t2", "t3", "ann"));
}

TEST_F(Audience, OfANewItemGoesByItsWordsOrCategories) {
  engine.put_item({.item = "cups", .title = "Porcelain cups"});
  engine.put_item({.item = "rope"}, {"climbing"});
  engine.put_item({.item = "saucer", .title = "Porcelain saucer"});
  engine.put_item({.item = "harness"}, {"climbing"});
  EXPECT_THAT(users("saucer", {{"k", 3}}), ElementsAre("t1", "t2", "t3"));
  EXPECT_THAT(users("harness", {{"k", 1}}), ElementsAre("busy"));
}

TEST_F(Audience, PutsFirstOfEqualsTheOneWhoseListTheModelLeadsWithIt) {
  engine.view("y", {"tent", "tea"});
  engine.view("x", {"tea", "tent"});
  engine.train("transitions");
  const Names all = users("teapot");
  EXPECT_LT(std::ranges::find(all, "y"), std::ranges::find(all, "x"));
}

TEST_F(Audience, OfAnUnknownItemOrModelIsAnError) {
  EXPECT_THAT(failure_of([&] { return users("teapt"); }), HasSubstr("\"teapt\""));
  EXPECT_THAT(failure_of([&] { return users("tea", {{"model", "x"}}); }), HasSubstr("no model"));
}

}  // namespace
}  // namespace test
