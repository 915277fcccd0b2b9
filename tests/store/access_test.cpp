#include <sys/resource.h>
#include <sys/stat.h>

#include "platform/file_lock.hpp"
#include "store/child.hpp"
#include "store/store.hpp"
#include "support/engine.hpp"
#include "support/sql.hpp"

namespace test {
namespace {

int mode_of(const std::string& path) {
  return static_cast<int>(std::filesystem::status(path).permissions());
}

// Root may write whatever the mode says.
bool stop_being_root() { return geteuid() != 0 || setuid(65534) == 0; }

struct Access : testing::Test {
  using Store = footpath::store::Store;

  Folder folder;
  std::string path = folder / "site.db";
  std::string version_1 = read_file(TEST_SOURCE_DIR "/fixture/v1.db");
  std::vector<footpath::store::Migration> steps{footpath::store::migrations().begin(),
                                                footpath::store::migrations().end()};
  mode_t old_mask = umask(022);

  Access() {
    steps.push_back([](footpath::store::Connection& db) {
      db.run_script("CREATE VIEW added AS SELECT count(*) FROM users WHERE name LIKE 'late%'");
    });
  }
  ~Access() override { umask(old_mask); }

  static std::int64_t late_users(Store& store) {
    return (*Store::Reader(store)).integer("SELECT * FROM added");
  }
};

TEST_F(Access, ToANewDatabaseAndItsSideFilesIsNotForEveryone) {
  const Engine engine(path);
  engine.view("u", {"a"});
  for (const char* suffix : {"", "-wal", "-shm"}) EXPECT_EQ(mode_of(path + suffix), 0640) << suffix;
}

TEST_F(Access, ThatWasGivenStaysAndReachesTheSideFiles) {
  Engine(path).close();
  chmod(path.c_str(), 0666);
  const Engine engine(path);
  const footpath::FileLock import(path + "-import", [] {});
  for (const char* suffix : {"", "-wal", "-shm", "-import"}) {
    EXPECT_EQ(mode_of(path + suffix), 0666) << suffix;
  }
}

TEST_F(Access, ToReadAloneIsEnoughBesideAWriter) {
  const Engine writer(path);
  writer.view("u", {"a"});
  chmod(folder.path().c_str(), 0555);
  for (const char* suffix : {"", "-wal", "-shm"}) chmod((path + suffix).c_str(), 0444);
  EXPECT_TRUE(
      Child([&] { return stop_being_root() && Engine(path).stats()["events"] == 1; }).succeeds());
  chmod(folder.path().c_str(), 0700);
}

TEST_F(Access, ToAnOlderFileThatNoOneMayWriteLeavesItUntouched) {
  folder.write("site.db", version_1);
  chmod(path.c_str(), 0444);
  chmod(folder.path().c_str(), 0555);
  EXPECT_TRUE(Child([&] {
                if (!stop_being_root()) return false;
                Store store(path, {}, steps);
                return late_users(store) == 0 && Engine(path).stats()["events"] > 0;
              }).succeeds());
  chmod(folder.path().c_str(), 0700);
  EXPECT_TRUE(read_file(path) == version_1);
  EXPECT_FALSE(std::filesystem::exists(path + "-wal"));
}

TEST_F(Access, ToAnOlderFileForReadingFollowsThoseWhoWriteToIt) {
  folder.write("site.db", version_1);
  Store reader(path, {.read_only = true}, steps);
  EXPECT_EQ(late_users(reader), 0);
  EXPECT_THROW(reader.write([](auto&) {}), footpath::Error);
  EXPECT_TRUE(Child([&] {
                const footpath::CallScope call;
                return late_users(reader) == 0;
              }).succeeds());
  EXPECT_TRUE(read_file(path) == version_1);

  Sql(path, nullptr)(
      "INSERT INTO users (name) VALUES ('late'); UPDATE revisions SET sequence = sequence + 1");
  EXPECT_EQ(late_users(reader), 1);
  Store migrating(path, {}, steps);
  migrating.write([](auto& db) { db.run("INSERT INTO users (name) VALUES ('later')"); });
  EXPECT_EQ(late_users(reader), 2);
}

TEST_F(Access, UnderAFileSizeLimitNamesTheLimit) {
  Engine(path).view("u", {"a", "b"});
  for (const rlim_t bytes : {1, 5000, 40'000}) {
    const Child limited([&] {
      signal(SIGXFSZ, SIG_IGN);
      const rlimit limit{bytes, bytes};
      setrlimit(RLIMIT_FSIZE, &limit);
      const auto names_it = [](const std::function<void()>& call) {
        return failure_of(call).find("file size limit") != std::string::npos;
      };
      return names_it([&] { Engine(folder / std::to_string(bytes)); }) &&
             names_it([&] { Engine(path).view("v", Names(20'000, "a")); });
    });
    EXPECT_TRUE(limited.succeeds()) << bytes;
    EXPECT_EQ(Engine(path).stats()["events"], 2);
  }
}

}  // namespace
}  // namespace test
