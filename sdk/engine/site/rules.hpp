// A database's stored settings, ready to apply.
#pragma once

#include "sessions/rules.hpp"
#include "settings/settings.hpp"
#include "store/site.hpp"
#include "urls/site_rules.hpp"

namespace footpath::engine {

const Settings& default_settings();

struct Rules {
  explicit Rules(const store::Site& site);
  // As they would be after the changes in a JSON object. Throws if one is wrong.
  Rules(const store::Site& site, const Json& changes);

  Settings stored;
  urls::SiteRules site;
  sessions::Rules sessions;
  std::size_t min_page_visitors;
  std::uint32_t identity;  // tells this database from another that had its path
};

// The changes as they are stored: converted to their types, with null for a default.
std::string changes_to_store(const Rules& changed, const Json& changes);

}  // namespace footpath::engine
