#include "store/events.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "platform/clock.hpp"
#include "store/arrivals.hpp"
#include "store/census.hpp"
#include "store/feed.hpp"
#include "store/site.hpp"
#include "store/store.hpp"
#include "store/users.hpp"

namespace footpath::store {
namespace {

constexpr std::size_t max_events_per_row = 4096;
constexpr std::size_t rows_per_expiry_stage = 5000;

// Adds each of the rows, which are in order of owner, and finishes an owner after their last.
void for_each_owner(Rows& rows, const auto& add, const auto& finish) {
  Owner owner;
  Block block;
  while (rows.next()) {
    read_block(rows, block);
    const bool anonymous = block.user.empty();
    const std::string& name = anonymous ? block.session : block.user;
    if (name != owner.name || anonymous != owner.anonymous) {
      finish(owner);
      owner = {name, anonymous};
    }
    add(block, rows.integer(0));
  }
  finish(owner);
}

std::int64_t expire_blocks(Store& store, std::span<const std::int64_t> blocks, std::int64_t cutoff,
                           std::int64_t epoch) {
  const EventChoice expired = [&](const Block& block) {
    std::vector<bool> goes(block.events.size());
    for (std::size_t at = 0; at < goes.size(); ++at) goes[at] = block.events[at].time < cutoff;
    return goes;
  };
  std::int64_t dropped = 0;
  while (!blocks.empty()) {
    const auto stage = blocks.first(std::min(blocks.size(), rows_per_expiry_stage));
    store.write([&](Connection& db) {
      if (read_revisions(db).epoch != epoch) return;
      const std::int64_t before = dropped;
      for (const std::int64_t id : stage) dropped += drop_from_block(db, id, expired);
      note_dropped_events(db, dropped - before);
    });
    blocks = blocks.subspan(stage.size());
    if (!blocks.empty()) Store::let_others_write();
  }
  return dropped;
}

// Events ahead of the clock are taken to be as old as those that came with them. These are the
// blocks of such events, in these imports, that have outlived the rest of their import or, if they
// are live, all the live events stored before them.
std::vector<std::int64_t> outlived_blocks(Connection& db, const std::set<std::int64_t>& imports) {
  const std::int64_t horizon = clock_horizon();
  std::map<std::int64_t, std::vector<std::int64_t>> ahead;
  for (Rows rows = db.query("SELECT import, id FROM blocks WHERE first_time > ?", horizon);
       rows.next();) {
    if (imports.contains(rows.integer(0))) ahead[rows.integer(0)].push_back(rows.integer(1));
  }
  std::vector<std::int64_t> outlived;
  for (const auto& [import, blocks] : ahead) {
    const std::int64_t first_kept = db.integer(
        "SELECT coalesce(min(id), ?) FROM blocks WHERE import = ? AND first_time BETWEEN ? AND ?",
        never, import, FP_FIRST_TIME, horizon);
    if (import != 0 && first_kept != never) continue;
    for (const std::int64_t id : blocks) {
      if (id < first_kept) outlived.push_back(id);
    }
  }
  return outlived;
}

}  // namespace

void pack_block(const Block& block, std::vector<PackedBlock>& rows) {
  for (std::span rest(block.events); !rest.empty();) {
    const auto piece = rest.first(std::min(rest.size(), max_events_per_row));
    rows.push_back({&block, pack_events(piece, block.texts)});
    rest = rest.subspan(piece.size());
  }
}

std::int64_t insert_blocks(Connection& db, std::span<const PackedBlock> rows, std::int64_t import,
                           std::int64_t source) {
  const std::int64_t first = advance_sequence(db, rows.size());
  const std::int64_t now = clock_time();
  const std::int64_t arrivals = db.integer("SELECT arrivals FROM revisions");
  const Feed feed{rows.size(), [&](std::size_t place) -> Feed::Row {
                    const auto& [block, packed] = rows[place];
                    const bool anonymous = block->user.empty();
                    return {anonymous ? block->session : block->user,
                            anonymous,
                            OrNull{anonymous ? std::string_view() : block->session},
                            block->from_log,
                            block->source_order,
                            packed.first_time,
                            packed.events,
                            OrNull{packed.texts},
                            packed.span};
                  }};
  db.run(
      "INSERT OR FAIL INTO blocks SELECT ?1 + rowid, ?2, c0, c1, c2, c3, c4, c5, c6, c7, c8,"
      " iif(?2, 0, rowid), 0, ?3, iif(?2, NULL, ?4 - c5), ?5 FROM feed(?6)",
      first, import, arrivals, now, source, feed);
  if (import != 0) return first;
  Census census;
  census.add(rows);
  count_published(db, census, 0);
  return first;
}

std::int64_t lowest_block(Connection& db, SequenceRange range) {
  if (range.after == 0) return 0;
  return db.integer(
      "SELECT min(?1 + 1, coalesce(min(first_block), ?1 + 1)) FROM imports WHERE published > ?1",
      range.after);
}

void read_block(const Rows& row, Block& block) {
  const bool anonymous = row.integer(4) != 0;
  block.user = anonymous ? "" : row.text(3);
  block.session = row.text(anonymous ? 3 : 5);
  block.from_log = row.integer(6) != 0;
  block.source_order = row.integer(7);
  unpack_events(row.integer(8), row.text(9), row.text(10), block);
}

void add_blocks(Rows& rows, Timeline& timeline) {
  for (Block block; rows.next(); timeline.add(block)) read_block(rows, block);
  timeline.sort();
}

void read_timeline(Connection& db, const Owner& owner, SequenceRange range, Timeline& timeline) {
  Rows rows = db.query(
      "SELECT sequence, * FROM sequenced_blocks WHERE owner = ? AND anonymous = ? AND id >= ?"
      " AND sequence BETWEEN ? AND ? ORDER BY id",
      owner.name, owner.anonymous, lowest_block(db, range), range.after + 1, range.through);
  add_blocks(rows, timeline);
}

void read_session(Connection& db, std::string_view session, SequenceRange range,
                  Timeline& timeline) {
  Rows rows = db.query(
      "SELECT sequence, * FROM sequenced_blocks"
      " WHERE id IN (SELECT id FROM blocks WHERE owner = ?1 AND anonymous = 1 AND id >= ?2"
      " UNION ALL SELECT id FROM blocks WHERE session = ?1 AND id >= ?2)"
      " AND sequence BETWEEN ?3 AND ?4 ORDER BY id",
      session, lowest_block(db, range), range.after + 1, range.through);
  add_blocks(rows, timeline);
}

void for_each_timeline(Connection& db, std::int64_t through,
                       const std::function<void(const Owner&, const Timeline&)>& visit) {
  Timeline timeline;
  Rows rows = db.query(
      "SELECT sequence, * FROM sequenced_blocks WHERE sequence <= ? ORDER BY owner, anonymous, id",
      through);
  const auto add = [&](const Block& block, std::int64_t /*sequence*/) { timeline.add(block); };
  for_each_owner(rows, add, [&](const Owner& owner) {
    timeline.sort();
    if (!timeline.events().empty()) visit(owner, timeline);
    timeline.clear();
  });
}

void for_each_changed_timeline(
    Connection& db, SequenceRange range,
    const std::function<void(const Owner&, const Timeline& before, const Timeline& after)>& visit) {
  Timeline before;
  Timeline after;
  Rows rows = db.query(
      "SELECT sequence, * FROM sequenced_blocks WHERE sequence <= ? AND owner IN"
      " (SELECT owner FROM sequenced_blocks WHERE id >= ? AND sequence > ?)"
      " ORDER BY owner, anonymous, id",
      range.through, lowest_block(db, range), range.after);
  const auto add = [&](const Block& block, std::int64_t sequence) {
    if (sequence <= range.after) before.add(block);
    after.add(block);
  };
  for_each_owner(rows, add, [&](const Owner& owner) {
    before.sort();
    after.sort();
    if (after.events().size() > before.events().size()) visit(owner, before, after);
    before.clear();
    after.clear();
  });
}

std::int64_t drop_from_block(Connection& db, std::int64_t id, const EventChoice& choose) {
  Block block;
  std::int64_t sequence = 0;
  {
    Rows row = db.query("SELECT sequence, * FROM sequenced_blocks WHERE id = ?", id);
    if (!row.next()) return 0;
    read_block(row, block);
    sequence = row.integer(0);
  }
  const std::vector<bool> goes = choose(block);
  RatingCounts ratings;
  std::vector<Event> kept;
  for (std::size_t at = 0; at < goes.size(); ++at) {
    if (goes[at]) {
      ratings.add(block.events[at].rating, -1);
    } else {
      kept.push_back(block.events[at]);
    }
  }
  if (kept.size() == goes.size()) return 0;
  db.run("UPDATE models SET stale = 1 WHERE sequence >= ? AND NOT stale", sequence);
  change_ratings(db, ratings);
  if (kept.empty()) {
    db.run("DELETE FROM blocks WHERE id = ?", id);
  } else {
    const PackedEvents rest = pack_events(kept, block.texts);
    db.run(
        "UPDATE blocks SET delay = delay + first_time - ?1, first_time = ?1, span = ?, events = ?, "
        "texts = ? WHERE id = ?",
        rest.first_time, rest.span, rest.events, OrNull{rest.texts}, id);
  }
  drop_derived(db, block.user);
  if (db.integer("SELECT 1 FROM blocks WHERE owner = ? AND anonymous = 0", block.user) == 0) {
    db.run("DELETE FROM model_users WHERE user = ?", block.user);
  }
  return std::ssize(goes) - std::ssize(kept);
}

void note_dropped_events(Connection& db, std::int64_t events) {
  count_dropped(db, events);
  note_rewrite(db);
  forget_arrivals(db);
  db.run("UPDATE revisions SET unswept = unswept + 1, unscrubbed = unscrubbed + 1");
}

std::int64_t expire_events(Store& store, std::int64_t cutoff, std::int64_t epoch) {
  std::vector<std::int64_t> blocks;
  std::set<std::int64_t> imports;
  {
    const Store::Reader reader(store);
    Rows rows = (*reader).query(
        "SELECT id, import FROM sequenced_blocks"
        " WHERE first_time >= ? AND first_time < ? AND sequence",
        FP_FIRST_TIME, cutoff);
    while (rows.next()) {
      blocks.push_back(rows.integer(0));
      imports.insert(rows.integer(1));
    }
  }
  if (blocks.empty()) return 0;
  const std::int64_t dropped = expire_blocks(store, blocks, cutoff, epoch);
  blocks = outlived_blocks(*Store::Reader(store), imports);
  return dropped + expire_blocks(store, blocks, never, epoch);
}

}  // namespace footpath::store
