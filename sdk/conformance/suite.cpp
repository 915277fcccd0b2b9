#include "conformance/suite.hpp"

#include <functional>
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

// The report names a plugin that does not load by its `source`.
Json run_suite(const std::string& source, const std::function<host::Plugin()>& load,
               const Settings& options, Progress& progress) {
  progress.step(loading_stage, 0, 0);
  std::optional<host::Plugin> plugin;
  try {
    plugin = load();
  } catch (const Error& error) {
    if (error.code() == Code::not_found) throw;
    return {{"plugin", source},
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

}  // namespace

Json check_plugin(const std::string& file, const Settings& options, Progress& progress) {
  return run_suite(file, [&] { return host::load_plugin(file); }, options, progress);
}

Json check_plugin(const fp_plugin& entry, const Settings& options, Progress& progress) {
  return run_suite("", [&] { return host::plugin_from(entry); }, options, progress);
}

}  // namespace footpath::conformance
