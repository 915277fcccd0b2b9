// The report through the C API. test_page.py reads it in a browser.
#include <filesystem>
#include <set>

#include "support/engine.hpp"
#include "support/sql.hpp"

namespace {

using test::Json;
using testing::HasSubstr;
using testing::Not;

struct Report : test::WithEngine {
  void read_together(const test::Names& pages) {
    for (int reader = 0; reader < 12; ++reader) engine.view("u" + std::to_string(users++), pages);
    engine.train("pagegather");
  }

  // Gives the summary, and leaves the page in `html`.
  Json write(const Json& options = {}, footpath_progress progress = nullptr) {
    const auto sink = [](void* self, const char* data, size_t size) {
      static_cast<Report*>(self)->html.append(data, size);
      return static_cast<Report*>(self)->sink_status;
    };
    html.clear();
    return test::call(footpath_report, engine.get(), options.dump().c_str(), +sink, progress, this);
  }

  std::string refusal(const Json& options, footpath_progress progress = nullptr) {
    return test::failure_of([&] { write(options, progress); });
  }

  [[nodiscard]] Json section(const char* name) const {
    const std::size_t start = html.find('{', html.find("application/json"));
    return Json::parse(html.substr(start, html.find("</script>", start) - start)).at(name);
  }

  [[nodiscard]] std::set<std::string> index_files() const {
    std::set<std::string> names;
    for (const auto& file : std::filesystem::directory_iterator(index)) {
      names.insert(file.path().filename());
    }
    return names;
  }

