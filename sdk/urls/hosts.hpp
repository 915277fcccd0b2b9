// The names of hosts, and the settings that list them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace footpath::urls {

std::string_view host_without_port(std::string_view host);

// Without its port, www. or final dot. Hosts that then differ only in letter case are one.
std::string_view bare_host(std::string_view host);

// A client can send any text as the host.
bool is_host_name(std::string_view host);

inline constexpr std::string_view origin_scheme = "https://";

// The "https://example.com" that an id begins with, or "".
std::string_view origin_of(std::string_view item);

// In which *.example.com is a domain with its subdomains, and * every host.
class HostList {
 public:
  HostList() = default;
  explicit HostList(const std::vector<std::string>& patterns);

  [[nodiscard]] bool empty() const { return patterns_.empty(); }
  [[nodiscard]] bool contains(std::string_view host) const;

 private:
  std::vector<std::string> patterns_;
};

}  // namespace footpath::urls
