// Everyone's events as one stream, for the tails of models and for the site's clock.
#pragma once

#include <cstdint>
#include <footpath/toolkit/clock.hpp>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "store/events.hpp"

namespace footpath::store {

// Never 0.
std::uint64_t visitor_mark(std::string_view owner, bool anonymous);

inline std::uint64_t visitor_mark(const Block& block) {
  return visitor_mark(block.user.empty() ? block.session : block.user, block.user.empty());
}

// A time ahead of the wall clock is given as none.
struct Arrival {
  Event event;
  std::uint64_t visitor = 0;  // whose it was when it was stored, whatever was merged since
  std::uint32_t session = 0;  // a mark of the given session, or 0
  bool from_log = false;
  bool is_punctual = false;   // see fp::Clock
  bool is_cancelled = false;  // for the reader to set
  std::int64_t batch = 0;     // equal within one call or import; 0 from read_newest_arrivals()
};

// In the order of publication, and by time within one call or import. So every process reads the
// same stream, however often it looks. Nothing if there are more than `most`.
std::optional<std::vector<Arrival>> read_arrivals(Connection& db, SequenceRange range,
                                                  std::size_t most);

// About the newest `count`, by time.
std::vector<Arrival> read_newest_arrivals(Connection& db, SequenceRange range, std::size_t count);

// An import notes where its newest so many blocks are, so that they are found without reading all.
inline constexpr std::size_t recent_blocks = 16'384;

// A visitor was there at a time.
struct Presence {
  std::int64_t time;
  std::uint64_t visitor;
  bool is_live = false;  // it is being observed, and not imported
  auto operator<=>(const Presence&) const = default;
};

// The newest so many are enough to set the clock.
inline constexpr std::size_t presences_kept = 256;

// A date near the wall clock shows that the site is no replay, though all its events are old.
void note_publication(Connection& db, std::int64_t time);

fp::Clock clock_from(Blob stored);
void advance_clock(Connection& db, std::vector<Presence> presences);
// Sets it by the stored events alone.
void reset_clock(Connection& db);

// The clock, and the checkpoints of tails, hold marks of people and what they viewed.
void forget_arrivals(Connection& db);

}  // namespace footpath::store
