// Undoing an import leaves what there would be without it.
#include <filesystem>

#include "ingest/importing.hpp"
#include "support/sql.hpp"
#include "support/stored_bytes.hpp"

namespace test {
namespace {

struct Undo : WithSite {
  std::int64_t list(std::string_view content, const char* kind = "items") const {
    return import(content, {{"kind", kind}})["import"];
  }
  // By item, for those that can be served.
  [[nodiscard]] Json fields(const Names& names) const {
    Json all = Json::object();
    const Json answer = engine.answer({{"fields", names}, {"k", 100}});
    for (const Json& hit : answer.at("items"))
      all[hit.at("item").get<std::string>()] = hit.at("fields");
    return all;
  }
};

TEST_F(Undo, LetsTheFileBeReadWithOtherOptionsAndKeepsLiveEvents) {
  const std::string table = "a,b,time\nann,tea,2024-03-05\nbob,pot,2024-03-06\n";
  const Json wrong = import(table, {{"columns", "user=b,item=a"}});
  engine.observe({.user = "cy", .item = "cup"});
  EXPECT_EQ(engine.imports().size(), 1);
  EXPECT_EQ(engine.undo(wrong["import"])["events"], 2);
  EXPECT_THAT(engine.imports(), IsEmpty());
  EXPECT_EQ(count("items"), 1);
  EXPECT_EQ(import(table, {{"columns", "user=a,item=b"}})["events"], 2);
  EXPECT_THAT(items(), ElementsAre("tea", "pot", "cup"));
  EXPECT_THAT(failure_of([&] { engine.undo(wrong["import"]); }), HasSubstr("undone already"));
}

TEST_F(Undo, TakesBackWhatModelsLearnedInEveryProcess) {
  const std::string right = "user,item\nu,a\nv,a\nu,b\n";
  import(right);
  const Json wrong = import("user,item\nw,b\nx,b\ny,b\ny,junk\n");
  engine.train("popular");
  const Engine other(folder / "site.db");
  EXPECT_THAT(other.recommend({}), ElementsAre("b", "a", "junk"));
  engine.undo(wrong["import"]);
  const Site clean;
  clean.import(right);
  clean.engine.train("popular");
  EXPECT_EQ(other.answer({}), clean.engine.answer({}));
  EXPECT_EQ(other.answer({{"user", "y"}}), clean.engine.answer({{"user", "y"}}));
  EXPECT_EQ(database_bytes(folder / "site.db").find("junk"), std::string::npos);
}

TEST_F(Undo, LeavesErasedUsersErasedWhenTheFileIsReadAgain) {
  for (const char* table :
       {"user,item,time\nu,a,2024-03-05\nv,a,2024-03-05\n", "user,item\nu,a\nv,a\n"}) {
    const Site site;
    const Json first = site.import(table);
    site.engine.forget({"u"});
    site.engine.undo(first["import"]);
    site.import(table);
    EXPECT_THAT(site.events({"user"}), ElementsAre("v"));
  }
}

TEST_F(Undo, LeavesErasedUsersOutOfAListThatIsReadAgain) {
  const char* users = "user,likes\nu,oolong\nv,sencha\n";
  const auto first = list(users, "users");
  engine.forget({"u"});
  engine.undo(first);
  const Json again = import(users, {{"kind", "users"}});
  EXPECT_EQ(again["users"], 1);
  EXPECT_EQ(again["skipped"]["erased"], 1);
  EXPECT_EQ(database_bytes(folder / "site.db").find("oolong"), std::string::npos);
}

TEST_F(Undo, KeepsNoEventForAnImportThatWasKilled) {
  const Json first = import(numbered_log(0, 5));
  Sql(folder / "site.db")("INSERT INTO claims SELECT id, 99, x'ff' FROM blocks");
  EXPECT_EQ(engine.undo(first["import"])["events"], 5);
}

TEST_F(Undo, IsNotHinderedByACopyThatAddedNothing) {
  const Json first = import(numbered_log(0, 5));
  import(numbered_log(0, 5));
  EXPECT_EQ(engine.undo(first["import"])["events"], 5);
}

TEST_F(Undo, OfAGrownFileWithoutTimesKeepsItsStartKnown) {
  const Json first = import("user,item\nu,a\nu,b\n");
  const Json grown = import("user,item\nu,a\nu,b\nu,c\n");
  engine.undo(grown["import"]);
  EXPECT_EQ(import("user,item\nu,a\n")["events"], 0);
  const Json again = import("user,item\nu,a\nu,b\nu,c\n");
  EXPECT_EQ(engine.undo(first["import"])["shared_with"], Json::array({again["import"]}));
  EXPECT_THAT(items(), ElementsAre("a", "b", "c"));
  EXPECT_EQ(engine.undo(again["import"])["events"], 3);
}

TEST_F(Undo, TakesBackWhatALogSaidOfMissingPages) {
  import(log_of({"/a"}), with_settings({{"min_page_visitors", 1}}));
  const Json gone = import(combined({.status = 404, .second = 10}));
  EXPECT_THAT(engine.recommend({}), IsEmpty());
  const Json back = import(combined({.second = 20}));
  EXPECT_THAT(engine.recommend({}), ElementsAre("/a"));
  engine.undo(back["import"]);
  EXPECT_THAT(engine.recommend({}), IsEmpty());
  engine.undo(gone["import"]);
  EXPECT_THAT(engine.recommend({}), ElementsAre("/a"));
}

TEST_F(Undo, TurnsBackTheClock) {
  import("user,item,time\nu,a,2024-03-05\nv,a,2024-03-05\n");
  engine.put_item({.item = "later", .published = 1'712'000'000'000});  // April
  const Json wrong = import("user,item,time\nu,a,2024-05-03\nv,a,2024-05-03\nw,a,2024-05-03\n");
  EXPECT_THAT(engine.recommend({}), ElementsAre("a", "later"));
  engine.undo(wrong["import"]);
  EXPECT_THAT(engine.recommend({}), ElementsAre("a"));
}

TEST_F(Undo, CoversTheListsThatCameWithTheEvents) {
  const Json report =
      import("user,item\nu,a\n", {{"items", {folder.write("items", "item,title\na,Tea\nb,Pot\n")}},
                                  {"users", {folder.write("users", "user,likes\nv,oolong\n")}}});
  EXPECT_EQ(count("users"), 2);
  const Json undone = engine.undo(report["import"]);
  EXPECT_EQ(undone["items"], 2);
  EXPECT_EQ(undone["users"], 1);
  EXPECT_EQ(engine.stats(), Site().engine.stats());
}

TEST_F(Undo, HasAListBesideEventsWholeThoughItsTextIsLong) {
  import(
      "user,item\nu,a\n",
      {{"items", {folder.write("items", "item,text\na," + std::string(5'000'000, 'x') + '\n')}}});
  EXPECT_EQ(Sql(folder / "site.db")("SELECT length(text) FROM item_texts"), "5000000|");
}

TEST_F(Undo, IsNeedlessAfterAFailureSinceNoPartIsStored) {
  EXPECT_THAT(refusal("user,item\nu,a\n", {{"items", {folder / "absent.csv"}}}),
              HasSubstr("absent"));
  EXPECT_EQ(count(), 0);
}

TEST_F(Undo, RestoresWhatAListReplacedButNotWhatTheApplicationSetSince) {
  list("item,title,price\na,Tea,4\nb,Pot,30\nc,Cup,6\n");
  const auto wrong =
      list("item,title,price,junk,hidden\na,1,0,x,no\nb,2,0,x,no\nc,3,0,x,yes\nd,4,0,x,no\n");
  engine.put_item({.item = "b", .attributes = R"({"price": 25})"});
  engine.undo(wrong);
  EXPECT_EQ(fields({"title", "price"}), Json::parse(R"({"a": {"title": "Tea", "price": 4},
      "b": {"title": "Pot", "price": 25}, "c": {"title": "Cup", "price": 6}})"));
  EXPECT_THAT(failure_of([&] { (void)fields({"junk"}); }), HasSubstr("junk"));
}

TEST_F(Undo, LeavesWhatALaterListGaveUntilThatIsUndoneToo) {
  const auto first = list("item,title,price\na,Tea,4\nb,Pot,30\n");
  const auto second = list("item,title\na,Tea\nc,Cup\n");
  engine.undo(first);
  EXPECT_EQ(fields({"title"}), Json::parse(R"({"a": {"title": "Tea"}, "c": {"title": "Cup"}})"));
  engine.undo(second);
  EXPECT_EQ(count("items"), 0);
}

TEST_F(Undo, BringsNoDeletedItemOrErasedUsersTextBack) {
  list("item,title\na,Tea\n");
  list("user,likes\nu,oolong\n", "users");
  const Names later{"item,title\na,Pot\n", "user,likes\nu,sencha\n"};
  const std::array ids{list(later[0]), list(later[1], "users")};
  check(footpath_delete_items(engine.get(), pointers({"a"}).data(), 1));
  engine.forget({"u"});
  EXPECT_EQ(database_bytes(folder / "site.db").find("oolong"), std::string::npos);
  for (const std::int64_t id : ids) engine.undo(id);
  EXPECT_EQ(engine.stats(), Site().engine.stats());
}

TEST_F(Undo, KeepsABoundedRecordOfLists) {
  for (int price = 0; price < 1010; ++price) list(fmt::format("item,price\na,{}\n", price));
  const Json listed = engine.imports();
  EXPECT_THAT(listed.size(), AllOf(testing::Ge(500), testing::Le(1000)));
  engine.undo(listed.back()["import"]);
  EXPECT_EQ(fields({"price"})["a"]["price"], 1008);
}

TEST(UndoInVersion1, TakesBackAnImportAndItsLedgerEntry) {
  const Folder folder;
  const std::string path = folder / "old.db";
  std::filesystem::copy_file(TEST_SOURCE_DIR "/fixture/v1.db", path);
  const Engine engine(path);
  const std::int64_t events = engine.stats()["events"];
  const Json imports = engine.imports();
  ASSERT_EQ(imports.size(), 2);
  const std::int64_t undone = engine.undo(imports[1]["import"])["events"];
  EXPECT_EQ(undone, imports[1]["events"]);
  EXPECT_EQ(engine.stats()["events"], events - undone);
  EXPECT_EQ(Sql(path)("SELECT source FROM ledger"), imports[0]["import"].dump() + "|");
}

}  // namespace
}  // namespace test
