#include "ingest/events/host_census.hpp"

#include <fmt/ranges.h>
#include <tsl/robin_map.h>

#include <algorithm>

#include "urls/hosts.hpp"

namespace footpath::ingest {
namespace {

constexpr std::size_t max_counted_hosts = 256;
// Pages are remembered until all hosts have this many together, and then each up to its own few.
constexpr std::size_t max_pages_of_all_hosts = 1 << 17;
constexpr std::size_t assured_pages_of_a_host = 1024;
// A host has a real share with one view for this many of the busiest's, but never with one alone.
constexpr std::uint64_t real_share_divisor = 20;
constexpr std::size_t max_named_hosts = 20;

// A flag replaces a stored list, so it must repeat what is there.
std::string list_with(std::vector<std::string> stored, const std::vector<std::string>& hosts) {
  for (const std::string& host : hosts) {
    if (!urls::HostList(stored).contains(host)) stored.push_back(host);
  }
  const std::string list = fmt::format("{}", fmt::join(stored, ","));
  return list.find('*') == std::string::npos ? list : "'" + list + "'";
}

}  // namespace

void HostCensus::add(const HostViews& chunk) {
  unnamed_ += chunk.unnamed;
  std::vector<Host*> hosts;
  hosts.reserve(chunk.names.size());
  for (const std::string& name : chunk.names) hosts.push_back(&hosts_[name]);
  for (const HostViews::View& view : chunk.views) {
    Host& host = *hosts[view.host];
    ++host.views;
    if (pages_ < max_pages_of_all_hosts || host.pages.size() < assured_pages_of_a_host)
      pages_ += host.pages.insert(view.page).second ? 1 : 0;
  }
  if (hosts_.size() > max_counted_hosts) forget_rare_hosts();
}

void HostCensus::forget_rare_hosts() {
  const std::vector<std::string> names = busiest_first();
  for (std::size_t place = max_counted_hosts / 2; place < names.size(); ++place) {
    pages_ -= hosts_.extract(names[place]).mapped().pages.size();
  }
}

std::vector<std::string> HostCensus::busiest_first() const {
  std::vector<std::string> names;
  names.reserve(hosts_.size());
  for (const auto& [name, host] : hosts_) names.push_back(name);
  std::ranges::stable_sort(names, std::greater(),
                           [&](const std::string& name) { return hosts_.at(name).views; });
  return names;
}

std::vector<std::string> HostCensus::hosts_in_doubt(const Settings& stored) const {
  std::vector<std::string> names = busiest_first();
  if (names.empty()) return names;
  const std::uint64_t most = std::max(unnamed_, hosts_.at(names[0]).views);
  std::erase_if(names, [&](const std::string& name) {
    const std::uint64_t views = hosts_.at(name).views;
    return views < 2 || views * real_share_divisor < most;
  });
  if (names.size() < 2) return {};

  struct Servers {
    int all = 0;
    bool has_stranger = false;  // one that is not in same_hosts
  };
  const urls::HostList same(stored.list("same_hosts"));
  tsl::robin_map<std::uint64_t, Servers> servers;
  for (const std::string& name : names) {
    const bool is_stranger = !same.contains(name);
    for (const std::uint64_t page : hosts_.at(name).pages) {
      Servers& of_page = servers[page];
      ++of_page.all;
      of_page.has_stranger |= is_stranger;
    }
  }
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::none_of(hosts_.at(name).pages, [&](std::uint64_t page) {
      return servers.at(page).all > 1 && servers.at(page).has_stranger;
    });
  });
  names.resize(std::min(names.size(), max_named_hosts));
  return names;
}

std::string HostCensus::question(const Settings& stored) const {
  const std::vector<std::string> names = hosts_in_doubt(stored);
  if (names.empty()) return "";
  std::vector<std::string> counted;
  counted.reserve(names.size());
  for (const std::string& name : names)
    counted.push_back(fmt::format("{} ({} views)", name, hosts_.at(name).views));
  // Those that are known to be one site must not be parted from each other.
  const urls::HostList same(stored.list("same_hosts"));
  std::vector<std::string> strangers = names;
  std::erase_if(strangers, [&](const std::string& name) { return same.contains(name); });
  return fmt::format(
      "the hosts {} and {} serve some of the same paths, and each such path counts as one page. "
      "Are they one site? If so, run `footpath settings DB --same-hosts {}`. If not, take this "
      "import back with `footpath imports DB --undo ID`, and repeat it with `--separate-hosts {}` "
      "to keep them apart, or with `--only-hosts {}` to keep one",
      fmt::join(counted.begin(), counted.end() - 1, ", "), counted.back(),
      list_with(stored.list("same_hosts"), names),
      list_with(stored.list("separate_hosts"), strangers), names[0]);
}

}  // namespace footpath::ingest
