// Items, users and folders of pages. tests/text has more on what is taken from a page.
#include <filesystem>

#include "ingest/importing.hpp"
#include "support/sql.hpp"

namespace test {
namespace {

struct Listings : WithSite {
  Json import_items(std::string_view content) const { return import(content, {{"kind", "items"}}); }
  [[nodiscard]] std::string sql(const char* query) const { return Sql(folder / "site.db")(query); }
  [[nodiscard]] std::string catalogue() const {
    return sql(
        "SELECT name, title, text, categories, hidden FROM items"
        " LEFT JOIN item_texts ON item = id ORDER BY name");
  }
};

TEST_F(Listings, OfItemsComeAsCsvOrJson) {
  import_items(
      "Products\nID;Name;Description;Category;Hidden\n007;Pan;\"A \"\"good\"\"\none\";home | "
      "kitchen;TRUE\n");
  import_items(R"({"item": 8, "title": "太阳能", "category": ["a|b"], "hidden": false})");
  import_items("[\n {\n  \"item\": \"9\",\n  \"category\": \"c|d\"\n }\n]");
  EXPECT_EQ(catalogue(),
            "007|Pan|A \"good\"\none|[\"home\",\"kitchen\"]|1|"
            "8|太阳能||[\"a|b\"]|0|9|||[\"c\",\"d\"]|0|");
}

TEST_F(Listings, WithoutAHeaderKeepTheirCategoriesAndIdsWhole) {
  import("1::Up (2009)::a|b|c\n", {{"kind", "items"}, {"columns", "item=1,title=2,category=3"}});
  import("Foo::Bar\nFoo::Baz\n", {{"kind", "items"}, {"columns", "item=1"}});
  EXPECT_EQ(sql("SELECT name, categories FROM items ORDER BY name"),
            R"(1|["a","b","c"]|Foo::Bar||Foo::Baz||)");
}

TEST_F(Listings, ChangeOnlyTheColumnsThatTheyHave) {
  import_items("item,title,text,hidden\na,Old,Kept,yes\n");
  import_items("item,title\na,New\n");
  EXPECT_EQ(catalogue(), "a|New|Kept||1|");
}

TEST_F(Listings, MayHoldAListOfCategoriesInOneCell) {
  import_items("item\tcategory\n1\t[\"a\", \"b|c\"]\n2\t['a', \"men's\"]\n3\t[]\n4\t[new] a|b\n");
  EXPECT_EQ(sql("SELECT categories FROM items ORDER BY name"),
            R"(["a","b|c"]|["a","men's"]||["[new] a","b"]|)");
}

TEST_F(Listings, WarnOnceOfIdsThatComeAgain) {
  const Json report = import_items("item,category\na,x\nb,x\na,y\nc,x\nb,y\n");
  EXPECT_THAT(report["warnings"].get<Names>(),
              ElementsAre(HasSubstr("line 4 repeats the id \"a\"")));
  EXPECT_EQ(sql("SELECT categories FROM items WHERE name = 'a'"), "[\"y\"]|");
}

TEST_F(Listings, LetNoBadRowSpoilAnother) {
  const Json report = import_items(
      "item,text,hidden\na,caf\xE9,\n,no id,\nb,,perhaps\nc,,\nd,Solar 太阳 خورشید,\n");
  EXPECT_THAT(report["files"][0]["malformed_lines"], ElementsAre(2, 3, 4));
  EXPECT_EQ(catalogue(), "c||||0|d||Solar 太阳 خورشید||0|");
}

TEST_F(Listings, PassOverASpreadsheetsTotal) {
  const Json report = import_items("item,title,price\ntotal,Total Recall,4\nGrand Total,,4\n");
  EXPECT_THAT(report["files"][0]["malformed_lines"], ElementsAre(3));
  EXPECT_EQ(catalogue(), "total|Total Recall|||0|");
}

TEST_F(Listings, InACodeFenceAreRefusedAsSuch) {
  EXPECT_THAT(refusal("```json\n[\n  {\n    \"item\": \"a\"\n  }\n]\n```\n", {{"kind", "items"}}),
              HasSubstr("code fence"));
}

TEST_F(Listings, MayBeginWithALongText) {
  import_items(fmt::format(R"({{"item": "a", "text": "{}"}})", std::string(3 << 20, 'x')));
  EXPECT_EQ(sql("SELECT length(text) FROM item_texts"), "3145728|");
}

TEST_F(Listings, OfUsersTakeEveryOtherColumnOrTheOneNamed) {
  import("user,job,likes\nu1,Chef,\"pans, knives\"\n", {{"kind", "users"}});
  import(R"({"id": "u2", "job": "Pilot", "likes": ["maps", "tea"]})", {{"kind", "users"}});
  import("login,mail,bio\nu3,u3@example.com,Gardener\n",
         {{"kind", "users"}, {"columns", "user=login,text=bio"}});
  EXPECT_EQ(sql("SELECT name, text FROM users ORDER BY name"),
            "u1|Chef\npans, knives|u2|Pilot\nmaps\ntea|u3|Gardener|");
}

TEST_F(Listings, ShareAMappingOfColumnsWithEvents) {
  const Json options{{"kind", "items"}, {"columns", "user=customer,item=sku"}};
  EXPECT_EQ(import("sku,title\na,Pan\n", options)["items"], 1);
  EXPECT_THAT(refusal("code,title\na,Pan\n", options), HasSubstr("needs an item column"));
}

TEST_F(Listings, OfPagesGiveTextToTheItemsOfALogHoweverTheyWereSaved) {
  import(log_of({"/docs/", "/docs/caf%C3%A9", "/docs/notes.txt"}));
  std::filesystem::create_directory(folder / "pages");
  folder.write("pages/index.html", "<title>Home</title><nav>Menu</nav><p>Wel<b>come</b>");
  folder.write("pages/café.md", "---\rtitle: Café\r---\r*Strong* coffee\r");
  folder.write("pages/notes.txt", std::string("\xFF\xFE"
                                              "a\0\r\0\n\0\xE9\0",
                                              10));
  const Json report = engine.import({folder / "pages"}, {{"kind", "pages"}, {"prefix", "/docs"}});
  EXPECT_THAT(report["warnings"], IsEmpty());
  EXPECT_EQ(catalogue(),
            "/docs/|Home|Welcome||0|/docs/café|Café|Strong coffee||0|/docs/notes.txt||a\né||0|");
}

}  // namespace
}  // namespace test
