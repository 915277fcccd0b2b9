#include "store/census.hpp"

#include <algorithm>

#include "store/site.hpp"
#include "store/store.hpp"

namespace footpath::store {
namespace {

std::int64_t oldest_after(Connection& db, std::int64_t sequence) {
  return db.integer(
      "SELECT coalesce(min(first_time), ?) FROM sequenced_blocks"
      " WHERE id >= ? AND sequence > ? AND first_time >= ?",
      never, lowest_block(db, {sequence, never}), sequence, FP_FIRST_TIME);
}

}  // namespace

void Census::add(std::span<const PackedBlock> rows) {
  for (const PackedBlock& row : rows) {
    events += row.packed.count;
    ratings.add(row.packed.ratings);
    if (has_time(row.packed.first_time)) oldest = std::min(oldest, row.packed.first_time);
  }
}

void count_published(Connection& db, const Census& census, std::int64_t import) {
  db.run(
      "UPDATE revisions SET arrivals = arrivals + ?1, events = events + ?1,"
      " oldest = min(oldest, ?2), last_live = iif(?3, sequence, last_live)",
      census.events, census.oldest, import == 0);
  change_ratings(db, census.ratings);
}

void count_dropped(Connection& db, std::int64_t events) {
  db.run("UPDATE revisions SET events = events - ?", events);
}

std::int64_t arrivals_after(Connection& db, std::int64_t sequence) {
  return db.integer(
      "SELECT (SELECT arrivals FROM revisions) - arrivals FROM blocks WHERE id >= ? ORDER BY id "
      "LIMIT 1",
      lowest_block(db, {sequence, never}));
}

std::int64_t oldest_time(Connection& db) { return db.integer("SELECT oldest FROM revisions"); }

// The long read holds up no writer.
void find_oldest_time(Store& store) {
  Revisions read_at;
  std::int64_t oldest = never;
  {
    const Store::Reader reader(store);
    const Transaction snapshot(*reader, Transaction::Kind::read);
    read_at = read_revisions(*reader);
    oldest = oldest_after(*reader, 0);
  }
  store.write([&](Connection& db) {
    if (read_revisions(db).epoch != read_at.epoch) return;
    db.run("UPDATE revisions SET oldest = ?", std::min(oldest, oldest_after(db, read_at.sequence)));
  });
}

}  // namespace footpath::store
