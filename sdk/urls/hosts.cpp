#include "urls/hosts.hpp"

#include "text/ascii.hpp"
#include "urls/url.hpp"

namespace footpath::urls {

std::string_view host_without_port(std::string_view host) {
  const std::size_t colon = host.rfind(':');
  return colon != npos && all_digits(host.substr(colon + 1)) ? host.substr(0, colon) : host;
}

std::string_view bare_host(std::string_view host) {
  host = host_without_port(host);
  if (host.ends_with('.')) host.remove_suffix(1);
  return same_letters(host.substr(0, 4), "www.") ? host.substr(4) : host;
}

bool is_host_name(std::string_view host) {
  constexpr std::size_t longest = 253;
  const auto fits = [](char c) { return is_alphanumeric(c) || c == '.' || c == '-' || c == '_'; };
  return !host.empty() && host.size() <= longest && is_alphanumeric(host[0]) &&
         std::ranges::all_of(host, fits);
}

std::string_view origin_of(std::string_view item) {
  if (!item.starts_with(origin_scheme)) return {};
  const std::string_view origin = item.substr(0, item.find('/', origin_scheme.size()));
  return is_host_name(origin.substr(origin_scheme.size())) ? origin : std::string_view();
}

HostList::HostList(const std::vector<std::string>& patterns) {
  for (const std::string& pattern : patterns) {
    const Url url = split_url(pattern);
    patterns_.emplace_back(bare_host(url.host.empty() ? url.path : url.host));
  }
}

bool HostList::contains(std::string_view host) const {
  host = bare_host(host);
  return std::ranges::any_of(patterns_, [&](std::string_view pattern) {
    if (!pattern.starts_with("*.")) return pattern == "*" || same_letters(host, pattern);
    pattern.remove_prefix(1);
    return same_letters(host, pattern.substr(1)) ||
           (host.size() > pattern.size() &&
            same_letters(host.substr(host.size() - pattern.size()), pattern));
  });
}

}  // namespace footpath::urls
