#include <fmt/core.h>

#include <chrono>
#include <future>
#include <set>

#include "store/child.hpp"
#include "support/engine.hpp"
#include "support/sql.hpp"

namespace test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

// Two databases made by the same calls, so that all their counters and ids coincide.
struct Restoring : WithEngine {
  std::string backup = folder / "backup.db";

  Restoring() {
    engine.view("u", {"old1", "old2"});
    engine.train("pino");
    const Engine other(backup);
    other.view("u", {"new1", "new2"});
    other.train("pino");
  }

  Json restore() const {
    return call(footpath_restore, path.c_str(), backup.c_str(), nullptr, nullptr, nullptr);
  }

  static Names served(const Engine& from) {
    Names items = from.recommend({{"user", "u"}, {"seen", "keep"}});
    std::ranges::sort(items);
    return items;
  }

  void expect_restored() const {
    EXPECT_EQ(call(footpath_check, path.c_str(), nullptr, nullptr, nullptr)["problems"],
              Json::array());
    EXPECT_EQ(served(Engine(path)), (Names{"new1", "new2"}));
    EXPECT_EQ(Engine(path).stats()["events"], 2);
  }

  // Leaves a log that holds commits.
  void crash() {
    engine.close();
    ASSERT_TRUE(Child([&]() -> bool {
                  const Engine dying(path);
                  for (int n = 0; n < 50; ++n) dying.view("v", {fmt::format("late{}", n)});
                  _exit(0);
                }).succeeds());
    ASSERT_GT(std::filesystem::file_size(path + "-wal"), 0U);
  }

  static void overwrite(const std::string& file, std::size_t at, std::size_t count) {
    std::fstream(file, std::ios::in | std::ios::out | std::ios::binary).seekp(at)
        << std::string(count, 'x');
  }

  [[nodiscard]] std::set<std::string> files() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
      names.insert(entry.path().filename());
    }
    return names;
  }
};

TEST_F(Restoring, ReachesEveryOpenEngineAndLeavesTheBackupAlone) {
  const Engine reader(path, {{"read_only", true}});
  ASSERT_EQ(served(reader), (Names{"old1", "old2"}));
  ASSERT_EQ(served(engine), (Names{"old1", "old2"}));
  const std::string bytes = read_file(backup);
  const auto before = files();
  ASSERT_TRUE(Child([&] { return restore()["warnings"].empty(); }).succeeds());
  EXPECT_EQ(served(reader), (Names{"new1", "new2"}));
  EXPECT_EQ(served(engine), (Names{"new1", "new2"}));
  expect_restored();
  EXPECT_TRUE(read_file(backup) == bytes);
  EXPECT_EQ(files(), before);
  EXPECT_EQ((read_file(path) + read_file(path + "-wal")).find("old1"), std::string::npos);
  engine.view("v", {"new1"});
  EXPECT_EQ(reader.stats()["events"], 3);
}

TEST_F(Restoring, TakesAVersion1Backup) {
  backup = folder.write("v1.db", read_file(TEST_SOURCE_DIR "/fixture/v1.db"));
  const std::string bytes = read_file(backup);
  restore();
  EXPECT_TRUE(read_file(backup) == bytes);
  EXPECT_EQ(engine.stats()["events"].dump() + "|", Sql(backup)("SELECT count(*) FROM events"));
  engine.view("u", {"later"});
  engine.close();
  EXPECT_EQ(call(footpath_check, path.c_str(), nullptr, nullptr, nullptr)["sound"], true);
}

TEST_F(Restoring, TakesInTheLogOfABackupThatIsInUse) {
  const Engine other(backup);
  other.view("v", {"new1"});
  restore();
  EXPECT_EQ(engine.stats()["events"], 3);
}

TEST_F(Restoring, AMissingFileDropsTheLogThatItLeft) {
  crash();
  std::filesystem::remove(path);
  restore();
  EXPECT_EQ(std::filesystem::status(path).permissions(), std::filesystem::perms{0600});
  expect_restored();
}

TEST_F(Restoring, ByABackupToAMissingFileDropsThatLogToo) {
  crash();
  std::filesystem::remove(path);
  check(footpath_backup(Engine(backup).get(), path.c_str(), nullptr, nullptr));
  expect_restored();
}

