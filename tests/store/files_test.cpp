
#include "store/schema.hpp"
#include "support/engine.hpp"
#include "support/sql.hpp"

namespace test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

struct Files : WithEngine {
  Files() {
    engine.view("u", {"a", "b"});
    engine.train("pino");
  }

  static void expect_refused_untouched(const std::string& file, const std::string& code) {
    const std::string bytes = read_file(file);
    EXPECT_THAT(failure_of([&] { const Engine refused(file); }),
                AllOf(StartsWith(code), HasSubstr(file)));
    EXPECT_TRUE(read_file(file) == bytes);
    EXPECT_FALSE(std::filesystem::exists(file + "-wal"));
  }
};

TEST_F(Files, ThatAreNotOursAreRefusedUntouched) {
  expect_refused_untouched(folder.write("access.log", "a log, given in the wrong place\n"),
                           "not_a_database");
  Sql(folder / "other.db")("CREATE TABLE notes (text)");
  expect_refused_untouched(folder / "other.db", "not_a_database");
}

TEST_F(Files, FromANewerVersionAreRefusedUntouched) {
  engine.close();
  Sql(path, nullptr)("PRAGMA user_version = 1000");
  expect_refused_untouched(path, "too_new");
}

TEST_F(Files, ThatAreMissingAreCreatedOnlyIfAsked) {
  EXPECT_THAT(failure_of([&] { Engine(folder / "typo.db", {{"create", false}}); }),
              StartsWith("not_found"));
  EXPECT_FALSE(std::filesystem::exists(folder / "typo.db"));
}

TEST_F(Files, MigrateInOneStepOrNotAtAll) {
  namespace store = footpath::store;
  engine.close();
  const auto migrate = [&](store::Migration last) {
    std::vector steps(store::migrations().begin(), store::migrations().end());
    steps.push_back([](store::Connection& db) { db.run_script("CREATE TABLE added (value)"); });
    steps.push_back(last);
    store::Connection db(path, store::Connection::Access::write, {});
    store::prepare_schema(db, false, steps);
  };
  EXPECT_THROW(migrate([](store::Connection&) { throw std::runtime_error("cut short"); }),
               std::runtime_error);
  EXPECT_EQ(Engine(path).stats()["events"], 2);
  migrate([](store::Connection& db) {
    db.run_script("INSERT INTO added SELECT count(*) FROM events");
  });
  EXPECT_EQ(Sql(path)("SELECT * FROM added; PRAGMA user_version"),
            "2|" + std::to_string(store::migrations().size() + 2) + "|");
}

TEST_F(Files, ShowTheirEventsToPlainSql) {
  engine.observe({.bytes = 9,
                  .session = "s",
                  .item = "c",
                  .type = "like",
                  .text = "words",
                  .time = 500'000'000'000,
                  .weight = 2.5});
  EXPECT_EQ(Sql(path, nullptr)("SELECT * FROM events ORDER BY time LIMIT 2"),
            "|s|c|500000000000|like|2.5|9|words|||u||a|1700000000000|view||||||");
}

TEST_F(Files, OpenedReadOnlyAnswerAndRefuseChanges) {
  const Engine reader(path, {{"read_only", true}});
  EXPECT_THAT(failure_of([&] { reader.view("v", {"a"}); }), StartsWith("read_only"));
  EXPECT_THAT(failure_of([&] { reader.train("pino"); }), StartsWith("read_only"));
  EXPECT_THAT(failure_of([&] { reader.import({folder.write("e.csv", "user,item\nv,a\n")}); }),
              StartsWith("read_only"));
  EXPECT_EQ(reader.recommend({{"session", {"a"}}}), Names{"b"});
}

TEST_F(Files, LockedTooLongGiveBusyAndStillAnswer) {
  const Engine impatient(path, {{"busy_timeout", 0.02}});
  const Sql holder(path, nullptr);
  holder("BEGIN IMMEDIATE");
  EXPECT_THAT(failure_of([&] { impatient.view("v", {"a"}); }),
              AllOf(StartsWith("busy"), HasSubstr("busy_timeout")));
  EXPECT_EQ(impatient.recommend({{"session", {"a"}}}), Names{"b"});
  holder("ROLLBACK");
  impatient.view("v", {"a"});
  EXPECT_EQ(engine.stats()["events"], 3);
}

TEST_F(Files, WithADamagedModelSaySoUntilItIsTrainedAgain) {
  for (const std::string damage :
       {"UPDATE part_chunks SET bytes = zeroblob(length(bytes))", "DELETE FROM part_chunks"}) {
    for (const std::string part : {"model", "items"}) {
      Sql{path}((damage + " WHERE part IN (SELECT part FROM model_parts WHERE name = '")
                    .append(part)
                    .append("')"));
      const Engine reopened(path);
      EXPECT_THAT(failure_of([&] { return reopened.answer({{"session", {"a"}}}); }),
                  AllOf(StartsWith("damaged"), HasSubstr("train it again")))
          << damage << part;
      EXPECT_EQ(reopened.exported().size(), 2U);
      reopened.train("pino", {}, {{"update", true}});
      EXPECT_EQ(reopened.recommend({{"session", {"a"}}}), Names{"b"});
    }
  }
}

}  // namespace
}  // namespace test
