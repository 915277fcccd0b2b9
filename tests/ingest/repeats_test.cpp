// Importing again adds only what is new.
#include <random>

#include "ingest/importing.hpp"
#include "ingest/packing.hpp"

namespace test {
namespace {

using Repeats = WithSite;

TEST_F(Repeats, OfTheSameContentAddNothingUnderAnyNameOrCompression) {
  const std::string log = numbered_log(0, 20);
  const Json first = engine.import({folder.write("a", log), folder.write("a.1", log)});
  EXPECT_EQ(first["events"], 20);
  for (const std::string& again : {log, compressed(log), packed({{"a.2", log}}, "zip")}) {
    const Json report = import(again);
    EXPECT_EQ(report["events"], 0);
    EXPECT_EQ(report["already_imported"], 20);
    EXPECT_THAT(report["warnings"], IsEmpty());
  }
}

TEST_F(Repeats, KeepEqualLinesSinceTheyCanBeReal) {
  const std::string line = combined({});
  EXPECT_EQ(import(line + line)["events"], 2);
  EXPECT_EQ(import(line + line + line)["events"], 1);
}

TEST_F(Repeats, FollowALogThatGrowsAndIsRotated) {
  import(long_log(1100));
  const Json report = engine.import({folder.write("access.log", numbered_log(5000, 5010)),
                                     folder.write("access.log.1.gz", compressed(long_log()))});
  EXPECT_EQ(report["events"], 10 + long_log_lines - 1100);
  EXPECT_EQ(report["already_imported"], 1100);
  EXPECT_THAT(report["warnings"], IsEmpty());
  EXPECT_EQ(import(long_log(1300))["events"], 0);
}

// Copies of a file taken at any byte, in any order, add up to the file.
TEST_F(Repeats, OfCopiesCutAnywhereInAnyOrderGiveEachEventOnce) {
  std::string table = "user,item,time\r\n";
  std::string objects;
  std::string iis = "#Software: IIS\n#Fields: date time c-ip cs-uri-stem sc-status time-taken\n";
  for (int i = 10; i < 22; ++i) {
    table += fmt::format("u,/p{0},2024-03-05T00:00:{0}\r\n", i);
    objects += fmt::format(R"({{"user":"u","item":"/p{0}","time":17095968{0}}})", i) + '\n';
    iis += fmt::format("2024-03-05 00:00:{0} 192.0.2.1 /p{0} 200 15\n", i);
  }
  Names expected;
  for (int i = 10; i < 22; ++i) expected.push_back(fmt::format("2024-03-05T00:00:{0}Z /p{0}", i));
  std::mt19937 random(1);
  for (const std::string& whole : {numbered_log(10, 22), table, objects, iis}) {
    for (const bool growing : {true, false, false}) {
      std::vector<std::size_t> sizes{whole.size(), whole.size() - 1};
      while (sizes.size() < 12) sizes.push_back(whole.size() - random() % (whole.size() * 2 / 3));
      std::ranges::shuffle(sizes, random);
      if (growing) std::ranges::sort(sizes);
      const Site site;
      for (const std::size_t size : sizes) site.import(whole.substr(0, size));
      EXPECT_EQ(site.events({"time", "item"}), expected) << testing::PrintToString(sizes) << whole;
    }
  }
}

TEST_F(Repeats, ReadALineAgainThatWasCutBeforeItsUserAgent) {
  const std::string log = log_of({"/a"}) + combined({.url = "/b", .agent = "Googlebot"});
  EXPECT_EQ(import(log.substr(0, log.rfind(" \"-\"")))["skipped"]["malformed"], 1);
  EXPECT_EQ(import(log)["skipped"]["robot"], 1);
  EXPECT_THAT(items(), ElementsAre("/a"));
}

TEST_F(Repeats, WarnOfAnIdThatTurnsOutToHaveBeenCut) {
  import("user,item\nu,a\nu,b");
  EXPECT_THAT(import("user,item\nu,a\nu,b\nu,sku-1")["warnings"], IsEmpty());
  EXPECT_THAT(import("user,item\nu,a\nu,b\nu,sku-12\nu,c\n")["warnings"].dump(),
              HasSubstr("line 4 was imported while it was cut short"));
}

TEST_F(Repeats, TellApartFilesThatShareAHeader) {
  for (const char* rows : {"u,a\nu,b\n", "u,c", "u,a\nu,d\n"}) {
    EXPECT_THAT(import(std::string("user,item\n") + rows)["warnings"], IsEmpty());
  }
  EXPECT_THAT(items(), ElementsAre("a", "b", "c", "a", "d"));
}

TEST_F(Repeats, WarnOfAFileWithoutTimesThatWasEditedInTheMiddle) {
  const std::string start = "user,item\nu,a\nu,b\nu,c\nu,d\nu,e\nu,f\n";
  import(start + "u,g\nu,h\n");
  const Json report = import(start + "u,x\nu,h\n");
  EXPECT_EQ(report["events"], 8);
  EXPECT_THAT(report["warnings"].dump(), HasSubstr("now count twice"));
}

TEST_F(Repeats, FollowAJsonArrayThatGrows) {
  const std::string first = "[\n  {\n    \"user\": \"u\",\n    \"item\": \"a\"\n  }";
  import(first + "\n]\n");
  import(first + ",\n  {\"user\": \"u\", \"item\": \"b\"}\n]\n");
  EXPECT_THAT(items(), ElementsAre("a", "b"));
}

TEST_F(Repeats, BringNoForgottenVisitorBack) {
  import(log_of({"/a"}));
  engine.forget(events({"user"}));
  import(log_of({"/a"}));
  EXPECT_EQ(count(), 0);
}

TEST_F(Repeats, MayKeepMoreOfAFileThatGaveNothing) {
  EXPECT_EQ(import(log_of({"/a"}), with_settings({{"only_paths", "/docs"}}))["events"], 0);
  EXPECT_EQ(import(log_of({"/a"}), with_settings({{"only_paths", nullptr}}))["events"], 1);
}

TEST_F(Repeats, OfAnExportGiveTheSameEventsAndSessions) {
  import(numbered_log(0, 20) + numbered_log(4000, 4010) +
         combined({.url = "/caf%C3%A9?q=\\\"", .second = 5000, .referrer = "/p1"}));
  import(R"({"user": "007", "item": " a\n\"b\"", "time": 1709634660123, "type": "like"}
{"user": "007", "item": "b", "time": 1709634660123, "weight": 0.1, "bytes": 7}
{"user": "007", "session": "s", "text": "solar power", "time": "1969-07-20T20:17:40Z"}
{"session": "s", "item": "b", "time": 0})");
  import("user,item\n007,z\nu2,y\n007,x\n");
  const std::string text = engine.export_text();
  EXPECT_THAT(text, HasSubstr(R"("came_from":"/p1")"));

  const Site copy;
  EXPECT_EQ(copy.import(text)["events"], 31 + 4 + 3);
  EXPECT_THAT(copy.engine.exported(), testing::UnorderedElementsAreArray(engine.exported()));
  EXPECT_EQ(copy.engine.exported({{"user", "007"}}), engine.exported({{"user", "007"}}));
  EXPECT_EQ(copy.engine.stats(), engine.stats());
}

}  // namespace
}  // namespace test
