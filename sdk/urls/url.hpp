// From the URL of a request to the id of an item.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "settings/settings.hpp"
#include "urls/hosts.hpp"
#include "urls/parameters.hpp"
#include "urls/secrets.hpp"

namespace footpath::urls {

struct Url {
  std::string_view host;  // empty unless the URL is absolute
  std::string_view path;
  std::string_view query;
};

Url split_url(std::string_view url);

// An id must be text, so zero bytes and bytes that are not UTF-8 are percent-encoded.
void encode_invalid_bytes(std::string& item);

// IPv4 or IPv6, with or without a port.
bool is_ip_address(std::string_view text);
// Whether it is in a range for local networks, or is the machine itself.
bool is_private_address(std::string_view address);

// Names of parameters, in which a final * matches any ending.
class ParameterNames {
 public:
  void add(const std::vector<std::string>& patterns);
  [[nodiscard]] bool contains(std::string_view name) const;

 private:
  std::array<std::vector<std::string>, 32> by_initial_;
  bool has_all_ = false;
};

class UrlRules {
 public:
  explicit UrlRules(const Settings& stored);

  [[nodiscard]] bool is_asset(std::string_view path) const;
  // The same, for a path that has no space and no semicolon.
  [[nodiscard]] bool has_asset_name(std::string_view path) const;
  [[nodiscard]] bool limits_hosts() const { return !only_hosts_.empty(); }
  [[nodiscard]] bool keeps_host(std::string_view host) const {
    return only_hosts_.empty() || only_hosts_.contains(host);
  }
  // What the ids of a host's pages begin with: "https://example.com" if it is kept apart, else "".
  [[nodiscard]] std::string origin(std::string_view host) const;
  [[nodiscard]] bool are_one_site(std::string_view one, std::string_view other) const;
  [[nodiscard]] bool keeps_item(std::string_view item) const;
  [[nodiscard]] const SecretFilter& secrets() const { return secrets_; }
  // Whether it differs from one click or request to the next.
  [[nodiscard]] bool is_per_request(const Parameter& parameter) const;

  // Without the origin, and always valid UTF-8. The result is part of the URL, or else of `buffer`.
  std::string_view item(const Url& url, std::string& buffer) const;

 private:
  void fold(std::string& path) const;
  [[nodiscard]] std::string kept_query(std::string_view path, std::string_view query) const;

  std::vector<std::uint64_t> extensions_;  // a hash table, with each one's letters as a word
  HostList only_hosts_;
  HostList separate_hosts_;
  HostList same_hosts_;
  std::vector<std::string> only_paths_;
  std::vector<std::string> skip_paths_;
  SecretFilter secrets_;
  ParameterNames kept_parameters_;
  ParameterNames dropped_parameters_;
  ParameterNames request_parameters_;  // in small letters
  bool drop_query_;
  bool fold_index_;
  bool fold_slash_;
  bool fold_case_;
};

}  // namespace footpath::urls
