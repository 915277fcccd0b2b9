// Pages that few have opened are held back, and erasure takes the ids that people leave behind.
#include <fmt/core.h>

#include "platform/clock.hpp"
#include "store/schema.hpp"
#include "support/probe.hpp"
#include "support/sql.hpp"
#include "support/stored_bytes.hpp"

namespace test {
namespace {

constexpr const char* private_page = "/letters/dear-quillon";
constexpr const char* private_word = "quillon";

using testing::UnorderedElementsAre;

struct PrivatePages : WithEngine {
  static std::string address(int visitor) { return fmt::format("192.0.2.{}", visitor); }

  // Each call is a log of its own, with one visit.
  void visit(int visitor, const Names& pages, int status = 200, int year = 2024) {
    std::string log;
    ++logs;
    for (int at = 0; const std::string& page : pages) {
      log += fmt::format("{} - - [01/Mar/{}:{:02}:{:02}:00 +0000] \"GET {} HTTP/1.1\" {} 900\n",
                         address(visitor), year, logs, at++, page, status);
    }
    engine.import({folder.write(fmt::format("{}.log", logs), log)});
  }

  void SetUp() override {
    for (const int visitor : {1, 2, 3}) visit(visitor, {"/tea", "/teapot", "/cups"});
  }

  [[nodiscard]] std::string id_of(int visitor) const {
    return call_for_text(footpath_visitor_id, engine.get(), address(visitor).c_str(), nullptr);
  }

  [[nodiscard]] Names served() const { return engine.recommend({{"model", "rules"}, {"k", 100}}); }

  // All that the product says of pages, to anyone.
  [[nodiscard]] std::string said() const {
    std::string text;
    const auto sink = [](void* context, const char* data, size_t size) {
      static_cast<std::string*>(context)->append(data, size);
      return 0;
    };
    check(footpath_recommend_all(engine.get(), nullptr, sink, nullptr, &text));
    const Json options{{"users", {id_of(9)}}};
    check(footpath_report(engine.get(), options.dump().c_str(), sink, nullptr, &text, nullptr));
    for (const char* model : {"auto", "rules", "interest", "pagegather"}) {
      text += engine.answer({{"model", model}, {"user", id_of(9)}, {"seen", "keep"}}).dump();
    }
    return text + engine.clusters("pagegather").dump() + engine.profile(id_of(9)).dump();
  }

  void train_all() const {
    engine.train("pagegather", {{"min_sessions", 1}});
    for (const char* model : {"rules", "interest", "neighbours", "auto"}) engine.train(model);
  }

  [[nodiscard]] std::string model_bytes() const {
    return Sql(path)(
        "SELECT models.name, model_parts.name, hex(bytes)"
        " FROM models JOIN model_parts ON model = id JOIN part_chunks USING (part)"
        " WHERE model_parts.name != 'items' ORDER BY 1, 2, number");
  }

