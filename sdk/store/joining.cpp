#include "store/joining.hpp"

#include "store/site.hpp"

namespace footpath::store {
namespace {

// New ids change every index under the write lock, so more blocks than this keep their import.
constexpr std::int64_t most_renumbered_blocks = 4096;

void join_source(Connection& db, std::int64_t source, std::int64_t earlier, std::int64_t import) {
  db.run(
      "UPDATE blocks SET source = ?1 WHERE import = ?2"
      " AND id >= (SELECT first_block FROM imports WHERE id = ?2)",
      earlier, import);
  // A source's claim on a block includes those of the sources that it continues.
  db.run("UPDATE OR REPLACE claims SET source = ? WHERE source = ?", earlier, source);
  // The entry that was continued has left its marks to the new one.
  db.run(
      "DELETE FROM ledger WHERE source = ? AND length(digest) = 16"
      " AND head IN (SELECT head FROM ledger WHERE source = ?)",
      earlier, source);
  db.run("UPDATE ledger SET source = ? WHERE source = ?", earlier, source);
  db.run(
      "UPDATE sources SET first_time = min(sources.first_time, later.first_time),"
      " last_time = max(sources.last_time, later.last_time)"
      " FROM sources AS later WHERE sources.id = ? AND later.id = ?",
      earlier, source);
  db.run("DELETE FROM sources WHERE id = ?", source);
}

// Blocks are published through their import's row. A few become one call of live events instead,
// with new ids, since readers have passed over the present ones.
void drop_import_row(Connection& db, std::int64_t import) {
  const std::int64_t first = db.integer("SELECT first_block FROM imports WHERE id = ?", import);
  const std::int64_t blocks =
      db.integer("SELECT count(*) FROM blocks WHERE id >= ? AND import = ?", first, import);
  if (blocks > most_renumbered_blocks) {
    db.run("UPDATE imports SET undone = 1, report = '{}' WHERE id = ?", import);
    return;
  }
  db.run(
      "UPDATE blocks SET id = ? + staged.place, place = staged.place, import = 0"
      " FROM (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM blocks"
      " WHERE id >= ? AND import = ?) AS staged WHERE blocks.id = staged.id",
      advance_sequence(db, blocks), first, import);
  db.run("UPDATE revisions SET last_live = sequence");
  db.run("DELETE FROM imports WHERE id = ?", import);
}

void join_import(Connection& db, std::int64_t import, std::int64_t earlier) {
  db.run("UPDATE responses SET import = ? WHERE import = ?", earlier, import);
  db.run("UPDATE missing_pages SET import = ? WHERE import = ?", earlier, import);
  db.run(
      "UPDATE imports SET report = json_set(report, '$.events', json_extract(report, '$.events') +"
      " (SELECT json_extract(report, '$.events') FROM imports WHERE id = ?)) WHERE id = ?",
      import, earlier);
  drop_import_row(db, import);
}

}  // namespace

std::int64_t join_earlier_import(Connection& db, std::int64_t import) {
  const std::int64_t sources = db.integer("SELECT count(*) FROM sources WHERE import = ?", import);
  if (sources == 0) {
    db.run("DELETE FROM imports WHERE id = ?", import);
    return 0;
  }
  const std::int64_t source = db.integer("SELECT id FROM sources WHERE import = ?", import);
  const std::int64_t earlier = db.integer("SELECT continues FROM sources WHERE id = ?", source);
  const std::int64_t owner = db.integer("SELECT import FROM sources WHERE id = ?", earlier);
  // Another file that goes on from the same start must not come to own these events.
  const auto is_forked = [&] {
    return db.integer("SELECT count(*) FROM sources WHERE continues = ?", earlier) > 1;
  };
  if (sources > 1 || owner == 0 || is_forked()) return import;
  join_source(db, source, earlier, import);
  join_import(db, import, owner);
  return owner;
}

}  // namespace footpath::store
