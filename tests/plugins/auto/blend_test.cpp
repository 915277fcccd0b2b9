// What the default model learns, and how it answers.
#include <algorithm>

#include "plugins/auto/sites.hpp"

namespace sites {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const Json kQuick{{"queries", 2000}};

void expect_no_member_to_lead(const test::Engine& engine, const std::vector<Case>& cases) {
  const double blend = mean_reciprocal_rank(engine, "auto", cases);
  EXPECT_GT(blend, 0.4);
  for (const char* member : {"markov", "neighbours", "rules", "transitions", "walk"}) {
    engine.train(member);
    EXPECT_GE(blend, 0.98 * mean_reciprocal_rank(engine, member, cases)) << member;
  }
}

// Even pages are in the category "even". Tests that share it must not change it.
struct TrainedSite {
  test::Folder folder;
  test::Engine engine{folder / "site.db"};
  Json report;

  TrainedSite() {
    add(engine, browsing(1200));
    for (std::uint32_t number = 0; number < kPages; number += 2) {
      engine.put_item({.item = page(number).c_str()}, {"even"});
    }
    report = engine.train("auto", kQuick);
  }
};

struct Blend : testing::Test {
  static inline std::unique_ptr<TrainedSite> site;
  static void SetUpTestSuite() { site = std::make_unique<TrainedSite>(); }
  static void TearDownTestSuite() { site.reset(); }