  int logs = 0;
};

TEST_F(PrivatePages, APageThatOneVisitorOpenedIsNeverNamed) {
  visit(9, {"/tea", private_page, "/teapot", private_page});
  train_all();
  EXPECT_THAT(said(), AllOf(HasSubstr("/teapot"), Not(HasSubstr(private_word))));
  engine.configure({{"min_page_visitors", 1}});
  EXPECT_THAT(said(), HasSubstr(private_page));
}

TEST_F(PrivatePages, TheThirdDifferentVisitorReleasesAPageWithNoFit) {
  engine.train("rules");
  for (const int visitor : {7, 8, 7, 8}) visit(visitor, {private_page});
  EXPECT_THAT(served(), Not(Contains(private_page)));
  visit(9, {private_page});
  EXPECT_THAT(served(), Contains(private_page));
  engine.forget({id_of(7)});
  EXPECT_THAT(served(), Not(Contains(private_page)));
}

TEST_F(PrivatePages, APageThatTheOwnerOrTheApplicationNamesIsNotHeldBack) {
  visit(9, {"/declared", "/listed", "/observed", "/in-events", "/held"});
  engine.train("rules");
  engine.put_item({.item = "/declared"});
  engine.import({folder.write("items.csv", "item,title\n/listed,A page\n")}, {{"kind", "items"}});
  engine.observe({.user = "u", .item = "/observed"});
  engine.import({folder.write("events.csv", "user,item\nv,/in-events\n")});
  EXPECT_THAT(served(), UnorderedElementsAre("/tea", "/teapot", "/cups", "/declared", "/listed",
                                             "/observed", "/in-events"));
}

TEST_F(PrivatePages, AnIdWithASecretIsHeldBackWhoeverNamedItUntilItIsDeclared) {
  const Names ordinary{"9fceb02d0ae598e95dc970b74767f19372d61af8",
                       "3f2b8c1e-9a4d-4e7b-8c55-0d1e2f3a4b5c", "/p/Xk29fQ7zXk29fQ7z",
                       "q83vEjRWeJA+/w==", "Love & Secret"};
  engine.view("x", ordinary);
  engine.view("x", {"/verify?token=SEKRET9"});
  engine.import({folder.write("events.csv", "user,item\nv,/password/reset/SEKRET8\n")});
  train_all();
  EXPECT_THAT(said(), Not(HasSubstr("SEKRET")));
  EXPECT_THAT(served(), testing::IsSupersetOf(ordinary));
  engine.put_item({.item = "/verify?token=SEKRET9"});
  EXPECT_THAT(served(), Contains("/verify?token=SEKRET9"));
}

TEST_F(PrivatePages, ForgettingErasesTheIdsThatNoOneElseNamed) {
  visit(9, {"/tea", private_page, "/declared"});
  visit(9, {"/lost-larkspur"}, 404);
  engine.observe({.user = id_of(9).c_str(), .item = "/notes/wombat-diet"});
  engine.put_item({.item = "/declared"});
  train_all();
  const Engine other(path);
  ASSERT_THAT(other.recommend({{"k", 100}}), Contains("/notes/wombat-diet"));
  const Names traces{private_word, "larkspur", "wombat"};
  for (const auto& trace : traces) ASSERT_NE(database_bytes(path).find(trace), std::string::npos);

  engine.forget({id_of(9)});
  for (const auto& trace : traces) EXPECT_EQ(database_bytes(path).find(trace), std::string::npos);
  EXPECT_THAT(other.recommend({{"k", 100}}),
              UnorderedElementsAre("/tea", "/teapot", "/cups", "/declared"));
}

TEST_F(PrivatePages, AfterForgettingEachModelIsAsIfTheUserHadNeverCome) {
  train_all();
  const std::string without = model_bytes();
  visit(9, {"/cups", "/tea", private_page});
  train_all();
  engine.train("pino", {{"max_dist", 9}}, {{"as", "last"}});
  ASSERT_NE(model_bytes(), without);
  engine.forget({id_of(9)});
  const Json last = call(footpath_models, engine.get())["models"].back();
  EXPECT_EQ(last["name"], "last");
  EXPECT_EQ(last["settings"]["max_dist"], 9);
  check(footpath_drop_model(engine.get(), "last"));
  EXPECT_TRUE(model_bytes() == without);
}

TEST_F(PrivatePages, ForgettingSomeoneWhoCameAfterTheFitFitsNothing) {
  engine.train("rules");
  const std::string fit = Sql(path)("SELECT id FROM models");
  visit(9, {"/tea", "/cups"});
  engine.forget({id_of(9)});
  EXPECT_EQ(Sql(path)("SELECT id FROM models"), fit);
}

TEST_F(PrivatePages, AFitThatBeganBeforeTheErasureIsDoneAgain) {
  visit(9, {"/cups", "/tea"});
  struct Meanwhile {
    Engine engine;
    Names users;
  } meanwhile{Engine(path), {id_of(9)}};
  const auto forget_once = [](void* context, const char* stage, uint64_t, uint64_t) {
    auto& [other, users] = *static_cast<Meanwhile*>(context);
    if (std::string_view(stage) != "reading" && !users.empty()) {
      other.forget(std::exchange(users, {}));
    }
    return 0;
  };
  const Json report =
      call(footpath_train, engine.get(), R"({"model": "neighbours"})", +forget_once, &meanwhile);
  ASSERT_THAT(meanwhile.users, IsEmpty());
  EXPECT_EQ(report["sessions"], 3);
}

TEST_F(PrivatePages, AModelThatCannotBeFittedAgainIsNamedAndTheUserStaysErased) {
  visit(9, {"/cups", "/tea"});
  Engine(path, with_probe()).train("probe");
  EXPECT_THAT(failure_of([&] { engine.forget({id_of(9)}); }),
              AllOf(HasSubstr("already erased"), HasSubstr("\"probe\"")));
  EXPECT_EQ(engine.stats()["users"], 3);
  check(footpath_drop_model(engine.get(), "probe"));
  EXPECT_EQ(engine.forget({id_of(9)})["users"], 0);
}

TEST_F(PrivatePages, RetentionErasesTheIdsOfExpiredEventsFromTheFileAndTheModels) {
  for (const int visitor : {7, 8, 9}) visit(visitor, {"/tea", private_page}, 200, 2001);
  train_all();
  ASSERT_THAT(served(), Contains(private_page));
  constexpr std::int64_t year_2010 = 1'262'304'000'000;
  engine.configure({{"retention_days", (footpath::clock_time() - year_2010) / 86'400'000}});
  EXPECT_EQ(call(footpath_expire, engine.get())["events"], 6);
  EXPECT_EQ(database_bytes(path).find(private_word), std::string::npos);
  EXPECT_THAT(served(), UnorderedElementsAre("/tea", "/teapot", "/cups"));
}

TEST_F(PrivatePages, RetentionErasesAnOld404AndKeepsARecentOne) {
  visit(9, {"/lost-larkspur"}, 404, 2001);
  visit(9, {"/tea"}, 200, 2001);
  visit(9, {"/gone"}, 404, 2025);
  constexpr std::int64_t year_2010 = 1'262'304'000'000;
  engine.configure({{"retention_days", (footpath::clock_time() - year_2010) / 86'400'000}});
  call(footpath_expire, engine.get());
  EXPECT_EQ(database_bytes(path).find("larkspur"), std::string::npos);
  for (const int visitor : {4, 5, 6}) visit(visitor, {"/tea", "/gone"});
  engine.train("rules");
  EXPECT_THAT(served(), UnorderedElementsAre("/tea", "/teapot", "/cups"));
}

TEST_F(PrivatePages, ADeletedItemStaysDeletedOnceItsIdIsErased) {
  visit(9, {private_page});
  check(footpath_delete_items(engine.get(), pointers({private_page}).data(), 1));
  engine.forget({id_of(9)});
  EXPECT_EQ(database_bytes(path).find(private_word), std::string::npos);
  engine.observe({.user = "u", .item = private_page});
  engine.train("rules");
  EXPECT_THAT(served(), Not(Contains(private_page)));
  engine.put_item({.item = private_page});
  EXPECT_THAT(served(), Contains(private_page));
}

TEST(PrivatePagesOfVersion1, AreHeldBackAndErasedLikeAnyOther) {
  using footpath::store::Connection;
  const Folder folder;
  const std::string path = folder / "old.db";
  {
    Connection old(path, Connection::Access::create, {});
    footpath::store::prepare_schema(old, true, footpath::store::migrations().first(1));
    old.run_script(R"sql(
      INSERT INTO items (id, name, revision, content_revision, last_served) VALUES
        (1, '/tea', 1, 0, 5), (2, '/letters/dear-quillon', 1, 0, 5), (3, '/described', 1, 1, 5),
        (4, '/shop;jsessionid=0A1B2C3D4E5F', 1, 0, 5), (5, 'observed', 1, 0, NULL),
        (6, 'only-put', 1, 0, NULL);
      INSERT INTO blocks VALUES
        (1, 0, 'a', 0, NULL, 1, 0, 5, '[[0,1],[9000,2],[18000,3],[27000,4]]', NULL),
        (2, 0, 'b', 0, NULL, 1, 0, 5, '[[0,1],[9000,4]]', NULL),
        (3, 0, 'c', 0, NULL, 1, 0, 5, '[[0,1],[9000,4]]', NULL),
        (4, 0, 'c', 0, NULL, 0, 0, 5, '[[0,5]]', NULL);
      UPDATE revisions SET sequence = 4, items = 1)sql");
  }
  const Engine engine(path);
  engine.train("popular");
  const auto public_items = UnorderedElementsAre("/tea", "/described", "observed", "only-put");
  EXPECT_THAT(engine.recommend({}), public_items);
  EXPECT_THAT(engine.export_text(), HasSubstr(private_page));
  engine.forget({"a"});
  EXPECT_EQ(database_bytes(path).find(private_word), std::string::npos);
  engine.configure({{"min_page_visitors", 1}});
  EXPECT_THAT(engine.recommend({}), public_items);

  // The changelog's step for ids that forget left behind, which look like this one.
  EXPECT_EQ(Sql(path)("SELECT name FROM items"
                      " WHERE declared AND content_revision = 0 AND visitors = x''"),
            "only-put|");
  check(footpath_delete_items(engine.get(), pointers({"only-put"}).data(), 1));
  engine.forget({"unknown"});
  EXPECT_EQ(database_bytes(path).find("only-put"), std::string::npos);
}

}  // namespace
}  // namespace test
