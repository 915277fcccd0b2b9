// A sink or a progress callback that takes its time must hold up neither writers nor the log.
#include <fmt/core.h>

#include <chrono>
#include <future>
#include <map>
#include <thread>

#include "support/engine.hpp"
#include "support/sql.hpp"

namespace test {
namespace {

using testing::StartsWith;

struct SlowCallers : WithEngine {
  static constexpr int users = 200;
  static constexpr int events_per_user = 50;
  using Pause = std::function<void(std::string_view)>;

  SlowCallers() {
    std::string rows = "user,item,time\n";
    for (int row = 0; row < users * events_per_user; ++row) {
      rows += fmt::format("u{},i{},{}\n", row / events_per_user, row % 23, 1'700'000'000 + row);
    }
    engine.import({folder.write("events.csv", rows)});
  }

  static std::int32_t sink(void* pause, const char* data, size_t size) {
    (*static_cast<Pause*>(pause))({data, size});
    return 0;
  }
  static std::int32_t progress(void* pause, const char* stage, uint64_t, uint64_t) {
    (*static_cast<Pause*>(pause))(stage);
    return 0;
  }

  // SQLite can cut the log only once no one is reading.
  [[nodiscard]] bool log_can_be_emptied() const {
    Engine(path).view("writer", {"i1"});
    return Sql(path)(
               "PRAGMA busy_timeout = 20000; PRAGMA user_version;"
               "PRAGMA wal_checkpoint(TRUNCATE)")
        .ends_with("|0|0|0|");
  }

  // Runs `meanwhile` during the export's first output. Gives how often each time was exported.
  std::map<std::string, int> export_around(const std::function<void()>& meanwhile) const {
    std::string text;
    Pause pause = [&](std::string_view lines) {
      if (text.empty()) meanwhile();
      text += lines;
    };
    check(footpath_export(engine.get(), nullptr, sink, &pause));
    std::map<std::string, int> times;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) ++times[Json::parse(line)["time"]];
    return times;
  }
};

TEST_F(SlowCallers, NeverKeepTheLogFromBeingEmptied) {
  engine.train("popular");
  footpath_engine* raw = engine.get();
  const std::string copy = folder / "copy.db";
  const char* popular = R"({"model": "popular"})";
  const std::map<std::string, std::function<footpath_error*(Pause*)>> calls{
      {"export", [&](Pause* p) { return footpath_export(raw, nullptr, sink, p); }},
      {"export of a user",
       [&](Pause* p) { return footpath_export(raw, R"({"user": "u1"})", sink, p); }},
      {"backup", [&](Pause* p) { return footpath_backup(raw, copy.c_str(), progress, p); }},
      {"check",
       [&](Pause* p) { return footpath_check(path.c_str(), nullptr, progress, p, nullptr); }},
      {"pack", [&](Pause* p) { return footpath_pack(raw, nullptr, sink, progress, p); }},
      {"pack of items",
       [&](Pause* p) { return footpath_pack(raw, R"({"kind": "items"})", sink, progress, p); }},
      {"count_shards",
       [&](Pause* p) {
         return footpath_count_shards(raw, nullptr, 0, popular, sink, progress, p, nullptr);
       }},
      {"train", [&](Pause* p) { return footpath_train(raw, popular, progress, p, nullptr); }},
      {"update",
       [&](Pause* p) {
         return footpath_train(raw, R"({"model": "popular", "update": true})", progress, p,
                               nullptr);
       }},
      {"evaluate",
       [&](Pause* p) {
         return footpath_evaluate(raw, R"({"models": ["popular"]})", progress, p, nullptr);
       }},
      {"report",
       [&](Pause* p) {
         return footpath_report(raw, R"({"compare": "none"})", sink, progress, p, nullptr);
       }},
      {"recommend_all",
       [&](Pause* p) { return footpath_recommend_all(raw, nullptr, sink, progress, p); }}};
  for (const auto& [name, run] : calls) {
    std::map<std::string, bool> emptied;  // at the first callback of each kind
    Pause pause = [&](std::string_view heard) {
      const std::string kind(heard.size() < 30 ? heard : "output");
      if (!emptied.contains(kind)) emptied[kind] = log_can_be_emptied();
    };
    check(run(&pause));
    EXPECT_FALSE(emptied.empty()) << name;
    EXPECT_THAT(emptied, testing::Each(testing::Pair(testing::_, true))) << name;
  }
}

TEST_F(SlowCallers, GetEachEventOnceBesideWritesMergesAndErasures) {
  const auto times = export_around([&] {
    const Engine other(path);
    other.view("u190", {"i1"}, 1'710'000'000'000);
    check(footpath_merge_users(other.get(), "u199", "u0"));  // into one who has been sent
    check(footpath_merge_users(other.get(), "u1", "u198"));  // and out of one
    check(footpath_merge_users(other.get(), "u197", "newcomer"));
    other.forget({"u196"});
  });
  EXPECT_EQ(times.size(), (users - 1) * events_per_user);
  EXPECT_THAT(times, testing::Each(testing::Pair(testing::_, 1)));
}

TEST_F(SlowCallers, GetNoMixtureOfTheContentBeforeAndAfterARestore) {
  const std::string backup = folder / "backup.db";
  Engine(backup).view("someone", {"else"});
  EXPECT_THAT(failure_of([&] {
                export_around([&] {
                  call(footpath_restore, path.c_str(), backup.c_str(), nullptr, nullptr, nullptr);
                });
              }),
              StartsWith("busy"));
}

TEST_F(SlowCallers, InAnotherProgramHoldUpAnErasureButNoWriter) {
  const Sql reader(path);
  reader("BEGIN; SELECT count(*) FROM blocks");
  const Engine patient(path, {{"busy_timeout", 120}});
  auto erasure = std::async(std::launch::async, [&] { return patient.forget({"u7"}); });
  while (Sql(path)("SELECT count(*) FROM blocks WHERE owner = 'u7'") != "0|") {
    std::this_thread::yield();
  }
  for (int n = 0; n < 20; ++n) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    (n % 2 == 0 ? engine : patient).view("writer", {"i1"});
  }
  EXPECT_EQ(erasure.wait_for(std::chrono::seconds(0)), std::future_status::timeout);
  EXPECT_THAT(failure_of([&] { Engine(path, {{"busy_timeout", 0.05}}).forget({"u8"}); }),
              StartsWith("busy"));
  reader("COMMIT");
  EXPECT_EQ(erasure.get()["events"], events_per_user);
}

}  // namespace
}  // namespace test
