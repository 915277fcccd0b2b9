// Logs of several hosts.
#include "ingest/importing.hpp"

namespace test {
namespace {

using Hosts = WithSite;
using testing::Not;
using testing::UnorderedElementsAre;

// Each by a visitor of its own.
std::string views_on(const std::string& host, int views, const std::string& url = "/about") {
  std::string log;
  for (int view = 0; view < views; ++view) {
    log += combined({.url = url,
                     .agent = fmt::format("Firefox {} {}", host, view),
                     .client = host + " 192.0.2.1",
                     .second = view});
  }
  return log;
}

std::string question_about(const std::string& log, const Json& settings = Json::object()) {
  const Json warnings = Site().import(log, with_settings(settings))["warnings"];
  for (const Json& warning : warnings) {
    if (warning.dump().find("one site?") != std::string::npos) return warning;
  }
  return "";
}

const std::string two_sites = views_on("example.com", 30) + views_on("Blog.example.com:443", 10);

TEST(HostQuestion, NamesHostsThatShareAPathAndEachAnswer) {
  EXPECT_THAT(question_about(two_sites + views_on("shop.example.com", 20, "/shoes")),
              AllOf(HasSubstr("example.com (30 views) and blog.example.com (10 views)"),
                    HasSubstr("--same-hosts example.com,blog.example.com`"),
                    HasSubstr("--separate-hosts example.com,blog.example.com`"),
                    HasSubstr("--only-hosts example.com`"), Not(HasSubstr("shop"))));
}

TEST(HostQuestion, EndsWithAnyAnswer) {
  for (const char* setting : {"same_hosts", "separate_hosts"})
    EXPECT_EQ(question_about(two_sites, {{setting, "example.com,blog.example.com"}}), "");
  EXPECT_EQ(question_about(two_sites, {{"same_hosts", "*"}}), "");
  EXPECT_EQ(question_about(two_sites, {{"separate_hosts", "blog.example.com"}}), "");
  EXPECT_EQ(question_about(two_sites, {{"only_hosts", "example.com"}}), "");
}

TEST(HostQuestion, ComesAgainForANewHostAndKeepsTheEarlierAnswer) {
  EXPECT_THAT(
      question_about(two_sites + views_on("example.net", 5), {{"same_hosts", "*.example.com"}}),
      AllOf(HasSubstr("--same-hosts '*.example.com,example.net'`"),
            HasSubstr("--separate-hosts example.net`")));
}

TEST(HostQuestion, IsNotAskedOfSpellingsOrStrays) {
  EXPECT_EQ(question_about(views_on("example.com", 50) + views_on("WWW.Example.com:8080", 50) +
                           views_on("example.com.", 50) + views_on("203.0.113.5:80", 50) +
                           views_on("_", 50) + views_on("stray.example.net", 4)),
            "");
  EXPECT_EQ(question_about(views_on("example.com", 4) + views_on("stray.example.net", 1)), "");
  EXPECT_EQ(
      question_about(numbered_log(0, 100) + log_of({"http://example.net/", "http://example.net/",
                                                    "http://example.org/", "http://example.org/"})),
      "");
}

TEST_F(Hosts, AreComparedAcrossTheFilesOfAnImport) {
  const Json report = engine.import({folder.write("a.log", views_on("example.com", 5)),
                                     folder.write("b.log", views_on("example.net", 5))});
  EXPECT_THAT(report["warnings"].dump(), HasSubstr("one site?"));
}

TEST(HostQuestion, IsTheSameOnAnyThreadsAmongThousandsOfStrays) {
  std::string log;
  for (int line = 0; line < 6000; ++line) {
    const std::string host = line % 3 == 0   ? "example.com"
                             : line % 3 == 1 ? "example.net"
                                             : fmt::format("s{}.example.org", line);
    log +=
        combined({.agent = std::string(500, 'F'), .client = host + " 192.0.2.1", .second = line});
  }
  for (const int threads : {1, 4}) {
    EXPECT_THAT(Site(Json{{"threads", threads}}).import(log)["warnings"].dump(),
                HasSubstr("hosts example.com (2000 views) and example.net (2000 views) serve"));
  }
}

TEST_F(Hosts, InOnlyHostsIncludeTheirWww) {
  import(views_on("www.example.com", 1) + views_on("example.net", 1) + views_on("example.org", 1),
         with_settings({{"only_hosts", "example.com,www.example.net"}}));
  EXPECT_EQ(count(), 2);
}

TEST_F(Hosts, ThatAreKeptApartBeginTheIdsOfTheirPages) {
  import(views_on("example.com", 1) + views_on("WWW.blog.example.com:443", 1, "/about?gclid=1") +
             views_on("example.net/.blog.example.com", 1, "/forged") +
             views_on("blog.example.com", 1, "/private/a"),
         with_settings({{"separate_hosts", "*.blog.example.com"}, {"skip_paths", "/private/"}}));
  EXPECT_THAT(items(), UnorderedElementsAre("/about", "https://blog.example.com/about", "/forged"));
  EXPECT_EQ(call_for_text(footpath_item_id, engine.get(), "http://Blog.example.com:80/about#top"),
            "https://blog.example.com/about");
}

TEST_F(Hosts, ThatAreKeptApartHaveNoisePrivateAndLostPagesOfTheirOwn) {
  // The word "verify" in a path would announce a token.
  const std::string host = "verify.example.com";
  const std::string page = "/x7Kq2mZp9LwR4tYb8NcV";
  import(
      views_on(host, 3, page) + views_on(host, 3, "/admin/") + views_on(host, 1, "/mine") +
          views_on("example.com", 3, "/mine") + views_on(host, 3) + views_on("example.com", 3) +
          combined({.url = "/about", .status = 404, .client = host + " 192.0.2.1", .second = 60}),
      with_settings({{"separate_hosts", host}}));
  EXPECT_THAT(engine.recommend({{"k", 100}, {"model", "popular"}}),
              UnorderedElementsAre("https://" + host + page, "/mine", "/about"));
}

TEST_F(Hosts, ThatAreKeptApartAreKnownInReferrersAndFoldersOfPages) {
  const auto view = [](const char* host, const char* url, int second, const char* referrer) {
    return combined({.url = url,
                     .client = fmt::format("{} 192.0.2.1", host),
                     .second = second,
                     .referrer = referrer});
  };
  import(view("example.com", "/a", 0, "-") + view("example.net", "/a", 10, "http://example.com/a") +
             view("example.net", "/b", 20, "https://www.example.net/a") +
             view("example.net", "/c", 30, "/b"),
         with_settings({{"separate_hosts", "example.com,example.net"}}));
  EXPECT_THAT(events({"came_from"}), ElementsAre("-", "https://example.com/a",
                                                 "https://example.net/a", "https://example.net/b"));
  engine.import({folder.write("b.md", "# Bees\n")},
                {{"kind", "pages"}, {"prefix", "https://www.example.net/"}});
  EXPECT_EQ(count("items"), 4);
}

}  // namespace
}  // namespace test
