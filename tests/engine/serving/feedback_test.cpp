#include <algorithm>
#include <footpath/random.hpp>
#include <map>
#include <set>

#include "engine/engine.hpp"
#include "engine/serving/plugin_query.hpp"
#include "engine/sharding/parcels.hpp"
#include "engine/training/shop.hpp"
#include "support/sql.hpp"

namespace test {
namespace {

using testing::UnorderedElementsAre;

struct Feedback : Shop {
  // A second after the last, unless it has a time.
  void tell(footpath_event event) {
    if (event.time == 0) event.time = now += 1000;
    if (event.user == nullptr && event.session == nullptr) event.user = "ann";
    engine.observe(event);
  }
  void tell(const char* type, const char* item, double quantity = 0) {
    tell({.item = item, .type = type, .quantity = quantity});
  }
  void rate(const std::string& user, const std::string& item, double rating) {
    tell({.user = user.c_str(), .item = item.c_str(), .rating = rating, .has_rating = 1});
  }

  [[nodiscard]] bool offers(const std::string& item, Json query = {{"user", "ann"}}) const {
    query["among"] = Names{item};
    return !engine.recommend(query).empty();
  }
  [[nodiscard]] bool refuses(const std::string& user, const std::string& item) const {
    return !offers(item, {{"user", user}, {"seen", "keep"}});
  }

  // Has `read` look at a query as the engine prepares it for a plugin.
  void inspect(const footpath::engine::Query& query, const auto& read) const {
    footpath::engine::Serving::Lease lease(inner()->serving);
    const auto& served = lease.live_model(query.model);
    read(footpath::engine::PluginQuery(lease, served, query), served, lease.catalogue());
  }
  [[nodiscard]] footpath::engine::Engine* inner() const {
    if (!opened) {
      const footpath::Settings options(call(footpath_describe)["open"].dump(), "option");
      opened = std::make_unique<footpath::engine::Engine>(
          path, options.with({{"plugin_paths", Names{TEST_PLUGIN_DIR}}}));
    }
    return opened.get();
  }

  // Each view that a plugin is shown, as its item, and its weight and type.
  [[nodiscard]] std::vector<std::tuple<std::string, float, std::uint32_t>> shown(
      const footpath::engine::Query& query) const {
    std::vector<std::tuple<std::string, float, std::uint32_t>> views;
    inspect(query, [&](const auto& prepared, const auto& served, const auto& catalogue) {
      const fp_query raw = prepared.raw(served.servable());
      for (std::uint64_t at = 0; at < raw.visits->starts[raw.visits->count]; ++at) {
        const fp::Event view = fp::event_at(*raw.visits, at);
        views.emplace_back(catalogue[served.numbering()[view.item]].name, view.weight, view.type);
      }
    });
    return views;
  }
  [[nodiscard]] Names history(const footpath::engine::Query& query = {.user = "ann"}) const {
    Names items;
    for (const auto& view : shown(query)) items.push_back(std::get<0>(view));
    return items;
  }
  [[nodiscard]] std::set<std::string> seen(const footpath::engine::Query& query) const {
    std::set<std::string> items;
    inspect(query, [&](const auto& prepared, const auto& served, const auto& catalogue) {
      footpath::engine::ItemMask left = served.servable();
      prepared.remove_seen(query, left);
      for (std::uint32_t item = 0; item < left.size(); ++item) {
        if (left.next(item) != item) items.insert(catalogue[served.numbering()[item]].name);
      }
    });
    return items;
  }

