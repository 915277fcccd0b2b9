#include <algorithm>
#include <array>
#include <cmath>
#include <footpath/random.hpp>

#include "engine/training/shop.hpp"

namespace test {
namespace {

// One user views `items` `repeats` times in each of so many sessions, after everyone else.
struct Attack {
  const char* name;
  Names items;
  int repeats;
  int sessions;
  double junk_weight;
  bool anonymous;
};

std::ostream& operator<<(std::ostream& out, const Attack& attack) { return out << attack.name; }

struct Attacked : Shop, testing::WithParamInterface<Attack> {
  void strike() const {
    const Attack& attack = GetParam();
    std::vector<footpath_event> events;
    std::int64_t time = kStart + (100 * kHour);
    for (int session = 0; session < attack.sessions; ++session, time += kHour) {
      for (int repeat = 0; repeat < attack.repeats; ++repeat) {
        for (const std::string& item : attack.items) {
          events.push_back({.size = sizeof(footpath_event),
                            .user = attack.anonymous ? nullptr : "bot",
                            .session = attack.anonymous ? "bot" : nullptr,
                            .item = item.c_str(),
                            .time = time += 1000,
                            .weight = item == "junk" ? attack.junk_weight : 0});
        }
      }
    }
    check(footpath_observe(engine.get(), events.data(), events.size()));
  }

