// The suite, over every plugin that the build has. A new one is tested by being there.
#include <map>

#include "support/engine.hpp"

namespace {

using test::Json;

std::map<std::string, std::string> installed_files() {
  std::map<std::string, std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(TEST_PLUGIN_DIR)) {
    files[entry.path().stem()] = entry.path();
  }
  return files;
}

void expect_to_pass(const std::string& plugin, const Json& settings = Json::object()) {
  const Json report = test::call(footpath_check_plugin, installed_files().at(plugin).c_str(),
                                 Json{{"settings", settings}}.dump().c_str(), nullptr, nullptr);
  EXPECT_EQ(report.at("plugin"), plugin);
  for (const Json& check : report.at("checks")) {
    EXPECT_EQ(check.at("passed"), true) << plugin << " " << settings << ": " << check;
    // Here a remark means that the plugin answered nothing, or learned nothing.
    if ((check.at("name") == "ordinary data" || check.at("name") == "tail") && settings.empty()) {
      EXPECT_EQ(check.at("message"), "") << plugin;
    }
  }
}

TEST(InstalledPlugins, EachPassesEveryCheck) {
  ASSERT_THAT(installed_files(), testing::Contains(testing::Key("popular")));
  for (const auto& [name, file] : installed_files()) expect_to_pass(name);
}

// The published forms are among these.
TEST(InstalledPlugins, EachPassesUnderEveryChoiceThatItDeclares) {
  const Json listing = test::call(footpath_plugins, nullptr);
  int tried = 0;
  for (const Json& plugin : listing.at("plugins")) {
    for (const Json& setting : plugin.at("settings")) {
      for (const Json& choice : setting.value("choices", Json::array())) {
        if (choice == setting.at("default")) continue;
        expect_to_pass(plugin.at("name"), {{setting.at("name"), choice}});
        ++tried;
      }
    }
  }
  EXPECT_GT(tried, 0);
}

TEST(InstalledPlugins, MarkovPassesWithSeveralClusters) {
  expect_to_pass("markov", {{"clusters", 3}});
}

}  // namespace
