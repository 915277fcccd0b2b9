// Timed events that several files share count once, and stay while any of them is imported.
#include <map>
#include <random>
#include <set>

#include "ingest/importing.hpp"
#include "support/sql.hpp"
#include "support/stored_bytes.hpp"

namespace test {
namespace {

using Overlaps = WithSite;

std::string timed_table(const Names& rows) {
  std::string table = "user,item,time\n";
  for (const std::string& row : rows) table += row + '\n';
  return table;
}

TEST_F(Overlaps, OfTwoTailsOfALogCountOnce) {
  import(numbered_log(0, 30));
  const Json report = import(numbered_log(10, 45));
  EXPECT_EQ(report["events"], 15);
  EXPECT_EQ(report["lines"], 15);
  EXPECT_EQ(report["already_imported"], 20);
  EXPECT_THAT(report["warnings"], IsEmpty());
  EXPECT_EQ(count(), 45);
}

TEST_F(Overlaps, AreFoundBetweenTheFilesOfOneCallAndInADryRun) {
  import(numbered_log(0, 10));
  const Names files{folder.write("a", numbered_log(5, 30)), folder.write("b", numbered_log(7, 40))};
  const std::string before = database_bytes(folder / "site.db");
  Json rehearsed = engine.import(files, {{"dry_run", true}});
  EXPECT_EQ(database_bytes(folder / "site.db"), before);
  EXPECT_EQ(rehearsed["events"], 30);
  rehearsed["import"] = 2;
  EXPECT_EQ(engine.import(files), rehearsed);
}

TEST_F(Overlaps, AreCountedInADryRunAsIfAKilledImportHadNotBegun) {
  import(numbered_log(0, 10));
  import(numbered_log(5, 20));
  import(numbered_log(20, 25));
  import(numbered_log(25, 30));
  // What is left of imports 2 and 3 is what each would have staged.
  const Sql sql(folder / "site.db");
  sql("DELETE FROM sources WHERE import IN (2, 3)");
  sql("DELETE FROM ledger WHERE source IN (2, 3)");
  sql("UPDATE imports SET published = NULL WHERE id IN (2, 3)");
  sql("UPDATE claims SET source = 5");
  EXPECT_EQ(import(numbered_log(1, 31), {{"dry_run", true}})["events"], 16);
  EXPECT_EQ(import(numbered_log(1, 31))["events"], 16);
}

TEST_F(Overlaps, LeaveEventsThatDifferInAnythingTheyMean) {
  const std::string header = "user,session,item,time,type,quantity,rating\n";
  import(header + "u,s,a,2024-03-05,view,,\n");
  const Json report = import(header +
                             "v,s,a,2024-03-05,view,,\nu,t,a,2024-03-05,view,,\n"
                             "u,s,b,2024-03-05,view,,\nu,s,a,2024-03-06,view,,\n"
                             "u,s,a,2024-03-05,cart,,\nu,s,a,2024-03-05,view,2,\n"
                             "u,s,a,2024-03-05,view,,4\nu,s,a,2024-03-05,view,,\n");
  EXPECT_EQ(report["events"], 7);
  EXPECT_EQ(report["already_imported"], 1);
}

TEST_F(Overlaps, AreFoundInAnotherFormatAndAmongLiveEvents) {
  import(timed_table({"u,a,2024-03-05T10:00:00Z"}));
  engine.observe({.user = "u", .item = "b", .time = 1'709'632'860'000});
  EXPECT_EQ(import(engine.export_text())["events"], 0);
}

TEST_F(Overlaps, AreFoundAfterAMerge) {
  import(timed_table({"visitor,a,2024-03-05", "visitor,b,2024-03-06"}));
  check(footpath_merge_users(engine.get(), "visitor", "member"));
  EXPECT_EQ(import(timed_table({"visitor,b,2024-03-06", "x,c,2024-03-07"}))["events"], 1);
}

TEST_F(Overlaps, CountAMergedEventForOneOfItsOwners) {
  import(timed_table({"visitor,a,2024-03-05"}));
  check(footpath_merge_users(engine.get(), "visitor", "member"));
  EXPECT_EQ(import(timed_table({"member,a,2024-03-05", "visitor,a,2024-03-05"}))["events"], 1);
}

TEST_F(Overlaps, AreFoundForEachOfMoreUsersThanAreStagedAtOnce) {
  Names even;
  Names all;
  for (int user = 0; user < 9000; ++user) {
    all.push_back(fmt::format("u{},a,2024-03-05", user));
    if (user % 2 == 0) even.push_back(all.back());
  }
  import(timed_table(even));
  EXPECT_EQ(import(timed_table(all))["already_imported"], 4500);
  const Names users = events({"user"});
  EXPECT_EQ(users.size(), 9000);
  EXPECT_EQ(std::set(users.begin(), users.end()).size(), 9000);
}

TEST_F(Overlaps, ShowAFixInTheLastRowOfALongFile) {
  Names rows;
  for (int row = 0; row < 5000; ++row) rows.push_back(fmt::format("u,a,{}", 1'709'000'000 + row));
  rows.emplace_back("u,mistyped,1709100000");
  const Json first = import(timed_table(rows));
  rows.back() = "u,right,1709100000";
  EXPECT_EQ(import(timed_table(rows))["events"], 1);
  EXPECT_EQ(engine.undo(first["import"])["events"], 1);
  EXPECT_EQ(count(), 5001);
  EXPECT_EQ(items().back(), "right");
}

TEST_F(Overlaps, KeepTheirClaimsThroughRetention) {
  const std::int64_t now = std::time(nullptr);
  const auto row = [&](int days) { return fmt::format("u,d{},{}", days, now - days * 86'400LL); };
  const Json first = import(timed_table({row(9), row(2), row(8), row(3), row(1)}));
  import(timed_table({row(8), row(3)}));
  engine.configure({{"retention_days", 5}});
  call(footpath_expire, engine.get());
  engine.undo(first["import"]);
  EXPECT_THAT(items(), ElementsAre("d3"));
}

TEST_F(Overlaps, BringNoErasedUserBackButLetThemReturn) {
  import(timed_table({"visitor,secret,2024-03-05", "gone,a,2024-03-05", "v,a,2024-03-05"}));
  check(footpath_merge_users(engine.get(), "visitor", "gone"));
  engine.forget({"gone"});
  const Json report = import(timed_table(
      {"gone,a,2024-03-05", "gone,b,2024-03-06", "visitor,secret,2024-03-05", "v,b,2024-03-06"}));
  EXPECT_EQ(report["skipped"]["erased"], 3);
  EXPECT_THAT(events({"user", "item"}), ElementsAre("v a", "v b"));
  for (const char* word : {"secret", "gone"}) {
    EXPECT_EQ(database_bytes(folder / "site.db").find(word), std::string::npos) << word;
  }
  EXPECT_EQ(import(timed_table({fmt::format("gone,c,{}", std::time(nullptr) + 60)}))["events"], 1);
}

// The oracle: each row is stored as often as the remaining file that has it most often.
TEST(ImportsAndUndos, InAnyOrderLeaveTheUnionOfTheRemainingFiles) {
  std::mt19937 random(16);
  for (int round = 0; round < 6; ++round) {
    const Site site;
    std::map<std::int64_t, Names> imported;
    for (int step = 0; step < 14; ++step) {
      if (!imported.empty() && random() % 3 == 0) {
        const auto one = std::next(imported.begin(), std::ptrdiff_t(random() % imported.size()));
        site.engine.undo(one->first);
        imported.erase(one);
      } else {
        // A file goes on from another or begins anew, and always has a row of its own.
        Names rows = imported.empty() || random() % 2 == 0 ? Names() : imported.rbegin()->second;
        rows.push_back(fmt::format("u0,own{},2024-03-01T00:00:00Z", step));
        for (auto more = random() % 12; more > 0; --more) {
          const auto draw = random();
          rows.push_back(fmt::format("u{},i{},2024-03-0{}T00:00:00Z", draw % 2, draw / 2 % 2,
                                     1 + draw / 4 % 3));
        }
        imported[site.import(timed_table(rows))["import"]] = rows;
      }
      Names expected;
      for (auto [id, rows] : imported) {
        std::ranges::sort(rows);
        Names both;
        std::ranges::set_union(expected, rows, std::back_inserter(both));
        expected = both;
      }
      for (std::string& row : expected) std::ranges::replace(row, ',', ' ');
      Names stored = site.events({"user", "item", "time"});
      std::ranges::sort(stored);
      ASSERT_EQ(stored, expected) << "round " << round << ", step " << step;
      ASSERT_EQ(site.count(), std::ssize(expected));
    }
  }
}

}  // namespace
}  // namespace test
