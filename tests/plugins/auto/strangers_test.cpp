// The blend takes in plugins that it has never heard of, and outlives them.
#include "plugins/auto/sites.hpp"

namespace sites {
namespace {

using testing::HasSubstr;

struct Strangers : test::WithEngine {
  const Json quick{{"queries", 2000}};

  test::Engine with(const Names& strangers) const {
    Names paths;
    for (const std::string& name : strangers) paths.push_back(STRANGERS_DIR "/" + name);
    return test::Engine(path, {{"plugin_paths", paths}});
  }

  // Each visit reads four pages in order that no other visit reads, so counting learns nothing.
  void add_readers(std::uint32_t step = 1) const {
    Visits visits(2000);
    for (std::uint32_t number = 0; number < 8000; ++number) {
      visits[number / (4 * step) * step + number % step].push_back(page(number));
    }
    add(engine, visits);
  }
};

TEST_F(Strangers, OneThatKnowsWhatNoOtherMemberDoesIsBlended) {
  add_readers();
  const test::Engine host = with({"successor"});
  const Json member = member_of(host.train("auto", quick), "successor");
  EXPECT_EQ(member["role"], "blended");
  EXPECT_GT(member["gain"], 1);
  // No visit goes from its last page to the next visit's first.
  const Json hit = host.answer({{"session", {page(403)}}})["items"][0];
  EXPECT_EQ(hit["item"], page(404));
  EXPECT_EQ(hit["why"]["member"], "successor");
}

TEST_F(Strangers, OneThatDoesNotPayForItsWorkIsLeftOut) {
  add_readers();
  const Json report = with({"idler", "successor"}).train("auto", quick);
  EXPECT_EQ(member_of(report, "idler")["role"], "left out");
  EXPECT_EQ(member_of(report, "idler")["work"], 1'000'000);
  EXPECT_EQ(member_of(report, "successor")["role"], "blended");
  EXPECT_THAT(report["warnings"], testing::Contains("idler: this will take a while").Times(1));
}

TEST_F(Strangers, ASettingIsTunedAmongTheValuesThatItsPluginDeclaresAndAnUpdateKeepsIt) {
  add_readers(/*step=*/2);
  const test::Engine host = with({"successor"});
  const Json tuned{{"step", 2}};
  Json settings{{"members", {"successor", "rules"}}, {"queries", 1000}};
  const Json report = host.train("auto", settings);
  EXPECT_EQ(member_of(report, "successor")["settings"], tuned);
  EXPECT_FALSE(member_of(report, "rules").contains("settings"));
  EXPECT_EQ(member_of(host.train("auto", {}, {{"update", true}}), "successor")["settings"], tuned);
  EXPECT_EQ(host.recommend({{"session", {page(406)}}}).front(), page(408));

  settings["tune"] = false;
  EXPECT_FALSE(member_of(host.train("auto", settings), "successor").contains("settings"));
}

TEST_F(Strangers, TheUsersSettingReachesTheMemberAndIsNotTuned) {
  add_readers(/*step=*/2);
  const test::Engine host = with({"successor"});
  for (Json settings :
       {Json{{"successor.step", "5"}}, Json{{"member_settings", {{"successor", {{"step", 5}}}}}}}) {
    settings.update({{"members", {"successor"}}, {"queries", 1000}});
    host.train("auto", settings);
    EXPECT_EQ(host.recommend({{"session", {page(406)}}}).front(), page(411)) << settings;
  }
  const auto step_after = [&](const Json& changes) {
    return member_of(host.train("auto", changes, {{"update", true}}),
                     "successor")["settings"]["step"];
  };
  EXPECT_EQ(step_after({{"successor.step", 4}}), 4);
  EXPECT_EQ(step_after({{"member_settings", {{"successor", {{"step", 6}}}}}}), 6);
  EXPECT_EQ(step_after({{"successor.step", nullptr}}), 2);
}

TEST_F(Strangers, AWrongMemberSettingIsRefusedByName) {
  add(engine, browsing(20));
  const auto refusal = [&](const Json& settings) {
    return test::failure_of([&] { engine.train("auto", settings); });
  };
  EXPECT_THAT(refusal({{"rulez.decay", 0.5}}), HasSubstr("\"rulez\", which is not a member"));
  EXPECT_THAT(refusal({{"rules.decai", 0.5}}), HasSubstr("decai"));
  EXPECT_THAT(refusal({{"rules.decay", 7}}), HasSubstr("decay"));
}

TEST_F(Strangers, NeitherAnAddedMemberNorTheSeedLowersTheResult) {
  add(engine, browsing(1000));
  const test::Engine host = with({"babbler"});
  const auto result = [&](const Names& members, int seed) {
    host.train("auto",
               {{"members", members}, {"queries", 2000}, {"screen", false}, {"seed", seed}});
    return mean_reciprocal_rank(host, "auto", fourth_views(browsing(600, 9)));
  };
  const double alone = result({"rules"}, 1);
  EXPECT_GT(alone, 0.7);
  EXPECT_NEAR(result({"rules"}, 2), alone, 0.015 * alone);
  for (const char* added : {"babbler", "markov"}) {
    EXPECT_GT(result({"rules", added}, 1), 0.99 * alone) << added;
  }
}

TEST_F(Strangers, OneThatFailsIsNamedAndTheOthersGoOn) {
  add(engine, browsing(300));
  const test::Engine host = with({"broken"});
  const Json report = host.train("auto", quick);
  EXPECT_EQ(member_of(report, "broken")["role"], "failed");
  EXPECT_THAT(report["warnings"].dump(),
              HasSubstr("broken is left out of the blend: out of order"));
  EXPECT_EQ(host.recommend({{"session", {page(2)}}}).front(), page(linked(2)));
}

TEST_F(Strangers, AMissingMemberGivesOneWarningAndTheOthersAnswer) {
  add(engine, browsing(300));
  with({"successor"}).train("auto", {{"queries", 2000}, {"screen", false}});
  for (const std::uint32_t from : {2, 3}) {
    EXPECT_EQ(engine.recommend({{"session", {page(from)}}, {"fallback", false}}).front(),
              page(linked(from)));
  }
  const Json warnings = test::call(footpath_warnings, engine.get());
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_THAT(warnings.dump(), HasSubstr("goes on without successor"));
}

TEST_F(Strangers, TheSettingMembersChoosesAndAWrongNameIsRefused) {
  add(engine, browsing(20));
  EXPECT_EQ(engine.train("auto", {{"members", {"rules", "walk"}}})["members"].size(), 2);
  EXPECT_THAT(test::failure_of([&] { engine.train("auto", {{"members", {"successor"}}}); }),
              HasSubstr("\"successor\", which is not another installed recommender"));
}

}  // namespace
}  // namespace sites
