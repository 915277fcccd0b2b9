// The model as published, worked out on paper.
#include <cmath>

#include "plugins/interest/site.hpp"

namespace test {
namespace {

// Each item is read by one session, and further items bring every word's df to 4 of N = 40. So all
// words have one log(N / df), and interests are given in that unit.
struct Published : InterestSite {
  void work(const Names& sessions, Json settings = Json::object()) {
    Names documents = sessions;
    for (const std::string word : {"ant", "bee", "cat", "dog"}) {
      const auto holds = [&](const std::string& text) {
        return text.find(word) != std::string::npos;
      };
      while (std::ranges::count_if(documents, holds) < 4) documents.push_back(word);
    }
    documents.resize(40, "padding");
    for (std::size_t at = 0; at < documents.size(); ++at) {
      publish({{std::to_string(at), documents[at]}});
    }
    settings.update(
        {{"unit_length", false}, {"classes", {{"insects", "ant bee"}, {"pets", "cat dog"}}}});
    engine.train("interest", settings);
    for (std::size_t at = 0; at < sessions.size(); ++at) add_session("u", {std::to_string(at)});
  }

  static void expect(const Interests& found, Interests in_units) {
    for (auto& [name, interest] : in_units) interest *= std::log(10);
    expect_near(found, in_units);
  }
};

TEST_F(Published, RowsWeighByTheirPlaceAndAClassIsTheSumOfItsTerms) {
  work({"ant ant cat", "bee bee bee", "ant bee"});
  expect(terms("u"), {{"ant", 5. / 6}, {"bee", 9. / 6}, {"cat", 1. / 6}});
  expect(classes("u"), {{"insects", 14. / 6}, {"pets", 1. / 6}});
}

// The first and last rows have the cosine 3 / sqrt(10) = 0.949.
TEST_F(Published, Rule1DropsTheOlderOfTwoRowsThatReachSigma) {
  work({"ant ant bee", "cat", "ant bee"}, {{"sigma", 0.94}});
  expect(terms("u"), {{"cat", 1. / 3}, {"ant", 2. / 3}, {"bee", 2. / 3}});
}

TEST_F(Published, Rule1KeepsRowsJustShortOfSigma) {
  work({"ant ant bee", "cat", "ant bee"}, {{"sigma", 0.96}});
  expect(terms("u"), {{"cat", 2. / 6}, {"ant", 5. / 6}, {"bee", 4. / 6}});
}

TEST_F(Published, Rule2DropsTheFirstRow) {
  work({"ant bee bee", "ant cat", "bee"}, {{"max_visits", 2}});
  expect(terms("u"), {{"ant", 1. / 3}, {"cat", 1. / 3}, {"bee", 2. / 3}});
}

TEST_F(Published, Rule3DropsATermThatNoRowHoldsAndKeepsOneThatARowDoes) {
  work({"ant dog", "bee", "ant"}, {{"max_visits", 2}});
  expect(terms("u"), {{"bee", 1. / 3}, {"ant", 2. / 3}});
  expect(classes("u"), {{"insects", 1}});
}

// Bee is the heaviest term, and ant as old, but bee has gone unseen the longest.
TEST_F(Published, Rule4DropsTheTermWithTheLongestRunOfZeros) {
  work({"ant bee bee bee bee bee", "cat", "ant dog"}, {{"max_terms", 3}});
  expect(terms("u"), {{"ant", 4. / 6}, {"cat", 2. / 6}, {"dog", 3. / 6}});
}

// Cat is the strongest term, but its class is the weaker.
TEST_F(Published, Rule5KeepsTheClassesOfHighestInterest) {
  work({"ant ant bee bee cat cat cat"}, {{"max_classes", 1}});
  expect(classes("u"), {{"insects", 4}});
  expect(terms("u"), {{"ant", 2}, {"bee", 2}});
}

TEST_F(Published, Rule6KeepsTheTermsOfHighestInterestInEachClass) {
  work({"ant ant ant ant bee bee bee cat dog dog"}, {{"max_class_terms", 1}});
  expect(terms("u"), {{"ant", 4}, {"dog", 2}});
  expect(classes("u"), {{"insects", 7}, {"pets", 3}});
}

TEST_F(Published, OnlyADocumentsPrimaryTermsCount) {
  work({"ant ant ant bee cat cat"}, {{"primary_terms", 2}});
  expect(terms("u"), {{"ant", 3}, {"cat", 2}});
}

// In the search, cat weighs 0.5 + 0.5 * 2/2 and dog 0.5 + 0.5 * 1/2.
TEST_F(Published, ALiveSessionIsTheMeanOfItsDocumentsAndSearches) {
  work({"ant ant"});
  engine.observe({.user = "u", .text = "cat cat dog", .time = clock + 1000});
  expect(terms("u"), {{"ant", 1}, {"cat", 0.5}, {"dog", 0.375}});
}

TEST_F(InterestSite, ADocumentWeighsTfTimesLogNOverDfAtUnitLength) {
  publish({{"1", "ant ant bee all"}, {"2", "bee all"}, {"3", "cat all"}, {"4", "dog all"}});
  engine.train("interest", {{"drop_function_words", false}});
  add_session("u", {"1"});
  // 2 log 4, log 2 and log 1 are as 4, 1 and 0.
  expect_near(terms("u"), {{"ant", 4 / std::sqrt(17)}, {"bee", 1 / std::sqrt(17)}});
}

}  // namespace
}  // namespace test
