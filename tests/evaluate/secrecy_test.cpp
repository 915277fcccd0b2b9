// A plugin that writes down all that it is shown, to see what of a test session reaches a model.
#include <algorithm>
#include <array>

#include "evaluate/evaluate.hpp"
#include "evaluate/visits.hpp"

namespace {

using test::Json;
using test::Names;
using testing::HasSubstr;
using testing::Not;

struct Seen {
  std::string fit;  // all of the view
  Names items;      // their texts, by number
  std::vector<std::vector<Names>> queries;
  std::vector<Names> known_items;  // at each query
};

std::vector<Seen> seen_by_spy;

fp_status spy_on_fit(const fp_host*, const fp_view* view, const fp_job*, fp_error*) {
  Seen& seen = seen_by_spy.emplace_back();
  std::ostringstream out;
  for (std::uint32_t item = 0; item < view->item_count; ++item) {
    out << "item " << seen.items.emplace_back(view->item(view, item)->text) << '\n';
  }
  for (std::uint32_t user = 0; user < view->user_count; ++user) {
    out << "user " << view->registration(view, user) << '\n';
  }
  const fp_sessions& all = *view->sessions;
  for (std::uint32_t session = 0; session < all.count; ++session) {
    out << "session of " << all.users[session] << '\n';
    for (auto at = all.starts[session]; at < all.starts[session + 1]; ++at) {
      out << all.items[at] << ' ' << all.times[at] << ' ' << all.weights[at] << '\n';
    }
  }
  for (std::uint64_t at = 0; all.search_starts != nullptr && at < all.search_starts[all.count];
       ++at) {
    out << "search " << all.searches[at] << '\n';
  }
  seen.fit = out.str();
  return FP_OK;
}

fp_status spy_on_query(const void*, const fp_query* query, fp_hits*, fp_error*) {
  Seen& seen = seen_by_spy.back();
  const fp_sessions& visits = *query->visits;
  EXPECT_EQ(query->profile.size, 0);
  EXPECT_EQ(visits.search_starts, nullptr);
  seen.known_items.push_back(seen.items);
  EXPECT_EQ(query->item_count, seen.items.size());
  auto& shown = seen.queries.emplace_back(visits.count);
  for (std::uint32_t visit = 0; visit < visits.count; ++visit) {
    for (auto at = visits.starts[visit]; at < visits.starts[visit + 1]; ++at) {
      shown[visit].push_back(seen.items.at(visits.items[at]));
    }
  }
  return FP_OK;
}

fp_status spy_on_item(void*, std::uint32_t, const fp_item* content, fp_error*) {
  seen_by_spy.back().items.emplace_back(content->text);
  return FP_OK;
}

// What the spy saw, fit by fit.
std::vector<Seen> spy_on(const std::string& database, Json options) {
  static const fp_recommender table{
      sizeof table, spy_on_fit, [](const fp_host*, fp_bytes, void**, fp_error*) { return FP_OK; },
      [](void*) {}, spy_on_query};
  static const fp_catalogue catalogue{sizeof catalogue, spy_on_item};
  static const std::array<fp_offer, 3> offers{
      {{FP_RECOMMENDER, &table}, {FP_CATALOGUE, &catalogue}}};
  static const fp_plugin entry{sizeof entry, FP_ABI_VERSION, "spy", "", nullptr, offers.data()};
  const footpath::Settings opening(test::call(footpath_describe).at("open").dump(), "option");
  footpath::engine::Engine engine(database, opening.with({{"threads", 1}}));
  engine.register_plugin(entry);
  options["models"] = {"spy"};
  options.emplace("protocol", "next");
  footpath::Progress progress;
  footpath::evaluate::compare_models(engine, footpath::evaluate::default_options().with(options),
                                     progress);
  return std::exchange(seen_by_spy, {});
}

using Secrecy = test::WithEngine;

TEST_F(Secrecy, AFitIsTheSameWhateverTheTestSessionsHold) {
  test::Visits visits = test::random_visits(50);
  test::observe(engine, visits);

  const test::Engine other(folder / "other.db");
  for (std::size_t at = 40; at < 50; ++at) {
    visits[at].user = "stranger" + std::to_string(at);
    visits[at].items = {"/a/secret", "/page/1", "/secret/" + std::to_string(at)};
  }
  test::observe(other, visits);
  other.observe(
      {.user = "stranger49", .text = "secret", .time = 1'700'000'004'000 + (49 * 3'600'000LL)});

  const std::vector<Seen> seen = spy_on(folder / "other.db", {{"history", true}});
  ASSERT_EQ(seen.size(), 1);
  EXPECT_THAT(seen[0].fit, HasSubstr("item page"));
  EXPECT_THAT(seen[0].fit, Not(HasSubstr("secret")));
  EXPECT_EQ(seen[0].fit, spy_on(path, {}).at(0).fit);
}

TEST_F(Secrecy, AQueryHoldsOnlyWhatCameBeforeItsAnswer) {
  test::observe(engine, {{"ann", {"/ant", "/bee"}, 0},
                         {"bob", {"/cat", "/dog"}, 1},
                         {"ann", {"/dog", "/cat", "/bee"}, 2},
                         {"ann", {"/bee", "/ant"}, 3}});
  using Queries = std::vector<std::vector<Names>>;
  EXPECT_EQ(spy_on(path, {{"test_share", 0.5}}).at(0).queries,
            (Queries{{Names{"dog"}}, {Names{"dog", "cat"}}, {Names{"bee"}}}));
  // Her other test session is no part of her history.
  EXPECT_EQ(
      spy_on(path, {{"test_share", 0.5}, {"protocol", "last"}, {"history", true}}).at(0).queries,
      (Queries{{Names{"ant", "bee"}, Names{"dog", "cat"}}, {Names{"ant", "bee"}, Names{"bee"}}}));
}

TEST_F(Secrecy, AReplayShowsAnItemOnlyAfterItsFirstViewThoughItIsDescribed) {
  engine.put_item({.item = "/scoop", .text = "scoop"});
  engine.view("ann", {"/ant", "/bee", "/scoop"}, 1'700'000'000'000);
  engine.view("bob", {"/ant", "/ant", "/scoop"}, 1'700'000'030'000);
  const Seen seen = spy_on(path, {{"protocol", "replay"}, {"test_share", 0.6}}).at(0);
  EXPECT_THAT(seen.fit, Not(HasSubstr("bee")));
  // Bob's second view is followed, but is not new to him.
  EXPECT_EQ(seen.queries, (std::vector<std::vector<Names>>{
                              {Names{"ant"}}, {Names{"ant", "bee"}}, {Names{"ant", "ant"}}}));
  EXPECT_EQ(seen.known_items,
            (std::vector<Names>{Names{"ant"}, Names{"ant", "bee"}, Names{"ant", "bee", "scoop"}}));
}

TEST_F(Secrecy, EachSessionIsHeldOutOfExactlyOneFoldAndAHistoryNeverHoldsTheFuture) {
  const Names own{"ant", "bee", "cat", "dog", "eel", "fox"};
  test::Visits visits;
  for (const std::string& item : own)
    visits.push_back({"ann", {"/home", "/" + item}, std::ssize(visits)});
  test::observe(engine, visits);

  const std::vector<Seen> folds = spy_on(path, {{"folds", 3}, {"history", true}});
  ASSERT_EQ(folds.size(), 3);
  Names held_out;
  for (const Seen& fold : folds) {
    std::vector<std::vector<Names>> expected;
    std::vector<Names> history;
    for (const std::string& item : own) {
      if (std::ranges::count(fold.items, item) > 0) {
        history.push_back({"home", item});
        continue;
      }
      held_out.push_back(item);
      expected.emplace_back(history).push_back({"home"});
    }
    EXPECT_EQ(expected.size(), 2);
    EXPECT_EQ(fold.queries, expected);
  }
  EXPECT_THAT(held_out, testing::UnorderedElementsAreArray(own));
}

}  // namespace
