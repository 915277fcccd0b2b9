#include <cmath>
#include <set>

#include "plugins/interest/site.hpp"

namespace test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Not;
using testing::UnorderedElementsAre;

TEST_F(Newspaper, ClassesAreLearnedAndNamedAfterTheirLeadingTerms) {
  add_session("u", {"s1", "s3", "f1", "f3"});
  const Json profile = engine.profile("u");
  std::vector<std::set<std::string>> members;
  for (const Json& group : profile.at("classes")) {
    auto& words = members.emplace_back();
    for (const Json& term : group.at("terms")) words.insert(term.at("term").get<std::string>());
    const std::string name = group.at("name");
    EXPECT_THAT(words, Contains(name.substr(0, name.find(','))));
  }
  EXPECT_THAT(members,
              UnorderedElementsAre(
                  UnorderedElementsAre("rocket", "launch", "orbit", "telescope", "planet"),
                  UnorderedElementsAre("football", "goal", "striker", "league", "referee")));
}

TEST_F(Newspaper, ASuppliedClassFindsItemsThatShareNoTermAndWhyNamesBothLayers) {
  const Json classes = {{"aims", {"telescopes", "goals"}}};
  engine.train("interest", {{"classes", classes}});
  search("u", "telescope");
  EXPECT_THAT(offers("u"), UnorderedElementsAre("s2", "s3", "f1", "f2", "f4"));
  const Json found = hits("u");
  EXPECT_EQ(found.front().at("why").at("class"), "aims");
  EXPECT_EQ(found.front().at("why").at("terms"), Json({"telescope"}));
  EXPECT_EQ(found.back().at("why").at("terms"), Json({"goal"}));
  engine.train("interest", {{"classes", classes}, {"class_weight", 0}});
  EXPECT_THAT(offers("u"), UnorderedElementsAre("s2", "s3"));
}

TEST_F(Newspaper, AWordInTwoSuppliedClassesIsWarnedOfAndAClassOfNumbersRefused) {
  const Json report = engine.train("interest", {{"classes", {{"a", "goal"}, {"b", "goals"}}}});
  EXPECT_THAT(report.at("warnings").dump(), HasSubstr("goals"));
  EXPECT_THAT(failure_of([&] { engine.train("interest", {{"classes", {{"odd", {1, 3}}}}}); }),
              HasSubstr("odd"));
}

TEST_F(Newspaper, ANewItemIsOfferedAtOnceEvenForAWordThatNoItemHad) {
  search("u", "quasars");
  EXPECT_THAT(offers("u"), IsEmpty());
  publish({{"new", "A quasar is found"}});
  EXPECT_EQ(offers("u"), Names{"new"});
  EXPECT_EQ(Engine(path).recommend({{"user", "u"}, {"fallback", false}}), Names{"new"});
  publish({{"new", "football"}});
  EXPECT_THAT(offers("u"), IsEmpty());
}

TEST_F(InterestSite, AModelFittedOnNoTextServesTheItemsThatComeLater) {
  add_session("early", {"17"});
  engine.train("interest");
  publish({{"1", "rocket launch"}, {"2", "rocket orbit"}, {"3", "football"}});
  add_session("u", {"1"});
  EXPECT_EQ(offers("u"), Names{"2"});
}

TEST_F(InterestSite, BarePathsYieldProfiles) {
  add_session("other", {"/shuttle/countdown.html", "/history/apollo.html"});
  add_session("u", {"/shuttle/missions.html"});
  engine.train("interest");
  EXPECT_THAT(terms("u"), UnorderedElementsAre(Key("shuttle"), Key("missions")));
  EXPECT_EQ(offers("u").at(0), "/shuttle/countdown.html");
}

// Twenty readers of each subject. Those of space read about comets, and seldom about budgets.
struct Readership : InterestSite {
  void SetUp() override {
    publish({{"c1", "space comet tail"},
             {"c2", "space comet dust"},
             {"b1", "space budget vote"},
             {"b2", "space budget cuts"},
             {"f1", "football goal"},
             {"f2", "football league"},
             {"new budget", "space budget hearing"},
             {"new comet", "space comet sighting"}});
    for (int reader = 0; reader < 20; ++reader) {
      add_session("space " + std::to_string(reader), {"c1", "c2", "photo"});
      add_session("sport " + std::to_string(reader), {"f1", "f2", "video"});
    }
    add_session("space 0", {"b1", "b2", "c1"});
    search("u", "space");
  }

  [[nodiscard]] double score_of(const std::string& item, const Json& among = {}) const {
    Json query{{"user", "u"}, {"fallback", false}};
    if (!among.is_null()) query["among"] = among;
    const Json answer = engine.answer(query);
    for (const Json& hit : answer.at("items")) {
      if (hit.at("item") == item) return hit.at("score");
    }
    throw Failure(item + " is not offered");
  }
};

