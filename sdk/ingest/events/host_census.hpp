// Finds hosts whose pages an import merges, though they may be different sites.
#pragma once

#include <tsl/robin_set.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "settings/settings.hpp"

namespace footpath::ingest {

// The hosts of the views in one chunk of a log.
struct HostViews {
  struct View {
    std::uint32_t host;  // its place in `names`
    std::uint64_t page;  // a hash of its id
  };

  std::vector<std::string> names;  // bare, and in small letters
  std::vector<View> views;
  std::uint64_t unnamed = 0;  // views with no host, an address for one, or junk
};

// Takes chunks in the order of their files, so that its result does not depend on threads.
class HostCensus {
 public:
  void add(const HostViews& chunk);

  // Asks whether such hosts are one site, and says how to answer. Empty if there are none.
  [[nodiscard]] std::string question(const Settings& stored) const;

 private:
  struct Host {
    std::uint64_t views = 0;
    tsl::robin_set<std::uint64_t> pages;  // the first that were seen
  };

  void forget_rare_hosts();
  [[nodiscard]] std::vector<std::string> busiest_first() const;
  [[nodiscard]] std::vector<std::string> hosts_in_doubt(const Settings& stored) const;

  std::map<std::string, Host> hosts_;
  std::size_t pages_ = 0;
  std::uint64_t unnamed_ = 0;
};

}  // namespace footpath::ingest
