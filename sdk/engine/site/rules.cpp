#include "engine/site/rules.hpp"

#include <xxhash.h>

#include <nlohmann/json.hpp>

namespace footpath::engine {

const Settings& default_settings() {
  static const Settings defaults = [] {
    Json all = Json::parse(R"json([
{"name": "retention_days", "type": "number", "default": 0, "min": 0, "max": 1e6,
 "help": "Drop events that are older than this by the clock; 0 keeps all"},
{"name": "impression_days", "type": "number", "default": 30, "min": 0, "max": 1e6,
 "help": "Fold impressions that are older than this into daily totals"},
{"name": "click_minutes", "type": "number", "default": 30, "min": 0, "max": 1e6,
 "help": "How long after an impression an event without a request is a click on it"},
{"name": "conversion_hours", "type": "number", "default": 24, "min": 0, "max": 1e6,
 "help": "The same for a conversion"},
{"name": "conversion_types", "type": "list", "default": ["purchase", "conversion"],
 "help": "The types of event that are conversions, and not clicks"},
{"name": "min_page_visitors", "type": "integer", "default": 3, "min": 1, "max": 100,
 "help": "Hold back a page that is known only from logs until this many visitors have opened it"},
{"name": "state_folders", "type": "list", "default": [],
 "help": "The folders in which fits on Dask keep this site's events, for forget to reach"}
])json");
    for (const auto part : {sessions::setting_declarations(), urls::setting_declarations()}) {
      for (Json& declaration : Json::parse(part)) all.push_back(std::move(declaration));
    }
    return Settings(to_text(all), "setting");
  }();
  return defaults;
}

Rules::Rules(const store::Site& site) : Rules(site, Json()) {}

Rules::Rules(const store::Site& site, const Json& changes)
    : stored(default_settings().with_stored(site.settings).with(changes)),
      site(stored, site.visitor_key),
      sessions(stored, site.event_types),
      min_page_visitors(stored.integer("min_page_visitors")),
      identity(XXH32(site.visitor_key.data(), site.visitor_key.size(), 0)) {}

std::string changes_to_store(const Rules& changed, const Json& changes) {
  Json typed = Json::object();
  for (const auto& [name, value] : changes.items()) {
    typed[name] = value.is_null() ? value : changed.stored.value(name);
  }
  return to_text(typed);
}

}  // namespace footpath::engine
