#include <filesystem>

#include "platform/clock.hpp"
#include "platform/file_lock.hpp"
#include "support/probe.hpp"
#include "support/sql.hpp"
#include "support/stored_bytes.hpp"

namespace test {
namespace {

struct Maintain : WithEngine {
  static constexpr std::int64_t hour = 60 * minute;

  // New users, with ten views each.
  void add_events(int count, std::int64_t time = noon) {
    for (int added = 0; added < count; added += 10) {
      Names items;
      for (int step = 0; step < 10; ++step)
        items.push_back("i" + std::to_string((users + step) % 30));
      engine.view("u" + std::to_string(users++), items, time);
    }
  }

  // Such as "fit auto".
  [[nodiscard]] Names maintain() const {
    const Json report = call(footpath_maintain, engine.get(), nullptr, nullptr);
    EXPECT_THAT(report.at("warnings"), IsEmpty());
    Names done;
    for (const Json& one : report.at("done")) {
      done.push_back(one.at("task"));
      if (one.contains("model")) done.back() += " " + one.at("model").get<std::string>();
    }
    return done;
  }

  [[nodiscard]] Json models() const { return call(footpath_models, engine.get()).at("models"); }

  int users = 0;
};

TEST_F(Maintain, LearnsTheWordsOfACatalogueThatHasNoEvents) {
  const auto describe = [&](int first, int last) {
    for (int at = first; at < last; ++at) {
      const std::string title = (at % 4 == 0 ? "green tea " : "steel pan ") + std::to_string(at);
      engine.put_item({.item = ("i" + std::to_string(at)).c_str(), .title = title.c_str()});
    }
  };
  describe(0, 19);
  EXPECT_THAT(maintain(), IsEmpty());
  describe(19, 20);
  EXPECT_THAT(maintain(), ElementsAre("fit auto"));
  EXPECT_THAT(engine.recommend({{"similar_to", "i0"}, {"k", 4}}),
              testing::UnorderedElementsAre("i4", "i8", "i12", "i16"));
  describe(0, 40);
  EXPECT_THAT(maintain(), IsEmpty());
  describe(40, 41);
  EXPECT_THAT(maintain(), ElementsAre("fit auto"));
}

TEST_F(Maintain, WithNothingDueItWritesNothingAndNeedsNoWriteAccess) {
  add_events(990);
  const std::string before = database_bytes(path);
  EXPECT_THAT(maintain(), IsEmpty());
  EXPECT_EQ(database_bytes(path), before);
  EXPECT_THAT(call(footpath_maintain, Engine(path, {{"read_only", true}}).get(), nullptr, nullptr)
                  .at("done"),
              IsEmpty());
}

TEST_F(Maintain, ItFitsAutoOnceThereIsEnoughAndNotAgain) {
  add_events(1000);
  EXPECT_THAT(maintain(), ElementsAre("fit auto"));
  EXPECT_THAT(maintain(), IsEmpty());
}

TEST_F(Maintain, ItUpdatesAtATenthMoreAndFitsInFullAtTwice) {
  add_events(2000);
  engine.train("pino");
  add_events(190);
  EXPECT_THAT(maintain(), IsEmpty());
  add_events(10);
  EXPECT_THAT(maintain(), ElementsAre("update pino"));
  add_events(1700);
  EXPECT_THAT(maintain(), ElementsAre("update pino"));
  add_events(100);
  EXPECT_THAT(maintain(), ElementsAre("fit pino"));
  add_events(100, noon + 25 * hour);
  EXPECT_THAT(maintain(), ElementsAre("update pino"));
}

TEST_F(Maintain, AModelKeepsItsSettingsAndItsPlace) {
  add_events(100);
  engine.train("pino", {{"rank", "mean"}}, {{"as", "mine"}});
  add_events(100);
  engine.train("transitions");
  EXPECT_THAT(maintain(), ElementsAre("fit mine"));
  EXPECT_EQ(models().at(0)["settings"]["rank"], "mean");
  EXPECT_EQ(models().at(1)["name"], "transitions");
}

TEST_F(Maintain, AChangeOfSettingsReachesTheModelsWithNoNewEvent) {
  engine.view("u", {"a", "b"}, noon);
  engine.view("u", {"c"}, noon + 2 * hour);
  engine.train("transitions");
  const Json query{{"session", {"b"}}, {"fallback", false}};
  EXPECT_THAT(engine.recommend(query), Not(Contains("c")));
  engine.configure({{"session_gap", 180}});
  EXPECT_THAT(maintain(), ElementsAre("fit transitions"));
  EXPECT_THAT(engine.recommend(query), Contains("c"));
  engine.configure({{"session_gap", 180}});
  EXPECT_THAT(maintain(), IsEmpty());
}

TEST_F(Maintain, ItFitsEachModelOfVersion1Once) {
  const std::string old = folder / "old.db";
  std::filesystem::copy_file(TEST_SOURCE_DIR "/fixture/v1.db", old);
  engine = Engine(old);
  Names fits;
  for (const Json& model : models()) fits.push_back("fit " + model.at("name").get<std::string>());
  ASSERT_THAT(fits, Not(IsEmpty()));
  EXPECT_THAT(maintain(), testing::IsSupersetOf(fits));
  EXPECT_THAT(maintain(), IsEmpty());
}

TEST_F(Maintain, ImportedEventsCountToo) {
  std::string rows = "user,item\n";
  for (int row = 0; row < 1000; ++row)
    rows += std::to_string(row / 5) + ",i" + std::to_string(row % 7) + "\n";
  engine.train("pino");
  engine.import({folder.write("events.csv", rows)});
  EXPECT_THAT(maintain(), ElementsAre("fit pino"));
  EXPECT_THAT(maintain(), IsEmpty());
}

TEST_F(Maintain, AModelFittedInShardsIsNotFittedAgainButItsTailIsStored) {
  add_events(100);
  engine.train("popular");
  const Sql sql(path);
  sql("UPDATE models SET report = json_set(report, '$.shards', 2)");
  add_events(1100);
  EXPECT_THAT(maintain(), ElementsAre("checkpoint popular"));
  EXPECT_THAT(maintain(), IsEmpty());
}

TEST_F(Maintain, AnUntrainedModelIsKeptUpOnceItHasACheckpoint) {
  add_events(2500);
  EXPECT_THAT(engine.recommend({{"model", "trending"}}), Not(IsEmpty()));
  add_events(1100);
  EXPECT_THAT(maintain(), ElementsAre("fit auto", "checkpoint trending"));
}

TEST_F(Maintain, OldEventsGatherForAnHourBeforeTheyExpire) {
  const std::int64_t limit = footpath::clock_time() - 24 * hour;
  engine.configure({{"retention_days", 1}});
  add_events(10, limit + hour);
  add_events(10, limit - 30 * minute);
  EXPECT_THAT(maintain(), IsEmpty());
  add_events(10, limit - 2 * hour);
  EXPECT_THAT(maintain(), ElementsAre("expire", "erase"));
  EXPECT_EQ(engine.stats()["events"], 10);
  const std::string before = database_bytes(path);
  EXPECT_THAT(maintain(), IsEmpty());
  EXPECT_EQ(database_bytes(path), before);
}

TEST_F(Maintain, ErasedEventsDoNotCountTowardsAFirstFit) {
  add_events(1000);
  engine.forget({"u0"});
  EXPECT_THAT(maintain(), IsEmpty());
}

TEST_F(Maintain, ItGivesBackFreeSpace) {
  const std::string text(4 << 20, 'x');
  engine.put_item({.item = "tome", .text = text.c_str()});
  engine.put_item({.item = "tome", .text = ""});
  EXPECT_THAT(maintain(), ElementsAre("shrink"));
  EXPECT_LT(database_bytes(path).size(), 1U << 20);
}

TEST_F(Maintain, ItDoesNotWaitForAnotherThatIsAtWork) {
  add_events(1000);
  const footpath::FileLock other(path + "-maintain", [] {});
  EXPECT_THAT(maintain(), IsEmpty());
}

TEST_F(Maintain, AFirstFitGivesWayToAModelTrainedMeanwhile) {
  add_events(1000);
  const auto train_once = [](void* path, const char* stage, std::uint64_t, std::uint64_t) {
    const Engine other(*static_cast<std::string*>(path));
    const bool is_fitting = std::string_view(stage) != "fitting auto";
    if (is_fitting && call(footpath_models, other.get()).at("models").empty()) other.train("pino");
    return 0;
  };
  EXPECT_THAT(call(footpath_maintain, engine.get(), train_once, &path).at("done"), IsEmpty());
  EXPECT_EQ(models().size(), 1U);
}

}  // namespace
}  // namespace test
