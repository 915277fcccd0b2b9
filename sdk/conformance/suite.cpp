#include "conformance/suite.hpp"

#include <nlohmann/json.hpp>
#include <optional>

#include "conformance/checks.hpp"
#include "conformance/subject.hpp"

namespace footpath::conformance {
namespace {

constexpr const char* loading_stage = "loading";

Json finding(const char* name, bool passed, const std::string& message) {
  return {{"name", name}, {"passed", passed}, {"message", message}};
}

Json run_check(const Check& check, Subject& subject) {
  subject.begin(check.name);
  Json result;
  try {
    check.run(subject);
    result = finding(check.name, true, subject.take_note());
  } catch (const std::exception& fault) {
    result = finding(check.name, false, fault.what());
  }
  // It comes first, as the 0 that the plugin got may be the cause of any other fault.
  if (const std::string fault = subject.take_undeclared(); !fault.empty())
    result = finding(check.name, false, fault);
  subject.begin(check.name);  // throws if the caller cancelled, which is no fault of the plugin's
  return result;
}

}  // namespace

Json check_plugin(const std::string& file, const Settings& options, Progress& progress) {
  progress.step(loading_stage, 0, 0);
  std::optional<host::Plugin> plugin;
  try {
    plugin = host::load_plugin(file);
  } catch (const Error& error) {
    if (error.code() == Code::not_found) throw;
    return {{"plugin", file},
            {"passed", false},
            {"checks", Json::array({finding(loading_stage, false, error.what())})}};
  }
  const host::Plugins plugins(options.list("plugin_paths"), {*plugin});
  Subject subject(plugins, *plugin, plugin->defaults.with(options.value("settings")), progress);

  Json results = Json::array({finding(loading_stage, true, "")});
  bool passed = true;
  for (const auto checks : {entry_checks(), fitting_checks(), answering_checks(), updating_checks(),
                            ability_checks(), tail_checks(), clustering_checks()}) {
    for (const Check& check : checks) {
      if (check.ability != nullptr && !plugin->offers(check.ability)) continue;
      results.push_back(run_check(check, subject));
      passed = passed && results.back().at("passed") == true;
    }
  }
  return {{"plugin", plugin->name()}, {"passed", passed}, {"checks", results}};
}

}  // namespace footpath::conformance