TEST_F(Readership, AnyClustererGroupsUsersAndAGroupsItemsAreOfferedToLikeUsers) {
  for (const char* clusterer : {"kmeans", "cbfo"}) {
    SCOPED_TRACE(clusterer);
    engine.train("interest", {{"clusterer", clusterer}, {"groups", 2}});
    const Json groups = engine.clusters("interest").at("clusters");
    EXPECT_GE(groups.size(), 2);
    for (const Json& group : groups) {
      const std::string members = group.at("members").dump();
      EXPECT_TRUE(members.find("space") == std::string::npos ||
                  members.find("sport") == std::string::npos)
          << members;
    }
    search("fan", "football");
    EXPECT_THAT(offers("fan"), Contains("video"));
    EXPECT_THAT(offers("fan"), Not(Contains("photo")));
  }
  engine.train("interest", {{"clusterer", "none"}});
  EXPECT_THAT(offers("fan"), Not(Contains("video")));
}

TEST_F(Readership, LatentFactorsRankItemsThatNoOneHasViewed) {
  add_session("u", {"photo"});
  engine.train("interest", {{"class_weight", 0}, {"taste_weight", 0}});
  EXPECT_NEAR(score_of("new comet"), score_of("new budget"), 1e-6);
  engine.train("interest", {{"class_weight", 0}});
  EXPECT_GT(score_of("new comet"), score_of("new budget") + 0.01);
  publish({{"later", "space comet sighting"}});
  EXPECT_EQ(score_of("later"), score_of("new comet"));
}

TEST_F(Readership, NeitherFiltersNorThreadsChangeAScore) {
  add_session("u", {"photo"});
  engine.train("interest");
  const double score = score_of("new comet");
  EXPECT_EQ(score_of("new comet", {"new comet"}), score);
  engine = Engine(path, {{"threads", 5}});
  engine.train("interest");
  EXPECT_EQ(score_of("new comet"), score);
}

// Two sessions weigh 1/3 and 2/3, and matching takes the root of each interest.
TEST_F(InterestSite, MatchingCountsAllSessionsAlikeUnlessToldToWeighThemAsTheProfileDoes) {
  publish({{"old", "rocket"}, {"new", "goal"}, {"like old", "rocket"}, {"like new", "goal"}});
  add_session("u", {"old"});
  add_session("u", {"new"});
  for (const auto& [recency, ratio] : {std::pair(0, 1.0), std::pair(1, std::sqrt(2.0))}) {
    engine.train("interest",
                 {{"match_recency", recency}, {"class_weight", 0}, {"taste_weight", 0}});
    const Json both = hits("u");
    EXPECT_EQ(both.at(0).at("item"), "like new");
    EXPECT_NEAR(both.at(0).at("score").get<double>() / both.at(1).at("score").get<double>(), ratio,
                1e-5);
  }
}

TEST_F(Newspaper, OddTextSpoilsNoOtherItem) {
  std::string huge;
  for (int word = 0; word < 50'000; ++word) huge += "w" + std::to_string(word) + " ";
  const Titles odd{{"empty", ""},
                   {"marks", " ?! \t🙂\u200c"},
                   {"huge", huge},
                   {"endless", std::string(1 << 20, 'x')},
                   {"mixed", "火箭ракетаموشکจรวดロケットC++"}};
  publish(odd);
  add_session("u", {"s1"});
  add_session("odd", {"empty", "marks", "huge", "endless", "mixed"});
  EXPECT_THAT(offers("u"), UnorderedElementsAre("s2", "s3", "s4"));
  engine.train("interest", {{"class_weight", 0}, {"clusterer", "none"}});
  EXPECT_THAT(offers("u"), UnorderedElementsAre("s2", "s3", "s4"));
  EXPECT_THAT(terms("odd"), Contains(Key("火箭")));
}

TEST_F(Newspaper, InvalidOrOversizedTextIsRefusedByItemName) {
  EXPECT_THAT(failure_of([&] { publish({{"s2", "caf\xE9"}}); }),
              HasSubstr("\"s2\" is not valid UTF-8"));
  EXPECT_THAT(failure_of([&] { publish({{"s2", std::string((16 << 20) + 1, 'x')}}); }),
              HasSubstr("\"s2\" has 16777217 bytes"));
  add_session("u", {"s2"});
  EXPECT_THAT(terms("u"), Contains(Key("telescope")));
}

TEST_F(InterestSite, PersianTypedWithArabicLettersGivesTheSameAnswer) {
  publish({{"bank", "بانک ملی ۱۴۰۲"}, {"loan", "وام بانک"}, {"sport", "فوتبال جام"}});
  engine.train("interest");
  search("persian", "بانک ملی ۱۴۰۲");
  search("arabic", "بانك ملي ١٤٠٢");
  EXPECT_EQ(offers("arabic"), (Names{"bank", "loan"}));
  EXPECT_EQ(hits("arabic"), hits("persian"));
  EXPECT_THAT(terms("arabic"), Contains(Key("بانک")));
}

}  // namespace
}  // namespace test
