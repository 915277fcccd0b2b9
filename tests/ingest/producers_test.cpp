// The same requests, as each server and service logs them.
#include "ingest/importing.hpp"

namespace test {
namespace {

using Producers = WithSite;

// The spellings of nginx and Apache are those that nginx 1.22 and Apache 2.4 wrote.
struct Spellings {
  std::string sent;
  std::string decoded;
  std::string escaped;  // decoded, and then with \xHH
  std::string query;
  std::string cloudfront;
};

const std::vector<Spellings> spelled_requests{
    {"/about", "/about", "/about", "", "/about"},
    {"/a-", "/a-", "/a-", "", "/a-"},
    {"/a", "/a", "/a", "x=1-", "/a"},
    {"/tags/c%23", "/tags/c#", "/tags/c#", "", "/tags/c%2523"},
    {"/wiki/Why%3F", "/wiki/Why?", "/wiki/Why?", "", "/wiki/Why%253F"},
    {"/wiki/How%3F", "/wiki/How?", "/wiki/How?", "x=1", "/wiki/How%253F"},
    {"/100%2541", "/100%41", "/100%41", "", "/100%252541"},
    {"/cr%C3%A8me", "/crème", "/cr\\xC3\\xA8me", "", "/cr%25C3%25A8me"},
    {"/caf%E9", "/caf\xE9", "/caf\\xE9", "", "/caf%25E9"},
    {"/logo.png", "/logo.png", "/logo.png", "", "/logo.png"}};

void expect_the_same_views(const std::string& header, const std::string& line,
                           const std::string& log_format = "") {
  SCOPED_TRACE(line);
  std::string log = header;
  for (int second = 10; const Spellings& one : spelled_requests) {
    const std::string tail = one.query.empty() ? "" : "?" + one.query;
    const std::map<std::string, std::string> values{
        {"<url>", one.sent + tail},
        {"<sent>", one.sent},
        {"<decoded>", one.decoded},
        {"<escaped>", one.escaped},
        {"<cloudfront>", one.cloudfront},
        {"<query>", one.query},
        {"<query->", one.query.empty() ? "-" : one.query},
        {"<?query>", tail},
        {"<?query->", tail.empty() ? "-" : tail},
        {"<iso>", fmt::format("2024-03-05T10:00:{}Z", second)},
        {"<clock>", fmt::format("10:00:{}", second)},
        {"<epoch>", std::to_string(1'709'632'800 + second)},
        {"<agent>", "Mozilla/5.0 (X11)"}};
    std::string text = line;
    for (const auto& [name, value] : values) {
      if (const auto at = text.find(name); at != std::string::npos)
        text.replace(at, name.size(), value);
    }
    log += text + '\n';
    ++second;
  }
  const Site site;
  ASSERT_EQ(site.refusal(log, with_settings({{"log_format", log_format}})), "");
  EXPECT_THAT(site.items(), ElementsAre("/about", "/a-", "/a?x=1-", "/tags/c#", "/wiki/Why?",
                                        "/wiki/How??x=1", "/100%41", "/crème", "/caf%E9"));
  EXPECT_THAT(site.events({"user"}),
              testing::Each(call_for_text(footpath_visitor_id, site.engine.get(), "192.0.2.1",
                                          "Mozilla/5.0 (X11)")));
}

TEST(SameRequests, GiveTheSameViewsFromApacheAndNginx) {
  expect_the_same_views(
      "", R"(192.0.2.1 - - [05/Mar/2024:<clock> +0000] "GET <url> HTTP/1.1" 200 5 "-" "<agent>")");
  expect_the_same_views("", R"(192.0.2.1 <epoch> <escaped><?query> HTTP/1.1 200 "<agent>")",
                        R"(%h %{sec}t %U%q %H %>s "%{User-Agent}i")");
  expect_the_same_views("", R"(192.0.2.1 <iso> "<escaped><?query->" "<agent>")",
                        R"($remote_addr $time_iso8601 "$uri$is_args$args" "$http_user_agent")");
  expect_the_same_views("", R"(192.0.2.1, 10.0.0.1 <iso> example.com<escaped>?<query-> "<agent>")",
                        R"($remote_addr $time_iso8601 $host$uri?$args "$http_user_agent")");
  expect_the_same_views(
      "", R"(192.0.2.1|<iso>|<decoded><?query>|<agent>)",
      "log_format a escape=none '$remote_addr|$time_iso8601|$uri$is_args$args|$http_user_agent';");
  for (const char* url :
       {R"("uri":"<decoded>","args":"<query>")", R"("uri":"<escaped>","args":"<query->")",
        R"("uri":"<url>","args":"<query>")", R"("uri":"<url>")",
        R"("uri":"/index.php","request_uri":"<url>","request":"-")"}) {
    expect_the_same_views(
        "",
        fmt::format(R"({{"msec":<epoch>,"remote_addr":"10.0.0.1",{},"http_x_forwarded_for":"-",)"
                    R"("http_x_real_ip":"192.0.2.1","http_user_agent":"<agent>"}})",
                    url));
  }
}

TEST(SameRequests, GiveTheSameViewsFromIisAndAws) {
  expect_the_same_views("#Fields: date time c-ip cs-uri-stem cs-uri-query cs(User-Agent)\n",
                        "2024-03-05 <clock> 192.0.2.1 <decoded> <query-> Mozilla/5.0+(X11)");
  for (const char* agent : {"Mozilla/5.0%20(X11)", "Mozilla/5.0%2520(X11)"}) {
    expect_the_same_views(
        "#Fields: date time x-edge-location c-ip cs-uri-stem cs-uri-query cs(User-Agent)\n",
        fmt::format("2024-03-05\t<clock>\tAMS1\t192.0.2.1\t<cloudfront>\t<query->\t{}", agent));
  }
  expect_the_same_views("", R"j({"timestamp(ms)":"<epoch>000","c-ip":"192.0.2.1",)j"
                            R"j("cs-uri-stem":"<cloudfront>","cs-uri-query":"<query->",)j"
                            R"j("cs(User-Agent)":"Mozilla/5.0%20(X11)"})j");
  expect_the_same_views(
      "date,time,x-edge-location,c-ip,cs-uri-stem,cs-uri-query,cs(User-Agent)\n",
      "2024-03-05,<clock>,AMS1,192.0.2.1,<cloudfront>,<query->,Mozilla/5.0%20(X11)");
  expect_the_same_views("", R"(h2 <iso> app/a/1 192.0.2.1:5000 10.0.0.1:80 0 0 0 200 200 1 5 )"
                            R"("GET https://example.com:443<url> HTTP/2.0" "<agent>" - -)");
}

TEST(SameRequests, GiveTheSameViewsFromProxiesAndLogServices) {
  for (
      const char* line :
      {R"({"ts":<epoch>,"request":{"client_ip":"192.0.2.1","uri":"<url>",)"
       R"("headers":{"User-Agent":["<agent>"]}},"status":200})",
       R"({"StartUTC":"<iso>","ClientHost":"192.0.2.1, 10.0.0.7","RequestPath":"<url>",)"
       R"("request_User-Agent":"<agent>"})",
       R"({"EdgeEndTimestamp":<epoch>000000000,"ClientIP":"192.0.2.1","ClientRequestPath":"<sent>",)"
       R"("ClientRequestURI":"<url>","ClientRequestUserAgent":"<agent>"})",
       R"({"timestamp":"<iso>","httpRequest":{"remoteIp":"192.0.2.1:5000",)"
       R"("requestUrl":"https://example.com<url>","userAgent":"<agent>"}})",
       R"({"@timestamp":"<iso>","source":{"address":"192.0.2.1"},"message":"served",)"
       R"("url":{"path":"<decoded>","query":"<query>"},"http":{"request":{"method":"get"}},)"
       R"("user_agent":{"original":"<agent>"}})",
       R"({"@timestamp":"<iso>","client":{"ip":"192.0.2.1"},"url":{"path":"<decoded>",)"
       R"("full":"https://example.com<url>"},"user_agent":{"original":"<agent>"}})"}) {
    expect_the_same_views("", line);
  }
}

TEST_F(Producers, MayLeaveSpacesInAPathWithoutQuotes) {
  import("192.0.2.1 1709632800 /a b c y=2 200\n192.0.2.1 1709632801 /d - 200\n",
         with_settings({{"log_format", "$remote_addr $msec $uri $args $status"}}));
  import(
      "192.0.2.1 1709632802 \"GET /e f?y=2 HTTP/1.1\"\n192.0.2.1 1709632803 \"GET /g/? "
      "HTTP/1.1\"\n",
      with_settings({{"log_format", R"(%h %{sec}t "%m %U%q %H")"}}));
  EXPECT_THAT(items(), ElementsAre("/a b c?y=2", "/d", "/e f?y=2", "/g/"));
}

TEST_F(Producers, GiveNoViewWithoutAStatusWhereOtherLinesHaveOne) {
  std::string log;
  for (const char* status : {"", R"(,"status":null)", R"(,"status":200)", R"(,"status":"")"}) {
    log += fmt::format(R"({{"ts":1709632800,"ip":"192.0.2.1","uri":"/a"{}}})"
                       "\n",
                       status);
  }
  const Json report = import(log);
  EXPECT_EQ(report["events"], 1);
  EXPECT_EQ(report["skipped"]["status"], 3);
}

TEST_F(Producers, MayStopLoggingTheStatusWithNewFields) {
  import(
      "#Fields: date time c-ip cs-uri-stem sc-status\n2024-03-05 10:00:00 192.0.2.1 /a 200\n"
      "#Fields: date time c-ip cs-uri-stem\n2024-03-05 10:00:01 192.0.2.1 /b\n");
  EXPECT_THAT(items(), ElementsAre("/a", "/b"));
}

TEST_F(Producers, MayNameOnlyAPathAndADomain) {
  import(R"({"ClientIP":"192.0.2.1","ClientRequestPath":"/a%20b","EdgeStartTimestamp":1709632800})"
         "\n"
         R"({"ip":"192.0.2.1","time":1709632801,"host":"example.com",)"
         R"("url":{"path":"/c","domain":"example.net"}})",
         with_settings({{"only_hosts", "example.com"}}));
  EXPECT_THAT(items(), ElementsAre("/a b"));
}

TEST_F(Producers, MayWrapALineWithThePathOfItsFile) {
  import(Json{{"path", "/var/log/access.log"}, {"message", log_of({"/a"})}}.dump());
  EXPECT_THAT(items(), ElementsAre("/a"));
}

}  // namespace
}  // namespace test
