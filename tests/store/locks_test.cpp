#include "platform/file_lock.hpp"
#include "store/child.hpp"
#include "support/engine.hpp"
#include "support/sql.hpp"

namespace test {
namespace {

struct Locks : testing::Test {
  Folder folder;
  std::string path = folder / "site.db";

  // Another process comes and goes after the disturbance. If it took itself for the last user of
  // the file, it would remove the log that the ten events then go to.
  void keeps_ten_events_after(const std::function<void()>& disturb) const {
    const Child application([&] {
      const Engine engine(path, {{"durability", "strict"}});
      engine.view("u", {"first"});
      disturb();
      if (!Child([&] { return Engine(path).stats()["events"] == 1; }).succeeds()) return false;
      for (int n = 0; n < 10; ++n) engine.view("u", {std::to_string(n)});
      return raise(SIGKILL) == 0;
    });
    EXPECT_FALSE(application.succeeds());
    EXPECT_EQ(Engine(path).stats()["events"], 11);
  }
};

TEST_F(Locks, OutlastACopyOfTheFilesInTheSameProcess) {
  keeps_ten_events_after([&] {
    for (const char* suffix : {"", "-wal", "-shm"}) read_file(path + suffix);
  });
}

TEST_F(Locks, OutlastAnotherDriverInTheSameProcess) {
  keeps_ten_events_after([&] { Sql(path, nullptr)("SELECT count(*) FROM events"); });
}

TEST_F(Locks, OfTheApplicationsOwnDriverOutlastAnEngine) {
  Engine(path).view("u", {"a"});
  const Sql reader(path, nullptr);
  reader("BEGIN; SELECT count(*) FROM events");
  Engine(path).view("u", {"b"});
  EXPECT_TRUE(Child([&] { return Engine(path).stats()["events"] == 2; }).succeeds());
  EXPECT_TRUE(std::filesystem::exists(path + "-wal"));
  EXPECT_EQ(reader("SELECT count(*) FROM events; COMMIT; SELECT count(*) FROM events"), "1|2|");
}

TEST_F(Locks, AreNotReleasedByAChildThatClosesTheEngine) {
  Engine engine(path);
  engine.view("u", {"a"});
  EXPECT_TRUE(Child([&] { return engine.close(), true; }).succeeds());
  EXPECT_EQ(Sql(path, nullptr)("SELECT count(*) FROM events"), "1|");
  EXPECT_TRUE(std::filesystem::exists(path + "-wal"));
}

TEST_F(Locks, EndWithTheirHolderThoughItsChildLives) {
  Engine(path).view("u", {"a"});
  const auto orphan = shared_counter();
  const Child holder([&] {
    const footpath::FileLock import(path + "-import", [] {});
    const Sql writer(path);
    writer("BEGIN IMMEDIATE");
    if (fork() == 0) {
      *orphan = getpid();
      sleep(60);
      _exit(0);
    }
    while (*orphan == 0) usleep(100);
    return raise(SIGKILL) == 0;
  });
  EXPECT_FALSE(holder.succeeds());
  ASSERT_NE(*orphan, 0);
  EXPECT_EQ(failure_of([&] { Engine(path, {{"busy_timeout", 0.1}}).view("u", {"b"}); }), "");
  EXPECT_NO_THROW(footpath::FileLock(path + "-import", [] { throw std::runtime_error("held"); }));
  kill(*orphan, SIGKILL);
}

TEST_F(Locks, LeaveTheSystemsSqliteAsItWas) {
  const Engine engine(path);
  EXPECT_STREQ(sqlite3_vfs_find(nullptr)->zName, "unix");
}

}  // namespace
}  // namespace test
