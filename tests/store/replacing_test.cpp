#include <thread>

#include "store/child.hpp"
#include "support/engine.hpp"
#include "support/sql.hpp"

namespace test {
namespace {

struct Replacing : testing::Test {
  Folder folder;
  std::string live = folder / "live.db";
  std::string next = folder / "next.db";

  // The next database begins as a copy of the live one, so the two have much in common.
  Replacing() {
    {
      const Engine engine(live);
      engine.view("both", {"a", "b"});
      engine.train("pino");
    }
    std::filesystem::copy_file(live, next);
    Engine(next).view("next", {"a", "c", "d"});
  }

  void write_and_be_killed() const {
    const Child writer([&] {
      const Engine engine(live);
      engine.view("live", {"x"});
      return raise(SIGKILL) == 0;
    });
    EXPECT_FALSE(writer.succeeds());
    EXPECT_GT(std::filesystem::file_size(live + "-wal"), 0U);
  }

  static std::string users_in(const std::string& path) {
    const Engine engine(path);
    return Sql(path)("PRAGMA integrity_check; SELECT DISTINCT user FROM events ORDER BY 1");
  }

  static void expect_refusal(const Engine& engine) {
    const auto says_so = testing::HasSubstr("replaced, moved or removed");
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    for (int round = 0; round < 2; ++round) {
      EXPECT_THAT(failure_of([&] { return engine.answer({{"session", {"a"}}}); }), says_so);
      EXPECT_THAT(failure_of([&] { engine.view("late", {"y"}); }), says_so);
      EXPECT_THAT(failure_of([&] { return engine.stats(); }), says_so);
    }
  }

  [[nodiscard]] Engine busy_holder() const {
    Engine holder(live);
    holder.view("live", {"x"});
    EXPECT_FALSE(holder.recommend({{"session", {"a"}}}).empty());
    return holder;
  }
};

TEST_F(Replacing, AHeldFileIsAnErrorAndHarmsNeither) {
  Engine holder = busy_holder();
  std::filesystem::rename(live, folder / "old.db");
  std::filesystem::rename(next, live);
  expect_refusal(holder);
  const Engine newcomer(live);
  newcomer.view("newcomer", {"z"});
  holder.close();
  EXPECT_EQ(users_in(live), "ok|both|newcomer|next|");
  EXPECT_EQ(users_in(folder / "old.db"), "ok|both|live|");
}

TEST_F(Replacing, AHeldFileLeavesNoLogForOtherProgramsToApply) {
  Engine holder = busy_holder();
  std::filesystem::rename(next, live);
  holder.close();
  EXPECT_EQ(Sql(live, nullptr)("SELECT DISTINCT user FROM events ORDER BY 1"), "both|next|");
}

TEST_F(Replacing, AHeldFileWithItsExactCopySharesNoSideFiles) {
  Engine holder = busy_holder();
  std::filesystem::copy_file(live, folder / "copy.db");
  std::filesystem::rename(folder / "copy.db", live);
  EXPECT_EQ(users_in(live), "ok|both|");
}

TEST_F(Replacing, AHeldFilesContentInPlaceIsAnErrorToo) {
  Engine holder = busy_holder();
  folder.write("live.db", read_file(next));
  expect_refusal(holder);
  holder.close();
  EXPECT_TRUE(read_file(live) == read_file(next));
  EXPECT_EQ(users_in(live), "ok|both|next|");
}

TEST_F(Replacing, AHeldFileWithNothingIsAnError) {
  Engine holder = busy_holder();
  std::filesystem::remove(live);
  expect_refusal(holder);
  const Engine newcomer(live);
  newcomer.view("newcomer", {"z"});
  holder.close();
  EXPECT_EQ(users_in(live), "ok|newcomer|");
}

TEST_F(Replacing, AHeldLogWithNothingIsAnErrorAndLosesNothing) {
  Engine holder = busy_holder();
  std::filesystem::remove(live + "-wal");
  expect_refusal(holder);
  holder.close();
  EXPECT_EQ(users_in(live), "ok|both|live|");
}

TEST_F(Replacing, AfterAKillSetsTheOldLogAside) {
  write_and_be_killed();
  std::filesystem::rename(live, folder / "old.db");
  std::filesystem::rename(next, live);
  EXPECT_EQ(users_in(live), "ok|both|next|");
  std::filesystem::rename(live + "-wal-orphan", folder / "old.db-wal");
  EXPECT_EQ(users_in(folder / "old.db"), "ok|both|live|");
}

TEST_F(Replacing, AfterAKillWithAnEarlierCopyGoesBack) {
  const std::string earlier = read_file(live);
  write_and_be_killed();
  folder.write("live.db", earlier);
  EXPECT_EQ(users_in(live), "ok|both|");
}

TEST_F(Replacing, AfterAKillWithAFileWithoutChecksumsAppliesNoLog) {
  Sql(next, nullptr)("VACUUM");
  write_and_be_killed();
  std::filesystem::rename(next, live);
  EXPECT_EQ(users_in(live), "ok|both|next|");
}

TEST_F(Replacing, NothingKeepsTheLogOfAFolderCopiedAfterAKill) {
  write_and_be_killed();
  const Folder copy;
  std::filesystem::copy(folder.path(), copy.path());
  EXPECT_EQ(users_in(copy / "live.db"), "ok|both|live|");
}

TEST_F(Replacing, NothingLetsAnySqliteRecoverTheLog) {
  write_and_be_killed();
  EXPECT_EQ(Sql(live, nullptr)("SELECT DISTINCT user FROM events ORDER BY 1"), "both|live|");
  EXPECT_FALSE(std::filesystem::exists(live + "-wal"));
  EXPECT_EQ(users_in(live), "ok|both|live|");
}

}  // namespace
}  // namespace test
