// How a site's requests become visitors and pages.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "settings/settings.hpp"
#include "urls/url.hpp"

namespace re2 {
class RE2;
}

namespace footpath::urls {

// The part of a database's settings that is for logs, in the form that Settings takes.
std::string_view setting_declarations();

using VisitorKey = std::array<std::uint8_t, 16>;
using VisitorId = std::array<char, 16>;

// The stored settings on logs, ready to apply. Safe to use from many threads.
struct SiteRules {
  // Throws if a pattern among the settings is wrong.
  SiteRules(const Settings& stored, const VisitorKey& visitor_key);

  [[nodiscard]] std::string visitor_id(std::string_view address, std::string_view agent) const;
  [[nodiscard]] std::string item_id(std::string_view url) const;
  // A feed, an API, a login page and the like: stored, but not recommended.
  [[nodiscard]] bool is_noise(std::string_view item) const;
  // Whether a stored id holds what item_id takes out of a URL as a secret.
  [[nodiscard]] bool has_secret(std::string_view item) const;
  [[nodiscard]] bool is_robot(std::string_view agent) const;

  // The two steps of visitor_id, so that the longer one can be cached.
  [[nodiscard]] std::uint64_t agent_digest(std::string_view agent) const;
  [[nodiscard]] VisitorId visitor(std::string_view address, std::uint64_t agent_digest) const;

  UrlRules urls;
  VisitorKey key;
  bool by_agent;
  bool by_user;
  std::string cookie;
  // Each is null if its list is empty.
  std::shared_ptr<const re2::RE2> robots;
  std::shared_ptr<const re2::RE2> devices;
  std::shared_ptr<const re2::RE2> noise;
};

}  // namespace footpath::urls
