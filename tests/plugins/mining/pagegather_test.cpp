#include <archive.h>

#include "plugins/mining/mining.hpp"

namespace mining {
namespace {

using testing::ElementsAre;

struct PageGather : Mining {
  // n is 4 for a and b, 5 for c, 3 for d and 1 for e. The similarities are ab 4/4, ac and bc 3/5,
  // cd 2/5, de 1/3.
  void visit_example() {
    visit({"a", "b", "c", "a"}, 3);
    visit({"b", "a"});
    visit({"c", "d"}, 2);
    visit({"d", "e"});
  }

  Json gathered(const Json& more = Json::object()) const {
    Json settings{{"min_sessions", 1}, {"threshold", 0.35}, {"merge_overlap", 1}};
    settings.update(more);
    return fitted_clusters("pagegather", settings);
  }
};

TEST_F(PageGather, RanksTheWorkedExamplesCliquesByMeanSimilarity) {
  visit_example();
  const Json clusters = gathered()["clusters"];
  ASSERT_EQ(clusters.size(), 2U);
  EXPECT_THAT(clusters[0]["members"], ElementsAre("a", "b", "c"));
  EXPECT_NEAR(clusters[0]["similarity"], (1 + 0.6 + 0.6) / 3, 1e-6);
  EXPECT_THAT(clusters[1]["members"], ElementsAre("c", "d"));
  EXPECT_NEAR(clusters[1]["similarity"], 0.4, 1e-6);
}

TEST_F(PageGather, ReportsThePagesAtWhichItsSearchWasCutShort) {
  for (const char* spoke : {"b", "c", "d"}) visit({"a", spoke});
  Json settings{{"min_sessions", 1}, {"max_cliques_per_page", 3}};
  EXPECT_EQ(engine.train("pagegather", settings).at("pages_cut_short"), 0);
  settings["max_cliques_per_page"] = 2;
  const Json report = engine.train("pagegather", settings);
  EXPECT_EQ(report.at("pages_cut_short"), 1);
  EXPECT_EQ(report.at("warnings"), Json::array());
}

TEST_F(PageGather, ComponentsJoinWhatCliquesKeepApart) {
  visit_example();
  EXPECT_EQ(groups_of(gathered({{"grouping", "components"}})), (Groups{{"a", "b", "c", "d"}}));
}

TEST_F(PageGather, JoinsPagesThatJustReachTheThreshold) {
  visit_example();
  EXPECT_EQ(groups_of(gathered({{"threshold", 0.6}})), (Groups{{"a", "b", "c"}}));
  EXPECT_EQ(groups_of(gathered({{"threshold", 0.61}})), (Groups{{"a", "b"}}));
}

TEST_F(PageGather, LeavesOutPagesWithTooFewSessions) {
  visit_example();
  EXPECT_EQ(groups_of(gathered({{"min_sessions", 3}})).size(), 2U);
  EXPECT_EQ(groups_of(gathered({{"min_sessions", 4}})), (Groups{{"a", "b", "c"}}));
}

TEST_F(PageGather, RecommendsFellowMembersBySummedSimilarity) {
  visit_example();
  gathered();
  expect_near(scores({"a", "c"}, "drop"), {{"b", 1 + 0.6}, {"d", 0.4}});
  expect_near(scores({"a"}, "drop"), {{"b", 1}, {"c", 0.6}});
}

TEST_F(PageGather, MergesCliquesThatNearlyCoincide) {
  visit({"a", "b", "c", "d"});
  visit({"a", "b", "c", "e"});
  EXPECT_EQ(groups_of(gathered({{"merge_overlap", 0.8}})).size(), 2U);
  EXPECT_EQ(groups_of(gathered({{"merge_overlap", 0.75}})), (Groups{{"a", "b", "c", "d", "e"}}));
}

TEST_F(PageGather, LeavesNoTwoClustersThatNearlyCoincide) {
  std::mt19937 random = seeded(12);
  for (int session = 0; session < 60; ++session) {
    Names pages(4);
    for (std::string& page : pages) page = std::to_string(random() % 40);
    visit(pages);
  }
  const Groups groups = groups_of(gathered({{"threshold", 0.01}, {"merge_overlap", 0.6}}));
  EXPECT_GT(groups.size(), 1U);
  for (const Group& a : groups) {
    for (const Group& b : groups) {
      const auto shared =
          std::ranges::count_if(a, [&](const auto& page) { return b.contains(page); });
      EXPECT_TRUE(a == b || 10 * shared < 6 * std::ssize(a)) << Json{a, b};
    }
  }
}

TEST_F(PageGather, CutsACliqueThatIsTooLargeAndLosesNoPage) {
  visit({"a", "b", "c", "d", "e", "f", "g"});
  Group listed;
  for (const Group& group : groups_of(gathered({{"max_cluster_size", 3}}))) {
    EXPECT_LE(group.size(), 3U);
    listed.insert(group.begin(), group.end());
  }
  EXPECT_EQ(listed.size(), 7U);
}

TEST_F(PageGather, ANewPageTakesTheOldestPagesPlaceInTheWindow) {
  visit({"old", "b", "c"}, 2);
  EXPECT_EQ(groups_of(gathered({{"window", 3}})), (Groups{{"old", "b", "c"}}));
  engine.view("later", {"old", "b", "c", "new"}, kStart + 86'400'000);
  engine.view("later too", {"c", "new", "b"}, kStart + 86'400'000);
  EXPECT_EQ(engine.train("pagegather", {}, {{"update", true}})["updated"], true);
  const Json listing = engine.clusters("pagegather");
  EXPECT_EQ(groups_of(listing), (Groups{{"b", "c", "new"}}));
  EXPECT_NEAR(listing["clusters"][0]["similarity"], (1 + 0.5 + 0.5) / 3, 1e-6);
}

std::string gunzip(const std::string& path) {
  const std::unique_ptr<archive, int (*)(archive*)> file(archive_read_new(), archive_read_free);
  archive_read_support_filter_gzip(file.get());
  archive_read_support_format_raw(file.get());
  archive_entry* entry = nullptr;
  archive_read_open_filename(file.get(), path.c_str(), 65536);
  archive_read_next_header(file.get(), &entry);
  std::string text;
  std::string block(65536, 0);
  for (la_ssize_t size = 0;
       (size = archive_read_data(file.get(), block.data(), block.size())) > 0;) {
    text.append(block, 0, static_cast<std::size_t>(size));
  }
  return text;
}

TEST_F(PageGather, FedNasaDayByDayGivesTheClustersOfOneFit) {
  SKIP_WITHOUT_DATA();
  const std::string whole = test::data_path("nasa-http/access_log_Jul95_first200k.gz");
  const std::string log = gunzip(whole);
  const std::map<std::string, Json> models{{"all", Json::object()}, {"window", {{"window", 1500}}}};
  // Otherwise a window is fitted anew whenever a page's first view stops counting.
  const Json every_view{{"max_views_per_user", 0}};
  engine.configure(every_view);
  std::size_t start = 0;
  for (const char* next_day : {"[02/Jul/1995", "[03/Jul/1995", "[04/Jul/1995"}) {
    const std::size_t end = log.rfind('\n', log.find(next_day)) + 1;
    engine.import({folder.write("day.log", log.substr(start, end - start))});
    for (const auto& [name, settings] : models) {
      const Json report = start == 0 ? engine.train("pagegather", settings, {{"as", name}})
                                     : engine.train(name, {}, {{"update", true}});
      EXPECT_EQ(report["updated"], start > 0) << report;
    }
    start = end;
  }
  const test::Engine at_once(folder / "at_once.db");
  at_once.configure(every_view);
  at_once.import({whole});
  for (const auto& [name, settings] : models) {
    at_once.train("pagegather", settings, {{"as", name}});
    EXPECT_GT(at_once.clusters(name)["clusters"].size(), 20U);
    EXPECT_EQ(engine.clusters(name), at_once.clusters(name));
  }
}

}  // namespace
}  // namespace mining
