#include "store/tombstones.hpp"

#include <algorithm>

#include "platform/clock.hpp"
#include "store/arrivals.hpp"
#include "store/users.hpp"

namespace footpath::store {

void add_tombstones(Connection& db, std::string_view name) {
  const bool anonymous = find_owner(db, name).anonymous;
  const std::int64_t now = clock_time();
  std::vector<Tombstone> tombstones;
  const auto add = [&](std::uint64_t mark) {
    tombstones.push_back({static_cast<std::int64_t>(mark), now});
  };
  // A name that nothing is held under may still be a user's, in a file that is yet to come.
  add(visitor_mark(name, false));
  if (anonymous) add(visitor_mark(name, true));
  for (Rows rows = db.query("SELECT DISTINCT first_owner FROM blocks"
                            " WHERE owner = ? AND anonymous = ? AND first_owner",
                            name, anonymous);
       rows.next();) {
    add(static_cast<std::uint64_t>(rows.integer(0)));
  }
  put_tombstones(db, tombstones);
}

std::vector<Tombstone> read_tombstones(Connection& db) {
  std::vector<Tombstone> tombstones;
  for (Rows rows = db.query("SELECT owner, time FROM tombstones ORDER BY owner"); rows.next();) {
    tombstones.push_back({rows.integer(0), rows.integer(1)});
  }
  return tombstones;
}

void put_tombstones(Connection& db, std::span<const Tombstone> tombstones) {
  for (const auto& [owner, time] : tombstones) {
    db.run("INSERT INTO tombstones VALUES (?1, ?2) ON CONFLICT DO UPDATE SET time = max(time, ?2)",
           owner, time);
  }
}

bool was_erased(Connection& db, std::string_view user) {
  return db.integer("SELECT 1 FROM tombstones WHERE owner = ?",
                    static_cast<std::int64_t>(visitor_mark(user, false))) != 0;
}

std::uint64_t remove_erased(std::span<Block> blocks, std::span<const Tombstone> tombstones) {
  if (tombstones.empty()) return 0;
  const std::int64_t horizon = clock_horizon();
  std::uint64_t removed = 0;
  for (Block& block : blocks) {
    const auto owner = static_cast<std::int64_t>(visitor_mark(block));
    const auto found = std::ranges::lower_bound(tombstones, owner, {}, &Tombstone::owner);
    if (found == tombstones.end() || found->owner != owner) continue;
    removed += std::erase_if(block.events, [&](const Event& event) {
      return event.time <= found->time || event.time > horizon;
    });
  }
  return removed;
}

}  // namespace footpath::store