  const test::Engine& engine = site->engine;
};

TEST_F(Blend, TheReportTellsWhatEachInstalledRecommenderAdds) {
  EXPECT_EQ(site->report["ranker"], "learned");
  for (const char* name :
       {"interest", "markov", "neighbours", "pagegather", "pino", "rules", "transitions", "walk"}) {
    const Json member = member_of(site->report, name);
    EXPECT_TRUE(member.contains("gain") && member.contains("work")) << member;
  }
  // The link is followed five times in eight; popularity tells nothing here.
  EXPECT_GT(member_of(site->report, "markov")["mrr_alone"], 0.6);
  EXPECT_LT(member_of(site->report, "popular")["mrr_alone"], 0.2);
}

TEST_F(Blend, TheWayBackIsOfferedOnlyIfSeenItemsAreKept) {
  const Names session{page(40), page(2)};
  EXPECT_THAT(engine.recommend({{"session", session}, {"seen", "keep"}, {"k", 2}}),
              ElementsAre(page(linked(2)), page(40)));
  const Names dropped = engine.recommend({{"session", session}, {"k", 100}});
  EXPECT_EQ(dropped.front(), page(linked(2)));
  EXPECT_EQ(dropped.size(), kPages - 2);
  EXPECT_THAT(dropped, Not(Contains(page(40))));
}

TEST_F(Blend, NoMemberAloneDoesBetterOnNewVisits) {
  expect_no_member_to_lead(engine, fourth_views(browsing(300, 9)));
}

TEST_F(Blend, WhyNamesAMemberAndTheViewThatCountedMost) {
  const Json hit = engine.answer({{"session", {page(40), page(2)}}})["items"][0];
  EXPECT_EQ(hit["why"]["model"], "auto");
  EXPECT_EQ(hit["why"]["item"], page(2));
  EXPECT_EQ(member_of(site->report, hit["why"]["member"])["role"], "blended");
}

TEST_F(Blend, FiltersApplyBeforeTheCut) {
  const auto filtered = [&](Json query) {
    query.update({{"session", {page(2)}}, {"k", 3}, {"fallback", false}});
    return engine.recommend(query);
  };
  const auto is_even = [](const std::string& item) { return item.back() % 2 == 0; };
  EXPECT_THAT(filtered({{"categories", {"even"}}}),
              testing::AllOf(testing::SizeIs(3), testing::Each(testing::Truly(is_even))));
  EXPECT_THAT(filtered({{"exclude", {page(linked(2))}}}),
              testing::AllOf(testing::SizeIs(3), Not(Contains(page(linked(2))))));
  const Names among{page(linked(2)), page(linked(linked(2)))};
  EXPECT_EQ(filtered({{"among", among}}), among);
}

TEST_F(Blend, PagesOfAnAnswerJoinUp) {
  const Names whole = engine.recommend({{"session", {page(2)}}, {"k", 40}});
  EXPECT_EQ(engine.recommend({{"session", {page(2)}}, {"k", 5}, {"offset", 35}}),
            Names(whole.begin() + 35, whole.end()));
}

using Training = test::WithEngine;

TEST_F(Training, TwentySessionsGetAFixedBlendAndAWarning) {
  Visits visits;
  for (std::uint32_t visit = 0; visit < 20; ++visit)
    visits.push_back({"home", page(visit % 4), page(10 + visit % 4)});
  add(engine, visits);
  const Json report = engine.train("auto");
  EXPECT_EQ(report["ranker"], "fixed blend");
  EXPECT_THAT(report["warnings"].dump(), HasSubstr("too little data"));
  EXPECT_EQ(engine.recommend({{"session", {"home", page(1)}}}).front(), page(11));
  engine.view("known", {page(3)});
  EXPECT_EQ(engine.recommend({{"user", "known"}}).front(), page(13));
}

// Each of 150 users walks forward through 300 items by steps of 1 (mostly) to 3.
TEST_F(Training, NoMemberAloneDoesBetterForFewUsersWithLongHistories) {
  fp::Random random(1);
  std::string rows = "user,item\n";
  std::vector<Case> cases;
  for (int number = 0; number < 150; ++number) {
    const std::string user = "u" + std::to_string(number);
    std::uint32_t here = random.below(300);
    for (int step = 0; step < 50; ++step) {
      rows += user + "," + page(here) + "\n";
      here = (here + (random.below(4) > 0 ? 1 : 2 + random.below(2))) % 300;
    }
    cases.push_back({{{"user", user}}, page(here)});
  }
  engine.import({folder.write("events.csv", rows)});
  EXPECT_GT(engine.train("auto", kQuick)["held_out_queries"], 5 * 150);
  expect_no_member_to_lead(engine, cases);
}

// A step goes to any of the next topic's 50 items, so most right answers never followed the view.
TEST_F(Training, TheEncoderFindsWhatFollowsAKindOfItemAndAnUpdateKeepsIt) {
  constexpr std::uint32_t kTopics = 12;
  fp::Random random(1);
  Visits visits(275);
  for (Names& visit : visits) {
    for (std::uint32_t topic = random.below(kTopics); visit.size() < 25; ++topic) {
      visit.push_back(page(random.below(50) * kTopics + topic % kTopics));
    }
  }
  add(engine, Visits(visits.begin(), visits.end() - 25));
  const auto share_in_next_topic = [&] {
    double right = 0;
    for (const Names& visit : std::span(visits).last(25)) {
      const Names session(visit.begin(), visit.begin() + 8);
      for (const auto& item :
           engine.recommend({{"session", session}, {"seen", "keep"}, {"k", 30}})) {
        right += number_of(item) % kTopics == number_of(visit[8]) % kTopics ? 1 : 0;
      }
    }
    return right / (25 * 30);
  };
  Json settings{
      {"members", {"rules", "transitions"}}, {"queries", 2000}, {"tune", false}, {"screen", false}};
  engine.train("auto", settings);
  const double by_counts = share_in_next_topic();
  settings["encoder_from"] = 1000;
  engine.train("auto", settings);
  EXPECT_GT(share_in_next_topic(), by_counts + 0.15);
  const std::string before = fingerprint(path, "auto");
  engine.train("auto", {}, {{"update", true}});
  EXPECT_EQ(fingerprint(path, "auto"), before);
}

TEST_F(Training, ItemsThatNoOneHasViewedAreFoundByTheirText) {
  const Names topics{"rocket orbit launch", "bread oven flour", "violin sonata concert"};
  for (std::uint32_t number = 0; number < kPages; ++number) {
    engine.put_item({.item = page(number).c_str(), .title = topics[number % 3].c_str()});
  }
  engine.put_item({.item = "baking", .title = "flour for bread"}, {"new"});
  engine.put_item({.item = "music", .title = "a violin concert"}, {"new"});
  add(engine, browsing(600));
  engine.train("auto", kQuick);
  engine.put_item({.item = "space", .title = "a rocket in orbit"}, {"new"});
  const Names wanted{"space", "baking", "music"};
  for (std::uint32_t topic = 0; topic < 3; ++topic) {
    const Json hit =
        engine.answer({{"session", {page(topic)}}, {"categories", {"new"}}})["items"][0];
    EXPECT_EQ(hit["item"], wanted[topic]);
    EXPECT_EQ(hit["why"]["member"], "interest");
  }
}

TEST_F(Training, AnUpdateKeepsTheRankerAndRefreshesTheMembers) {
  add(engine, browsing(600));
  engine.train("auto", kQuick);
  const std::string before = fingerprint(path, "auto");
  engine.train("auto", {}, {{"update", true}});
  EXPECT_EQ(fingerprint(path, "auto"), before);

  add(engine, Visits(30, {"launch", "landing"}), 600);
  const Json report = engine.train("auto", {}, {{"update", true}});
  EXPECT_EQ(report["updated"], true);
  EXPECT_EQ(report["ranker"], "kept");
  EXPECT_EQ(engine.recommend({{"session", {"launch"}}, {"fallback", false}}).front(), "landing");
}

TEST_F(Training, AnUpdateLearnsARankerOnceThereIsDataForOne) {
  add(engine, browsing(20));
  EXPECT_EQ(engine.train("auto", kQuick)["ranker"], "fixed blend");
  add(engine, browsing(600, 2), 20);
  const Json report = engine.train("auto", {}, {{"update", true}});
  EXPECT_THAT(report["refit_reason"].dump(), HasSubstr("doubled"));
  EXPECT_EQ(report["ranker"], "learned");
}

TEST_F(Training, TheBytesAreTheSameForAnyNumberOfThreads) {
  add(engine, browsing(900));
  for (const int threads : {1, 5}) {
    const test::Engine other(path, {{"threads", threads}});
    EXPECT_EQ(other.train("auto", kQuick, {{"as", std::to_string(threads)}})["ranker"], "learned");
  }
  EXPECT_NE(fingerprint(path, "1"), "");
  EXPECT_EQ(fingerprint(path, "1"), fingerprint(path, "5"));
}

}  // namespace
}  // namespace sites
