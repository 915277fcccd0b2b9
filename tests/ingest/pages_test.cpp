#include "ingest/pages/pages.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "error/limits.hpp"
#include "ingest/ingest.hpp"

namespace footpath::ingest {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
using testing::Pair;

TEST(Html, MarkupScriptsAndNavigationAreLeftOut) {
  const PageText page = read_html(R"(<!doctype html><title>Fish &amp; chips</title>
    <style>p { color: red }</style><body class="sidebar"><header>Site name</header>
    <nav>Home</nav><div class="dark navbar">Login</div><div role="navigation">Next</div>
    <article><header><h1>Batter</h1></header><p>Use <b>c</b>old beer.<p>Fry<br>twice.<!-- todo -->
    <script>track()</script><p hidden>Secret</article><aside>Ads</aside><footer>Legal</footer>)");
  EXPECT_EQ(page.title, "Fish & chips");
  EXPECT_EQ(page.text, "Batter Use cold beer. Fry twice.");
}

TEST(Html, TheMainElementIsAllThatCountsAndAHeadingStandsInForATitle) {
  const PageText page = read_html("<div>Cookies</div><main><h1>Tides</h1>The moon.</main>More");
  EXPECT_EQ(page.title, "Tides");
  EXPECT_EQ(page.text, "Tides The moon.");
}

TEST(Html, IsReadAsABrowserShowsIt) {
  for (const auto& [html, text] : std::vector<std::pair<std::string, std::string>>{
           {"<table><tr><svg><title><![CDATA[Sales]]> 2024</title></svg><td>12</table>", "12"},
           {"<main hidden>old</main><div hidden><main>older</main></div><main>new</main>", "new"},
           {"<template><main>a</main></template>b", "b"},
           {"<div class=sidebar><main>a<nav>b</nav></main></div>", "a"},
           {"<nav><div>a</nav>b", "b"},
           {"<p hidden>a<section>b", "b"},
           {"<ul><li hidden>a<ul><li>b</ul><li>c</ul>", "c"},
           {"<dl><dt hidden>a<dd>b</dl>", "b"},
           {"<table><tr hidden><td>a<tr><td hidden>b<td>c</table>", "c"},
           {"<div hidden><table><td></div>a</table></div>b", "b"},
           {"<ruby>a<rp>(<rt>b<rp>)<rb>c<rt>d</ruby>e", "ace"},
           {"<svg><path/><text>a</text><p>b", "b"},
           {"<svg/>a<select><option>b</select>c", "a c"},
           {"<p>a</body></html>b", "a b"},
           {"<textarea><!--</textarea>a<!-->b<!-- > -->c", "abc"},
           {"<script><!-- w('<script></script>x') --></SCRIPT >a", "a"},
           {"<a title='>' href=/b/>a</a> < b <3 <i", "a < b <3"},
           {"&check; &copy 1 &#150; &#x41;&amp;lt; &nosuch; AT&T &#xD800;&#99999999999;",
            "✓ © 1 – A&lt; &nosuch; AT&T \uFFFD\uFFFD"}}) {
    EXPECT_EQ(read_html(html).text, text) << html;
  }
  EXPECT_EQ(read_html("<svg><title>Icon</title></svg><title>a<b>c</title>").title, "a<b>c");
}

TEST(Html, EndTagsThatAreLeftOutAddNoDepth) {
  for (const char* part : {"<table><thead><tr><th>a<tbody><tr><td></table>", "<ruby>a<rt>b</ruby> ",
                           "<p><font>a", "<li><b>a", "<dt>a<dd>", "<a href=b>a "}) {
    std::string html;
    for (int i = 0; i < 70'000; ++i) html += part;
    EXPECT_EQ(read_html(html).text.size(), 2 * 70'000 - 1) << part;
  }
}

TEST(Html, InXmlAnElementMayCloseItself) {
  const std::string page = "<head><title/><script src='a.js'/></head><p><![CDATA[a<b]]></p>";
  EXPECT_EQ(read_xhtml(page).text, "a<b");
  EXPECT_EQ(read_html("<?xml version='1.0'?>" + page).text, "a<b");
}

TEST(Html, AnyJumbleOfMarkupGivesText) {
  const std::vector<std::string> parts{
      "<table>",  "<tr>",   "<td>",      "</table>",   "<svg>",       "</svg>", "<title>",
      "</title>", "<math>", "<select>",  "<template>", "</template>", "<p>",    "</p>",
      "<b>",      "</b>",   "<![CDATA[", "]]>",        "<!--",        "-->",    "<",
      "</",       ">",      "/>",        "<a b",       "=",           "\"",     "&",
      "&#",       "x",      "0",         "é",          "\n",          "[",      "*"};
  std::mt19937 random(1);
  for (int round = 0; round < 20'000; ++round) {
    std::string page;
    for (auto left = random() % 20; left > 0; --left) page += parts[random() % parts.size()];
    ASSERT_TRUE(is_text(read_html(page).text)) << page;
    ASSERT_TRUE(is_text(read_markdown(page).text)) << page;
  }
}

TEST(Markdown, FrontMatterAndLinkTargetsAreLeftOut) {
  const PageText page = read_markdown(
      "---\r\nlayout: post\r\ntitle: \"Sour: dough\"\r\n---\r\n"
      "# Bread\n\nUse *rye* [flour](https://example.org/shop).\n\n<nav>Home</nav>\n");
  EXPECT_EQ(page.title, "Sour: dough");
  EXPECT_EQ(page.text, "Bread Use rye flour.");
  EXPECT_EQ(read_markdown("+++\ntitle = 'Rye'\n+++\nText").title, "Rye");
  EXPECT_EQ(read_markdown("---\nA rule, not front matter").text, "A rule, not front matter");
}

class PageFolder : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(root_); }

  void write(const std::string& name, const std::string& content = "words") const {
    std::filesystem::create_directories((root_ / name).parent_path());
    std::ofstream(root_ / name, std::ios::binary) << content;
  }

  // Each item's text.
  std::map<std::string, std::string> read(const char* options = "", const char* settings = "") {
    const Settings given = Settings(import_option_declarations(), "option").with_text(options);
    const Settings stored = Settings(urls::setting_declarations(), "setting").with_text(settings);
    const std::vector<std::string> paths{root_.string()};
    Progress progress;
    const urls::SiteRules rules(stored, {});
    const auto listing = read_pages({paths, given, stored, rules, 2, progress},
                                    [](const std::string&) { return false; });
    report_ = listing.report;
    std::map<std::string, std::string> texts;
    for (const auto& change : listing.changes) texts[change.item] = change.text.value_or("?");
    return texts;
  }

  [[nodiscard]] const std::string& report() const { return report_; }

 private:
  std::filesystem::path root_ = std::filesystem::path(TEST_BUILD_DIR) / "pages" /
                                testing::UnitTest::GetInstance()->current_test_info()->name();
  std::string report_;
};

TEST_F(PageFolder, FilesGetThePathsThatSitesServeThemAt) {
  for (const char* name : {"index.html", "a.html", "b.md", "c/README.md", "d/_index.md", "e.txt",
                           "what? 100%.HTM", "logo.png", ".git/x.md", "robots.txt"}) {
    write(name);
  }
  EXPECT_THAT(read(), ElementsAre(Key("/"), Key("/a.html"), Key("/b"), Key("/c/"), Key("/d/"),
                                  Key("/e.txt"), Key("/what? 100%.HTM")));
}

TEST_F(PageFolder, ThePrefixTheStyleAndTheSitesRulesShapeThePaths) {
  write("A.html");
  write("b/index.md");
  EXPECT_THAT(read(R"({"prefix": "docs", "page_paths": "folders"})"),
              ElementsAre(Key("/docs/A/"), Key("/docs/b/")));
  EXPECT_THAT(read(R"({"page_paths": "files"})"), ElementsAre(Key("/A.html"), Key("/b/index.md")));
  EXPECT_THAT(read(R"({"prefix": "https://example.org/docs/", "page_paths": "bare"})",
                   R"({"fold_case": true, "fold_slash": true})"),
              ElementsAre(Key("/docs/a"), Key("/docs/b")));
}

TEST_F(PageFolder, FrontMatterMovesAPageOrHoldsItBack) {
  write("a.md", "\xEF\xBB\xBF---\npermalink: /about/\n---\nUs");
  write("b.md", "---\ndraft: true\n---\nSoon");
  EXPECT_THAT(read(), ElementsAre(Pair("/about/", "Us")));
}

TEST_F(PageFolder, BrokenFrontMatterHoldsItsPageBackAndNamesTheFileAndLine) {
  write("broken.md", "---\ndraft: true\ntitle: Rye: a history\n---\nSoon");
  write("good.md");
  EXPECT_THAT(read(), ElementsAre(Key("/good")));
  EXPECT_THAT(report(), HasSubstr("broken.md is left out: its front matter is not YAML at line 3"));
  EXPECT_THAT(report(), HasSubstr(R"("bad_front_matter":1)"));
}

TEST_F(PageFolder, AnIndexPageBeatsAReadme) {
  write("README.md", "For developers");
  write("index.md", "For readers");
  EXPECT_THAT(read(), ElementsAre(Pair("/", "For readers")));
}

TEST_F(PageFolder, AnotherEncodingIsReadIfNamedAndWarnedOfIfNot) {
  write("a.txt", "caf\xE9 noir");
  EXPECT_THAT(read(R"({"encoding": "windows-1252"})"), ElementsAre(Pair("/a.txt", "café noir")));
  EXPECT_THAT(read(), ElementsAre(Pair("/a.txt", "caf\uFFFD noir")));
  EXPECT_THAT(report(), HasSubstr("a.txt is not UTF-8"));
  EXPECT_THAT([&] { read(R"({"encoding": "runes"})"); },
              testing::ThrowsMessage<Error>(HasSubstr("runes")));
}

TEST_F(PageFolder, APagePastALimitIsRefusedByNameAndSpoilsNoOther) {
  std::string nested;
  for (int i = 0; i < 100'000; ++i) nested += "<div>";
  write("deep.html", nested);
  write("huge.txt", std::string(max_text_bytes + 1, 'x'));
  write("empty.md", "");
  write("good.md");
  EXPECT_THAT(read(), ElementsAre(Pair("/empty", ""), Pair("/good", "words")));
  EXPECT_THAT(report(), HasSubstr("/deep.html is refused"));
  EXPECT_THAT(report(), HasSubstr("/huge.txt is refused"));
}

TEST_F(PageFolder, AFolderThatIsMissingOrHoldsNoPagesIsAnError) {
  EXPECT_THAT([&] { read(); }, testing::ThrowsMessage<Error>(HasSubstr("no such folder")));
  write("logo.png");
  EXPECT_THAT([&] { read(); }, testing::ThrowsMessage<Error>(HasSubstr("holds no")));
}

}  // namespace
}  // namespace footpath::ingest
