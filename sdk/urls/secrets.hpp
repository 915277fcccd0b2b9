// Finds tokens, signatures, passwords, session ids and e-mail addresses in URLs, and takes them
// out.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "urls/hosts.hpp"

namespace footpath::urls {

// Whatever is no secret stays byte for byte.
class SecretFilter {
 public:
  // Parameters with the `kept` names are never secrets, and no word announces a token in a path
  // that begins with one of `kept_paths`. Nor does one of `own_hosts`, such as verify.example.com.
  explicit SecretFilter(std::vector<std::string> kept = {},
                        std::vector<std::string> kept_paths = {}, HostList own_hosts = {})
      : kept_(std::move(kept)),
        kept_paths_(std::move(kept_paths)),
        own_hosts_(std::move(own_hosts)) {}

  // A quick test, which nearly every path fails.
  [[nodiscard]] static bool may_be_in_path(std::string_view path);

  // `depth` counts the URLs that this one is nested in.
  [[nodiscard]] std::string path_without(std::string_view path, int depth = 0) const;
  [[nodiscard]] std::string query_without(std::string_view path, std::string_view query,
                                          int depth = 0) const;
  [[nodiscard]] std::string url_without(std::string_view url, int depth = 0) const;

  // For a line that a message quotes, in which any word may be a URL.
  [[nodiscard]] std::string line_without(std::string_view line) const;

 private:
  struct Context;
  [[nodiscard]] bool is_kept(std::string_view path) const;
  [[nodiscard]] bool is_secret(std::string_view name, std::string_view value,
                               const Context& context) const;
  [[nodiscard]] std::string parameters_without(std::string_view parameters,
                                               const Context& context) const;

  std::vector<std::string> kept_;
  std::vector<std::string> kept_paths_;
  HostList own_hosts_;
};

}  // namespace footpath::urls
