// Event files, as people and their programs save them.
#include "ingest/importing.hpp"

namespace test {
namespace {

using EventFiles = WithSite;

std::string as_utf16(std::u16string_view text) {
  return {reinterpret_cast<const char*>(text.data()), text.size() * 2};
}

TEST(SavedForms, AllGiveTheSameEvents) {
  // NOLINTBEGIN(bugprone-suspicious-missing-comma)
  const Names forms{
      "user,item,time\n007,café,1709632800\nu2,b,1709632860",
      "\xEF\xBB\xBFsep=;\r\nOrders;;\r\n;;\r\nUser ID;Item ID;Timestamp;\r\n007;café;05.03.2024 "
      "10:00;\r\n;;\r\nu2;b;05.03.2024 10:01;\r\n\x1A",
      "user,item,time\r007,café,1709632800\ru2,b,1709632860\r",
      "user,item,time\n=\"007\",\"=\"\"café\"\"\",1709632800\nu2,b,1709632860\n",
      as_utf16(u"\uFEFFuser\titem\ttime\r\n007\tcafé\t1709632800\r\nu2\tb\t1709632860\r\n"),
      "User item list\nExported March 2024\nuser item time\n007 café 1709632800\nu2 b "
      "1709632860\n\n2 rows selected.\n",
      "user  item  time\r\n----  ----  ----\r\n 007  café  \"2024-03-05 10:00\" \r\n  u2  b     "
      "1709632860\r\n",
      "user::item::time\n007::\"café\"::1709632800\nu2::b::1709632860\n",
      "user, item, time\n007, \"café\", 1709632800\nu2 , b , 1709632860\n",
      ",note,item,date,time,user\n0,\"two\n\"\"lines\"\"\",café,2024-03-05,10:00 "
      "AM,007\n1,,b,2024-03-05,10:01 AM,u2\n",
      "user,item,time\n007,café,1709632800\n\xEF\xBB\xBFuser,item,time\nu2,b,1709632860\n",
      " user | item | time\n------+------+-----\n 007  | café | 1709632800\n u2   | b    | "
      "1709632860\n(2 rows)\n",
      "```\n| user | item | time |\n|:--|--|--:|\n| 007 | café | 1709632800 |\n| u2 | b | "
      "1709632860 |\n```\n",
      R"([{"user":"007","item":"caf\u00e9","time":1709632800},{"user":"u2","item":"b","time":1709632860,"weight":NaN}])",
      "[\r\n {\r\n  \"user\": \"007\",\r\n  \"item\": \"café\", \"note\": [\"}\\\"\", {}],\r\n  "
      "\"time\": 1709632800\r\n },\r\n"
      " {\"user\": \"u2\", \"item\": \"b\", \"time\": 1709632860}\r\n]",
      "{\n \"user\": \"007\", \"item\": \"café\", \"time\": 1709632800\n}\n{\n \"user\": \"u2\", "
      "\"item\": \"b\", \"time\": 1709632860\n}\n"};
  // NOLINTEND(bugprone-suspicious-missing-comma)
  for (const std::string& form : forms) {
    SCOPED_TRACE(form);
    const Site site;
    EXPECT_EQ(site.import(form)["lines"], 2);
    EXPECT_THAT(site.events(),
                ElementsAre("2024-03-05T10:00:00Z 007 café", "2024-03-05T10:01:00Z u2 b"));
  }
}

TEST_F(EventFiles, MaySpellATimeInManyWays) {
  const Names spellings{"2024-03-15T22:30:00Z",
                        "2024-03-15 23:30:00+01",
                        "2024/3/15 22:30",
                        "20240315T223000Z",
                        "3/15/2024 10:30:00 PM",
                        "3/15/24 10:30\u202Fpm",
                        "15.03.2024 22:30",
                        "15-Mar-24 22:30",
                        "March 15th, 2024 at 10:30 p.m.",
                        "Fri, 15 Mar 2024 17:30:00 -0500",
                        "Fri Mar 15 22:30:00 UTC 2024",
                        "Sat Mar 16 2024 04:00:00 GMT+0530 (India)",
                        "2024年3月15日 22:30",
                        "1710541800",
                        "1710541800.0",
                        "1710541800000",
                        "1710541800000000",
                        "1710541800000000000",
                        "1,710,541,800",
                        "1.7105418e+09"};
  std::string file = "user;item;time\n";
  Names expected;
  for (const std::string& time : spellings) {
    file += fmt::format("u;{0};{0}\n", time);
    expected.push_back(time + " 2024-03-15T22:30:00Z");
  }
  import(file);
  EXPECT_EQ(events({"item", "time"}), expected);
}

TEST_F(EventFiles, AskWhatAnAmbiguousTimeMeans) {
  const std::string slashes = "user,item,time\nu,a,01/02/2024\n";
  EXPECT_THAT(refusal(slashes), AllOf(HasSubstr("01/02/2024"), HasSubstr("--time-format")));
  import(slashes, {{"time_format", "month_first"}});
  import("user,item,time\nu,b,01/02/2024\nu,c,13/02/2024\n");
  const std::string serial = "user,item,time\nu,d,45356.4375\n";
  EXPECT_THAT(refusal(serial), HasSubstr("spreadsheet"));
  import(serial, {{"time_format", "spreadsheet"}});
  EXPECT_THAT(events({"time"}), ElementsAre("2024-01-02T00:00:00Z", "2024-02-01T00:00:00Z",
                                            "2024-02-13T00:00:00Z", "2024-03-05T10:30:00Z"));
}

TEST_F(EventFiles, AskWhereAShortYearStands) {
  const std::string file = "user,item,time\nu,a,24-03-15 10:00\n";
  EXPECT_THAT(refusal(file), HasSubstr("year_first"));
  import(file, {{"time_format", "year_first"}});
  EXPECT_THAT(events({"time"}), ElementsAre("2024-03-15T10:00:00Z"));
}

TEST_F(EventFiles, ThatBeginWithALongNewYearsDayAskForTheOrderOfTheirDates) {
  std::string file = "user,item,time,note\n";
  for (int i = 0; i < 500; ++i) file += "u,a,01/01/2024," + std::string(5000, 'x') + '\n';
  file += "u,b,01/02/2024,\n";
  EXPECT_THAT(refusal(file), HasSubstr("day_first or month_first"));
  EXPECT_EQ(import(file, {{"time_format", "day_first"}})["events"], 501);
}

TEST_F(EventFiles, JoinADateToATimeOfDayInAnyForm) {
  import(
      "user,item,date,time\nu,a,2024-03-05,100000\nu,b,2024-03-05,10.00\nu,c,2024-03-05,10 AM\n"
      "u,d,2024-03-05,10.00.00\nu,e,2024-03-05 00:00:00,10:00\nu,f,2024-03-05,1709632800\n");
  EXPECT_EQ(events({"time"}), Names(6, "2024-03-05T10:00:00Z"));
  const std::string durations = "user,item,date,time\nu,g,2024-03-05 11:00,35\n";
  EXPECT_THAT(refusal(durations), HasSubstr("--columns time="));
  import(durations, {{"columns", "time="}});
  EXPECT_EQ(events({"time"}).back(), "2024-03-05T11:00:00Z");
}

TEST_F(EventFiles, WhoseTimesCannotBeReadShowOne) {
  EXPECT_THAT(refusal("user,item,time\nu,a,2024-03-05 10:00 CST\n"), HasSubstr("10:00 CST"));
}

TEST_F(EventFiles, DoNotLoseTimesThatGoByAnotherName) {
  const std::string file = "user,item,ordered\nu,a,2024-03-05 10:00\n";
  EXPECT_THAT(refusal(file), HasSubstr(R"("ordered" holds "2024-03-05 10:00")"));
  EXPECT_THAT(refusal(R"({"user": "u", "item": "a", "timestamp": {"seconds": 1709632800}})"),
              HasSubstr("--columns time="));
  import(file, {{"columns", "time="}});
  import("user,item,order_id,version,time_spent\nu,b,1709632800,1.2.24,35\n");
  EXPECT_THAT(events({"item", "time"}), ElementsAre("a -", "b -"));
}

TEST_F(EventFiles, WithoutItemsAreSearchesOnlyIfTheySaySo) {
  const std::string file = "user,time,product,text\nu,1,pan,Heats well\n";
  EXPECT_THAT(refusal(file), HasSubstr("--columns item=product"));
  import(file, {{"columns", "item=product"}});
  import("user,time,query\nu,2,pots\n", {{"columns", "text=query"}});
  import(R"({"user": "u", "time": 3, "type": "search", "text": "lids"})");
  EXPECT_THAT(events({"item", "text"}), ElementsAre("pan -", "- pots", "- lids"));
}

TEST_F(EventFiles, WarnOfNullAsAnIdAndOfRowsThatStrayQuotesJoined) {
  EXPECT_THAT(import("user,session,item\nNULL,s,a\n")["warnings"].dump(),
              HasSubstr("NULL is kept"));
  EXPECT_THAT(import("user,item\nu,a\nu,\"pan\nu,b\nu,pipe 12\"\n")["warnings"].dump(),
              HasSubstr("line 3 runs over several lines"));
  EXPECT_THAT(import("user,item\nu, a\n")["warnings"].dump(), HasSubstr("with their spaces"));
}

TEST(Weights, WithOneMarkAndThreeDigitsFollowTheRestOfTheirColumn) {
  const std::map<std::string, Names> weights{
      {"3.000|1.250,5|-0,5", {"3000", "1250.5", "-0.5"}},
      {"3,000|1.5|1.250", {"3000", "1.5", "1.25"}},
      {"1,250|0,125|2\u00A0000", {"1.25", "0.125", "2000"}},
      {"1,250|1.250|n/a", {"1.25", "-"}}};  // nothing settles the first, so it is malformed
  for (const auto& [column, expected] : weights) {
    std::string file = "user;item;weight\n";
    std::istringstream cells(column);
    for (std::string cell; std::getline(cells, cell, '|');) file += "u;a;" + cell + '\n';
    const Site site;
    site.import(file);
    EXPECT_EQ(site.events({"weight"}), expected) << column;
  }
}

TEST_F(EventFiles, SkipABadRowAndSayWhy) {
  const std::map<std::string, std::string> causes{{",a,1,", "neither user nor session"},
                                                  {"u,,1,", "no item"},
                                                  {"u,a,,", "no time"},
                                                  {"u,a,2024-02-30,", "time cannot be read"},
                                                  {"u,a,1.70963E+12,", "time cannot be read"},
                                                  {"u,a,1,heavy", "not a number"},
                                                  {"u,a,1,1e9", "beyond a million"},
                                                  {"u,a,b,1,2", "more cells"},
                                                  {"u,\"a,1,", "never closes"},
                                                  {"u,caf\xE9,1,", "not UTF-8"},
                                                  {std::string("u,a\0,1,", 7), "zero byte"}};
  for (int second = 0; const auto& [row, cause] : causes) {
    const Json report = import(fmt::format("user,item,time,weight\n{}\nu,z,{},\n", row, ++second));
    EXPECT_EQ(report["events"], 1) << row;
    EXPECT_THAT(report["files"][0]["malformed_lines"], ElementsAre(2)) << row;
    EXPECT_THAT(report["files"][0]["malformed_causes"].dump(), HasSubstr(cause));
  }
}

TEST_F(EventFiles, InAnotherEncodingWaitForItsNameSoThatNoRowIsLostOrDoubled) {
  const std::string file = "user,item\nu,tea\nu,caf\xE9\nu,\x80uro\n";
  EXPECT_THAT(refusal(file), HasSubstr("--encoding windows-1252"));
  EXPECT_THAT(refusal(file, {{"encoding", "runes"}}), HasSubstr("runes"));
  import(file, {{"encoding", "windows-1252"}});
  EXPECT_THAT(items(), ElementsAre("tea", "café", "€uro"));
  EXPECT_EQ(Site().import(file, {{"encoding", "utf-8"}})["skipped"]["malformed"], 2);
}

TEST_F(EventFiles, KeepIdsThatWereMangledAsNumbersButWarn) {
  EXPECT_THAT(import("user,item\nu,1.5\nu,1e3\n")["warnings"], IsEmpty());
  EXPECT_THAT(import("user,item\nu,9.78032E+12\n")["warnings"].dump(), HasSubstr("spreadsheet"));
  EXPECT_THAT(import("user,item\nu,17.0\n")["warnings"].dump(), HasSubstr("17.0"));
  EXPECT_THAT(items(), ElementsAre("1.5", "1e3", "9.78032E+12", "17.0"));
}

TEST_F(EventFiles, TakeOtherColumnsByNameByNestedKeyOrByNumber) {
  import("Customer,item,SKU,Ordered,type\nu1,wrong,a,1,gift\n",
         {{"columns", "user=customer,item=sku,time=ordered,type="}});
  import(R"({"context": {"visitor": "u2"}, "product": {"id": 12345678901234567890}, "ts": 2})",
         {{"columns", {{"user", "context.visitor"}, {"item", "product.id"}}}});
  import("u3\tc\t5\t3\n", {{"columns", "user=1,item=2,time=4"}});
  EXPECT_THAT(
      events({"time", "user", "item", "type"}),
      ElementsAre("1970-01-01T00:00:01Z u1 a -", "1970-01-01T00:00:02Z u2 12345678901234567890 -",
                  "1970-01-01T00:00:03Z u3 c -"));
}

TEST(FilesWithoutAHeader, ArePartedSoThatTheirIdsHoldNoRivalSeparator) {
  const std::map<std::string, Names> files{
      {"1::a::5\n2::b::3\n", {"1 a", "2 b"}},
      {"1 10\n2   11\n", {"1 10", "2 11"}},
      {"1\ta, b, c, d\t5\n2\te, f\t3\tx\n", {"1 a, b, c, d", "2 e, f"}},
      {"1::a::w|x|y|z\n2::b::w|x|y|z\n", {"1 a", "2 b"}},
      {"1;a;4,5\n2;b;3,0;gift\n", {"1 a", "2 b"}},
      {"1,a,utm=x;y\n2,b,utm=x;y,coupon\n", {"1 a", "2 b"}},
      {"::1\tstd::map::at\n", {"::1 std::map::at"}},
      {"1,a,\"Nice film\nLoved it\nWill rewatch\"\n2,b,ok\n", {"1 a", "2 b"}},
      {"Shop events\nMarch 2024\nBy hand\n1,a\n2,b\n", {"1 a", "2 b"}},
      {"1,Toy Story\n2,Star Wars\n", {"1 Toy Story", "2 Star Wars"}},
      {"1,a b c\n2,d e f,x\n", {"1 a b c", "2 d e f"}}};
  for (const auto& [file, events] : files) {
    const Site site;
    ASSERT_EQ(site.refusal(file, {{"columns", "user=1,item=2"}}), "") << file;
    EXPECT_EQ(site.events({"user", "item"}), events) << file;
  }
}

TEST(FilesWithoutAHeader, AskForTheSeparatorWhereItIsInDoubt) {
  const std::vector<std::array<std::string, 3>> cases{
      {"u,Foo::Bar::A\n", "comma", "u Foo::Bar::A"},
      {"1::Good, Bad::5\n", "colons", "1 Good, Bad"},
      {"u a 4,5\n", "spaces", "u a"},
      {"u \"Good, Bad\" 5\n", "spaces", "u Good, Bad"},
      {"2001:db8::1 a\n", "spaces", "2001:db8::1 a"},
      {"u \"Toy Story\"\n", "spaces", "u Toy Story"},
      {"# from to\n% unweighted\n1 10 5\n", "spaces", "1 10"}};
  for (const auto& [file, separator, event] : cases) {
    const Site site;
    EXPECT_THAT(site.refusal(file, {{"columns", "user=1,item=2"}}), HasSubstr("--separator"))
        << file;
    site.import(file, {{"columns", "user=1,item=2"}, {"separator", separator}});
    EXPECT_THAT(site.events({"user", "item"}), ElementsAre(event)) << file;
  }
}

TEST_F(EventFiles, WithoutAHeaderAreToldToNumberTheirColumns) {
  EXPECT_THAT(refusal("1::1193::5::978300760\n"), HasSubstr("--columns user=1,item=2"));
}

TEST_F(EventFiles, PartedBySpacesSaySoIfAWordOfTheHeaderIsUnknown) {
  for (const char* file : {"User  Item  Created At\nu  a  2024-03-05 10:00\n",
                           "User item report\nExported March 2024\ncustomer,sku\nu,a\n"}) {
    EXPECT_THAT(refusal(file), HasSubstr("--separator spaces"));
  }
  import("user item note\nu a good\n", {{"separator", "spaces"}});
  import("user item rating\n1 10 4.5\n");
  EXPECT_THAT(items(), testing::UnorderedElementsAre("a", "10"));
}

TEST_F(EventFiles, PartedBySpacesSkipARowOfAnotherWidth) {
  EXPECT_THAT(refusal("user item time\nu a 2024-03-05 10:00\n"), HasSubstr("needs quotes"));
  const Json report = import("user item type\nu a like\n  b like\nu c d like\n");
  EXPECT_EQ(report["files"][0]["malformed_lines"], Json({3, 4}));
  EXPECT_THAT(items(), ElementsAre("a"));
}

TEST_F(EventFiles, RefuseAMappingThatFitsNothing) {
  const std::string file = "user,item,when\nu,a,1\n";
  EXPECT_THAT(refusal(file, {{"columns", "time=then"}}), HasSubstr("no column \"then\""));
  EXPECT_THAT(refusal(file, {{"columns", "when=time"}}), HasSubstr("did you mean time=when?"));
}

TEST_F(EventFiles, MayHaveQuotedLineBreaksAtAnyChunksEdge) {
  std::string file = "user,note,item\n";
  std::string note;
  for (int i = 0; i < 300; ++i) note += "u,x,wrong\n";
  for (int i = 0; i < 1000; ++i) file += "u,\"" + note + "\",right\n";
  EXPECT_EQ(import(file)["events"], 1000);
  EXPECT_EQ(count("items"), 1);
}

}  // namespace
}  // namespace test
