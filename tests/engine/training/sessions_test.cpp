#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "engine/training/dataset.hpp"
#include "support/probe.hpp"

namespace test {
namespace {

// What a plugin would fit on: each session as its items, joined by spaces.
Names fitted_sessions(const std::string& path, bool with_users = false) {
  footpath::store::Store store(path, {});
  const footpath::engine::Snapshot snapshot(store);
  footpath::Progress progress;
  const footpath::engine::Dataset data(snapshot, progress);
  const fp_sessions& sessions = *data.view().sessions;
  Names all(sessions.count);
  for (std::uint32_t session = 0; session < sessions.count; ++session) {
    for (auto at = sessions.starts[session]; at < sessions.starts[session + 1]; ++at) {
      all[session] += at == sessions.starts[session] ? "" : " ";
      all[session] += snapshot.catalogue()[data.numbering()[sessions.items[at]]].name;
    }
    if (with_users) all[session] += fmt::format(" by {}", sessions.users[session]);
  }
  return all;
}

std::string request(int second, const std::string& page, const std::string& referrer = "",
                    int host = 1) {
  return fmt::format(
      R"(203.0.113.{} - - [05/Mar/2024:{:02}:{:02}:{:02} +0000] "GET {} HTTP/1.1" 200 512 "{}" "Mozilla/5.0 Firefox/123.0")"
      "\n",
      host, second / 3600, second / 60 % 60, second % 60, page,
      referrer.empty() ? "-" : "https://example.com" + referrer);
}

struct Sessions : WithProbe {
  void read(const std::string& content) {
    engine.import({folder.write(std::to_string(++files), content)});
  }
  Names under(const Json& settings) const {
    engine.configure(settings);
    return fitted_sessions(path);
  }
  int files = 0;
};

TEST_F(Sessions, EndAfterMoreThanTheGap) {
  read(request(0, "/a") + request(1800, "/b") + request(3601, "/c"));
  EXPECT_THAT(under({}), ElementsAre("/a /b", "/c"));
  EXPECT_EQ(engine.stats()["sessions"], 2);
  EXPECT_THAT(under({{"session_gap", 60}}), ElementsAre("/a /b /c"));
}

TEST_F(Sessions, EndAfterTheirDuration) {
  read(request(0, "/a") + request(600, "/b") + request(1200, "/c") + request(1500, "/d"));
  EXPECT_THAT(under({{"max_session_duration", 15}}), ElementsAre("/a /b", "/c /d"));
}

TEST_F(Sessions, SpanImportsThatComeInAnyOrder) {
  read(request(3000, "/c"));
  read(request(0, "/a"));
  EXPECT_THAT(under({}), ElementsAre("/a", "/c"));
  read(request(1500, "/b"));
  EXPECT_THAT(under({}), ElementsAre("/a /b /c"));
}

TEST_F(Sessions, ThatEventsNameIgnoreTheGapAndMayOverlap) {
  read(
      "user,session,item,time\nu,s,a,2024-03-05T00:00:00Z\nu,t,x,2024-03-05T00:01:00Z\n"
      "u,s,b,2024-03-09T00:00:00Z\n");
  EXPECT_THAT(under({}), ElementsAre("a b", "x"));
}

TEST_F(Sessions, WithoutTimesAreAUsersRowsInOrder) {
  read("user,item\nv,z\nu,b\nv,y\nu,a\n");
  EXPECT_THAT(under({}), ElementsAre("z y", "b a"));
}

TEST_F(Sessions, CountAReloadOnceOnlyInLogs) {
  read(request(0, "/a") + request(5, "/a") + request(10, "/b") + request(15, "/a"));
  engine.view("u", {"x", "x"});
  EXPECT_THAT(under({}), ElementsAre("x x", "/a /b /a"));
}

TEST_F(Sessions, LeaveOutNoiseWhichIsNeverServed) {
  read(request(0, "/a") + request(5, "/wp-login.php") + request(10, "/b"));
  EXPECT_THAT(under({}), ElementsAre("/a /b"));
  engine.configure({{"min_page_visitors", 1}});
  engine.train("probe");
  EXPECT_THAT(engine.recommend({}), ElementsAre("/a", "/b"));
}

TEST_F(Sessions, GainThePagesThatWereWalkedBackOver) {
  read(request(0, "/a") + request(10, "/b", "/a") + request(20, "/c", "/b") +
       request(30, "/d", "/a") + request(40, "/e", "/elsewhere"));
  EXPECT_THAT(under({}), ElementsAre("/a /b /c /d /e"));
  EXPECT_THAT(under({{"complete_paths", true}}), ElementsAre("/a /b /c /b /a /d /e"));
}

TEST_F(Sessions, AtMachineSpeedAreDroppedOnlyAfterARun) {
  std::string log = request(0, "/x", "", 2) + request(0, "/y", "", 2);
  for (const char* page : {"/a", "/b", "/c", "/d", "/e", "/f"}) log += request(9, page);
  read(log);
  EXPECT_THAT(under({}), ElementsAre("/x /y"));
  EXPECT_THAT(under({{"machine_run", 1}}), IsEmpty());
  EXPECT_THAT(under({{"machine_run", 0}}), ElementsAre("/x /y", "/a /b /c /d /e /f"));
}

TEST_F(Sessions, CanBeThinnedFourWays) {
  engine.view("u", {"a", "b", "a", "rare"}, noon);
  engine.view("v", {"b", "a"}, noon + minute);
  engine.view("w", {"b"}, noon + (2 * minute));
  const auto only = [&](const char* setting, const Json& value) {
    Names sessions = under({{setting, value}});
    engine.configure({{setting, nullptr}});
    return sessions;
  };
  EXPECT_THAT(only("min_session_length", 2), ElementsAre("a b a rare", "b a"));
  EXPECT_THAT(only("drop_repeats", true), ElementsAre("a b rare", "b a", "b"));
  EXPECT_THAT(only("min_support", 2), ElementsAre("a b a", "b a", "b"));
  EXPECT_THAT(only("min_visitor_views", 3), ElementsAre("a b a rare"));
}

TEST_F(Sessions, AreTheSameForAnyVisitorKeyAndOrderOfImport) {
  std::mt19937 random(7);
  Names logs(4);
  for (int host = 1; host < 120; ++host) {
    // Many visitors begin alike, and differ only in a later session.
    for (const int start : {0, 7200}) {
      logs[random() % 4] += request(start, fmt::format("/{}", random() % 3), "", host);
    }
  }
  std::vector<Names> results;
  for (const char* name : {"one.db", "two.db"}) {
    const Engine fresh(folder / name);
    for (const std::string& log : logs) fresh.import({folder.write("part.log", log)});
    results.push_back(fitted_sessions(folder / name, true));
    std::ranges::reverse(logs);
  }
  EXPECT_EQ(results[0].size(), 238U);
  EXPECT_EQ(results[0], results[1]);
}

}  // namespace
}  // namespace test
