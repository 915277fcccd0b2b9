#include "plugins/interest/site.hpp"
#include "store/connection.hpp"

namespace test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Not;
using testing::StartsWith;
using testing::UnorderedElementsAre;

std::int64_t stored_bytes(const std::string& path, std::string_view user) {
  using footpath::store::Connection;
  Connection db(path, Connection::Access::read, std::chrono::seconds(5));
  return db.integer("SELECT length(bytes) FROM profiles WHERE user = ?", user);
}

TEST_F(Newspaper, ASessionThatHasEndedIsStoredForThatUserAlone) {
  add_session("other", {"f1"});
  add_session("other", {"f2"});
  add_session("u", {"s1"});
  EXPECT_THAT(terms("u"), UnorderedElementsAre(Key("rocket"), Key("launch"), Key("orbit")));
  EXPECT_EQ(stored_bytes(path, "u"), 0);
  add_session("u", {"f1"});
  const Interests before = terms("u");
  EXPECT_GT(stored_bytes(path, "u"), 0);
  EXPECT_EQ(stored_bytes(path, "other"), 0);
  engine = Engine(path);
  EXPECT_EQ(terms("u"), before);
}

TEST_F(Newspaper, AProfileStoredSessionBySessionEqualsOneMadeAtOnce) {
  engine.train("interest", {{"max_visits", 4}, {"max_terms", 7}, {"sigma", 0.6}});
  for (const char* item : {"s1", "f1", "s3", "s2", "f3", "f1", "s4", "f4", "s3"}) {
    add_session("stepwise", {item});
    add_session("at once", {item});
    ASSERT_FALSE(terms("stepwise").empty());
  }
  expect_near(terms("stepwise"), terms("at once"));
}

TEST_F(Newspaper, AnEventThatComesLateStillCounts) {
  const std::int64_t long_ago = next_day();
  add_session("u", {"s1"});
  add_session("u", {"s3"});
  EXPECT_FALSE(terms("u").contains("goal"));
  engine.view("u", {"f1"}, long_ago);
  EXPECT_TRUE(terms("u").contains("goal"));
}

TEST_F(Newspaper, AStoredProfileStopsGrowing) {
  engine.train("interest", {{"max_visits", 5}, {"max_terms", 8}});
  std::vector<std::int64_t> sizes;
  for (int day = 100; day < 160; ++day) {
    search("u", ("x" + std::to_string(day) + " y" + std::to_string(day)).c_str());
    ASSERT_LE(terms("u").size(), 8);
    sizes.push_back(stored_bytes(path, "u"));
  }
  EXPECT_GT(sizes[10], sizes[1]);
  EXPECT_EQ(sizes.back(), sizes[10]);
}

// A query holds 1,000 events, so the first session can be known from the stored profile alone.
TEST_F(Newspaper, AStoredProfileOutlivesARefitThatChangesVocabularyStemmerAndClasses) {
  add_session("u", {"s3"});
  add_session("u", {"f1"});
  const Interests before = terms("u");
  add_session("u", Names(1100, "f1"));
  publish({{"a1", "aardvark burrow"}, {"a2", "aardvark antics"}, {"s5", "planet"}});
  engine.train("interest", {{"language", "none"}, {"classes", {{"sky", "planet telescope"}}}});
  EXPECT_NEAR(classes("u").at("sky"), before.at("planet") + before.at("telescope"), 1e-4);
  EXPECT_FALSE(terms("u").contains("aardvark"));
  EXPECT_THAT(offers("u"), Contains("s5"));
}

TEST_F(Newspaper, ASearchIsMatchedByItsStemsAndShownAsTheCatalogueSpellsIt) {
  search("u", "TELESCOPES");
  EXPECT_THAT(terms("u"), UnorderedElementsAre(Key("telescope")));
  const Names offered = offers("u");
  EXPECT_THAT(Names(offered.begin(), offered.begin() + 2), UnorderedElementsAre("s2", "s3"));
}

