// Tails: every process's events count at once, and all processes agree.
#include <set>

#include "engine/serving/feed.hpp"
#include "platform/clock.hpp"
#include "support/sql.hpp"

namespace {

using namespace test;
using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;

struct Tails : WithEngine {
  [[nodiscard]] static Json all_answers(const Engine& from) {
    Json answers;
    for (const char* model : {"auto", "trending", "newest", "popular"}) {
      answers.push_back(from.answer({{"model", model}}));
      answers.push_back(from.answer({{"model", model}, {"user", "reader 3"}}));
      answers.push_back(from.answer({{"model", model}, {"session", {"story 20"}}}));
    }
    return answers;
  }

  // One engine looks after every few events, and is checked against a new one.
  void expect_agreement_during(std::span<const FeedView> views, std::size_t between_looks) {
    for (std::size_t at = 0; at < views.size(); at += between_looks) {
      observe_all(engine, views.subspan(at, std::min(between_looks, views.size() - at)));
      std::ignore = all_answers(engine);
    }
    EXPECT_EQ(all_answers(Engine(path)), all_answers(engine));
  }

  [[nodiscard]] std::string checkpoints() const { return Sql(path)("SELECT count(*) FROM tails"); }
};

TEST_F(Tails, AnEmptyDatabaseAnswersAndLearnsWithNoTraining) {
  EXPECT_THAT(engine.recommend({{"user", "ann"}}), IsEmpty());
  engine.view("ann", {"tea", "teapot"});
  engine.view("bob", {"tea", "teapot"});
  engine.view("cy", {"tent", "stove"});
  engine.view("di", {"tent", "stove"});
  engine.view("ed", {"tent"});
  EXPECT_EQ(engine.recommend({{"user", "ed"}}).at(0), "stove");
  EXPECT_EQ(engine.recommend({{"session", {"tea"}}}).at(0), "teapot");
  EXPECT_EQ(engine.recommend({{"similar_to", "teapot"}}).at(0), "tea");
}

TEST_F(Tails, AMinuteOldItemIsFirstAndYesterdaysFades) {
  crowd(engine, "yesterday's", 200, feed_start);
  crowd(engine, "last night's", 50, feed_start + (12 * one_hour));
  for (const bool trained : {false, true}) {
    SCOPED_TRACE(trained);
    const std::string fresh = trained ? "fresher" : "fresh";
    if (trained) engine.train("auto");
    crowd(Engine(path), fresh, 30, feed_start + ((trained ? 4 : 2) * one_day));
    EXPECT_EQ(engine.recommend({}).at(0), fresh);
    EXPECT_EQ(engine.recommend({{"model", "trending"}}).at(0), fresh);
    EXPECT_EQ(engine.recommend({{"model", "newest"}}).at(0), fresh);
    EXPECT_EQ(engine.recommend({{"model", "popular"}}).at(0), "yesterday's");
  }
}

TEST_F(Tails, TrendingScoresAreViewsFadedByTheQuerysHalfLife) {
  crowd(engine, "old", 8, feed_start);
  crowd(engine, "new", 3, feed_start + (3 * one_hour));
  const auto old_score = [&](double hours) {
    const Json query{{"model", "trending"}, {"half_life", hours * 3600}, {"among", {"old"}}};
    return engine.answer(query)["items"][0]["score"].get<double>();
  };
  EXPECT_NEAR(old_score(1), 1, 0.01);
  EXPECT_NEAR(old_score(1.5), 2, 0.01);
  EXPECT_NEAR(old_score(3), 4, 0.01);
  EXPECT_NEAR(old_score(1e6), 8, 0.01);
  EXPECT_THAT(engine.recommend({{"model", "trending"}, {"half_life", 0.5}}),
              ElementsAre("new", "old"));
  EXPECT_THAT(failure_of([&] { std::ignore = engine.answer({{"half_life", 0}}); }),
              testing::HasSubstr("seconds above 0"));
}

TEST_F(Tails, TheRateOfFadingIsLearnedFromTheSite) {
  const auto half_life_of = [&](bool ages) {
    const Engine site(folder / (ages ? "news.db" : "manual.db"));
    observe_all(site, made_up_feed(4000, ages));
    return site.train("trending")["half_life"].get<double>();
  };
  EXPECT_LE(half_life_of(true), 2 * 3600);
  EXPECT_GE(half_life_of(false), 12 * 3600);
}

TEST_F(Tails, AutoKeepsUpWithTrendingWhetherPagesAgeOrNot) {
  for (const bool ages : {true, false}) {
    SCOPED_TRACE(ages);
    const Engine site(folder / (ages ? "news.db" : "manual.db"));
    std::map<std::string, double> hits;
    for (const FeedView& view : made_up_feed(2500, ages)) {
      for (const char* model : {"auto", "trending"}) {
        const Names answer = site.recommend({{"model", model}, {"user", view.user}, {"k", 5}});
        hits[model] += static_cast<double>(std::ranges::count(answer, view.item));
      }
      observe_all(site, {&view, 1});
    }
    // Readers choose independently, so the rule is the best there is, but for chance.
    EXPECT_GT(hits["auto"], 0.95 * hits["trending"]);
  }
}

TEST_F(Tails, CountingModelsCountEventsAndItemsFromAfterTheirFit) {
  for (int user = 0; user < 3; ++user) engine.view("early " + std::to_string(user), {"tea", "cup"});
  const Names models{"pagegather", "pino", "rules", "transitions", "walk", "auto"};
  for (const std::string& model : models) engine.train(model);
  for (int user = 0; user < 12; ++user) {
    Engine(path).view("late " + std::to_string(user), {"tea", "kettle"}, feed_start + one_hour);
  }
  for (const std::string& model : models) {
    SCOPED_TRACE(model);
    EXPECT_EQ(engine.recommend({{"model", model}, {"session", {"tea"}}, {"fallback", false}}).at(0),
              "kettle");
  }
}

TEST_F(Tails, ProcessesAgreeHoweverOftenTheyLook) {
  const std::vector<FeedView> views = made_up_feed(5000, true);
  expect_agreement_during(std::span(views).first(300), 7);
  expect_agreement_during(std::span(views).subspan(300, 2700), 300);
  EXPECT_NE(checkpoints(), "0|");
  engine.train("auto");
  expect_agreement_during(std::span(views).subspan(3000), 250);
}

TEST_F(Tails, ProcessesAgreeAfterOneHadToHurry) {
  const std::vector<FeedView> views = made_up_feed(6000, true);
  const Engine late(path);
  std::ignore = all_answers(late);
  for (std::size_t at = 0; at < views.size(); at += 1000) {
    observe_all(engine, std::span(views).subspan(at, 1000));
    std::ignore = all_answers(engine);
  }
  std::ignore = Sql(path)("DELETE FROM tails");
  const Json hurried = all_answers(late);
  EXPECT_EQ(all_answers(engine), hurried);
  EXPECT_EQ(all_answers(Engine(path)), hurried);
}

TEST_F(Tails, OfALargeImportInAnyOrderTheNewestEventsCount) {
  std::string rows = "user,item,time\n";
  for (int row = 0; row < 40'000; ++row) {
    const int minute = row * 7919 % 40'000;
    const char* item = minute < 31'000 ? "early" : (minute < 39'900 ? "late" : "last");
    rows += "u" + std::to_string(row) + "," + item + "," +
            std::to_string((feed_start / 1000) + (minute * 60)) + "\n";
  }
  engine.import({folder.write("events.csv", rows)});
  EXPECT_THAT(engine.recommend({{"fallback", false}}), ElementsAre("last", "late"));
  EXPECT_THAT(engine.recommend({{"model", "trending"}, {"fallback", false}}),
              ElementsAre("last", "late", "early"));
}

