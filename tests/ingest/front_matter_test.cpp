#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "error/error.hpp"
#include "error/limits.hpp"
#include "ingest/pages/pages.hpp"

namespace footpath::ingest {
namespace {

PageText yaml_page(const std::string& keys) {
  return read_markdown("---\n" + keys + "\n---\nBody");
}
PageText toml_page(const std::string& keys) {
  return read_markdown("+++\n" + keys + "\n+++\nBody");
}

std::string times_over(const std::string& part, int count) {
  std::string all;
  while (count-- > 0) all += part;
  return all;
}

auto is_refused_for(const char* cause) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(cause));
}

TEST(FrontMatter, ADraftIsKnownInEverySpelling) {
  for (const char* keys :
       {"draft: True", "draft: true # until Monday", "draft: yes", "Draft: TRUE", "\"draft\": true",
        "draft:\n  true", "draft: !!bool true", "draft: 'true'", "{title: a, draft: true}",
        "  title: a\n  draft: true", "published: False", "published: no", "a: &x true\ndraft: *x",
        "a: &x {draft: true}\n<<: *x", "a: |\n  ---\ndraft: true", "draft: true\ndraft: false"}) {
    EXPECT_TRUE(yaml_page(keys).draft) << keys;
  }
  for (const char* keys : {"draft = true # until Monday", "'draft'=true", "  draft = true"}) {
    EXPECT_TRUE(toml_page(keys).draft) << keys;
  }
  for (const char* page : {"\n---\ndraft: true\n...\n", "{\n\t\"draft\": true\n}\nBody",
                           "---toml\ndraft = true\n---", "--- \r\ndraft: true\r\n--- \r\n"}) {
    EXPECT_TRUE(read_markdown(page).draft) << page;
  }
}

TEST(FrontMatter, OnlyThePagesOwnKeysCount) {
  for (const char* keys :
       {"", "draft: false", "draft:", "draft: ~", "# draft: true", "a:\n  draft: true",
        "a: \"b\ndraft: true\"", "a: &x {draft: true}\n<<: *x\ndraft: false",
        "a: &x {draft: false}\nb: &y {draft: true}\n<<: [*x, *y]", "&x {<<: *x}"}) {
    EXPECT_FALSE(yaml_page(keys).draft) << keys;
    EXPECT_EQ(yaml_page(keys).text, "Body") << keys;
  }
  const PageText page = toml_page(
      "title = 'Team'\na = '''\ndraft = true\n'''\n[[links]]\nurl = '/contact/'\ndraft = true");
  EXPECT_EQ(page.title, "Team");
  EXPECT_EQ(page.permalink, "");
  EXPECT_FALSE(page.draft);
}

TEST(FrontMatter, ATitleIsReadInEveryStyle) {
  EXPECT_EQ(yaml_page("title: >-\n  A long\n  title").title, "A long title");
  EXPECT_EQ(yaml_page("title: |\n  Two\n  lines\n").title, "Two lines");
  EXPECT_EQ(yaml_page("title: 'It''s here' # note").title, "It's here");
  EXPECT_EQ(yaml_page(R"(title: "Caf\u00e9\0\"noir\"")").title, "Café \"noir\"");
  EXPECT_EQ(yaml_page("title: 1.10").title, "1.10");
  EXPECT_EQ(read_markdown("---\ntitle: null\n---\n# Heading").title, "Heading");
  EXPECT_EQ(toml_page("title = \"\"\"\nUn \\\n  été à Київ\"\"\"").title, "Un été à Київ");
  EXPECT_EQ(toml_page("title = 1984").title, "1984");
}

TEST(FrontMatter, DatesKeepTheirOffsets) {
  const PageText page = toml_page("date = 2024-03-05T10:00:00+02:00\nexpiryDate = 2025-01-02");
  EXPECT_EQ(page.published, "2024-03-05T10:00:00+02:00");
  EXPECT_EQ(page.expires, "2025-01-02");
  EXPECT_EQ(yaml_page("published: true\ndate: 2024-03-05 # spring").published, "2024-03-05");
}

