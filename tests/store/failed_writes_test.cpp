#include <functional>

#include "store/failing_disk.hpp"
#include "support/engine.hpp"
#include "support/sql.hpp"

namespace test {
namespace {

// All that a user of the file can see of it.
std::string visible_state(const std::string& path) {
  return Sql(path)(
      "PRAGMA integrity_check; SELECT * FROM events ORDER BY 1, 4, 3; SELECT settings FROM site;"
      "SELECT name, categories, hidden, deleted, title FROM items LEFT JOIN item_texts ON item = id"
      " WHERE revision ORDER BY name; SELECT * FROM users; SELECT length FROM ledger;"
      "SELECT models.name, plugin, model_parts.name, checksum"
      " FROM models JOIN model_parts ON model = id JOIN part_chunks USING (part)"
      " WHERE models.name IS NOT NULL ORDER BY 1, 3");
}

struct FailedWrites : testing::Test {
  FailingDisk disk;
  Folder folder;
  std::string path = folder / "site.db";

  // Fails each write of the change in turn, alone and as the start of a full disk.
  void never_half_applies(const std::function<void(const Engine&)>& change) {
    const std::string original = folder / "original.db";
    {
      const Engine engine(original);
      engine.view("u", {"a", "b", "c"});
      engine.view("v", {"b", "a"});
      check(footpath_put_user(engine.get(), "u", "Keeps bees"));
      engine.train("pino");
      engine.view("w", {"c", "d"});
    }
    const auto restore = [&] {
      std::filesystem::copy_file(original, path, std::filesystem::copy_options::overwrite_existing);
    };
    restore();
    change(Engine(path));
    const std::string before = visible_state(original);
    const std::string after = visible_state(path);
    const std::string all_events = "SELECT * FROM events ORDER BY 1, 4, 3";
    const std::string events_after = Sql(path)(all_events);
    ASSERT_NE(before, after);

    for (int writes = 0;; ++writes) {
      // The two kinds take turns: SQLite writes each page of its log in two parts.
      const bool fills = writes % 4 >= 2;
      restore();
      const Engine engine(path, {{"durability", "strict"}});
      disk.fail_after(writes, fills);
      const std::string failure = failure_of([&] { change(engine); });
      disk.mend();
      if (!disk.has_failed()) return;
      const std::string state = visible_state(path);
      // An erasure goes on to clear away traces, and says so if it stops there.
      const bool says_half_done = failure.find("already erased") != std::string::npos;
      if (says_half_done) {
        ASSERT_EQ(Sql(path)(all_events), events_after) << writes;
      }
      ASSERT_TRUE(state == after || says_half_done || (state == before && !failure.empty()))
          << writes << ": " << failure << "\n"
          << state;
      if (!failure.empty()) {
        ASSERT_THAT(failure, testing::StartsWith(fills ? "disk_full" : "io"));
      }
      if (state == after) continue;
      change(engine);
      ASSERT_EQ(visible_state(path), after) << writes;
    }
  }
};

TEST_F(FailedWrites, InObserving) {
  never_half_applies([](const Engine& engine) { engine.view("new", {"a", "fresh"}); });
}

TEST_F(FailedWrites, InImporting) {
  const std::string file =
      folder.write("e.csv", "user,item,type,time\nu,e,like,2024-03-05\nx,a,view,2024-03-05\n");
  never_half_applies(
      [&](const Engine& engine) { engine.import({file}, {{"settings", {{"session_gap", 5}}}}); });
}

TEST_F(FailedWrites, InTraining) {
  never_half_applies([](const Engine& engine) { engine.train("pino", {}, {{"update", true}}); });
}

TEST_F(FailedWrites, InChangingItems) {
  never_half_applies([](const Engine& engine) {
    engine.put_item({.visibility = FOOTPATH_HIDDEN, .item = "a", .title = "First"}, {"news"});
  });
}

TEST_F(FailedWrites, InMerging) {
  never_half_applies(
      [](const Engine& engine) { check(footpath_merge_users(engine.get(), "u", "v")); });
}

TEST_F(FailedWrites, InForgetting) {
  never_half_applies([](const Engine& engine) { engine.forget({"u", "w"}); });
}

TEST_F(FailedWrites, InCreatingLeaveAFileThatOpens) {
  for (int writes = 0;; ++writes) {
    const std::string fresh = folder / std::to_string(writes);
    disk.fail_after(writes, true);
    failure_of([&] { const Engine engine(fresh); });
    disk.mend();
    ASSERT_EQ(Engine(fresh).stats()["events"], 0);
    if (!disk.has_failed()) break;
  }
}

TEST_F(FailedWrites, OnlyTheStrictModeWaitsForTheDisk) {
  for (const bool strict : {false, true}) {
    const Engine engine(path, {{"durability", strict ? "strict" : "normal"}});
    engine.view("u", {"first"});
    const int before = disk.syncs();
    engine.view("u", {"second"});
    EXPECT_EQ(disk.syncs() > before, strict);
  }
}

}  // namespace
}  // namespace test
