// Plugins that were written before there were tails.
#include "support/engine.hpp"

namespace {

using test::Json;
using test::Names;

constexpr const char* outsiders = TEST_BUILD_DIR "/tests/conformance/outsiders";

// Two people go from a to b before the fit, and three from a to a new item after it.
struct Outsiders : testing::Test {
  Outsiders() {
    for (const char* user : {"p1", "p2"}) engine.view(user, {"a", "b"});
  }

  void bring_news() const {
    for (const char* user : {"q1", "q2", "q3"}) engine.view(user, {"a", "news"}, 1'700'000'200'000);
  }

  [[nodiscard]] Json after_a() const {
    return engine.answer({{"session", {"a"}}, {"fallback", false}});
  }

  test::Folder folder;
  test::Engine engine{folder / "site.db", {{"plugin_paths", Names{outsiders}}}};
};

TEST_F(Outsiders, OneThatCountsWithTheToolkitIsLiveOnceRecompiled) {
  engine.train("follows");
  EXPECT_EQ(test::items_of(after_a()), Names{"b"});
  bring_news();
  EXPECT_EQ(test::items_of(after_a()), (Names{"news", "b"}));

  const Json report =
      test::call(footpath_check_plugin, (std::string(outsiders) + "/follows.so").c_str(), nullptr,
                 nullptr, nullptr);
  EXPECT_EQ(report.at("passed"), true) << report;
  EXPECT_THAT(report.dump(), testing::HasSubstr("saved tail"));
}

TEST_F(Outsiders, SegmentsReadOnlyTheSettingsThatTheirPluginDeclares) {
  const Json report =
      test::call(footpath_check_plugin, (std::string(outsiders) + "/halves.so").c_str(), nullptr,
                 nullptr, nullptr);
  EXPECT_EQ(report.at("passed"), true) << report;
}

TEST_F(Outsiders, OneBuiltForVersionOneStaysAsFitted) {
  engine.train("old");
  bring_news();
  EXPECT_EQ(test::items_of(after_a()), Names{"b"});
}

TEST_F(Outsiders, OneBuiltForVersionOneIsBlendedBesideTheTail) {
  engine.train("auto", {{"members", {"old"}}});
  EXPECT_EQ(after_a().at("items").at(0).at("why").at("member"), "old");
  bring_news();
  EXPECT_THAT(test::items_of(after_a()), testing::UnorderedElementsAre("news", "b"));
}

}  // namespace
