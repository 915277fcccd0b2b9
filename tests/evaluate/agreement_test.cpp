// Scores models from outside, as a user could: trains on a database that holds the training
// sessions alone, sends ordinary queries, and works out each metric from its definition.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "evaluate/visits.hpp"

namespace {

using test::Json;
using test::Names;
using test::Visit;
using test::Visits;

struct Case {
  Json query;
  std::set<std::string> wanted;
};

using Scores = std::map<std::string, double>;

class Scorer {
 public:
  void add(const Case& asked, const Names& answer) {
    const std::size_t k = asked.query.at("k");
    double hits = 0;
    double gain = 0;
    double ideal = 0;
    for (std::size_t rank = 1; rank <= k; ++rank) {
      if (rank <= asked.wanted.size()) ideal += 1 / std::log2(rank + 1);
      if (rank > answer.size() || !asked.wanted.contains(answer[rank - 1])) continue;
      if (hits++ == 0) sums_["mrr"] += 1.0 / rank;
      gain += 1 / std::log2(rank + 1);
    }
    sums_["hit_rate"] += hits > 0 ? 1 : 0;
    sums_["ndcg"] += gain / ideal;
    sums_["applicability"] += answer.empty() ? 0 : 1;
    sums_["accuracy"] += answer.empty() ? 0 : hits / answer.size();
    sums_["coverage"] += hits / asked.wanted.size();
    offered_.insert(answer.begin(), answer.end());
    ++queries_;
  }

  void expect_in(const Json& report, double item_count) const {
    Scores means;
    for (const auto& [name, sum] : sums_) means[name] = sum / queries_;
    means["correctness"] = means["hit_rate"] / means["applicability"];
    means["effectiveness"] = 4 / (1 / means["applicability"] + 1 / means["correctness"] +
                                  1 / means["accuracy"] + 1 / means["coverage"]);
    means["catalogue_coverage"] = offered_.size() / item_count;
    EXPECT_EQ(report.at("queries"), queries_);
    EXPECT_GT(means["mrr"], 0);
    const Json& model = report.at("models").at(0);
    for (const auto& [name, mean] : means) {
      EXPECT_NEAR(model.at(name).get<double>(), mean, 1e-12) << name << " of " << model.at("model");
    }
  }

 private:
  Scores sums_;
  std::set<std::string> offered_;
  int queries_ = 0;
};

Names first_of(const Names& items, std::size_t count) {
  return {items.begin(), items.begin() + count};
}

struct Agreement : test::WithEngine {
  // `usable` are the sessions that the protocol keeps of those in `engine`.
  template <class CasesOf>
  void expect_agreement(const Visits& usable, Json options, const Names& models,
                        const CasesOf& cases_of) {
    const auto cut = usable.begin() + usable.size() * 4 / 5;
    test::observe(outside, {usable.begin(), cut});
    for (const std::string& model : models) {
      const double item_count = outside.train(model).at("items");
      Scorer scorer;
      for (const Visit& visit : Visits(cut, usable.end())) {
        for (Case asked : cases_of(visit.items)) {
          asked.query["model"] = model;
          scorer.add(asked, outside.recommend(asked.query));
        }
      }
      options["models"] = {model};
      scorer.expect_in(test::evaluate(engine, options), item_count);
    }
  }

