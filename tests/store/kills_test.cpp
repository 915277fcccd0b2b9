// FOOTPATH_KILLS sets how many kills each test makes, and FOOTPATH_KILL_SEED draws their moments.
// bench/kills.py runs these tests by name.
#include <fmt/core.h>

#include <chrono>
#include <random>
#include <thread>

#include "store/child.hpp"
#include "support/engine.hpp"
#include "support/sql.hpp"

namespace test {
namespace {

struct Kills : testing::Test {
  Folder folder;
  std::string path = folder / "site.db";
  std::mt19937 random{static_cast<unsigned>(setting("FOOTPATH_KILL_SEED", 11))};
  std::shared_ptr<std::atomic<int>> acknowledged = shared_counter();

  static int setting(const char* name, int otherwise) {
    const char* given = secure_getenv(name);
    return given == nullptr ? otherwise : std::stoi(given);
  }
  static int count() { return setting("FOOTPATH_KILLS", 5); }

  // The child runs step(n) for n from `first` on, and counts those that have returned. It is killed
  // at a random point of a step, however fast the machine is.
  void kill_during(int first, const std::function<void(const Engine&, int)>& step, int lead = 1) {
    *acknowledged = first;
    const auto start = std::chrono::steady_clock::now();
    const Child child([&] {
      const Engine engine(path);
      for (int n = first;; *acknowledged = ++n) step(engine, n);
      return false;
    });
    const auto deadline = start + std::chrono::seconds(60);
    while (*acknowledged < first + lead && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    std::this_thread::sleep_for((std::chrono::steady_clock::now() - start) *
                                std::uniform_real_distribution()(random));
    ASSERT_TRUE(child.kill());
    ASSERT_GE(*acknowledged, first + lead);
    ASSERT_EQ(call(footpath_check, path.c_str(), nullptr, nullptr, nullptr)["problems"],
              Json::array());
    ASSERT_EQ(Sql(path)("PRAGMA integrity_check"), "ok|");
  }

  std::string events_file(int number, int rows) const {
    std::string content = "user,item,time\n";
    for (int row = 0; row < rows; ++row) {
      content += fmt::format("u{},i{},{}\n", row % 500, row * 7 % 101,
                             1'700'000'000 + (number * rows) + row);
    }
    return folder.write("events.csv", content);
  }
};

TEST_F(Kills, WhileObservingLoseNothingThatWasAcknowledged) {
  int stored = 0;
  for (int round = 0; round < count(); ++round) {
    kill_during(
        stored,
        [](const Engine& engine, int n) {
          engine.view(fmt::format("u{}", n % 9),
                      {fmt::format("first{}", n), fmt::format("second{}", n)});
        },
        100);
    const Json stats = Engine(path).stats();
    stored = stats["events"].get<int>() / 2;
    // The batch in flight is there whole, or not at all.
    ASSERT_THAT(stored, testing::AnyOf(acknowledged->load(), *acknowledged + 1));
    ASSERT_EQ(stats["events"], 2 * stored);
    ASSERT_EQ(stats["items"], 2 * stored);
  }
}

TEST_F(Kills, WhileImportingAreMadeGoodByImportingAgain) {
  constexpr int rows = 3000;
  const auto import = [&](const Engine& engine, int n) { engine.import({events_file(n, rows)}); };
  int files = 0;
  for (int round = 0; round < count(); ++round) {
    kill_during(files, import);
    files = *acknowledged;
    const Engine engine(path);
    ASSERT_THAT(engine.stats()["events"], testing::AnyOf(files * rows, (files + 1) * rows));
    import(engine, files++);
    ASSERT_EQ(engine.stats()["events"], files * rows);
  }
}

TEST_F(Kills, WhileTrainingLeaveAWholeModel) {
  Engine(path).import({events_file(0, 3000)});
  Engine(path).train("pino");
  const Json query{{"session", {"i7"}}};
  const Json answer = Engine(path).answer(query);
  for (int round = 0; round < count(); ++round) {
    kill_during(
        0, [](const Engine& engine, int n) { engine.train("pino", {}, {{"update", n % 2 == 1}}); },
        2);
    ASSERT_EQ(Engine(path).answer(query), answer);
    ASSERT_EQ(Engine(path).stats()["events"], 3000);
  }
  Engine(path).train("pino");
  EXPECT_EQ(Sql(path)("SELECT count(DISTINCT model) FROM model_parts"), "1|");
  EXPECT_EQ(Sql(path)("SELECT part FROM part_chunks EXCEPT SELECT part FROM model_parts"), "");
}

TEST_F(Kills, WhileErasingLoseNoOneElse) {
  Engine(path).import({events_file(0, 1000)});
  const auto guest = [](int n) { return fmt::format("guest{}", n); };
  int guests = 0;
  for (int round = 0; round < count(); ++round) {
    kill_during(guests, [&](const Engine& engine, int n) {
      engine.view(guest(n), {"i1", "i2"});
      engine.forget({guest(n)});
    });
    guests = *acknowledged;
    const Engine engine(path);
    ASSERT_THAT(engine.forget({guest(guests++)})["events"], testing::AnyOf(0, 2));
    ASSERT_EQ(engine.stats()["events"], 1000);
  }
}

TEST_F(Kills, WhileRestoringLeaveTheOldContentOrTheNew) {
  const auto backup = [&](int n) { return folder / fmt::format("backup{}.db", n % 3); };
  const auto events_in = [](int n) { return 300 * (1 + (n % 3)); };
  for (int n = 0; n < 3; ++n) Engine(backup(n)).import({events_file(n, events_in(n))});
  for (int round = 0; round < count(); ++round) {
    kill_during(0, [&](const Engine&, int n) {
      call(footpath_restore, path.c_str(), backup(n).c_str(), nullptr, nullptr, nullptr);
    });
    ASSERT_THAT(Engine(path).stats()["events"],
                testing::AnyOf(events_in(*acknowledged - 1), events_in(*acknowledged)));
  }
}

}  // namespace
}  // namespace test
