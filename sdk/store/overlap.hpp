// Finds the timed events of a source that are stored already.
//
// If a source has an event n times and it is stored m times, n - m are new. So equal lines within
// a source are all real, and the order of imports does not matter.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "store/claims.hpp"
#include "store/timeline.hpp"

namespace footpath::store {

struct Period {
  void add(Period more) {
    first = std::min(first, more.first);
    last = std::max(last, more.last);
  }

  std::int64_t first = never;
  std::int64_t last = -never;
};

// Empty if the events have no times.
Period period_of(const Block& block);

class Overlap {
 public:
  // Only events within such periods are looked up, so an import of new days costs nothing more.
  void add_stored(Period period);

  // The blocks of any other source are of an import that is still running, or was killed.
  void add_source(std::int64_t source) { sources_.insert(source); }

  // `lineage` is the source and those whose content it goes on from. Their events are its own.
  void begin_source(std::set<std::int64_t> lineage) { lineage_ = std::move(lineage); }

  struct Repeats {
    std::uint64_t events = 0;
    std::map<std::int64_t, Claim> claims;  // by block: all that the lineage claims of it
  };

  // Takes the stored events out of the blocks. The claims must be stored before the next call.
  Repeats remove_from(std::span<Block> blocks, std::span<Connection* const> databases) const;

 private:
  [[nodiscard]] bool may_be_stored(Period period) const;

  std::map<std::int64_t, std::int64_t> periods_;  // disjoint: from each first time to its last
  std::set<std::int64_t> sources_;
  std::set<std::int64_t> lineage_;
};

}  // namespace footpath::store