  // The recommenders that put the junk first, for a new visitor or after tea.
  [[nodiscard]] Names taken_over() const {
    Names taken;
    const Json listing = call(footpath_plugins, nullptr);
    for (const Json& plugin : listing.at("plugins")) {
      const Json& offers = plugin.at("offers");
      if (std::find(offers.begin(), offers.end(), FP_RECOMMENDER) == offers.end()) continue;
      const std::string name = plugin.at("name");
      if (name == "newest") continue;  // the junk is that
      engine.train(name);
      for (const Names& session : {Names{}, Names{"tea"}}) {
        const Names best = engine.recommend({{"model", name}, {"session", session}, {"k", 1}});
        if (best.at(0) == "junk") taken.push_back(name);
      }
    }
    return taken;
  }
};

TEST_P(Attacked, NoRecommenderPutsTheJunkFirstUnlessTheBoundsAreLifted) {
  open_shop();
  strike();
  EXPECT_THAT(taken_over(), IsEmpty());
  engine.configure({{"max_views_per_user", 0}, {"max_event_weight", 0}});
  EXPECT_THAT(taken_over(), Contains("rules"));
}

INSTANTIATE_TEST_SUITE_P(
    OnePerson, Attacked,
    testing::Values(
        Attack{"HugeWeight", {"tea", "junk"}, 1, 1, 5000, false},
        Attack{"Repeats", {"tea", "junk", "junk", "junk", "junk"}, 250, 1, 0, false},
        Attack{"Alternation", {"tea", "junk"}, 1000, 1, 0, false},
        Attack{"AnonymousAlternation", {"tea", "junk"}, 1000, 1, 0, true},
        Attack{"ManySessions", {"tea", "junk"}, 1, 1000, 0, false},
        Attack{"HeavyAlternation", {"tea", "junk"}, 1000, 1, 5000, false},
        Attack{"HeavyRuns", {"tea", "tea", "tea", "junk", "junk", "junk"}, 1, 1, 5000, false},
        Attack{"HeavySessions", {"tea", "junk"}, 1, 1000, 5000, false}),
    testing::PrintToStringParamName());

using OnePerson = Shop;

TEST_F(OnePerson, ASessionIsCutWhereAViewDoesNotCount) {
  engine.view("u", {"a", "hub", "b", "hub", "c", "hub", "d", "hub"});
  EXPECT_THAT(counted(), ElementsAre("a", "b hub c hub d hub"));
  engine.configure({{"max_views_per_user", 1}});
  EXPECT_THAT(counted(), ElementsAre("a", "b", "c", "d hub"));
}

TEST_F(OnePerson, AddsAtMostThreeToAPairOrLittleMoreThanOnePurchase) {
  // With a smoothing of one for each item, a score is ln(1 + count).
  const auto count_after = [&](const char* first, const char* second, const Json& settings) {
    engine.train("transitions", settings);
    return std::expm1(sites::scores(engine, {{"session", {first}}}).at(second));
  };
  for (std::int64_t time = kStart; time < kStart + 20'000; time += 2000) {
    engine.view("viewer", {"a"}, time);
    engine.view("viewer", {"b"}, time + 1000);
    engine.view("heavy", {"c"}, time);
    engine.observe({.user = "heavy", .item = "d", .time = time + 1000, .weight = 1e6});
    engine.view("buyer", {"e"}, time);
    engine.observe({.user = "buyer", .item = "f", .type = "purchase", .time = time + 1000});
  }
  EXPECT_NEAR(count_after("a", "b", {{"smoothing", 6}}), 3, 0.01);
  EXPECT_NEAR(count_after("c", "d", {{"smoothing", 6}}), 2 + 0.5 + 0.5, 0.01);
  EXPECT_NEAR(count_after("e", "f", {{"smoothing", 6}}), 5 + 0.2 + 0.2, 0.01);
  EXPECT_NEAR(count_after("a", "b", {{"smoothing", 6}, {"all_pairs", true}}),
              3 + (2 / std::sqrt(3)) + (1 / std::sqrt(5)), 0.01);
}

TEST_F(OnePerson, WhoOrdersAnItemAgainAndAgainCountsAsThreeBuyers) {
  for (int order = 0; order < 10; ++order) {
    const std::int64_t time = kStart + (order * kHour);
    engine.observe({.user = "regular", .item = "tea", .type = "purchase", .time = time});
  }
  engine.observe({.user = "once", .item = "cups", .type = "purchase", .time = kStart});
  engine.train("popular");
  const auto scores = sites::scores(engine, {});
  EXPECT_NEAR(scores.at("tea") / scores.at("cups"), 3, 1e-5);
}

TEST_F(OnePerson, TheRankerDoesNotLiftTheirItemOverStepsThatManyTook) {
  // Each page leads to six others about evenly, so the ranker learns to care little for counts.
  constexpr std::array<std::uint32_t, 7> strides{1, 1, 2, 3, 5, 7, 11};
  for (const std::uint64_t seed : {1, 2, 3}) {
    const Engine site(folder / fmt::format("{}.db", seed));
    fp::Random random(seed);
    sites::Visits visits(1500);
    for (Names& visit : visits) {
      const std::uint32_t section = 20 * random.below(10);
      for (std::uint32_t at = random.below(20), left = 2 + random.below(5); left > 0; --left) {
        visit.push_back(sites::page(section + at));
        at = (at + strides.at(random.below(7))) % 20;
      }
    }
    visits[1400].clear();
    for (int repeat = 0; repeat < 25; ++repeat) {
      visits[1400].insert(visits[1400].end(), {sites::page(0), "junk"});
    }
    sites::add(site, visits);
    site.train("auto");
    EXPECT_THAT(site.recommend({{"session", {sites::page(0)}}, {"k", 3}}), Not(Contains("junk")));
  }
}

TEST_F(OnePerson, AViewBetweenTwoOfAnotherItemIsLinkedToItOnce) {
  engine.view("u", {"a", "b", "a", "c", "d", "a"});
  engine.train("walk", {{"shrink", 1e6}, {"direct", 1000}, {"stops", 0}});
  const auto scores = sites::scores(engine, {{"session", {"a"}}});
  for (const char* item : {"b", "c", "d"}) EXPECT_NEAR(scores.at(item), 1e-3, 1e-6) << item;
}

TEST_F(OnePerson, SessionsWithoutAUserAreDifferentPeople) {
  for (const char* session : {"1", "2", "3", "4", "5"}) {
    engine.observe({.session = session, .item = "a", .time = kStart});
  }
  EXPECT_EQ(counted(), Names(5, "a"));
}

TEST_F(OnePerson, APurchaseOutweighsViewsHoweverOftenTheBuyerLooksAgain) {
  engine.observe({.user = "buyer", .item = "bought", .type = "purchase", .time = kStart});
  engine.view("buyer", Names(10, "bought"), kStart + 1000);
  sites::add(engine, sites::Visits(4, {"viewed"}));
  engine.train("popular");
  EXPECT_THAT(engine.recommend({}), ElementsAre("bought", "viewed"));
}

TEST_F(OnePerson, OwnWeightsLevelOffAndKeepTheirOrder) {
  for (const double weight : {0.5, 1.0, 4.0, 598.0}) {
    const std::string item = fmt::format("w{}", weight);
    engine.observe({.user = "u", .item = item.c_str(), .time = kStart, .weight = weight});
  }
  engine.train("popular");
  // 2w / (w + 1), in the one session.
  EXPECT_THAT(sites::scores(engine, {}),
              ElementsAre(sites::scored("w0.5", 0.5), sites::scored("w1", 1),
                          sites::scored("w4", 1.6), sites::scored("w598", 2 * 598.0 / 599)));
  engine.configure({{"max_event_weight", 3}});
  engine.train("popular");
  // 3w / (w + 2).
  EXPECT_THAT(sites::scores(engine, {}),
              ElementsAre(sites::scored("w0.5", 0.5), sites::scored("w1", 1),
                          sites::scored("w4", 2), sites::scored("w598", 2.99)));
}

TEST_F(OnePerson, TheirOwnHistoryAndTheQuestionsOfAnEvaluationKeepEveryRepeat) {
  open_shop();
  engine.view("regular", Names(9, "tea"), kStart + (100 * kHour));
  EXPECT_EQ(engine.profile("regular")["recent"], Json(Names(9, "tea")));
  const Json options{{"models", {"popular"}}, {"protocol", "next"}, {"test_share", 0.05}};
  const Json report =
      call(footpath_evaluate, engine.get(), options.dump().c_str(), nullptr, nullptr);
  EXPECT_EQ(report["queries"], 8);
}

TEST_F(OnePerson, AnEvaluationFitsOnWhatCounts) {
  engine.view("bot", {"junk"}, kStart - (100 * kHour));
  for (int hour = 1; hour < 20; ++hour) engine.view("bot", {"junk"}, kStart - (hour * kHour));
  sites::add(engine, sites::Visits(10, {"tea", "tea"}));
  const Json options{{"models", {"popular"}}, {"protocol", "next"}, {"test_share", 0.1}, {"k", 1}};
  const Json report =
      call(footpath_evaluate, engine.get(), options.dump().c_str(), nullptr, nullptr);
  EXPECT_EQ(report["models"][0]["mrr"], 1.0) << report;
}

TEST_F(OnePerson, TheBlendLearnsFromEveryoneElseWhenOneUserHasAllTheLatestSessions) {
  sites::add(engine, sites::browsing(600));
  const Json settings{{"members", {"rules", "popular"}}, {"queries", 1000}};
  const Json before = engine.train("auto", settings);
  std::string rows;
  for (std::int64_t hour = 1000; hour < 4000; ++hour) {
    rows += fmt::format("bot,{0},{1}\nbot,junk,{1}\n", sites::page(0), kStart + (hour * kHour));
  }
  import_rows(rows);
  const Json after = engine.train("auto", settings);
  EXPECT_NEAR(after["mrr"].get<double>(), before["mrr"].get<double>(), 0.1);
  EXPECT_THAT(engine.recommend({{"session", {sites::page(0)}}, {"k", 1}}),
              ElementsAre(sites::page(sites::linked(0))));
}

TEST_F(OnePerson, AnUpdateEqualsAFitAsNewViewsPushOldOnesOut) {
  const Names plugins{"popular", "rules", "walk", "pino", "pagegather"};
  fp::Random random(12);
  for (int round = 0; round < 6; ++round) {
    for (int event = 0; event < 40; ++event) {
      const std::string user = fmt::format("u{}", random.below(4));
      const std::string session = fmt::format("s{}", random.below(3));
      const std::string item = sites::page(random.below(6 + round));
      const std::uint32_t kind = random.below(4);
      engine.observe({.user = kind == 0 ? nullptr : user.c_str(),
                      .session = kind < 2 ? session.c_str() : nullptr,
                      .item = item.c_str(),
                      .type = random.below(5) == 0 ? "purchase" : nullptr,
                      .time = kStart + (random.below(30) * kHour / 6)});
    }
    for (const std::string& plugin : plugins) {
      round == 0 ? void(engine.train(plugin)) : expect_update_equal_to_fit(plugin);
    }
  }
}

}  // namespace
}  // namespace test