TEST_F(Tails, ProcessesAgreeAfterAVisitorIsMergedIntoAUser) {
  expect_agreement_during(made_up_feed(200, true), 10);
  check(footpath_merge_users(engine.get(), "reader 4", "reader 3"));
  EXPECT_EQ(all_answers(Engine(path)), all_answers(engine));
}

TEST_F(Tails, ForgettingLeavesWhatWouldBeThereHadThePersonNeverCome) {
  const std::vector<FeedView> views = made_up_feed(2500, true);
  const Engine without(folder / "without.db");
  observe_all(without, views);
  observe_all(engine, views);
  engine.view("secretive", {"story 20", "story 130", "story 131"}, views.back().time - one_hour);
  ASSERT_NE(all_answers(engine), all_answers(without));
  ASSERT_NE(checkpoints(), "0|");
  Engine(path).forget({"secretive"});
  EXPECT_EQ(checkpoints(), "0|");
  EXPECT_EQ(all_answers(engine), all_answers(without));
}

TEST_F(Tails, ExpiredEventsLeaveTheTail) {
  for (const char* item : {"old", "new"}) engine.put_item({.item = item, .title = item});
  crowd(engine, "old", 3000, feed_start);
  engine.observe({.user = "ann", .item = "new"});
  const Json query{{"model", "popular"}, {"fallback", false}};
  EXPECT_THAT(engine.recommend(query), ElementsAre("old", "new"));
  engine.configure({{"retention_days", 30}});
  EXPECT_THAT(engine.recommend(query), ElementsAre("old", "new"));
  call(footpath_expire, Engine(path).get());
  EXPECT_THAT(engine.recommend(query), ElementsAre("new"));
}

