// Next.js marks with the parameter _rsc both the link that a visitor follows and those that it
// fetches in case they will. Only their timing tells them apart.
#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <span>

#include "ingest/events/harvest.hpp"

namespace footpath::ingest {

struct RouterFetch {
  std::size_t entry;     // in its harvest
  std::uint64_t origin;  // a hash of _rsc, which is the same for the links of one page
};

// Takes the harvests of one source, in order.
class PrefetchFilter {
 public:
  void remove_from(Harvest& harvest, std::span<const RouterFetch> fetches);

 private:
  struct LastRequest {
    std::int64_t time = 0;
    std::uint64_t origin = 0;
    std::size_t entry = 0;  // counted over all harvests
  };

  tsl::robin_map<std::uint64_t, LastRequest> last_;  // by a hash of the visitor
  std::size_t entries_before_ = 0;
};

}  // namespace footpath::ingest