  std::string index = folder / "public";
  Json with_index{{"index_pages", index}};
  std::string html;
  int sink_status = 0;
  int users = 0;
};

TEST_F(Report, OfAnEmptyDatabaseSaysWhatWouldFillIt) {
  const Json summary = write();
  EXPECT_EQ(summary["bytes"], html.size());
  EXPECT_EQ(summary["missing"]["traffic"]["command"], "footpath import DB FILE");
  EXPECT_EQ(summary["missing"]["index_pages"]["command"], "footpath train DB --model pagegather");
}

TEST_F(Report, IsTheSameEachTimeAndFromAReadOnlyDatabase) {
  read_together({"/a", "/b", "/c"});
  engine.train("interest");
  write({{"users", {"u1"}}});
  const std::string first = html;
  engine = test::Engine(path, {{"read_only", true}, {"threads", 1}});
  write({{"users", {"u1"}}});
  EXPECT_TRUE(html == first);
}

TEST_F(Report, NamesNoHiddenPageAndInventsNoStepAroundIt) {
  read_together({"/a", "/secret", "/c"});
  engine.put_item({.visibility = FOOTPATH_HIDDEN, .item = "/secret"});
  write({{"users", {"u1"}}});
  EXPECT_EQ(section("paths")["rows"], Json::parse("[[1, 0, 12], [0, 2, 12]]"));
  EXPECT_EQ(html.find("/secret"), std::string::npos);
}

TEST_F(Report, ChartsAnySpanOfTimeInFewPoints) {
  engine.view("early", {"/a"}, -60'000'000'000'000);
  engine.view("late", {"/a", "/b"}, 250'000'000'000'000);
  write();
  const std::vector<int> events = section("traffic")["over_time"]["events"];
  EXPECT_LE(events.size(), 201U);
  EXPECT_EQ(events.front(), 1);
  EXPECT_EQ(events.back(), 2);
}

TEST_F(Report, ComparesEveryPluginIfAsked) {
  read_together({"/a", "/b", "/c"});
  write({{"compare", "all"}});
  EXPECT_THAT(section("comparison").dump(), HasSubstr("markov"));
  write();
  EXPECT_THAT(section("comparison").dump(), Not(HasSubstr("markov")));
}

TEST_F(Report, ComparesAModelOnTheEventTypesThatItWasTrainedOn) {
  for (int user = 0; user < 40; ++user) {
    engine.view("u" + std::to_string(user), {"/a", "/b", "/c"},
                1'700'000'000'000 + (user * 60'000));
  }
  engine.import({folder.write("bought.csv", "user,item,type,time\nv,/z,purchase,2001-01-01\n")});
  engine.train("markov");
  write();
  EXPECT_GT(section("comparison")["rows"][0]["mrr"][0], 0.9);
  test::call(footpath_train, engine.get(), R"({"model": "markov", "types": ["purchase"]})", nullptr,
             nullptr);
  write();
  EXPECT_LT(section("comparison")["rows"][0]["mrr"][0], 0.7);
}

TEST_F(Report, GoesOnWithoutAModelWhosePluginIsGone) {
  read_together({"/a", "/b", "/c"});
  const test::Sql sql(path);
  sql("UPDATE models SET plugin = 'gone'");
  engine = test::Engine(path);
  const Json summary = write();
  EXPECT_THAT(summary["missing"]["recommendations"]["reason"], HasSubstr("gone"));
  EXPECT_THAT(summary["warnings"].dump(), HasSubstr("gone"));
  EXPECT_EQ(section("traffic")["events"], 36);
}

TEST_F(Report, RefusesWrongOptionsBeforeItSendsAnything) {
  engine.train("popular");
  EXPECT_THAT(refusal({{"model", "absent"}}), HasSubstr("not_found"));
  EXPECT_THAT(refusal({{"site", "javascript:void(0)//"}}), HasSubstr("https://"));
  EXPECT_THAT(refusal({{"users", test::Names(21, "u")}}), HasSubstr("at most 20"));
  EXPECT_THAT(refusal(with_index), HasSubstr("--model pagegather"));
  EXPECT_EQ(html, "");
}

TEST_F(Report, WritesNoIndexPageIfCancelled) {
  read_together({"/a", "/b", "/c"});
  const auto when_recommending = [](void*, const char* stage, uint64_t, uint64_t) {
    return std::string_view(stage) == "recommending" ? 1 : 0;
  };
  EXPECT_THAT(refusal(with_index, when_recommending), HasSubstr("cancelled"));
  sink_status = 1;
  EXPECT_THAT(refusal(with_index), HasSubstr("cancelled"));
  EXPECT_FALSE(std::filesystem::exists(index));
}

TEST_F(Report, IndexPagesLinkToEachPageAsAServerKnowsIt) {
  read_together({"/d/c#/a b", "/d/caf%E9", "/d/é?q=a%26b&n=1", "/d/100%"});
  EXPECT_EQ(write(with_index)["index_pages"], 1);
  const std::string page = test::read_file(index + "/related-0.html");
  EXPECT_THAT(page, HasSubstr("<title>/d/</title>"));
  for (const std::string link :
       {"/d/c%23/a%20b", "/d/caf%E9", "/d/%C3%A9?q=a%26b&#38;n=1", "/d/100%25"}) {
    EXPECT_THAT(page, HasSubstr("href=\"" + link + '"'));
  }
}

TEST_F(Report, IndexPagesOfOneFolderOrTitleHaveHeadingsOfTheirOwn) {
  read_together({"/d/a", "/d/b", "/d/c"});
  read_together({"/d/x", "/d/y", "/d/z"});
  for (const char* item : {"/e/a", "/e/b", "/f/a", "/f/b"}) {
    engine.put_item({.item = item, .title = "Same"});
  }
  read_together({"/e/a", "/e/b"});
  read_together({"/f/a", "/f/b"});
  write();
  std::set<std::string> headings;
  for (const Json& row : Json(section("index_pages")["rows"])) headings.insert(row["title"]);
  EXPECT_THAT(headings, testing::ElementsAre("/d/a", "/d/x", testing::StartsWith("Same ("),
                                             testing::StartsWith("Same (")));
}

TEST_F(Report, IndexPagesReplaceTheirOwnFilesAndNoOthers) {
  read_together({"/a", "/b", "/c"});
  read_together({"/x", "/y", "/z"});
  write(with_index);
  folder.write("public/index.html", "mine");
  folder.write("public/related-7.html", "mine too");
  engine.train("pagegather", {{"window", 3}});
  write(with_index);
  EXPECT_THAT(index_files(), testing::ElementsAre("index.html", "related-0.html", "related-7.html",
                                                  "related.html"));

  folder.write("public/related.html", "now mine");
  EXPECT_THAT(refusal(with_index), HasSubstr("related.html was not written by a report"));
  EXPECT_EQ(test::read_file(index + "/related.html"), "now mine");
  EXPECT_THAT(refusal({{"index_pages", path}}), HasSubstr("Not a directory"));
}

}  // namespace
