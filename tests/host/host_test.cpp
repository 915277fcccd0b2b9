#include "support/probe.hpp"

namespace test {
namespace {

using Host = WithProbe;

Json plugins_in(const std::string& folder) {
  return call(footpath_plugins, Json{{"plugin_paths", Names{folder}}}.dump().c_str());
}

Names plugin_names(const Json& listing) {
  Names names;
  for (const Json& plugin : listing["plugins"]) names.push_back(plugin["name"]);
  return names;
}

TEST_F(Host, NamesEachFileThatDoesNotLoadAndLoadsTheOthers) {
  const std::string probe = read_file(PROBE_DIR "/sound/probe.so");
  folder.write("a_text.so", std::string(100, 'x'));
  folder.write("b_cut.so", probe.substr(0, probe.size() / 2));
  folder.write("c_new.so", read_file(PROBE_DIR "/too_new/too_new.so"));
  std::filesystem::create_symlink(TEST_BUILD_DIR "/lib/libfootpath.so", folder / "d_library.so");
  folder.write("e_sound.so", probe);
  folder.write("f_twin.so", probe);

  const Json listing = plugins_in(folder.path());
  Names messages;
  for (const Json& error : listing["errors"]) messages.push_back(error["message"]);
  EXPECT_THAT(messages, ElementsAre(AllOf(HasSubstr("a_text.so"), HasSubstr("ELF")),
                                    AllOf(HasSubstr("b_cut.so"), HasSubstr("cut short")),
                                    AllOf(HasSubstr("c_new.so"), HasSubstr("ABI 99")),
                                    AllOf(HasSubstr("d_library.so"), HasSubstr("does not export")),
                                    AllOf(HasSubstr("f_twin.so"), HasSubstr("e_sound.so"))));
  EXPECT_THAT(plugin_names(listing), testing::IsSupersetOf({"pino", "popular", "probe"}));

  const Engine other(path, {{"plugin_paths", Names{folder.path()}}});
  EXPECT_EQ(call(footpath_warnings, other.get()), Json(messages));
  EXPECT_THAT(failure_of([&] { other.train("c_new"); }), HasSubstr("upgrade Footpath"));
}

TEST_F(Host, ReportsAPluginFolderThatIsMissing) {
  EXPECT_THAT(plugins_in(folder / "nowhere")["errors"][0]["message"], HasSubstr("nowhere"));
}

TEST_F(Host, SuggestsTheNearestPluginOrSetting) {
  EXPECT_THAT(failure_of([&] { engine.train("pnio"); }),
              AllOf(StartsWith("not_found"), HasSubstr("\"pino\"")));
  EXPECT_THAT(failure_of([&] { engine.train("probe", {{"knwon", 1}}); }), HasSubstr("\"known\""));
  EXPECT_THAT(failure_of([&] { engine.train("probe", {{"known", -1}}); }), HasSubstr("from 0"));
}

TEST_F(Host, AModelWithoutItsPluginNamesIt) {
  learn_two_trails();
  engine.train("probe", {}, {{"as", "mine"}});
  const Engine plain(path);
  EXPECT_THAT(failure_of([&] { return plain.answer({{"model", "mine"}}); }),
              HasSubstr("plugin \"probe\""));
  EXPECT_THAT(plain.recommend({{"model", "pino"}, {"session", {"x"}}, {"k", 1}}), ElementsAre("y"));
}

TEST_F(Host, ABadAnswerFailsThatCallAlone) {
  learn_two_trails();
  for (const char* fault :
       {"recommend", "range", "seen", "nan", "twice", "order", "cause", "count"}) {
    engine.train("probe", {{"fault", fault}});
    EXPECT_THAT(failure_of([&] { return engine.answer({{"session", {"z"}}}); }),
                AllOf(StartsWith("plugin:"), HasSubstr("probe")))
        << fault;
    EXPECT_THAT(engine.recommend({{"k", 2}}), ElementsAre("a", "b"));
  }
}

TEST_F(Host, AFailedFitLeavesTheStoredModel) {
  learn_two_trails();
  engine.train("probe", {{"known", 1}});
  for (const char* fault : {"fit", "load"}) {
    EXPECT_THAT(failure_of([&] { engine.train("probe", {{"fault", fault}}); }),
                HasSubstr("asked to fail"));
    EXPECT_THAT(engine.recommend({{"fallback", false}}), ElementsAre("a"));
  }
}

}  // namespace
}  // namespace test
