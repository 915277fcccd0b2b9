// What a page's id leaves out of its URL, and what it must keep.
#include <random>
#include <set>
#include <utility>

#include "ingest/importing.hpp"
#include "urls/site_rules.hpp"

namespace test {
namespace {

using footpath::urls::SiteRules;
using UrlsAndPages = std::vector<std::pair<std::string, std::string>>;

SiteRules rules_under(const char* settings = "") {
  const footpath::Settings defaults(footpath::urls::setting_declarations(), "setting");
  return {defaults.with_text(settings), {}};
}

const std::string jwt = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl";
const std::string uuid = "3f2b8c1e-9a4d-4e7b-8c55-0d1e2f3a4b5c";
const std::string sha = "9fceb02d0ae598e95dc970b74767f19372d61af8";

const UrlsAndPages urls_with_secrets{
    {"/verify?token=abc", "/verify"},
    {"/a?x=1&Access_Token=abc&y=2", "/a?x=1&y=2"},
    {"/a?token_hash=a&token_id=b&new_pass=c&userpass=d&psw=e&app_key=f&session_code=g", "/a"},
    {"/a?%74oken=abc", "/a"},
    {"/a?x=1;PHPSESSID=abc;y=2", "/a?x=1;y=2"},
    {"/a?x=1&amp;apiKey=abc", "/a?x=1"},
    {"/a?password=ab;cd&x=1", "/a?x=1"},
    {"/a?user[password]=abc&user%5Bpass%5D=abc&user[name]=ann", "/a?user[name]=ann"},
    {"/a?sid=" + sha + "&t=5", "/a?t=5"},
    {"/a?session=abc123", "/a"},
    {"/a?key=" + uuid, "/a"},
    {"/unsubscribe?e=a@example.com", "/unsubscribe"},
    {"/a?to=a.b%2Bc%40example.co.uk&x=1", "/a?x=1"},
    {"/a?to=a%2540example.com", "/a"},
    {"/a?a@163.com", "/a"},
    {"/search?q=write+to+a@example.com", "/search"},
    {"/a?t=" + jwt, "/a"},
    {"/a?next=%2Fb%3Ftoken%3Dabc&x=1", "/a?x=1"},
    {"/a?next=/password/reset/Xk29fQ7z", "/a"},
    {"/a?next=https%3A%2F%2Fann%3Apw%40host%2Fb", "/a"},
    {"/a?next=%2Fb%23access_token%3Dabc", "/a"},
    {"/f.pdf?X-Amz-Credential=a&X-Amz-Date=1&X-Amz-Signature=b&page=2", "/f.pdf?page=2"},
    {"/f.pdf?Expires=1&Signature=a&Key-Pair-Id=b&Policy=c", "/f.pdf"},
    {"/f.pdf?sv=2022&se=2024&sp=r&sr=b&sig=a", "/f.pdf"},
    {"/f.pdf?md5=abc&expires=1", "/f.pdf"},
    {"/auth/callback?code=abc&state=xyz", "/auth/callback"},
    {"/?code=Xk29fQ7z&state=xyz&scope=email", "/"},
    {"/confirm?u=7&t=Xk29fQ7z", "/confirm?u=7"},
    {"/shop;jsessionid=ABC", "/shop"},
    {"/shop;JSESSIONID=ABC.node1;size=2/tea?x=1", "/shop;size=2/tea?x=1"},
    {"/shop%3Bjsessionid=ABC", "/shop"},
    {"/shop&token=abc", "/shop"},
    {"/shop%3Ftoken=abc", "/shop"},
    {"/shop/token=abc/tea", "/shop/tea"},
    {"/(S(lit3py55t21z5v55vlm25s55))/a.aspx", "/a.aspx"},
    {"/app/(X(1)S(abc)F(def))/a.aspx", "/app/a.aspx"},
    {"//ann:pw@host/a", "//host/a"},
    {"/password/reset/TOKEN", "/password/reset"},
    {"/password/reset/" + sha + "?email=a%40example.com", "/password/reset"},
    {"/resetPassword/abc123", "/resetPassword"},
    {"/reset/MQ/token/", "/reset/"},
    {"/reset/MTIz/c3k2ab-" + sha + "/", "/reset/"},
    {"/user/reset/42/1709634660/Xk29fQ7z/login", "/user/reset/login"},
    {"/email/verify/7/" + sha, "/email/verify"},
    {"/magic-link/Xk29fQ7z", "/magic-link"},
    {"/magic/" + sha, "/magic"},
    {"/verification/483920", "/verification"},
    {"/reset/face1234", "/reset"},
    {"/invite/aBcDeF", "/invite"},
    {"/invitations/" + uuid + "/accept", "/invitations/accept"},
    {"/blog/unsubscribe/" + sha, "/blog/unsubscribe"},
    {"/users/a@example.com/profile", "/users/profile"},
    {"/a%40example.com", "/"},
    {"/view/" + jwt, "/view"}};

const Names pages_without_secrets{"/product/" + uuid,
                                  "/commit/" + sha,
                                  "/sessions/" + uuid,
                                  "/a?id=7",
                                  "/a?compass=1&season_pass=2&token_type=3",
                                  "/a?id=" + uuid,
                                  "/a?code=SKU1",
                                  "/a?code=SKU12345&key=PROJ-1234",
                                  "/a?state=CA&code=94110",
                                  "/a?sid=123456&session=morning",
                                  "/a?author=ann&keyword=token&passage=3&design=a",
                                  "/a?policy=returns&st=2&expires=soon",
                                  "/a?v=dQw4w9WgXcQ&t=42&r=1",
                                  "/a?next=%2Fb%3Fx%3D1",
                                  "/a?x=1;2&&y=",
                                  "/a?q=@ann",
                                  "/a;size=2",
                                  "/@name",
                                  "/@name@example.org",
                                  "/logo@2x",
                                  "/files/logo@2x.png/info",
                                  "/package/react@18.2.0-rc.beta",
                                  "/wiki/Folding@home",
                                  "/wiki/Mercury_(planet)",
                                  "/Q&A",
                                  "/docs/password/reset/guide",
                                  "/docs/password/reset/SAML2FA",
                                  "/docs/auth/OAuth2Client",
                                  "/activate/windows-10",
                                  "/verify/FAQ",
                                  "/invitations/floral-card-123456",
                                  "/password-managers/1password",
                                  "/reset-button/B07XJ8C8F5",
                                  "/cards/magic/12345",
                                  "/cards/magic?product=34567",
                                  "/reset/iphone15",
                                  "/verification/iso9001",
                                  "/activation/windows11",
                                  "/passwords/1password-review"};

TEST(Secrets, LeaveThePageThatHeldThem) {
  for (const char* settings : {"", R"({"tracking_parameters": ["ref"]})"}) {
    const SiteRules rules = rules_under(settings);
    for (const auto& [url, page] : urls_with_secrets) {
      EXPECT_EQ(rules.item_id(url), page) << url;
      EXPECT_TRUE(rules.has_secret(url)) << url;
      EXPECT_FALSE(rules.has_secret(page)) << page;
    }
  }
}

TEST(Secrets, AreNotSeenInRealPages) {
  const SiteRules rules = rules_under();
  for (const std::string& page : pages_without_secrets) {
    EXPECT_EQ(rules.item_id(page), page);
    EXPECT_FALSE(rules.has_secret(page)) << page;
  }
}

TEST(Secrets, AreNeverInParametersThatASettingKeeps) {
  const SiteRules rules = rules_under(R"({"keep_parameters": "token,spm"})");
  EXPECT_EQ(rules.item_id("/price?token=ETH&spm=2&password=a"), "/price?token=ETH&spm=2");
}

TEST(Secrets, FollowNoWordInPathsThatASettingKeeps) {
  const SiteRules rules = rules_under(R"({"keep_paths": "/invite/designs/"})");
  EXPECT_EQ(rules.item_id("/invite/designs/48213?n=34567&token=a"),
            "/invite/designs/48213?n=34567");
  EXPECT_FALSE(rules.has_secret("https://example.com/invite/designs/48213"));
  EXPECT_EQ(rules.item_id("/invite/48213"), "/invite");
}

TEST(Secrets, OfEveryUsualAlphabetLeaveAResetLink) {
  const SiteRules rules = rules_under();
  std::mt19937 random(1);
  for (const std::string_view alphabet :
       {"0123456789", "0123456789abcdef", "abcdefghijklmnopqrstuvwxyz",
        "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_"}) {
    for (int round = 0; round < 2000; ++round) {
      std::string url = "/password/reset/";
      for (int i = 0; i < 20; ++i) url += alphabet[random() % alphabet.size()];
      EXPECT_EQ(rules.item_id(url), "/password/reset") << url;
    }
  }
}

TEST(Secrets, AreNeverLeftInTheIdOfAJumbledUrl) {
  const SiteRules rules = rules_under();
  const Names parts{"/",   "/",      "?",   "&", ";",  "=",     "=",     "@",
                    "%2F", "%25",    "%3F", "a", "MQ", "reset", "token", "a.com",
                    "//",  "X9k2Q7", "sig", "(", ")",  "%23"};
  std::mt19937 random(2);
  for (int round = 0; round < 20'000; ++round) {
    std::string url = "/";
    for (auto left = random() % 12; left > 0; --left) url += parts[random() % parts.size()];
    ASSERT_FALSE(rules.has_secret(rules.item_id(url))) << url;
  }
}

using Urls = WithSite;

TEST_F(Urls, PutNoSecretIntoTheFileOrTheReport) {
  const Json report = import(combined({.url = "/a?token=HUSH1"}) +
                                 combined({.url = "/gone;jsessionid=HUSH2", .status = 404}) +
                                 combined({.url = "https://ann:HUSH3@example.com/b",
                                           .second = 9,
                                           .referrer = "https://example.com/a?token=HUSH4"}),
                             with_settings({{"only_hosts", "example.com"}}));
  EXPECT_THAT(events({"item", "came_from"}), ElementsAre("/a -", "/b /a"));
  engine.close();
  EXPECT_THAT(read_file(folder / "site.db") + report.dump(), testing::Not(HasSubstr("HUSH")));
}

TEST_F(Urls, PutNoSecretIntoAMessage) {
  EXPECT_THAT(refusal("GET /a?token=HUSH&x=1 is no log\n"), HasSubstr("GET /a?x=1 is"));
}

TEST_F(Urls, LoseTheirSecretsInAnExportOfALog) {
  import(R"({"user": "u", "item": "/a%25?token=abc&x=1", "time": 1709634660, "log": true})"
         "\n"
         R"({"user": "u", "item": "/own?token=abc", "time": 1709634670})"
         "\n");
  EXPECT_THAT(items(), ElementsAre("/a%25?x=1", "/own?token=abc"));
}

TEST_F(Urls, LoseOnlyTheirSecretsInAnEventFilesColumnOfUrls) {
  import("user,page_url\nu,https://example.com/a%20b?utm_source=x&token=abc#top\nu,a@example.com\n",
         {{"columns", {{"item", "page_url"}}}});
  EXPECT_THAT(items(), ElementsAre("https://example.com/a%20b?utm_source=x#top", "a@example.com"));
}

TEST(RequestParameters, DoNotSplitAPage) {
  const SiteRules rules = rules_under(R"({"tracking_parameters": ["ref"]})");
  for (const std::string parameter :
       {"gbraid=a", "wbraid=a", "gad_source=1", "srsltid=a", "_gl=a", "mc_cid=a&mc_eid=b",
        "ttclid=a", "hsa_cam=1", "ScCid=a", "_rsc=a", "_pos=1&_ss=r", "_vercel_share=a",
        "_=1709634660123", "t=1709634660123", "r=0.123456789", "1709634660123"}) {
    EXPECT_EQ(rules.item_id("/tea?" + parameter + "&size=2"), "/tea?size=2");
    EXPECT_TRUE(rules.is_noise("/tea?" + parameter)) << parameter;
  }
}

TEST_F(Urls, ThatARouterPrefetchesAreNoViews) {
  // Long lines put the ends of chunks between a page and its links.
  const std::string agent = "Firefox" + std::string(3000, '0');
  constexpr int visitors = 200;
  std::string log;
  for (int visitor = 0; visitor < visitors; ++visitor) {
    for (const auto& [second, url] : {std::pair{0, "/blog/a"},
                                      {1, "/about?_rsc=1"},
                                      {1, "/pricing?_rsc=1"},
                                      {45, "/blog/b?_rsc=9"},
                                      {46, "/blog/c?_rsc=2"}}) {
      log += combined({.url = url,
                       .agent = agent,
                       .client = fmt::format("192.0.2.{}", visitor),
                       .second = visitor * 60 + second});
    }
  }
  const Json report = import(log);
  EXPECT_EQ(report["events"], 2 * visitors);
  EXPECT_EQ(report["skipped"]["asset"], 3 * visitors);
  const Names all = items();
  EXPECT_THAT(std::set(all.begin(), all.end()), ElementsAre("/blog/a", "/blog/b"));
}

TEST_F(Urls, ThatScrollIntoViewTogetherAreNoViews) {
  import(combined({.url = "/a"}) + combined({.url = "/b?_rsc=1", .second = 20}) +
         combined({.url = "/c?_rsc=1", .second = 20}));
  EXPECT_THAT(items(), ElementsAre("/a"));
}

TEST(Noise, IsLoginRegistrationAndSortedFolders) {
  const SiteRules rules = rules_under();
  for (const char* url :
       {"/?q=user/register", "/?q=user", "/index.php?q=user%2Flogin&destination=a", "/user",
        "/user/register", "/de/user/password", "/users/sign_up", "/accounts/register/",
        "/customer/account/create/", "/password/reset", "/ucp.php?mode=register",
        "/index.php?title=Special:UserLogin", "/login.do", "/?C=M;O=A", "/pub/?C=N&O=D",
        "/pub/?N=D", "/pub/Thumbs.db"}) {
    EXPECT_TRUE(rules.is_noise(url)) << url;
  }
  for (const char* url : {"/?q=node/8", "/search?q=user", "/user/ann", "/docs/user", "/?c=m",
                          "/docs/password/reset/guide", "/events/registration", "/cash-register",
                          "/user/registered-designs", "/shop?sort=price&order=asc"}) {
    EXPECT_FALSE(rules.is_noise(url)) << url;
  }
}

}  // namespace
}  // namespace test
