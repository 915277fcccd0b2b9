#include "store/arrivals.hpp"

#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <queue>

#include "platform/clock.hpp"

namespace footpath::store {
namespace {

// A site whose events are older than this when they are stored is taken for a replay.
constexpr std::int64_t longest_delay = 30 * 86'400'000LL;

static_assert(sizeof(fp::Clock) == 56, "it is stored as it is, so a change needs a migration");

bool agree(std::int64_t time, std::int64_t wall_time) {
  return wall_time != 0 && std::abs(time - wall_time) <= fp::Clock::kTolerance;
}

struct PlacedArrival {
  std::int64_t block;
  Arrival arrival;
};

// The row's columns are id, owner, anonymous, first_owner, session, from_log, first_time, events,
// texts, and the wall time of its storing if it was live.
void add_arrivals(const Rows& row, std::int64_t batch, Block& block,
                  std::vector<PlacedArrival>& all) {
  const bool anonymous = row.integer(2) != 0;
  const auto merged = static_cast<std::uint64_t>(row.integer(3));
  const std::string_view session = row.text(anonymous ? 1 : 4);
  Arrival arrival{.visitor = merged != 0 ? merged : visitor_mark(row.text(1), anonymous),
                  .session = session.empty() ? 0 : page_mark(session),
                  .from_log = row.integer(5) != 0,
                  .batch = batch};
  unpack_events(row.integer(6), row.text(7), row.text(8), block);
  for (const Event& event : block.events) {
    arrival.event = event;
    arrival.is_punctual = agree(event.time, row.integer(9));
    all.push_back({row.integer(0), arrival});
  }
}

std::vector<Arrival> in_order(std::vector<PlacedArrival> placed) {
  const std::int64_t horizon = clock_horizon();
  for (PlacedArrival& one : placed) {
    if (one.arrival.event.time > horizon) one.arrival.event.time = first_untimed_stamp;
  }
  std::ranges::stable_sort(placed, {}, [](const PlacedArrival& one) {
    return std::tuple(one.arrival.batch, one.arrival.event.time, one.block);
  });
  std::vector<Arrival> arrivals(placed.size());
  std::ranges::transform(placed, arrivals.begin(), &PlacedArrival::arrival);
  return arrivals;
}

// The time of the last event and the id, for the blocks that may hold the newest, newest first.
std::vector<std::pair<std::int64_t, std::int64_t>> newest_blocks(Connection& db,
                                                                 SequenceRange range,
                                                                 std::size_t count) {
  std::vector<std::pair<std::int64_t, std::int64_t>> blocks;
  // Live events come in about the order of their times, so the latest calls are enough.
  std::int64_t call = 0;
  for (Rows rows = db.query(
           "SELECT first_time + span, id, id - place FROM blocks WHERE id > ?"
           " AND id <= min(?, (SELECT last_live FROM revisions)) AND import = 0 ORDER BY id DESC",
           range.after, range.through);
       rows.next() && (blocks.size() < count || rows.integer(2) == call);) {
    blocks.emplace_back(rows.integer(0), rows.integer(1));
    call = rows.integer(2);
  }
  // The plus sign keeps SQLite from building an index for this.
  for (Rows rows =
           db.query("SELECT first_time + span, blocks.id FROM imports CROSS JOIN blocks"
                    " WHERE published > ?1 AND published <= ?2 AND +import = imports.id"
                    " AND blocks.id BETWEEN max(first_block, ?3 * recent_block) AND published"
                    " AND (NOT ?3 OR NOT recent_block OR first_time + span >= recent_time)",
                    range.after, range.through, count <= recent_blocks);
       rows.next();) {
    blocks.emplace_back(rows.integer(0), rows.integer(1));
  }
  const auto end = blocks.begin() + static_cast<std::ptrdiff_t>(std::min(count, blocks.size()));
  std::nth_element(blocks.begin(), end, blocks.end(), std::greater());
  blocks.erase(end, blocks.end());
  std::ranges::sort(blocks, std::greater());
  return blocks;
}

// A `replay_time` of `never` leaves that as it is.
void put_clock(Connection& db, const fp::Clock& clock, std::int64_t replay_time = never) {
  db.run("UPDATE revisions SET clock = ?1, replay_time = iif(?2 = ?3, replay_time, ?2)",
         Blob(reinterpret_cast<const std::uint8_t*>(&clock), sizeof clock), replay_time, never);
}

fp::Clock read_clock(Connection& db) {
  Rows row = db.query("SELECT clock FROM revisions");
  return row.next() ? clock_from(row.blob(0)) : fp::Clock();
}

}  // namespace

std::uint64_t visitor_mark(std::string_view owner, bool anonymous) {
  return XXH3_64bits_withSeed(owner.data(), owner.size(), anonymous ? 1 : 0) | 1U;
}

std::optional<std::vector<Arrival>> read_arrivals(Connection& db, SequenceRange range,
                                                  std::size_t most) {
  std::vector<PlacedArrival> placed;
  Block block;
  Rows rows = db.query(
      "SELECT id, owner, anonymous, first_owner, session, from_log, first_time, events, texts,"
      " first_time + delay,"
      " sequence - place FROM sequenced_blocks WHERE id >= ? AND sequence BETWEEN ? AND ?"
      " ORDER BY id",
      lowest_block(db, range), range.after + 1, range.through);
  while (rows.next()) {
    add_arrivals(rows, rows.integer(10), block, placed);
    if (placed.size() > most) return std::nullopt;
  }
  return in_order(std::move(placed));
}

std::vector<Arrival> read_newest_arrivals(Connection& db, SequenceRange range, std::size_t count) {
  const std::int64_t horizon = clock_horizon();
  std::vector<PlacedArrival> placed;
  std::priority_queue<std::int64_t, std::vector<std::int64_t>, std::greater<>> newest;
  Block block;
  for (const auto& [last_time, id] : newest_blocks(db, range, count)) {
    if (newest.size() == count && last_time < newest.top()) break;
    Rows row = db.query(
        "SELECT id, owner, anonymous, first_owner, session, from_log, first_time, events, texts,"
        " first_time + delay FROM blocks WHERE id = ?",
        id);
    if (!row.next()) continue;
    auto kept = std::ssize(placed);
    add_arrivals(row, 0, block, placed);
    for (const PlacedArrival& one : std::span(placed).subspan(kept)) {
      const std::int64_t time = one.arrival.event.time;
      if (newest.size() == count && (time < newest.top() || time > horizon)) continue;
      placed[kept++] = one;
      newest.push(time > horizon ? first_untimed_stamp : time);
      if (newest.size() > count) newest.pop();
    }
    placed.erase(placed.begin() + kept, placed.end());
  }
  std::vector<Arrival> arrivals = in_order(std::move(placed));
  arrivals.erase(arrivals.begin(),
                 arrivals.end() - static_cast<std::ptrdiff_t>(std::min(count, arrivals.size())));
  return arrivals;
}

fp::Clock clock_from(Blob stored) {
  fp::Clock clock;
  if (stored.size() == sizeof clock) std::memcpy(&clock, stored.data(), sizeof clock);
  return clock.is_sound() ? clock : fp::Clock();
}

void advance_clock(Connection& db, std::vector<Presence> presences) {
  std::ranges::sort(presences);
  const std::int64_t horizon = clock_horizon();
  fp::Clock clock = read_clock(db);
  const std::int64_t before = clock.now();
  const std::int64_t wall = clock_time();
  bool any_punctual = false;
  for (const Presence& presence : presences) {
    const bool is_punctual = presence.is_live && agree(presence.time, wall);
    any_punctual = any_punctual || is_punctual;
    if (presence.time <= horizon) clock.note(presence.time, presence.visitor, is_punctual);
  }
  if (clock.now() == before && !any_punctual) return put_clock(db, clock);
  const bool is_replay = !any_punctual && clock.now() < wall - longest_delay;
  put_clock(db, clock, is_replay ? clock.now() : 0);
}

void reset_clock(Connection& db) {
  std::vector<Presence> presences;
  for (const Arrival& arrival : read_newest_arrivals(db, {0, never}, presences_kept)) {
    presences.push_back({arrival.event.time, arrival.visitor, arrival.is_punctual});
  }
  put_clock(db, fp::Clock(), 0);
  advance_clock(db, std::move(presences));
}

void note_publication(Connection& db, std::int64_t time) {
  if (std::abs(time - clock_time()) > longest_delay) return;
  db.run("UPDATE revisions SET replay_time = 0 WHERE replay_time");
}

void forget_arrivals(Connection& db) {
  fp::Clock clock = read_clock(db);
  clock.forget_visitors();
  put_clock(db, clock);
  db.run("DELETE FROM tails");
  db.run("UPDATE revisions SET tails = tails + 1");
}

}  // namespace footpath::store
