#include "urls/site_rules.hpp"

#include <fmt/core.h>
#include <re2/re2.h>
#include <sodium.h>

#include <bit>
#include <initializer_list>

#include "error/error.hpp"
#include "text/ascii.hpp"

namespace footpath::urls {
namespace {

// One expression that matches where any in the named settings does.
std::shared_ptr<const RE2> any_pattern(const Settings& stored,
                                       std::initializer_list<std::string_view> names) {
  RE2::Options options;
  options.set_case_sensitive(false);
  options.set_log_errors(false);
  options.set_never_capture(true);
  std::string joined;
  for (const std::string_view name : names) {
    for (const std::string& pattern : stored.list(name)) {
      if (!pattern.empty()) joined += fmt::format("{}(?:{})", joined.empty() ? "" : "|", pattern);
    }
  }
  if (joined.empty()) return nullptr;
  auto all = std::make_shared<const RE2>(joined, options);
  if (all->ok()) return all;
  for (const std::string_view name : names) {
    for (const std::string& pattern : stored.list(name)) {
      if (const RE2 one(pattern, options); !one.ok()) {
        throw Error(
            Code::invalid_argument,
            fmt::format("{}: \"{}\" is not a regular expression: {}", name, pattern, one.error()));
      }
    }
  }
  throw Error(Code::invalid_argument, fmt::format("{}: {}", *names.begin(), all->error()));
}

bool pattern_occurs(const std::shared_ptr<const RE2>& pattern, std::string_view text) {
  return pattern && RE2::PartialMatch({text.data(), text.size()}, *pattern);
}

// The last group of a bare IPv6 address is not a port.
std::string_view bare_address(std::string_view address) {
  if (address.find(':') == npos) return address;
  if (address.starts_with('[')) address = address.substr(1, address.find(']') - 1);
  if (address.find('.') == npos) return address;
  if (same_letters(address.substr(0, 7), "::ffff:")) address.remove_prefix(7);
  return address.find(':') == address.rfind(':') ? host_without_port(address) : address;
}

using ShortHash = std::array<std::uint8_t, crypto_shorthash_BYTES>;

ShortHash keyed_hash(std::string_view text, const VisitorKey& key) {
  static_assert(sizeof key == crypto_shorthash_KEYBYTES);
  ShortHash hash{};
  if (text.empty()) text = "";
  crypto_shorthash(hash.data(), reinterpret_cast<const std::uint8_t*>(text.data()), text.size(),
                   key.data());
  return hash;
}

// Two for each byte, in the order of memory.
std::uint64_t hex_digits(std::uint32_t bytes) {
  constexpr std::uint64_t each = 0x0101010101010101;
  std::uint64_t spread = (bytes | std::uint64_t{bytes} << 16) & 0x0000FFFF0000FFFF;
  spread = (spread | spread << 8) & 0x00FF00FF00FF00FF;
  const std::uint64_t values = (spread >> 4 | spread << 8) & (15 * each);
  const std::uint64_t are_letters = (values + 6 * each) >> 4 & each;
  return values + '0' * each + ('a' - '0' - 10) * are_letters;
}

}  // namespace

SiteRules::SiteRules(const Settings& stored, const VisitorKey& visitor_key)
    : urls(stored),
      key(visitor_key),
      by_agent(stored.text("visitor") != "address"),
      by_user(stored.text("visitor") == "user"),
      cookie(stored.text("visitor_cookie")),
      robots(any_pattern(stored, {"robot_patterns", "more_robots"})),
      devices(any_pattern(stored, {"device_patterns"})),
      noise(any_pattern(stored, {"noise_patterns", "more_noise"})) {}

bool SiteRules::is_robot(std::string_view agent) const {
  if (!pattern_occurs(robots, agent)) return false;
  std::string rest(agent);
  return !devices || RE2::GlobalReplace(&rest, *devices, " ") == 0 || pattern_occurs(robots, rest);
}

std::uint64_t SiteRules::agent_digest(std::string_view agent) const {
  if (!by_agent || agent.empty() || agent == "-") return 0;
  // IIS writes + for a space, and one browser must be one visitor in every log.
  std::string spaced(agent);
  std::ranges::replace(spaced, '+', ' ');
  std::uint64_t digest = 0;
  for (const std::uint8_t byte : keyed_hash(spaced, key)) digest = digest << 8 | byte;
  return digest;
}

// It works on whole words, as a word cannot be read soon after its bytes were written one by one.
FOOTPATH_PER_LINE VisitorId SiteRules::visitor(std::string_view address,
                                               std::uint64_t agent_digest) const {
  static_assert(std::endian::native == std::endian::little);
  auto agent_key = std::bit_cast<std::array<std::uint64_t, 2>>(key);
  agent_key[0] ^= agent_digest;
  const auto hash = std::bit_cast<std::uint64_t>(
      keyed_hash(bare_address(address), std::bit_cast<VisitorKey>(agent_key)));
  return std::bit_cast<VisitorId>(std::array{hex_digits(static_cast<std::uint32_t>(hash)),
                                             hex_digits(static_cast<std::uint32_t>(hash >> 32))});
}

std::string SiteRules::visitor_id(std::string_view address, std::string_view agent) const {
  const VisitorId id = visitor(trimmed(take_until(address, ',')), agent_digest(agent));
  return {id.begin(), id.end()};
}

std::string SiteRules::item_id(std::string_view url) const {
  std::string buffer;
  const Url parts = split_url(url);
  return urls.origin(parts.host).append(urls.item(parts, buffer));
}

bool SiteRules::is_noise(std::string_view item) const {
  item.remove_prefix(origin_of(item).size());  // the patterns are for paths
  if (pattern_occurs(noise, item)) return true;
  // An id that was stored with such a parameter is a stray copy of its page.
  take_until(item, '?');
  return any_parameter(item, [&](const Parameter& one) { return urls.is_per_request(one); });
}

bool SiteRules::has_secret(std::string_view item) const {
  // A title, such as "Love & Secret", is no URL.
  if (item.find(' ') < item.find('/') && item.find('=') == npos) return false;
  return urls.secrets().url_without(item).size() != item.size();
}

}  // namespace footpath::urls
