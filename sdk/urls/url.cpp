#include "urls/url.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "error/error.hpp"
#include "error/limits.hpp"
#include "text/ascii.hpp"

namespace footpath::urls {
namespace {

constexpr std::size_t longest_extension = sizeof(std::uint64_t);

static_assert(std::endian::native == std::endian::little);
constexpr std::uint64_t each_byte = 0x0101010101010101;

// The last eight bytes, with zeros before a shorter text.
std::uint64_t last_word(std::string_view text) {
  std::uint64_t word = 0;
  if (text.size() >= sizeof word) {
    std::memcpy(&word, text.data() + text.size() - sizeof word, sizeof word);
  } else {
    for (const char c : text) word = word >> 8 | std::uint64_t{static_cast<std::uint8_t>(c)} << 56;
  }
  return word;
}

// The top bit of each byte that lies between two characters of ASCII, or is one of them.
std::uint64_t bytes_between(std::uint64_t word, std::uint64_t first, std::uint64_t last) {
  const std::uint64_t low = word & (0x7F * each_byte);
  return (low + (0x80 - first) * each_byte) & ~(low + (0x7F - last) * each_byte) & ~word &
         (0x80 * each_byte);
}

std::uint64_t lowered_word(std::uint64_t word) { return word | bytes_between(word, 'A', 'Z') >> 2; }

// Where the extension is in the table, or else an empty place.
std::size_t place_of_extension(const std::vector<std::uint64_t>& table, std::uint64_t extension) {
  const std::size_t mask = table.size() - 1;
  std::size_t at = (extension ^ extension >> 32) * 0x9E3779B97F4A7C15 >> 40 & mask;
  while (table[at] != 0 && table[at] != extension) at = (at + 1) & mask;
  return at;
}

bool needs_decoding(std::string_view path) {
  bool found = false;
  for (const char c : path) found |= c == '%' || static_cast<signed char>(c) <= 0;
  return found;
}

bool is_index_page(std::string_view name) {
  constexpr std::array<std::string_view, 7> endings{"html", "htm",  "shtml", "php",
                                                    "asp",  "aspx", "jsp"};
  const std::string_view stem = take_until(name, '.');
  return (same_letters(stem, "index") || same_letters(stem, "default")) &&
         std::ranges::any_of(endings, [&](auto ending) { return same_letters(name, ending); });
}

// The clock or a random fraction, under a name that with other values chooses a page.
bool is_cache_buster(std::string_view name, std::string_view value) {
  constexpr std::array<std::string_view, 8> names{"t", "ts", "timestamp", "v",
                                                  "r", "cb", "rand",      "random"};
  const bool is_bare = value.empty();
  if (is_bare) value = name;
  if (value.size() < 10 || (!is_bare && std::ranges::count(names, name) == 0)) return false;
  if (value.starts_with("0.")) return all_digits(value.substr(2));
  return value[0] == '1' && all_digits(value) &&
         (value.size() == 13 || (value.size() == 10 && !is_bare));
}

std::vector<std::string> path_prefixes(const Settings& stored, std::string_view name) {
  std::vector<std::string> prefixes;
  for (std::string_view given : stored.list(name)) {
    if (given.ends_with('*')) given.remove_suffix(1);
    std::string prefix = given.starts_with('/') ? "" : "/";
    append_percent_decoded(prefix, given);
    prefixes.push_back(stored.flag("fold_case") ? lowered(prefix) : prefix);
  }
  return prefixes;
}

}  // namespace

FOOTPATH_PER_LINE Url split_url(std::string_view url) {
  Url parts;
  url = url.substr(0, url.find('#'));
  parts.path = take_until(url, '?');
  parts.query = url;
  if (parts.path.starts_with('/')) return parts;
  const std::size_t scheme = parts.path.find("://");
  if (scheme != npos && parts.path.find('/') > scheme) {
    const std::string_view rest = parts.path.substr(scheme + 3);
    parts.host = rest.substr(0, rest.find('/'));
    parts.path = rest.substr(parts.host.size());
    parts.host.remove_prefix(parts.host.rfind('@') + 1);  // a user and a password
  }
  return parts;
}

void encode_invalid_bytes(std::string& item) {
  if (is_text(item)) return;
  const std::string raw = std::exchange(item, {});
  for (std::size_t at = 0; at < raw.size();) {
    std::size_t start = at;
    if (next_character(raw, at) > 0) {
      item.append(raw, start, at - start);
    } else {
      for (; start < at; ++start)
        item += fmt::format("%{:02X}", static_cast<std::uint8_t>(raw[start]));
    }
  }
}

bool is_private_address(std::string_view address) {
  if (address.starts_with('[')) address.remove_prefix(1);
  if (address.starts_with("::ffff:")) address.remove_prefix(std::string_view("::ffff:").size());
  if (!address.starts_with('1')) {
    return address == "::1" || address.starts_with("::1]") ||
           ((address.starts_with("fc") || address.starts_with("fd") ||
             address.starts_with("fe8")) &&
            address.find(':') == 4);
  }
  const auto second_is_within = [&](std::string_view first, std::string_view least,
                                    std::string_view most) {
    if (!address.starts_with(first)) return false;
    const std::string_view second = address.substr(first.size(), least.size());
    return second >= least && second <= most && second.ends_with('.');
  };
  return (address.starts_with("10.") || address.starts_with("127.") ||
          address.starts_with("192.168.") || address.starts_with("169.254.") ||
          second_is_within("172.", "16.", "31.") || second_is_within("100.", "64.", "99.") ||
          second_is_within("100.", "100.", "127.")) &&
         is_ip_address(address);
}

bool is_ip_address(std::string_view text) {
  const auto fits = [](char c) {
    return hex_value(c) >= 0 || c == '.' || c == ':' || c == '[' || c == ']';
  };
  return std::ranges::all_of(text, fits) &&
         (std::ranges::count(text, '.') == 3 || std::ranges::count(text, ':') >= 2);
}

void ParameterNames::add(const std::vector<std::string>& patterns) {
  for (const std::string& pattern : patterns) {
    has_all_ = has_all_ || pattern == "*";
    by_initial_[pattern[0] & 31].push_back(pattern);
  }
}

FOOTPATH_PER_LINE bool ParameterNames::contains(std::string_view name) const {
  const auto matches = [&](std::string_view pattern) {
    return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                  : name == pattern;
  };
  return has_all_ || std::ranges::any_of(by_initial_[name.empty() ? 0 : name[0] & 31], matches);
}

UrlRules::UrlRules(const Settings& stored)
    : only_hosts_(stored.list("only_hosts")),
      separate_hosts_(stored.list("separate_hosts")),
      same_hosts_(stored.list("same_hosts")),
      only_paths_(path_prefixes(stored, "only_paths")),
      skip_paths_(path_prefixes(stored, "skip_paths")),
      secrets_(stored.list("keep_parameters"), path_prefixes(stored, "keep_paths"),
               separate_hosts_),
      drop_query_(stored.flag("drop_query")),
      fold_index_(stored.flag("fold_index")),
      fold_slash_(stored.flag("fold_slash")),
      fold_case_(stored.flag("fold_case")) {
  kept_parameters_.add(stored.list("keep_parameters"));
  dropped_parameters_.add(stored.list("tracking_parameters"));
  dropped_parameters_.add(stored.list("drop_parameters"));
  for (const std::string& name : stored.list("request_parameters")) {
    request_parameters_.add({lowered(name)});
  }
  extensions_.resize(std::bit_ceil(4 * stored.list("asset_extensions").size() + 1));
  for (std::string_view extension : stored.list("asset_extensions")) {
    if (extension.starts_with('.')) extension.remove_prefix(1);
    if (extension.empty() || extension.size() > longest_extension) {
      throw Error(Code::invalid_argument,
                  fmt::format("asset_extensions: \"{}\" must have 1 to {} letters", extension,
                              longest_extension));
    }
    const std::uint64_t word = lowered_word(last_word(extension));
    extensions_[place_of_extension(extensions_, word)] = word;
  }
}

FOOTPATH_PER_LINE bool UrlRules::is_asset(std::string_view path) const {
  // Java servers append ";jsessionid=..." to the names of files.
  if (const std::size_t mark = path.find(';'); mark != npos && path.find('/', mark) == npos) {
    path = path.substr(0, mark);
  }
  // A tag that lacks its closing quote asks for "/logo.gif align=left".
  if (const std::size_t space = path.find(' '); space != npos && path.find('=', space) != npos) {
    path = path.substr(0, space);
  }
  return has_asset_name(path);
}

// Extensions vary from line to line, so a loop over their letters would be mispredicted.
FOOTPATH_PER_LINE bool UrlRules::has_asset_name(std::string_view path) const {
  if (path.size() == 11 && same_letters(path, "/robots.txt")) return true;
  const std::uint64_t word = last_word(path);
  const auto size = static_cast<std::size_t>(std::countl_zero(bytes_between(word, '.', '/')) / 8);
  if (size == 0 || size >= path.size() || path[path.size() - size - 1] != '.') return false;
  const std::uint64_t extension = lowered_word(word) & ~std::uint64_t{0} << (64 - 8 * size);
  return extensions_[place_of_extension(extensions_, extension)] != 0;
}

std::string UrlRules::origin(std::string_view host) const {
  if (separate_hosts_.empty() || !separate_hosts_.contains(host)) return "";
  host = bare_host(host);
  return is_host_name(host) ? std::string(origin_scheme) + lowered(host) : "";
}

bool UrlRules::are_one_site(std::string_view one, std::string_view other) const {
  return same_letters(bare_host(one), bare_host(other)) ||
         (!same_hosts_.empty() && same_hosts_.contains(one) && same_hosts_.contains(other));
}

bool UrlRules::keeps_item(std::string_view item) const {
  const auto covers = [&](std::string_view prefix) {
    if (item.starts_with(prefix)) return true;
    // "/docs/" covers its own front page, which may have lost its slash.
    return prefix.ends_with('/') &&
           item.substr(0, item.find('?')) == prefix.substr(0, prefix.size() - 1);
  };
  return (only_paths_.empty() || std::ranges::any_of(only_paths_, covers)) &&
         std::ranges::none_of(skip_paths_, covers);
}

std::string_view UrlRules::item(const Url& url, std::string& buffer) const {
  const std::string_view path = url.path.empty() ? "/" : url.path;
  const bool has_query = !url.query.empty() && !drop_query_;
  if (!has_query && !fold_index_ && !fold_slash_ && !fold_case_ && !needs_decoding(path) &&
      !SecretFilter::may_be_in_path(path)) {
    return path;
  }
  buffer.clear();
  append_percent_decoded(buffer, path);
  const std::string query = has_query ? kept_query(buffer, url.query) : "";
  const bool is_suspect = SecretFilter::may_be_in_path(buffer);
  if (is_suspect) buffer = secrets_.path_without(buffer);
  if (buffer.empty()) buffer = "/";
  fold(buffer);
  if (!query.empty()) buffer.append("?").append(query);
  // After a removal, or with a decoded ? or #, the id may read otherwise than the URL did.
  constexpr int max_rounds = 4;
  for (int round = 0; is_suspect && round < max_rounds; ++round) {
    const std::size_t size = buffer.size();
    buffer = secrets_.url_without(buffer);
    if (buffer.size() == size) break;
  }
  encode_invalid_bytes(buffer);
  return buffer;
}

void UrlRules::fold(std::string& path) const {
  if (fold_case_) std::ranges::transform(path, path.begin(), lower);
  const std::size_t slash = path.rfind('/');
  if (fold_index_ && slash != npos && is_index_page(std::string_view(path).substr(slash + 1))) {
    path.resize(slash + 1);
  }
  while (fold_slash_ && path.size() > 1 && path.back() == '/') path.pop_back();
}

FOOTPATH_PER_LINE bool UrlRules::is_per_request(const Parameter& parameter) const {
  const std::string name = lowered(parameter.name);
  return (request_parameters_.contains(name) || is_cache_buster(name, parameter.value)) &&
         !kept_parameters_.contains(parameter.name);
}

std::string UrlRules::kept_query(std::string_view path, std::string_view query) const {
  std::string kept;
  append_parameters_except(kept, secrets_.query_without(path, query), [&](const Parameter& one) {
    return dropped_parameters_.contains(one.name) || is_per_request(one);
  });
  return kept;
}

}  // namespace footpath::urls
