// A file that is read again and again while it is being written.
#include "ingest/importing.hpp"
#include "support/sql.hpp"

namespace test {
namespace {

struct Growing : WithSite {
  Json follow(std::string_view content) const { return import(content, {{"growing", true}}); }
};

TEST_F(Growing, GivesWhatOneImportWouldWhereverTheFileWasCut) {
  const std::string start = numbered_log(0, 1);
  const std::string log = start + numbered_log(1, 5) + numbered_log(4, 6) + numbered_log(4, 5);
  for (std::size_t size = start.size(); size < log.size(); size += 13) follow(log.substr(0, size));
  follow(log);
  const Site whole;
  whole.import(log);
  EXPECT_EQ(count(), 8);
  EXPECT_EQ(events({"time", "item", "bytes"}), whole.events({"time", "item", "bytes"}));
  EXPECT_EQ(count("users"), whole.count("users"));
  EXPECT_EQ(import(log)["already_imported"], 8);
}

TEST_F(Growing, StaysOneImportWhichCanBeUndone) {
  const Json first = follow(numbered_log(0, 2));
  for (int lines = 3; lines <= 10; ++lines)
    EXPECT_EQ(follow(numbered_log(0, lines))["import"], first["import"]);
  EXPECT_EQ(follow(numbered_log(0, 10))["import"], nullptr);
  ASSERT_EQ(engine.imports().size(), 1);
  EXPECT_EQ(engine.imports()[0]["events"], 10);
  EXPECT_EQ(Sql(folder / "site.db")("SELECT count(*) FROM ledger; SELECT count(*) FROM sources"),
            "1|1|");
  EXPECT_EQ(engine.undo(first["import"])["events"], 10);
  EXPECT_EQ(follow(numbered_log(0, 10))["events"], 10);
}

TEST_F(Growing, KeepsWhatItSharesWithAnotherImportWhenThatIsUndone) {
  const Json other = import(numbered_log(2, 6));
  for (int lines = 1; lines <= 4; ++lines) follow(numbered_log(0, lines));
  EXPECT_EQ(count(), 6);
  engine.undo(other["import"]);
  EXPECT_THAT(items(), ElementsAre("/p0", "/p1", "/p2", "/p3"));
}

TEST_F(Growing, IsToldFromAnotherFileWithTheSameStart) {
  const std::string start = numbered_log(0, 2);
  follow(start);
  import(start + numbered_log(5, 6));
  follow(numbered_log(0, 4));
  EXPECT_EQ(import(start + numbered_log(5, 6) + numbered_log(3, 4))["events"], 0);
  EXPECT_EQ(follow(numbered_log(0, 3))["events"], 0);
  EXPECT_EQ(count(), 5);
}

}  // namespace
}  // namespace test