TEST_F(Tails, OnePersonCannotTakeOverAList) {
  const std::vector<FeedView> views = made_up_feed(3000, false);
  observe_all(engine, views);
  for (const bool trained : {false, true}) {
    SCOPED_TRACE(trained);
    if (trained) engine.train("auto");
    const std::string junk = trained ? "more junk" : "junk";
    std::vector<FeedView> attack;
    attack.reserve(2000);
    for (int at = 0; at < 2000; ++at) {
      attack.push_back({"bot of " + junk, at % 2 == 0 ? "story 0" : junk, views.back().time + at});
    }
    engine.observe({.user = attack[0].user.c_str(),
                    .item = junk.c_str(),
                    .time = views.back().time,
                    .weight = 5000});
    observe_all(engine, attack);
    for (const char* model : {"auto", "trending", "popular"}) {
      SCOPED_TRACE(model);
      EXPECT_THAT(engine.recommend({{"model", model}, {"k", 3}}), Not(Contains(junk)));
      EXPECT_THAT(engine.recommend({{"model", model}, {"k", 3}, {"session", {"story 0"}}}),
                  Not(Contains(junk)));
    }
  }
}

TEST_F(Tails, OnePersonWhoBrowsesInALullGetsTwoPlaces) {
  const std::vector<FeedView> views = made_up_feed(3000, true);
  observe_all(engine, views);
  crowd(engine, "story 160", 2, views.back().time + one_hour);
  for (int page = 0; page < 12; ++page) {
    engine.view("editor", {"archive " + std::to_string(page)},
                views.back().time + one_hour + (page * one_second));
  }
  for (const char* model : {"auto", "trending"}) {
    const auto is_theirs = [](const std::string& item) { return item.starts_with("archive"); };
    EXPECT_LE(std::ranges::count_if(engine.recommend({{"model", model}}), is_theirs), 2) << model;
  }
}

TEST_F(Tails, TheFirstViewAfterALullGetsItsTimeOnceAnotherAgrees) {
  crowd(engine, "evening", 20, feed_start);
  engine.view("early", {"dawn"}, feed_start + (8 * one_hour));
  engine.view("next", {"morning"}, feed_start + (8 * one_hour) + one_second);
  const Json query{{"model", "trending"}, {"half_life", 3600}, {"among", {"dawn"}}};
  EXPECT_NEAR(engine.answer(query)["items"][0]["score"].get<double>(), 1, 0.001);
}

TEST_F(Tails, UnviewedItemsAreOfferedIfDeclaredAndByTheirDates) {
  const std::vector<FeedView> views = made_up_feed(300, true);
  observe_all(engine, views);
  engine.observe({.user = "critic", .item = "hated", .time = views.back().time, .weight = -1});
  Names declared;
  for (int age = 0; age < 12; ++age) {
    declared.push_back("declared " + std::to_string(age));
    engine.put_item(
        {.item = declared.back().c_str(), .published = views.back().time - (age * one_day)});
  }
  EXPECT_THAT(engine.recommend({{"k", 1000}, {"fallback", false}}), Not(Contains("hated")));
  EXPECT_THAT(engine.recommend({{"among", declared}, {"k", 2}, {"fallback", false}}),
              ElementsAre("declared 0", "declared 1"));
}