  test::Engine outside{folder / "training.db"};
};

TEST_F(Agreement, NextItemScoresAreThoseOfServingTheTrainingSessions) {
  const Visits visits = test::random_visits(203);
  test::observe(engine, visits);
  expect_agreement(
      visits, {{"protocol", "next"}},
      {"popular", "pino", "markov", "transitions", "interest", "auto"}, [](const Names& items) {
        std::vector<Case> cases;
        for (std::size_t at = 1; at < items.size(); ++at) {
          cases.push_back(
              {{{"session", first_of(items, at)}, {"k", 20}, {"seen", "keep"}}, {items[at]}});
        }
        return cases;
      });
}

TEST_F(Agreement, LastItemScoresAreThoseOfServingUnderTheCallersOptions) {
  const Visits visits = test::random_visits(200);
  test::observe(engine, visits);
  for (const test::Engine* one : {&engine, &outside}) {
    one->put_item({.visibility = FOOTPATH_HIDDEN, .item = "/page/3"});
    one->put_item({.item = "/never-viewed", .title = "Offered last of all"});
  }
  const auto cut = visits.begin() + 160;
  test::observe(outside, {visits.begin(), cut});
  const double servable = outside.train("pino").at("items").get<double>() - 1;
  Scorer scorer;
  for (const Visit& visit : Visits(cut, visits.end())) {
    if (visit.items.size() < 2) continue;
    const Case asked{{{"session", first_of(visit.items, visit.items.size() - 1)}, {"k", 500}},
                     {visit.items.back()}};
    scorer.add(asked, outside.recommend(asked.query));
  }
  scorer.expect_in(
      test::evaluate(engine,
                     {{"models", {"pino"}}, {"protocol", "last"}, {"k", 500}, {"seen", "drop"}}),
      servable);
}

TEST_F(Agreement, HalvesScoresAreThoseOfServingTheCleanedSessions) {
  Visits visits = test::random_visits(1200);
  test::observe(engine, visits);
  std::map<std::string, int> support;
  for (Visit& visit : visits) {
    std::set<std::string> seen;
    std::erase_if(visit.items, [&](const std::string& item) { return !seen.insert(item).second; });
    for (const std::string& item : visit.items) ++support[item];
  }
  const double least = 0.001 * visits.size();
  for (Visit& visit : visits) {
    std::erase_if(visit.items, [&](const std::string& item) { return support[item] < least; });
  }
  std::erase_if(visits, [](const Visit& visit) { return visit.items.size() <= 3; });
  expect_agreement(visits, {{"protocol", "halves"}}, {"pino", "pagegather"},
                   [](const Names& items) {
                     const std::size_t half = items.size() / 2;
                     return std::vector<Case>{
                         {{{"session", first_of(items, half)}, {"k", 5}, {"fallback", false}},
                          {items.begin() + half, items.end()}}};
                   });
}

TEST_F(Agreement, WithHistoryScoresAreThoseOfAskingAsTheUser) {
  Visits visits = test::random_visits(200);
  const auto cut = visits.begin() + 160;
  // Serving would remember a user's other test session, so each has one at most.
  for (auto visit = cut; visit != visits.end(); ++visit)
    visit->user = "u" + std::to_string(visit - cut);
  test::observe(engine, visits);
  test::observe(outside, {visits.begin(), cut});
  const double item_count = outside.train("neighbours").at("items");
  Scorer scorer;
  for (Visit visit : Visits(cut, visits.end())) {
    if (visit.items.size() < 2) continue;
    const Case asked{{{"user", visit.user}, {"k", 10}, {"fallback", false}}, {visit.items.back()}};
    visit.items.pop_back();
    test::observe(outside, {visit});
    scorer.add(asked, outside.recommend(asked.query));
  }
  scorer.expect_in(test::evaluate(engine, {{"models", {"neighbours"}},
                                           {"protocol", "last"},
                                           {"k", 10},
                                           {"seen", "drop"},
                                           {"fallback", false},
                                           {"history", true}}),
                   item_count);
}

// Each visit has its own hour, so the order of time is that of the list.
TEST_F(Agreement, ReplayScoresAreThoseOfAskingAndThenObserving) {
  const Visits visits = test::random_visits(200);
  test::observe(engine, visits);
  std::vector<footpath_event> events = test::events_of(visits);
  const std::size_t cut = events.size() * 4 / 5;
  for (const std::string model : {"trending", "popular", "transitions", "markov", "auto"}) {
    const test::Engine served(folder / (model + ".db"));
    test::check(footpath_observe(served.get(), events.data(), cut));
    served.train(model);
    Scorer scorer;
    std::map<std::string, std::set<std::string>> seen;
    std::set<std::string> items;
    for (std::size_t at = 0; at < events.size(); ++at) {
      items.insert(events[at].item);
      const bool is_new = seen[events[at].user].insert(events[at].item).second;
      if (at < cut) continue;
      const Case asked{{{"user", events[at].user}, {"model", model}, {"k", 10}}, {events[at].item}};
      if (is_new) scorer.add(asked, served.recommend(asked.query));
      served.observe(events[at]);
    }
    scorer.expect_in(test::evaluate(engine, {{"models", {model}}}), items.size());
  }
}

}  // namespace
