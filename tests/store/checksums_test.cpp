#include <random>

#include "store/check.hpp"
#include "store/failing_disk.hpp"
#include "support/engine.hpp"
#include "support/sql.hpp"

namespace test {
namespace {

Names problems_in(const std::string& path) {
  footpath::Progress progress;
  return footpath::store::check(path, {}, progress);
}

struct Checksums : testing::Test {
  Folder folder;
  std::string path = folder / "site.db";
  std::string version_1 = read_file(TEST_SOURCE_DIR "/fixture/v1.db");

  Checksums() {
    const Engine engine(path);
    for (int user = 0; user < 200; ++user) {
      engine.view(std::to_string(user), {"a", std::to_string(user % 7), std::to_string(user)});
    }
    engine.train("pino");
    engine.train("pino");  // leaves free pages
  }

  static std::string events_and_answer(const std::string& file) {
    const Engine engine(file);
    return engine.export_text() + engine.answer({{"user", "3"}}).dump();
  }

  // Whether the file is sound, and a change that SQLite cannot see would not be.
  [[nodiscard]] bool is_protected(const std::string& file) const {
    std::string bytes = read_file(file);
    bytes.at(bytes.find("CREATE TABLE")) ^= 0x20;  // to lower case
    return problems_in(file).empty() && !problems_in(folder.write("changed.db", bytes)).empty();
  }
};

TEST_F(Checksums, LetNoFlippedBitChangeEventsOrAnswersSilently) {
  const std::string sound = read_file(path);
  const std::string expected = events_and_answer(path);
  ASSERT_EQ(problems_in(path), Names{});
  std::mt19937 random(12);
  for (std::size_t round = 0; round < 300; ++round) {
    const std::size_t at = round < 100 ? round : random() % sound.size();
    std::string bytes = sound;
    bytes[at] = static_cast<char>(bytes[at] ^ (1 << random() % 8));
    const Folder scratch;
    const std::string file = scratch.write("flipped.db", bytes);
    const bool is_counter = at / 4 == 6 || at / 4 == 10 || at / 4 == 23 || at / 4 == 24;
    EXPECT_EQ(problems_in(file).empty(), is_counter) << at;
    const std::string failure =
        failure_of([&] { EXPECT_TRUE(events_and_answer(file) == expected) << at; });
    EXPECT_THAT(failure, testing::MatchesRegex("|(damaged|not_a_database|too_new).*")) << at;
  }
}

TEST_F(Checksums, ShowAZeroedPageAndAFileCutShort) {
  const std::string sound = read_file(path);
  for (std::size_t at = 0; at < sound.size(); at += 4096) {
    const std::string zeroed = std::string(sound).replace(at, 4096, 4096, 0);
    EXPECT_NE(problems_in(folder.write("zeroed.db", zeroed)), Names{}) << at;
  }
  EXPECT_NE(problems_in(folder.write("short.db", sound.substr(0, sound.size() - 100))), Names{});
}

TEST_F(Checksums, AreCheckedOnDiskAndNotInTheCache) {
  footpath::store::Store store(path, {});
  footpath::Progress progress;
  EXPECT_EQ(footpath::store::check(store, progress), Names{});
  std::string bytes = read_file(path);
  bytes[5000] ^= 1;
  folder.write("site.db", bytes);
  EXPECT_THAT(footpath::store::check(store, progress),
              testing::Contains(testing::HasSubstr("byte 4096 fails its checksum")));
}

TEST_F(Checksums, SurviveAnotherProgramsCheckpoint) {
  Engine engine(path);
  engine.view("new", {"b"});
  EXPECT_EQ(Sql(path, nullptr)("PRAGMA wal_checkpoint(TRUNCATE)"), "0|0|0|");
  engine.view("new", {"c"});
  engine.close();
  EXPECT_TRUE(is_protected(path));
}

TEST_F(Checksums, SurviveSqlitesOwnBackup) {
  const std::string copy = folder / "copy.db";
  sqlite3* from = nullptr;
  sqlite3* to = nullptr;
  sqlite3_open(path.c_str(), &from);
  sqlite3_open(copy.c_str(), &to);
  sqlite3_backup* backup = sqlite3_backup_init(to, "main", from, "main");
  EXPECT_EQ(sqlite3_backup_step(backup, -1), SQLITE_DONE);
  sqlite3_backup_finish(backup);
  sqlite3_close(from);
  sqlite3_close(to);
  EXPECT_TRUE(is_protected(copy));
  EXPECT_TRUE(events_and_answer(copy) == events_and_answer(path));
}

TEST_F(Checksums, ComeBackToAVacuumedCopyWhenItIsOpened) {
  const std::string copy = folder / "copy.db";
  Sql(path, nullptr)("VACUUM INTO '" + copy + "'");
  EXPECT_EQ(problems_in(copy), Names{});
  EXPECT_TRUE(events_and_answer(copy) == events_and_answer(path));
  EXPECT_TRUE(is_protected(copy));
}

TEST_F(Checksums, AreNotAddedUnderAProgramThatWouldNotKeepThem) {
  const std::string old = folder.write("old.db", version_1);
  {
    const Sql older_release(old, nullptr);
    older_release("SELECT count(*) FROM events");
    const Engine engine(old);
    older_release("INSERT INTO users (name) VALUES ('late')");
    EXPECT_EQ(problems_in(old), Names{});
  }
  Engine(old).close();
  EXPECT_TRUE(is_protected(old));
}

TEST_F(Checksums, AreAddedToVersion1WhereverTheWritingStops) {
  FailingDisk disk;
  const std::string events =
      "SELECT user, session, item, time, type, weight, bytes, text FROM events ORDER BY 1, 2, 4, 3";
  const std::string expected = Sql(folder.write("old.db", version_1), nullptr)(events);
  for (int writes = 0;; writes += 13) {
    const Folder scratch;
    const std::string old = scratch.write("old.db", version_1);
    disk.fail_after(writes, true);
    failure_of([&] { Engine(old).close(); });
    disk.mend();
    Engine(old).close();
    ASSERT_TRUE(is_protected(old)) << writes;
    ASSERT_TRUE(Sql(old, nullptr)(events) == expected) << writes;
    if (!disk.has_failed()) break;
  }
}

}  // namespace
}  // namespace test