TEST_F(Tails, OldLogsDoNotHideWhatIsPublishedToday) {
  observe_all(engine, made_up_feed(300, true));
  engine.put_item({.item = "today's", .published = footpath::clock_time() - one_second});
  EXPECT_THAT(engine.recommend({{"among", {"today's"}}}), ElementsAre("today's"));
}

TEST_F(Tails, OneWrongClockAgesNothing) {
  observe_all(engine, made_up_feed(1000, true));
  const Json query{{"model", "trending"}, {"half_life", 3600}, {"exclude", {"stray"}}};
  const Json before = engine.answer(query);
  engine.view("traveller", {"stray", "stray"}, feed_start + (400 * one_day));
  EXPECT_EQ(engine.answer(query), before);
}

TEST_F(Tails, ADamagedCheckpointCostsOnlyTime) {
  observe_all(engine, made_up_feed(2500, true));
  const Json answers = all_answers(engine);
  std::ignore = Sql(path)("UPDATE tails SET bytes = substr(bytes, 1, length(bytes) - 16)");
  EXPECT_EQ(all_answers(Engine(path)), answers);
}

TEST_F(Tails, ASessionThatIsOverIsAskedAboutItsNextVisit) {
  std::vector<FeedView> views;
  for (int user = 0; user < 1200; ++user) {
    const std::int64_t time = feed_start + (user * 120 * one_second);
    const std::string name = "user " + std::to_string(user);
    const std::string kind = std::to_string(user % 5);
    views.push_back({name, "intro " + kind, time});
    if (user % 2 == 0) {
      views.push_back({name, "page two " + kind, time + one_second});
    } else {
      views.push_back({name, "sequel " + kind, time + (2 * one_hour)});
    }
  }
  std::ranges::sort(views, {}, &FeedView::time);
  observe_all(engine, views);
  engine.train("auto");
  engine.view("ann", {"intro 2"}, views.back().time);
  crowd(engine, "filler", 3, views.back().time);
  const Json query{{"user", "ann"}, {"among", {"page two 2", "sequel 2"}}};
  EXPECT_EQ(engine.recommend(query).at(0), "page two 2");
  crowd(engine, "filler", 3, views.back().time + one_hour);
  EXPECT_EQ(engine.recommend(query).at(0), "sequel 2");
}

// Features are a function of the query and the counts alone, so this is why they agree.
TEST_F(Tails, ServingLearningAndReplayAreShownTheSameQueries) {
  const Engine site(folder / "witnessed.db", {{"plugin_paths", {PROBE_DIR "/witness"}}});
  site.configure({{"session_gap", 10}});
  Names asked;
  Names followed;
  const auto ask = [&](const std::string& user) {
    std::ignore = site.answer({{"model", "witness"}, {"user", user}, {"fallback", false}});
    const Json warnings = call(footpath_warnings, site.get());
    for (const std::string line : warnings) {
      (line.find("asked: ") != std::string::npos ? asked : followed)
          .push_back(line.substr(line.find("now ")));
    }
  };
  fp::Random random(3);
  std::int64_t time = feed_start;
  std::set<std::pair<std::string, std::string>> viewed;
  for (int items = 0; asked.size() < 80;) {
    const std::string user = "user " + std::to_string(random.below(9));
    const std::uint32_t number = random.below(items + 1);
    const std::string item = "item " + std::to_string(100 + number);
    if (!viewed.emplace(user, item).second) continue;
    items += std::cmp_equal(number, items) ? 1 : 0;
    ask(user);
    time += (1 + random.below(200)) * one_second;
    site.observe({.user = user.c_str(),
                  .item = item.c_str(),
                  .type = number % 4 == 0 ? "cart" : "view",
                  .time = time});
  }
  ask("last");
  asked.pop_back();
  EXPECT_EQ(site.train("witness")["replayed"].get<Names>(), followed);
  followed.erase(followed.begin());  // with no item yet, the plugin was not asked
  EXPECT_EQ(followed, asked);
  EXPECT_THAT(asked, Contains(testing::HasSubstr("next session")));
}

}  // namespace
