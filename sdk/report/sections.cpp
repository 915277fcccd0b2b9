#include "report/sections.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "engine/models/model_parts.hpp"
#include "report/markup.hpp"
#include "store/events.hpp"

namespace footpath::report {

Json missing(const std::string& reason, const std::string& command) {
  return {{"reason", reason}, {"command", command}};
}

void for_each_visitor(
    const Sources& sources,
    const std::function<void(const store::Owner&, const store::Timeline&)>& visit) {
  store::for_each_timeline(sources.snapshot.db(), sources.snapshot.revisions().sequence, visit);
}

std::vector<ItemId> named_pages(const Sources& sources, const Json& items) {
  std::vector<ItemId> pages;
  for (const Json& item : items) {
    const ItemId page = sources.snapshot.catalogue().find(item.get_ref<const std::string&>());
    if (sources.traffic.may_name(page)) pages.push_back(page);
  }
  return pages;
}

std::vector<std::string> models_with(const Sources& sources, const Ability& ability) {
  const auto rows = store::read_models(sources.snapshot.db());
  std::vector<std::string> names;
  for (std::size_t at = rows.size(); at-- > 0;) {
    const host::Plugin* plugin = sources.engine.plugins.find(rows[at].plugin);
    if (plugin != nullptr && ability(*plugin)) names.push_back(rows[at].name);
  }
  return names;
}

std::string command_to_train(const Sources& sources, const Ability& ability) {
  for (const host::Plugin& plugin : sources.engine.plugins.all()) {
    // The default model offers whatever its members might, so it is no sure cure.
    if (plugin.name() != engine::default_plugin && ability(plugin)) {
      return fmt::format("footpath train DB --model {}", shown(plugin.name()));
    }
  }
  return "footpath plugins";
}

std::string model_in_use(const Sources& sources) {
  return engine::Serving::Lease(sources.engine.serving)
      .model(sources.options.text("model"))
      .row()
      .name;
}

std::string text_in(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found != object.end() && found->is_string() ? found->get<std::string>() : "";
}

double number_in(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found != object.end() && found->is_number() ? found->get<double>() : 0;
}

const Json& array_in(const Json& object, const char* key) {
  static const Json none = Json::array();
  const auto found = object.find(key);
  return found != object.end() && found->is_array() ? *found : none;
}

double rounded(double number) { return parse_number(fmt::format("{:.4g}", number)).value_or(0); }

}  // namespace footpath::report
