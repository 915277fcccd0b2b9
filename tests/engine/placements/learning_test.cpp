// A placement learns from what is ignored, and tries new items.
#include "engine/placements/front_page.hpp"

namespace test {
namespace {

struct Learning : FrontPage {
  static std::string visitor(int number) { return fmt::format("visitor{}", number); }
  // Pinned, since clicks change the model too.
  Json show_first(const std::string& user, int count) const {
    Json query{{"k", count}};
    for (int item = 0; item < count; ++item) query["pin"][fmt::format("i{:02}", item)] = item + 1;
    return show(user, query);
  }
  static std::size_t place_of(const Json& answer, const std::string& item) {
    const Names items = items_of(answer);
    return std::ranges::find(items, item) - items.begin();
  }
};

TEST_F(Learning, ChangesARefreshedPageForThatPersonAloneInEveryProcess) {
  const Names plain = engine.recommend({{"user", "ann"}});
  EXPECT_EQ(items_of(show("ann")), plain);
  show("ann");
  const Names third = Engine(path).recommend({{"user", "ann"}, {"placement", "home"}});
  EXPECT_THAT(third, testing::Not(testing::Contains("i00")));
  EXPECT_EQ(items_of(show("bob")), plain);
  EXPECT_EQ(items_of(show("ann", {{"placement", "side"}})), plain);
  EXPECT_EQ(items_of(show("ann", {{"adapt", false}})), plain);
  EXPECT_EQ(engine.recommend({{"user", "ann"}}), plain);
}

TEST_F(Learning, KeepsWhatThePersonClicks) {
  for (int visit = 0; visit < 4; ++visit) {
    const Json answer = show("ann", {{"seen", "keep"}});
    ASSERT_EQ(items_of(answer)[0], "i00");
    click("ann", answer, 1);
  }
}

TEST_F(Learning, LowersWhatNoOneClicksAlsoAfterACheckpoint) {
  for (int number = 0; number < 1100; ++number) {
    const Json answer = show_first(visitor(number), 3);
    if (number % 20 == 0) click(visitor(number), answer, 3);
  }
  const Names learned = items_of(show("ann", {{"k", 30}}));
  EXPECT_EQ(learned.front(), "i02");
  EXPECT_EQ(learned.back(), "i00");
  fold_all();
  EXPECT_EQ(Engine(path).recommend({{"placement", "home"}})[0], "i02");
}

TEST_F(Learning, FadesByHalfInAWeek) {
  for (int number = 0; number < 96; ++number)
    click(visitor(number), show_first(visitor(number), 1), 1);
  for (int number = 0; number < 96; ++number)
    show(visitor(number), {{"k", 1}, {"pin", {{"i09", 1}}}});
  shift_impressions(-14);
  const Json answer =
      Engine(path).answer({{"placement", "home"}, {"rank", {"i00"}}, {"rank_scores", {1}}});
  // 24 clicks are left, where 12 were expected.
  EXPECT_NEAR(answer["items"][0]["score"], (24.0 + 12) / (12 + 12), 0.01);
}

TEST_F(Learning, AllowsForPosition) {
  // The first position has the most clicks, but the fifth has most for its place.
  for (int number = 0; number < 200; ++number) {
    const Json answer = show_first(visitor(number), 5);
    if (number % 4 == 0) click(visitor(number), answer, 1);
    if (number % 6 == 0) click(visitor(number), answer, 5);
  }
  EXPECT_EQ(items_of(show("ann"))[0], "i04");
}

TEST_F(Learning, GivesNewItemsABoundedShareUntilTheyAreKnownAndStoresTheChance) {
  for (const char* item : {"new1", "new2"}) engine.put_item({.item = item});
  int explored = 0;
  int last_explored = 0;
  for (int number = 0; number < 900; ++number) {
    const Json answer = show(visitor(number));
    const std::size_t place = std::min(place_of(answer, "new1"), place_of(answer, "new2"));
    if (place == 10) continue;
    EXPECT_EQ(answer["items"][place]["why"]["reason"], "explore");
    last_explored = number;
    if (++explored > 1) continue;
    EXPECT_EQ(engine.exported({{"user", visitor(number)}})[0]["shown"][place]["probability"],
              0.125);
  }
  EXPECT_GT(explored, 100);
  EXPECT_LT(last_explored, 850);
  EXPECT_LT(explored, last_explored / 3);
}

TEST_F(Learning, ExploresOnlyWithAPlacementAndWithinTheQuerysRules) {
  engine.put_item({.item = "i00"}, {"toys"});
  engine.put_item({.item = "new"}, {"toys"});
  const auto times_shown = [&](const Json& query) {
    int times = 0;
    for (int asked = 0; asked < 60; ++asked)
      times += place_of(engine.answer(query), "new") < 10 ? 1 : 0;
    return times;
  };
  EXPECT_EQ(times_shown({}), 0);
  for (Json query : {Json{{"exclude", {"new"}}}, Json{{"max_per_category", 1}},
                     Json{{"adapt", false}}, Json{{"similar_to", "i01"}}}) {
    query["placement"] = "home";
    EXPECT_EQ(times_shown(query), 0) << query;
  }
  const Json pinned{{"placement", "home"}, {"pin", {{"i20", 6}, {"i21", 10}}}};
  EXPECT_GT(times_shown(pinned), 0);
  for (int asked = 0; asked < 20; ++asked) {
    const Names items = engine.recommend(pinned);
    EXPECT_EQ(items[5] + items[9], "i20i21");
  }
}

}  // namespace
}  // namespace test
