// What a plugin says of itself.
#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>
#include <set>

#include "conformance/checks.hpp"
#include "conformance/subject.hpp"

namespace footpath::conformance {
namespace {

void check_offers(Subject& subject) {
  const host::Plugin& plugin = subject.plugin();
  std::set<std::string_view> ids;
  for (const fp_offer* offer = plugin.entry->offers; offer->id != nullptr; ++offer) {
    expect(ids.insert(offer->id).second, fmt::format("it offers {} twice", offer->id));
  }
  expect(ids.contains(FP_RECOMMENDER) || ids.contains(FP_CLUSTERER),
         "it offers neither " FP_RECOMMENDER " nor " FP_CLUSTERER);
  for (const char* id : {FP_UPDATER, FP_SHARDER, FP_PILOTED_SHARDER, FP_EXPLAINER, FP_SIGNALS,
                         FP_CATALOGUE, FP_GROUPS, FP_PROFILER, FP_TAIL}) {
    expect(!ids.contains(id) || ids.contains(FP_RECOMMENDER),
           fmt::format("it offers {} without {}", id, FP_RECOMMENDER));
  }
}

void check_declared_settings(Subject& subject) {
  std::set<std::string> names;
  for (const Json& declaration : subject.plugin().defaults.declarations()) {
    const std::string name = declaration.at("name");
    expect(names.insert(name).second, fmt::format("it declares the setting \"{}\" twice", name));
    const Json help = declaration.value("help", Json());
    expect(help.is_string() && !help.get_ref<const std::string&>().empty(),
           fmt::format("the setting \"{}\" has no help", name));
  }
}

}  // namespace

std::span<const Check> entry_checks() {
  static constexpr auto checks = std::to_array<Check>({
      {"offers", nullptr, check_offers},
      {"settings", nullptr, check_declared_settings},
  });
  return checks;
}

}  // namespace footpath::conformance
