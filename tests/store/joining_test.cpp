// What the looks at a growing file leave in the database.
#include <map>

#include "ingest/importing.hpp"
#include "support/sql.hpp"

namespace test {
namespace {

struct Joining : WithSite {
  Json follow(std::string_view content) const { return import(content, {{"growing", true}}); }
  [[nodiscard]] std::string import_rows() const {
    return Sql(folder / "site.db")("SELECT count(*) FROM imports");
  }
};

TEST_F(Joining, LooksLeaveNoRowAndAnotherEngineFollowsEach) {
  const Json options = with_settings({{"min_page_visitors", 1}, {"machine_run", 0}});
  engine.configure(options["settings"]);
  const Engine reader(folder / "site.db");
  const Json query{{"model", "popular"}, {"k", 50}, {"exclude", {"/live"}}};
  const Json first = follow(numbered_log(0, 2));
  for (int lines = 5; lines <= 110; lines += 15) {
    follow(numbered_log(0, lines));
    engine.observe({.user = "live", .item = "/live"});
    Site whole;
    whole.import(numbered_log(0, lines), options);
    const auto scores = [&](const Engine& one) {
      std::map<std::string, double> all;
      const Json answer = one.answer(query);
      for (const Json& hit : answer.at("items")) all[hit.at("item")] = hit.at("score");
      return all;
    };
    EXPECT_EQ(scores(reader), scores(whole.engine)) << lines;
  }
  EXPECT_EQ(import_rows(), "1|");
  EXPECT_EQ(engine.undo(first["import"])["events"], 110);
  EXPECT_EQ(count(), 8);
}

TEST_F(Joining, ALargeLookIsPartOfTheSameImport) {
  std::string rows = "user,item,time\nfirst,a,1700000000\n";
  const Json first = follow(rows);
  for (int user = 0; user < 5000; ++user) rows += fmt::format("u{},a,1700000001\n", user);
  EXPECT_EQ(follow(rows)["import"], first["import"]);
  EXPECT_EQ(follow(rows + "last,b,1700000002\n")["import"], first["import"]);
  EXPECT_EQ(import_rows(), "2|");
  EXPECT_EQ(engine.imports().size(), 1U);
  EXPECT_EQ(engine.undo(first["import"])["events"], 5002);
}

}  // namespace
}  // namespace test