  std::int64_t now = kStart + (100 * kHour);
  mutable std::unique_ptr<footpath::engine::Engine> opened;
};

TEST_F(Feedback, QuantitiesRatingsAndZerosAreKeptAsGiven) {
  tell(nullptr, "a", 6);
  tell(nullptr, "a", -1.5);
  rate("ann", "b", 4.5);
  rate("ann", "c", 0);
  const auto values = [](const Engine& from) {
    Json all;
    for (const Json& row : from.exported()) {
      all.push_back(
          {row.value("type", ""), row.value("quantity", Json()), row.value("rating", Json())});
    }
    return all;
  };
  const Json expected = Json::parse(
      R"([["purchase", 6, null], ["return", -1.5, null], ["", null, 4.5], ["", null, 0]])");
  EXPECT_EQ(values(engine), expected);
  const Engine other(folder / "other.db");
  shards_test::unpack(other, shards_test::pack(engine, "events"));
  EXPECT_EQ(values(other), expected);
  EXPECT_EQ(Sql(path)("SELECT group_concat(coalesce(quantity, '-') || coalesce(rating, '-'),"
                      " ' ') FROM (SELECT * FROM events ORDER BY time)"),
            "6- -1.5- -4.5 -0|");
  EXPECT_THAT(failure_of([&] { tell(nullptr, "a", NAN); }), HasSubstr("quantity"));
  EXPECT_THAT(failure_of([&] { rate("ann", "a", INFINITY); }), HasSubstr("rating"));
}

TEST_F(Feedback, AViewWithAQuantitySurvivesExportAndImport) {
  tell("view", "a", 2);
  const Engine other(folder / "other.db");
  other.import({folder.write("events.jsonl", engine.export_text())});
  const auto rows = other.exported();
  ASSERT_EQ(rows.size(), 1U);
  EXPECT_EQ(rows[0].value("type", ""), "view");
  EXPECT_EQ(rows[0].value("quantity", 0.0), 2);
}

TEST_F(Feedback, AFullReturnCancelsOnlyTheCartThatLedToThePurchase) {
  for (const char* type : {"cart", "purchase", "return"}) tell(type, "a");
  for (const char* type : {"cart", "purchase", "return", "cart"}) tell(type, "b");
  for (const char* type : {"cart", "purchase", "cart", "purchase", "return"}) tell(type, "c");
  tell("cart", "d");
  tell("purchase", "d", 2);
  tell("return", "d", 1);
  EXPECT_THAT(seen({.user = "ann", .seen_types = Names{"cart"}}), ElementsAre("b", "c", "d"));
  EXPECT_TRUE(offers("a"));
}

TEST_F(Feedback, ASlipInSeenIsAnErrorButATypeWithoutEventsIsNot) {
  tell("sample", "a");
  const auto refusal = [&](const char* type) {
    const Json query{{"seen", Names{type}}};
    const std::string failure = failure_of([&] { static_cast<void>(engine.answer(query)); });
    EXPECT_EQ(failure_of([&] {
                call(footpath_audience, engine.get(), "a", query.dump().c_str(), nullptr, nullptr);
              }),
              failure);
    return failure;
  };
  EXPECT_THAT(refusal("purchases"), HasSubstr(R"(did you mean "purchase"?)"));
  EXPECT_THAT(refusal("kep"), HasSubstr(R"(did you mean "keep"?)"));
  EXPECT_THAT(refusal("veiw"), HasSubstr(R"(did you mean "view"?)"));
  EXPECT_THAT(refusal("samples"), HasSubstr(R"(did you mean "sample"?)"));
  for (const char* type : {"Add to cart", "sample", "review", "reorder"})
    EXPECT_EQ(refusal(type), "");
  engine.configure({{"event_weights", {{"card", 1}}}});
  EXPECT_EQ(refusal("card"), "");
}

TEST_F(Feedback, PluginsSeeEachTypesCodeAndNoQuantityInItsWeight) {
  tell("Order Completed", "a", 5000);
  tell("transaction", "b");
  tell("Add-To-Cart", "c");
  tell("VIEW", "d");
  EXPECT_THAT(
      shown({.user = "ann"}),
      ElementsAre(std::tuple("a", 5, FP_TYPE_PURCHASE), std::tuple("b", 5, FP_TYPE_PURCHASE),
                  std::tuple("c", 3, fp_type_code("addtocart")), std::tuple("d", 1, FP_TYPE_VIEW)));
}

TEST_F(Feedback, TheLatestVerdictByTimeStandsAndAViewIsNone) {
  for (const char* approval : {"like", "purchase", "add_to_cart"}) {
    tell("dislike", "tea");
    tell("view", "tea");
    EXPECT_TRUE(refuses("ann", "tea"));
    tell({.item = "tea", .type = approval, .time = kStart});
    EXPECT_TRUE(refuses("ann", "tea")) << "an earlier " << approval;
    tell(approval, "tea");
    EXPECT_FALSE(refuses("ann", "tea")) << approval;
  }
}

TEST_F(Feedback, ADislikedItemIsInNoHistoryAndNoFitUntilItIsLiked) {
  tell("view", "tent");
  tell("purchase", "tea");
  tell("dislike", "tea");
  EXPECT_THAT(history(), ElementsAre("tent"));
  EXPECT_THAT(history({.user = "ann", .session = {"tea"}}), ElementsAre("tent"));
  EXPECT_THAT(counted(), ElementsAre("tent"));
  tell("like", "tea");
  EXPECT_THAT(history(), ElementsAre("tent", "tea", "tea"));
  EXPECT_THAT(counted(), ElementsAre("tent tea tea"));
}

TEST_F(Feedback, AnUpdateTakesBackWhatWasDislikedOrReturned) {
  open_shop();
  for (const char* item : {"tea", "lamp", "mat"}) tell("purchase", item);
  engine.train("rules");
  tell("dislike", "tea");
  tell("refund", "lamp");
  expect_update_equal_to_fit("rules");
}

TEST_F(Feedback, ADislikeLeavesAStoredProfile) {
  engine.put_item({.item = "tea", .title = "Green jasmine tea"});
  engine.put_item({.item = "tent", .title = "Canvas camping tent"});
  engine.put_item({.item = "lamp", .title = "Brass oil lamp"});
  for (const char* item : {"tea", "tent", "lamp"}) {
    now += 2 * kHour;
    tell("view", item);
  }
  engine.train("interest");
  EXPECT_THAT(engine.profile("ann")["classes"].dump(), HasSubstr("jasmin"));
  tell("dislike", "tea");
  EXPECT_THAT(engine.profile("ann")["classes"].dump(), Not(HasSubstr("jasmin")));
}

TEST_F(Feedback, AReturnCancelsOnlyAsManyAsItNames) {
  const footpath::engine::Query bought{.user = "ann", .seen_types = Names{"purchase"}};
  tell("purchase", "mug", 6);
  tell("purchase", "mug", -1);
  EXPECT_THAT(seen(bought), ElementsAre("mug"));
  EXPECT_THAT(counted(), ElementsAre("mug"));
  tell("Refund", "mug", 5);
  EXPECT_THAT(seen(bought), IsEmpty());
  EXPECT_THAT(counted(), IsEmpty());
  EXPECT_TRUE(offers("mug"));
}

TEST_F(Feedback, ImpressionsAndWhatLeftTheCartAreNeitherInterestNorSeen) {
  tell({.item = "a", .type = "impression", .weight = 1});
  tell("add_to_cart", "b");
  tell("removeFromCart", "b");
  tell("remove_from_cart", "c");
  EXPECT_THAT(history(), IsEmpty());
  EXPECT_THAT(counted(), IsEmpty());
  EXPECT_THAT(engine.recommend({{"user", "ann"}}), UnorderedElementsAre("a", "b", "c"));
  EXPECT_THAT(seen({.user = "ann", .seen_types = Names{"impression"}}), ElementsAre("a"));
}

TEST_F(Feedback, SeenTypesDropWhatWasBoughtHoweverLongAgo) {
  tell({.item = "bought", .type = "Transaction", .time = kStart});
  engine.view("ann", Names(1500, "viewed"), kStart + kHour);
  engine.view("bob", {"open"});
  footpath::engine::Query query{
      .user = "ann", .session = {"open"}, .seen_types = Names{"purchase"}};
  EXPECT_THAT(seen(query), ElementsAre("bought"));
  query.seen_types = {"View"};
  EXPECT_THAT(seen(query), ElementsAre("open", "viewed"));
  query.seen_types = Names{};
  EXPECT_THAT(seen(query), IsEmpty());
}

TEST_F(Feedback, AQueryKnowsTheLatestDislikesAndTheMostTellingType) {
  for (const char* item : {"b", "c", "a"}) tell("dislike", item);
  for (const char* type : {"view", "Order", "like"}) tell(type, "d");
  inspect({.user = "ann"}, [](const auto& prepared, const auto&, const auto& catalogue) {
    EXPECT_THAT(prepared.latest_refused(2), ElementsAre(catalogue.find("a"), catalogue.find("c")));
    EXPECT_EQ(prepared.type_of(catalogue.find("d")), "Order");
    EXPECT_EQ(prepared.type_of(catalogue.find("a")), "");
  });
}

TEST_F(Feedback, ANamedSessionAndItsUserAreOnePerson) {
  tell("dislike", "lifted");
  tell("view", "refused");
  tell("purchase", "returned");
  tell({.session = "s", .item = "lifted", .type = "like"});
  tell({.session = "s", .item = "refused", .type = "dislike"});
  tell({.session = "s", .item = "returned", .type = "return"});
  EXPECT_THAT(history({.user = "ann", .session_id = "s"}), ElementsAre("lifted"));
  EXPECT_THAT(engine.recommend({{"user", "ann"}, {"session_id", "s"}}), ElementsAre("returned"));
}

TEST_F(Feedback, ALongHistoryThatArrivesOutOfOrderComesToWhatItDoesInOrder) {
  const Names items{"a", "b", "c", "d", "e", "f"};
  const Names types{"view", "like", "dislike", "purchase", "return", "purchase", "return"};
  for (const std::string& item : items) engine.put_item({.item = item.c_str()});
  engine.view("ann", Names(1200, "filler"), kStart);
  fp::Random random(15);
  std::map<std::int64_t, std::pair<std::string, std::string>> events;
  for (int step = 0; step < 120; ++step) {
    const std::int64_t time = kStart + ((std::int64_t{random.below(40)} - 20) * kHour) + step;
    const auto& [item, type] = events[time] = {items[random.below(6)], types[random.below(7)]};
    tell({.item = item.c_str(), .type = type.c_str(), .time = time});

    std::map<std::string, int> held;
    std::map<std::string, bool> disliked;
    for (const auto& [at, event] : events) {
      const auto& [on, did] = event;
      held[on] = std::max(0, held[on] + int{did == "purchase"} - int{did == "return"});
      if (did != "view" && did != "return") disliked[on] = did == "dislike";
    }
    if (step % 30 == 29) opened.reset();
    const auto bought = seen({.user = "ann", .seen_types = Names{"purchase"}});
    for (const std::string& one : items) {
      ASSERT_EQ(bought.contains(one), held[one] > 0) << one << " at step " << step;
      ASSERT_EQ(refuses("ann", one), disliked[one]) << one << " at step " << step;
    }
  }
}

TEST_F(Feedback, ARatingIsLowOrHighOnTheScaleOfTheDataInEitherOrder) {
  // The first of each is low, and the last two are not.
  const std::vector<std::vector<double>> scales{
      {2, 1, 5, 4, 3}, {1.5, 0.5, 5, 4.5, 3.5}, {4, 2, 10, 8, 6},    {30, 5, 100, 80, 50},
      {0, 0, 1, 1, 1}, {-1, -1, 1, 1, 1},       {2, 500, 1, 4, 5, 3}};
  for (const std::vector<double>& ratings : scales) {
    for (const bool backwards : {false, true}) {
      engine = Engine(folder / fmt::format("{}.db", ++files));
      for (std::size_t step = 0; step < ratings.size(); ++step) {
        const std::size_t at = backwards ? ratings.size() - 1 - step : step;
        rate("ann", std::to_string(at), ratings[at]);
        static_cast<void>(offers("0"));
      }
      EXPECT_TRUE(refuses("ann", "0")) << ratings[0];
      EXPECT_FALSE(refuses("ann", std::to_string(ratings.size() - 1))) << ratings.back();
      EXPECT_FALSE(refuses("ann", std::to_string(ratings.size() - 2))) << ratings.back();
    }
  }
}

TEST_F(Feedback, AFirstRatingIsStarsUnlessTheScaleIsStated) {
  rate("ann", "a", 1);
  EXPECT_TRUE(refuses("ann", "a"));
  engine.configure({{"rating_scale", "0..1"}});
  EXPECT_FALSE(refuses("ann", "a"));
  EXPECT_THAT(failure_of([&] { engine.configure({{"rating_scale", "five"}}); }), HasSubstr("1..5"));
}

TEST_F(Feedback, AHighRatingOutweighsAViewAndAMiddlingOneDoesNot) {
  rate("ann", "high", 5);
  rate("ann", "middling", 3);
  const auto views = shown({.user = "ann"});
  EXPECT_GT(std::get<float>(views.at(0)), 1);
  EXPECT_LT(std::get<float>(views.at(1)), 1);
}

TEST_F(Feedback, AForgottenUsersRatingsNoLongerSetTheScale) {
  rate("ann", "a", 4);
  for (const char* item : {"a", "b"}) rate("bob", item, 90);
  EXPECT_TRUE(refuses("ann", "a"));
  engine.forget({"bob"});
  EXPECT_FALSE(refuses("ann", "a"));
}

TEST_F(Feedback, ANewUserDoesNotGetWhatEveryoneGaveOneStar) {
  for (int user = 0; user < 12; ++user) {
    rate(std::to_string(user), user % 2 == 0 ? "horror" : "comedy", 5);
    rate(std::to_string(user), "turkey", 1);
  }
  const Json query{{"user", "new"}, {"k", 2}};
  EXPECT_THAT(engine.recommend(query), UnorderedElementsAre("horror", "comedy"));
  engine.train("auto");
  EXPECT_THAT(engine.recommend(query), UnorderedElementsAre("horror", "comedy"));
}

TEST_F(Feedback, TheTailLearnsNoStepFromOrToADislikedItem) {
  open_shop();
  engine.train("transitions");
  const auto after = [&](const char* item) {
    return engine.recommend({{"session", Names{item}}, {"fallback", false}});
  };
  for (const char* user : {"ann", "bob"}) {
    tell({.user = user, .item = "tea"});
    tell({.user = user, .item = "tea", .type = "dislike"});
    tell({.user = user, .item = "tent"});
    tell({.user = user, .item = "tea"});
  }
  EXPECT_THAT(after("tea"), Not(Contains("tent")));
  EXPECT_THAT(after("tent"), Not(Contains("tea")));
  tell("like", "tea");
  EXPECT_THAT(after("tent"), Contains("tea"));
}

TEST_F(Feedback, SettingOneWeightKeepsTheOthers) {
  const auto set = [&](const Json& weights) {
    return engine.configure({{"event_weights", weights}})["event_weights"];
  };
  set({{"Add to cart", 4}, {"share", 2}});
  engine.import({folder.write("a.csv", "user,item\nu,a\n")},
                {{"settings", {{"event_weights", {{"like", 3}}}}}});
  EXPECT_EQ(set({{"add_to_cart", 6}}), (Json{{"add_to_cart", 6}, {"share", 2}, {"like", 3}}));
  EXPECT_EQ(set({{"SHARE", nullptr}}), (Json{{"add_to_cart", 6}, {"like", 3}}));
  EXPECT_EQ(set("like="), (Json{{"add_to_cart", 6}}));
  EXPECT_EQ(set(nullptr), Json::object());
}

struct ChosenTypes : Feedback {
  // People look at x and y, and buy a and b.
  ChosenTypes() {
    for (const char* user : {"ann", "bob", "cy"}) {
      for (const char* item : {"x", "y"}) tell({.user = user, .item = item});
      for (const char* item : {"a", "b"}) tell({.user = user, .item = item, .type = "order"});
    }
  }
  [[nodiscard]] Names learned() const {
    return engine.recommend({{"model", "popular"}, {"fallback", false}});
  }
  const Json purchases{{"types", Names{"purchase"}}};
};

TEST_F(ChosenTypes, HoldInTheTailInUpdatesAndAfterAnErasure) {
  engine.train("popular", {}, purchases);
  EXPECT_THAT(learned(), UnorderedElementsAre("a", "b"));
  EXPECT_THAT(history({.model = "popular", .user = "ann"}), ElementsAre("a", "b"));
  tell("view", "z");
  tell("purchase", "c");
  EXPECT_THAT(learned(), UnorderedElementsAre("a", "b", "c"));
  EXPECT_EQ(engine.train("popular", {}, {{"update", true}})["updated"], true);
  EXPECT_THAT(learned(), UnorderedElementsAre("a", "b", "c"));
  engine.forget({"bob"});
  EXPECT_THAT(learned(), UnorderedElementsAre("a", "b", "c"));
  engine.view("dee", Names(200, "z"), now);
  EXPECT_THAT(call(footpath_maintain, engine.get(), nullptr, nullptr).dump(), HasSubstr("popular"));
  EXPECT_THAT(learned(), UnorderedElementsAre("a", "b", "c"));
  EXPECT_EQ(call(footpath_models, engine.get())["models"][0]["types"], purchases["types"]);

  const Json report = engine.train("popular", {}, {{"update", true}, {"types", Names{}}});
  EXPECT_EQ(report["refit_reason"], "the model's types changed");
  EXPECT_THAT(learned(), Contains("x"));
}

TEST_F(ChosenTypes, HoldInShards) {
  const auto counts = shards_test::count(engine, {{"model", "popular"}, {"types", "purchase"}});
  shards_test::merge(engine, {shards_test::sum(engine, counts.shards)});
  tell("view", "z");
  EXPECT_THAT(learned(), UnorderedElementsAre("a", "b"));
}

TEST_F(ChosenTypes, MustHaveEventsToLearnFrom) {
  tell("dislike", "x");
  const auto failure = [&](const char* type) {
    return failure_of([&] { engine.train("popular", {}, {{"types", type}}); });
  };
  EXPECT_THAT(failure("ordr"), HasSubstr("did you mean \"order\""));
  EXPECT_THAT(failure("dislike"), HasSubstr("no interest"));
}

}  // namespace
}  // namespace test
