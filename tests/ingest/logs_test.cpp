// Layouts, filters, folding and noise in access logs.
#include "ingest/importing.hpp"

namespace test {
namespace {

using Logs = WithSite;

std::string visitor(const Engine& engine, const char* address, const char* agent) {
  return call_for_text(footpath_visitor_id, engine.get(), address, agent);
}

Names recommendable(const Engine& engine) {
  engine.configure({{"min_page_visitors", 1}});
  engine.train("popular");
  Names items = engine.recommend({{"k", 100}});
  std::ranges::sort(items);
  return items;
}

// Every line is 192.0.2.1 with Firefox, asking for /a?x=1 at ten o'clock.
void expect_the_usual_view(const std::string& line, const Json& options = {}) {
  const Site site;
  ASSERT_EQ(site.refusal(line + '\n', options), "") << line;
  EXPECT_THAT(site.events(), ElementsAre(fmt::format("2024-03-05T10:00:00Z {} /a?x=1",
                                                     visitor(site.engine, "192.0.2.1", "Firefox"))))
      << line;
}

TEST(FormatStrings, OfApacheAndNginxDescribeALog) {
  const std::map<std::string, std::string> lines{
      {R"(%v %a %{%Y-%m-%d %H:%M:%S %z}t "%r" %>s %D "%{User-Agent}i")",
       R"(example.com 192.0.2.1 2024-03-05 11:00:00 +0100 "GET /a?x=1 HTTP/1.1" 200 91 "Firefox")"},
      {R"(LogFormat "%t\t%{X-Forwarded-For}i\t%h\t%m\t%U%q\t%s\t%>s\t%{User-agent}i" tabs)",
       "[05/Mar/2024:10:00:00 +0000]\t192.0.2.1, "
       "10.0.0.9\t10.0.0.1\tGET\t/a?x=1\t302\t200\tFirefox"},
      {R"(%{msec}t %a:%{remote}p %r %400,501{Referer}i 100%% "%{User-Agent}i")",
       R"(1709632800000 192.0.2.1:5000 GET /a?x=1 HTTP/2.0 - 100% "Firefox")"},
      {R"(%{%d/%b/%Y %T}t.%{msec_frac}t %{%z}t %h "%r" "%{User-Agent}i")",
       R"(05/Mar/2024 05:00:00.000 -0500 192.0.2.1 "GET /a?x=1 HTTP/1.1" "Firefox")"},
      {"$time_iso8601|$remote_addr|$request_uri|$status|$http_user_agent",
       "2024-03-05T13:30:00+03:30|192.0.2.1|/a?x=1|304|Firefox"},
      {R"(log_format timed '$remote_addr [$time_local] $upstream_addr $host$uri$is_args$args '
                           '${status}x "$http_user_agent"';)",
       R"(192.0.2.1 [05/Mar/2024:10:00:00 +0000] 10.0.0.1:80, 10.0.0.2:80 example.com/a?x=1 200x "Firefox")"},
      {R"(log_format j escape=json '{"t":$msec,"c":"$remote_addr","r":"$request","b":"$http_user_agent"}';)",
       R"({"t":1709632800.000,"c":"192.0.2.1","r":"GET /a?x=1 HTTP/1.1","b":"Firefox"})"}};
  for (const auto& [format, line] : lines) {
    expect_the_usual_view(line, with_settings({{"log_format", format}}));
  }
}

TEST_F(Logs, KeepAFormatStringForLaterFilesAndStillKnowOthers) {
  import("1709632800|192.0.2.1|/a\n", with_settings({{"log_format", "$msec|$remote_addr|$uri"}}));
  import("1709632801|192.0.2.1|/b\n");
  import(log_of({"/c"}));
  EXPECT_THAT(items(), ElementsAre("/c", "/a", "/b"));
}

TEST_F(Logs, RefuseAFormatStringOrPatternThatIsWrongWithTheCause) {
  const std::map<std::string, std::string> causes{{"%h %t", "it needs"},
                                                  {"%h%u %t %r", "nothing between"},
                                                  {"%h %t %r %", "ends inside"},
                                                  {"%h %{%j}t %r", "%j"},
                                                  {"%h|%t|%r", "no line matches log_format"}};
  for (const auto& [format, cause] : causes) {
    EXPECT_THAT(refusal(log_of({"/a"}), with_settings({{"log_format", format}})), HasSubstr(cause));
  }
  EXPECT_THAT(refusal(log_of({"/a"}), with_settings({{"more_robots", "(open"}})),
              HasSubstr("more_robots: \"(open\""));
}

TEST(Wrappers, OfAnyKindLeaveTheClientAsItIs) {
  const std::string line = combined({.url = "/a?x=1", .second = 36'000});
  for (const char* prefix :
       {"<190>1 2024-03-05T10:00:01Z web nginx 7 - - ", "2024-03-05T10:00:01.5Z stdout F ",
        "web-1  | ", "\x1B[36mweb-1  |\x1B[0m ", "[pod/web-1/nginx] ", "INFO web stdout ",
        "\x1B[36mweb-1  | \x1B[0m", "\x1B[0m", "access.log.1:", "/srv/www/a.gz:17:"}) {
    expect_the_usual_view(prefix + line);
  }
}

const std::string line_in_a_cell =
    R"csv("192.0.2.1 - - [05/Mar/2024:10:00:00 +0000] ""GET /a?x=1"" 200 5 ""-"" ""Firefox""")csv";

TEST(Wrappers, MayBeATableWithAColumnOfLines) {
  expect_the_usual_view("@timestamp,@log,@message\n1709632801000,web," + line_in_a_cell);
  expect_the_usual_view("_raw;_time;host;path\r\n" + line_in_a_cell +
                        ";1709632801;web;/access.log");
  expect_the_usual_view("@message\n" + line_in_a_cell);
  expect_the_usual_view("time\tmessage\n1\t" + combined({.url = "/a?x=1", .second = 36'000}));
  expect_the_usual_view(
      "time,message\n1,192.0.2.1|1709632800|/a?x=1|Firefox",
      with_settings({{"log_format", "$remote_addr|$msec|$request_uri|$http_user_agent"}}));
}

TEST_F(Logs, InATableSayThatARowHoldsSomeOtherMessage) {
  const Json report = import("time,message\n1," + line_in_a_cell + "\n2,worker started\n");
  EXPECT_THAT(report["files"][0]["malformed_causes"].get<Names>(),
              ElementsAre(HasSubstr("no line of an access log")));
}

TEST_F(Logs, BelowATitleAreNoTableOfOneColumn) {
  const std::string last = combined({.agent = "Firefox (KHTML, like Gecko)"});
  EXPECT_EQ(import("=== log ===\n" + numbered_log(0, 110) + last)["events"], 111);
}

TEST_F(Logs, DoNotTakeARowOfAnUnknownTableForALine) {
  EXPECT_THAT(refusal("when,what\n1," + line_in_a_cell + '\n'), HasSubstr("no line could be read"));
}

TEST_F(Logs, DoNotClaimAnEventFileThatHasAMessage) {
  import("user,item,message\nu,a,hello\n");
  EXPECT_THAT(items(), ElementsAre("a"));
}

TEST(Wrappers, AreNotSeenInAHostWithItsPort) {
  expect_the_usual_view("blog.example.com:443 " + combined({.url = "/a?x=1", .second = 36'000}));
}

TEST(Protocols, AreNoPartOfTheItem) {
  for (const char* protocol : {" HTTP/1.0", " HTTP/2", " HTTP/V1.0", ""}) {
    expect_the_usual_view(fmt::format(
        R"(192.0.2.1 - - [05/Mar/2024:10:00:00 +0000] "GET /a?x=1{}" 200 5 "-" "Firefox")",
        protocol));
  }
}

TEST(Agents, MayStandAloneAfterTheSize) {
  expect_the_usual_view(
      R"(192.0.2.1 - - [05/Mar/2024:10:00:00 +0000] "GET /a?x=1" 200 5 "Firefox")");
}

TEST(Tables, AndJsonWithOtherNamesAreLogsToo) {
  expect_the_usual_view(
      "ip;date;time;url;status;user agent\n192.0.2.1;2024-03-05;10:00;/a?x=1;200.0;Firefox");
  expect_the_usual_view(
      R"({"who": {"ip": "192.0.2.1", "ua": "Firefox"}, "at": 1709632800, "page": "/a?x=1"})",
      {{"columns", "address=who.ip,agent=who.ua,time=at,url=page"}});
  expect_the_usual_view(
      R"({"httpRequest": {"requestUrl": "https://example.com/a?x=1", "remoteIp": "192.0.2.1",)"
      R"( "userAgent": "Firefox", "status": 200}, "timestamp": "2024-03-05T10:00:00Z"})");
  expect_the_usual_view(
      R"({"@timestamp": "2024-03-05T10:00:00Z", "source": {"ip": "192.0.2.1"},)"
      R"( "url": {"original": "/a?x=1"}, "user_agent": {"original": "Firefox"}})");
}

TEST(Tables, AndJsonWithAUserAndAQueryAreNotTakenForSearches) {
  expect_the_usual_view("ip,user,time,url,query,agent\n192.0.2.1,-,1709632800,/a,x=1,Firefox");
  expect_the_usual_view(R"({"ip": "192.0.2.1", "user": "ann", "time": 1709632800, "uri": "/a",)"
                        R"( "query": "x=1", "agent": "Firefox"})");
}

TEST(VirtualHosts, MayStandBeforeOrAfterTheClient) {
  for (const char* start :
       {"example.com 192.0.2.1", "192.0.2.1 example.com", "10.0.0.1:80 192.0.2.1"}) {
    expect_the_usual_view(combined({.url = "/a?x=1", .client = start, .second = 36'000}));
  }
}

TEST_F(Logs, CountEachSkippedLineUnderItsFirstReason) {
  std::string post = combined({.url = "/a.png", .status = 500});
  post.replace(post.find("GET"), 3, "POST");
  const Json report =
      import(log_of({"/a", "/a.png", "/private/b"}) + "\njunk\n" + post +
                 combined({.url = "/a.png", .status = 301}) + combined({.agent = "curl/8.5"}),
             with_settings({{"skip_paths", "/private/"}}));
  EXPECT_EQ(report["lines"], 7);
  EXPECT_EQ(report["skipped"], Json::parse(R"({"malformed": 1, "method": 1, "status": 1,
                                               "asset": 1, "robot": 1, "filtered": 1})"));
  EXPECT_THAT(report["files"][0]["malformed_lines"], ElementsAre(5));
}

TEST_F(Logs, KnowAnAssetWhateverTrailsItsName) {
  const Json report = import(log_of(
      {"/logo.gif;jsessionid=7", "/logo.gif?v=2", "/logo.gif align=left", "/node.js notes"}));
  EXPECT_EQ(report["skipped"]["asset"], 3);
  EXPECT_THAT(recommendable(engine), ElementsAre("/node.js notes"));
}

TEST_F(Logs, DoNotGiveALineToTheClientOfACutOneThatRanIntoIt) {
  const std::string cut = combined({.client = "192.0.2.9"}).substr(0, 25);
  EXPECT_EQ(import(log_of({"/a"}) + cut + log_of({"/b"}))["skipped"]["malformed"], 1);
  EXPECT_EQ(count("users"), 1);
}

TEST_F(Logs, KeepOnlyTheHostsAndPathsThatAreAskedFor) {
  const Json report = import(
      "Example.com:443 " + log_of({"/docs/a"}) + "blog.example.com " + log_of({"/docs"}) +
          "badexample.com " + log_of({"/docs/b"}) + "example.com " + log_of({"/docsy"}) +
          "example.com " + log_of({"/docs/old/c"}) + log_of({"http://other.org/docs/d", "/docs/e"}),
      with_settings({{"only_hosts", "*.example.com"},
                     {"only_paths", "/docs/"},
                     {"skip_paths", "/docs/old"}}));
  EXPECT_THAT(items(), ElementsAre("/docs/a", "/docs", "/docs/e"));
  EXPECT_THAT(report["warnings"].dump(), HasSubstr("1 lines name no host"));
}

TEST(Folding, JoinsTheUrlsThatEachSettingNames) {
  const std::string log = log_of({"/Docs/index.html?sid=7&x=1&ref_a=2", "/docs/", "/"});
  const std::map<std::string, Names> folded{
      {R"({"drop_query": true})", {"/Docs/index.html", "/docs/", "/"}},
      {R"({"drop_parameters": "sid,ref_*"})", {"/Docs/index.html?x=1", "/docs/", "/"}},
      {R"({"fold_index": true})", {"/Docs/?sid=7&x=1&ref_a=2", "/docs/", "/"}},
      {R"({"fold_slash": true})", {"/Docs/index.html?sid=7&x=1&ref_a=2", "/docs", "/"}},
      {R"({"drop_query": true, "fold_index": true, "fold_slash": true, "fold_case": true})",
       {"/docs", "/docs", "/"}}};
  for (const auto& [settings, items] : folded) {
    const Site site;
    site.import(log, with_settings(Json::parse(settings)));
    EXPECT_EQ(site.items(), items) << settings;
  }
}

TEST_F(Logs, KeepBytesThatAreNotTextPercentEncoded) {
  import(log_of({"/caf%E9", "/a%00", "/b?q=\\xFF"}));
  EXPECT_THAT(items(), ElementsAre("/caf%E9", "/a%00", "/b?q=%FF"));
}

TEST(Visitors, AreToldApartAsTheSettingsSay) {
  const std::string log =
      "ip,user,cookie,ua,time,url\n"
      "192.0.2.1,ann,id=1,Firefox,1,/a\n192.0.2.1,ann,x=2; id=1,Safari,2,/a\n"
      "192.0.2.2,ann,id=2,Firefox,3,/a\n192.0.2.2,ann,id=3,Safari,4,/a\n";
  const std::map<std::string, int> visitors{{"{}", 4},
                                            {R"({"visitor_cookie": "id"})", 3},
                                            {R"({"visitor": "address"})", 2},
                                            {R"({"visitor": "user"})", 1}};
  for (const auto& [settings, count] : visitors) {
    Site site;
    site.import(log, with_settings(Json::parse(settings)));
    EXPECT_EQ(site.count("users"), count) << settings;
    site.engine.close();
    EXPECT_EQ(read_file(site.folder / "site.db").find("192.0.2"), std::string::npos);
  }
}

TEST_F(Logs, DropRobotsThatDoNotSayBotAndKeepBrowsers) {
  std::string log;
  for (const char* robot :
       {"Feedly/1.0", "Tiny Tiny RSS/21.11", "Pingdom.com_check", "Uptime-Kuma/1.23",
        "kube-probe/1.29", "facebookexternalhit/1.1", "WhatsApp/2.23.20", "python-requests/2.31",
        "Go-http-client/2.0", "Wget/1.21", "Java/17.0.2", "Mozilla/5.0 (X11) HeadlessChrome/120.0",
        "Acme-Agent/1"}) {
    log += combined({.url = "/robot", .agent = robot});
  }
  const Names browsers{
      "Mozilla/5.0 (iPhone; CPU iPhone OS 17_3 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148 "
      "[FBAN/FBIOS]",
      "Mozilla/5.0 (Linux; Android 14; Pixel 8) AppleWebKit/537.36 Chrome/122.0 Mobile "
      "Safari/537.36",
      "Mozilla/5.0 (Linux; Android 11; CUBOT X50) Chrome/120.0 Mobile DuckDuckGo/5",
      "Lynx/2.9.0 libwww-FM/2.14"};
  for (const std::string& browser : browsers) log += combined({.agent = browser});
  import(log, with_settings({{"more_robots", "^acme-"}}));
  EXPECT_EQ(items(), Names(browsers.size(), "/a"));
}

TEST_F(Logs, StoreFeedsAndMachineryButDoNotRecommendThem) {
  const Names noise{"/feed/",         "/blog/atom.xml", "/?feed=rss2", "/sitemap.xml",
                    "/manifest.json", "/api/items",     "/xmlrpc.php", "/wp-admin/",
                    "/login",         "/checkout/pay",  "/beta/x"};
  const Names pages{"/blog/feeding-cats", "/cartoons", "/docs/api", "/help/login-problems"};
  import(log_of(noise) + log_of(pages),
         with_settings({{"more_noise", "^/beta/"}, {"machine_run", 0}}));
  EXPECT_EQ(count(), 15);
  EXPECT_EQ(recommendable(engine), pages);
}

TEST_F(Logs, LendNoneOfTheirRulesToEventFiles) {
  import("user,item\nu,/feed/\nu,/logo.png?utm_source=x\n",
         with_settings({{"only_paths", "/docs"}}));
  EXPECT_THAT(recommendable(engine), ElementsAre("/feed/", "/logo.png?utm_source=x"));
}

TEST_F(Logs, HoldBackAPageWhileItsLatestRequestsFindItGone) {
  import(combined({.url = "/lost", .status = 404, .second = 60}) +
         combined({.url = "/gone", .status = 410, .second = 60}) +
         combined({.url = "/probed", .status = 404, .agent = "curl/8.5", .second = 60}));
  import(log_of({"/lost", "/gone", "/probed"}));
  EXPECT_THAT(recommendable(engine), ElementsAre("/probed"));
  import(combined({.url = "/lost", .second = 120}));
  EXPECT_THAT(recommendable(engine), ElementsAre("/lost", "/probed"));
}

TEST_F(Logs, ReadEachTimeWhateverTheLineBeforeHad) {
  std::string log;
  for (const char* time :
       {"30 +0000", "07 +0000", "7x +0000", "61 +0000", "59 +0000", "59 -0100"}) {
    log += fmt::format("h - - [05/Mar/2024:10:00:{}] \"GET /a\" 200 1\n", time);
  }
  EXPECT_THAT(import(log)["files"][0]["malformed_lines"], ElementsAre(3, 4));
  EXPECT_THAT(events({"time"}), ElementsAre("2024-03-05T10:00:07Z", "2024-03-05T10:00:30Z",
                                            "2024-03-05T10:00:59Z", "2024-03-05T11:00:59Z"));
}

TEST_F(Logs, WithOnlyDaysRunOnIntoTheNextMonth) {
  import("h [31:23:00:00] \"GET /a\" 200 1\nh [01:01:00:00] \"GET /b\" 200 1\n",
         {{"log_start", "1995-12-01T00:00:00+01:00"}});
  EXPECT_THAT(events({"time"}), ElementsAre("1995-12-31T22:00:00Z", "1996-01-01T00:00:00Z"));
}

}  // namespace
}  // namespace test