TEST_F(Restoring, MendsDamageAnywhereAndKeepsThePermissions) {
  crash();
  std::filesystem::permissions(path, std::filesystem::perms{0660});
  for (const std::size_t at : {0, 16, 60, 68, 100, 4096, 20'000}) {
    overwrite(path, at, at < 100 ? 4 : 5000);
    restore();
    expect_restored();
  }
  for (const std::size_t size : {10'000, 50, 0}) {
    std::filesystem::resize_file(path, size);
    restore();
    expect_restored();
  }
  EXPECT_EQ(std::filesystem::status(path).permissions(), std::filesystem::perms{0660});
}

TEST_F(Restoring, MendsAFlippedBitInEachByteOfTheHeader) {
  engine.close();
  const std::string sound = read_file(path);
  for (std::size_t at = 0; at < 100; ++at) {
    SCOPED_TRACE(at);
    std::string bytes = sound;
    bytes[at] ^= 1;
    path = folder.write("flipped.db", bytes);
    ASSERT_NO_THROW(restore());
    expect_restored();
  }
}

TEST_F(Restoring, ADamagedFileReachesAnEngineThatHasItOpen) {
  engine.close();
  const Engine holder(path);
  ASSERT_EQ(served(holder), (Names{"old1", "old2"}));
  overwrite(path, 4096, 20'000);
  restore();
  EXPECT_EQ(served(holder), (Names{"new1", "new2"}));
  expect_restored();
}

TEST_F(Restoring, FromADamagedBackupChangesNothing) {
  overwrite(backup, 8192, 4096);
  const auto before = files();
  EXPECT_THAT(failure_of([&] { restore(); }), AllOf(StartsWith("damaged"), HasSubstr(backup)));
  EXPECT_EQ(files(), before);
  EXPECT_EQ(served(engine), (Names{"old1", "old2"}));
}

TEST_F(Restoring, ToAMistypedPathDestroysNothing) {
  path = folder / "other.db";
  Sql{path}("CREATE TABLE notes (text)");
  EXPECT_THAT(failure_of([&] { restore(); }), StartsWith("not_a_database"));
  EXPECT_EQ(Sql(path)("SELECT count(*) FROM notes"), "0|");

  const std::string log(500, 'l');
  path = folder.write("access.log", log);
  EXPECT_THAT(restore()["warnings"].dump(), HasSubstr(path + "-replaced"));
  EXPECT_EQ(read_file(path + "-replaced"), log);

  path = backup;
  EXPECT_THAT(failure_of([&] { restore(); }), StartsWith("invalid_argument"));
}

TEST_F(Restoring, MakesATrainingThatIsUnderWayStartAgain) {
  struct Once {
    const Restoring& test;
    bool done = false;
  } once{*this};
  const auto restore_meanwhile = [](void* context, const char*, uint64_t, uint64_t) {
    auto& self = *static_cast<Once*>(context);
    if (!std::exchange(self.done, true)) self.test.restore();
    return 0;
  };
  // Fitted on the old content, the model would put the second item first.
  engine.view("v", {"old2"});
  const Json report =
      call(footpath_train, engine.get(), R"({"model": "popular"})", +restore_meanwhile, &once);
  EXPECT_EQ(report["views"], 2);
  EXPECT_EQ(engine.recommend({{"model", "popular"}}), (Names{"new1", "new2"}));
  expect_restored();
}

TEST_F(Restoring, WaitsForAnImportThatIsUnderWay) {
  struct Race {
    const Restoring& test;
    std::promise<void> waits;
    bool has_waited = false;
    std::future<void> restored;
  } race{*this};
  const auto start_restore = [](void* context, const char* stage, uint64_t, uint64_t) {
    auto& self = *static_cast<Race*>(context);
    if (std::string_view(stage) != "saving" || self.restored.valid()) return 0;
    self.restored = std::async(std::launch::async, [&self] {
      const auto hear = [](void* context, const char* stage, uint64_t, uint64_t) {
        auto& heard = *static_cast<Race*>(context);
        if (std::string_view(stage) == "waiting" && !std::exchange(heard.has_waited, true)) {
          heard.waits.set_value();
        }
        return 0;
      };
      call(footpath_restore, self.test.path.c_str(), self.test.backup.c_str(), nullptr, +hear,
           &self);
    });
    self.waits.get_future().wait_for(std::chrono::seconds(60));
    return 0;
  };
  const Names events{folder.write("events.csv", "user,item\nv,imported\n")};
  call(footpath_import, engine.get(), pointers(events).data(), events.size(), nullptr,
       +start_restore, &race);
  race.restored.get();
  EXPECT_TRUE(race.has_waited);
  expect_restored();
}

}  // namespace
}  // namespace test