TEST_F(Newspaper, RegistrationStartsAProfileAndReadingGraduallyTakesOver) {
  enrol("u", "I am a referee");
  EXPECT_THAT(offers("u"), AllOf(Not(IsEmpty()), Each(StartsWith("f"))));
  double earlier = terms("u").at("referee");
  for (const char* item : {"s1", "s2", "s3"}) {
    add_session("u", {item});
    const double now = terms("u").at("referee");
    EXPECT_LT(now, earlier);
    earlier = now;
  }
  EXPECT_EQ(offers("u").at(0), "s4");
}

TEST_F(Newspaper, ImportedRegistrationStartsAProfileToo) {
  engine.import({folder.write("users.csv", "user,occupation\nu,striker\n")}, {{"kind", "users"}});
  EXPECT_THAT(terms("u"), UnorderedElementsAre(Key("striker")));
}

TEST_F(Newspaper, ForgettingErasesTheProfileFromTheFile) {
  enrol("u", "zymurgist");
  search("u", "xylography");
  add_session("u", {"s1"});
  ASSERT_TRUE(terms("u").contains("xylography"));
  ASSERT_GT(stored_bytes(path, "u"), 0);
  engine.train("interest");
  engine.forget({"u"});
  EXPECT_THAT(terms("u"), IsEmpty());
  const std::string file = read_file(path) + read_file(path + "-wal");
  EXPECT_EQ(file.find("xylograph"), std::string::npos);
  EXPECT_EQ(file.find("zymurgist"), std::string::npos);
}

TEST_F(Newspaper, MergingGivesTheProfileOfOneUserWhoHadAllTheSessions) {
  for (const auto& [user, item] : std::vector<std::pair<std::string, std::string>>{
           {"u", "s1"}, {"cookie", "f1"}, {"u", "s3"}, {"cookie", "f3"}}) {
    add_session(user, {item});
    add_session("both", {item});
    ASSERT_FALSE(terms(user).empty());
  }
  check(footpath_merge_users(engine.get(), "cookie", "u"));
  expect_near(terms("u"), terms("both"));
  EXPECT_THAT(terms("cookie"), IsEmpty());
}

TEST_F(Newspaper, AUsersExportHoldsTheProfileInWords) {
  enrol("u", "referee");
  add_session("u", {"s1"});
  add_session("u", {"s3"});
  mute("u", {{"terms", {"orbit"}}});
  const Json shown = engine.profile("u").at("classes");
  const Json record = engine.exported({{"user", "u"}}).back();
  EXPECT_THAT(shown.dump(), HasSubstr("rocket"));
  EXPECT_EQ(record.at("profiles").at("interest"), shown);
  EXPECT_EQ(record.at("registration"), "referee");
  EXPECT_EQ(record.at("muted_terms"), Json({"orbit"}));
}

TEST_F(Newspaper, AMutedTermLeavesTheProfileAndItsItemsUntilItIsTakenBack) {
  add_session("u", {"s1"});
  const Interests before = terms("u");
  mute("u", {{"terms", {"Rockets"}}});
  EXPECT_THAT(terms("u"), UnorderedElementsAre(Key("launch"), Key("orbit")));
  EXPECT_EQ(offers("u"), Names{"s3"});
  mute("u", {{"terms", {"Rockets"}}, {"muted", false}});
  EXPECT_EQ(terms("u"), before);
}

TEST_F(Newspaper, AMutedClassStaysMutedWhenARefitRenamesIt) {
  add_session("u", {"f1"});
  const std::string name = classes("u").begin()->first;
  add_session("u", {"s1"});
  mute("u", {{"classes", {name}}});
  EXPECT_THAT(offers("u"), UnorderedElementsAre("s2", "s3", "s4"));
  publish({{"f5", "penalty goal football"}, {"f6", "penalty striker"}, {"f7", "penalty league"}});
  engine.train("interest", {{"class_count", 2}});
  search("other", "goal");
  ASSERT_NE(classes("other").begin()->first, name);
  EXPECT_THAT(offers("u"), UnorderedElementsAre("s2", "s3", "s4"));
}

}  // namespace
}  // namespace test