TEST(FrontMatter, WhatMayHideADraftIsRefusedWithItsCause) {
  EXPECT_THAT([] { yaml_page("a: 1\nb: c: d"); }, is_refused_for("not YAML at line 3"));
  EXPECT_THAT([] { yaml_page("a: 1\nb: \x01"); }, is_refused_for("not YAML at line 3"));
  EXPECT_THAT([] { yaml_page("draft: *a"); }, is_refused_for("undefined alias"));
  EXPECT_THAT([] { toml_page("a = 1\ndraft = True"); }, is_refused_for("not TOML at line 3"));
  EXPECT_THAT([] { yaml_page("draft:true"); }, is_refused_for("key: value"));
  EXPECT_THAT([] { yaml_page("draft = true"); }, is_refused_for("key: value"));
  EXPECT_THAT([] { yaml_page("draft: ture"); }, is_refused_for("ture"));
  EXPECT_THAT([] { read_markdown("---\ndraft: true\nBody"); }, is_refused_for("no closing line"));
}

TEST(FrontMatter, TextBetweenHorizontalRulesIsText) {
  EXPECT_EQ(yaml_page("Some words\n").text, "Some words Body");
}

TEST(FrontMatter, DepthAndAliasesCannotExhaustTheHost) {
  EXPECT_THAT([] { yaml_page("a: " + times_over("[", 500'000)); }, is_refused_for("deep"));
  EXPECT_THAT([] { yaml_page(times_over("- ", 400'000)); }, is_refused_for("deep"));
  EXPECT_THAT([] { yaml_page("a: " + times_over("x", 1 << 20)); }, is_refused_for("limit"));
  EXPECT_THAT([] { toml_page(times_over("a.", 400'000) + "a = 1"); }, is_refused_for("dots"));
  EXPECT_THAT([] { toml_page("a = " + times_over("{a=", 200'000)); }, is_refused_for("depth"));
  EXPECT_EQ(toml_page("title = 'a'\n" + times_over("a.", 1000) + "a = 1").title, "a");
  EXPECT_EQ(toml_page("b = '" + times_over("So. ", 5000) + "'").text, "Body");

  std::string laughs = "title: a\nk0: &k0 {draft: true}\n";
  for (int level = 1; level < 10'000; ++level) {
    laughs += fmt::format("k{0}: &k{0} {{<<: [*k{1}, *k{1}, *k{1}]}}\n", level, level - 1);
  }
  EXPECT_TRUE(yaml_page(laughs + "<<: *k9999").draft);
  const std::string wide = "a: &a " + times_over("x", 400'000) + times_over("\nb: *a", 90'000);
  EXPECT_THAT([&] { yaml_page(wide); }, is_refused_for("aliases"));
}

TEST(FrontMatter, AnyJumbleGivesAPageOrARefusal) {
  const std::vector<std::string> parts{
      "title", "draft",  ": ", " = ", "\n", " ",  "[",  "]",    "{",  "}",          ",",       "\"",
      "'",     "\"\"\"", "\\", "&a ", "*a", "<<", "- ", "? ",   "|",  "#",          ".",       "1",
      "é",     "Ж",      "足", "0x",  "e",  "-",  "T",  "true", "\t", "2024-03-05", "10:00:00"};
  std::mt19937 random(1);
  for (int round = 0; round < 20'000; ++round) {
    std::string keys = round % 4 < 2 ? "" : "title = ";
    for (auto left = random() % 10; left > 0; --left) keys += parts[random() % parts.size()];
    try {
      ASSERT_TRUE(is_text((round % 2 == 0 ? yaml_page(keys) : toml_page(keys)).title)) << keys;
    } catch (const Error& error) {
      ASSERT_EQ(error.code(), Code::bad_input) << keys;
    }
  }
}

}  // namespace
}  // namespace footpath::ingest
