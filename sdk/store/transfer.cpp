#include "store/transfer.hpp"

#include "store/events.hpp"

namespace footpath::store {

void for_each_block(Connection& db, const std::function<void(const Block&)>& visit,
                    std::int64_t after) {
  Rows rows = db.query(
      "SELECT sequence, * FROM sequenced_blocks WHERE id > ? AND sequence ORDER BY id", after);
  for (Block block; rows.next(); visit(block)) read_block(rows, block);
}

void for_each_sighting(
    Connection& db, const std::function<void(std::string_view item, const ItemSighting&)>& visit) {
  for (Rows rows = db.query("SELECT id, name, declared FROM items WHERE revision"); rows.next();) {
    ItemSighting sighting = read_sighting(db, static_cast<ItemId>(rows.integer(0)));
    sighting.named = sighting.named || rows.integer(2) != 0;
    visit(rows.text(1), sighting);
  }
}

std::vector<MissingPage> read_missing_pages(Connection& db) {
  std::vector<MissingPage> pages;
  for (Rows rows = db.query("SELECT name, time FROM missing_pages"); rows.next();) {
    pages.push_back({std::string(rows.text(0)), rows.integer(1)});
  }
  return pages;
}

std::vector<LedgerEntry> read_ledger(Connection& db) {
  std::vector<LedgerEntry> entries;
  Rows rows = db.query("SELECT id, head, length, digest FROM ledger ORDER BY id");
  while (rows.next()) {
    entries.push_back(
        {rows.integer(0), rows.integer(1), rows.integer(2), std::string(rows.text(3))});
  }
  return entries;
}

std::int64_t count_stamps(Connection& db) { return db.integer("SELECT stamps FROM revisions"); }

std::string describe_last_block(Connection& db, std::int64_t through) {
  Rows row = db.query(
      "SELECT id || owner || first_time || events FROM sequenced_blocks"
      " WHERE id <= ?1 AND sequence <= ?1 ORDER BY id DESC LIMIT 1",
      through);
  return row.next() ? std::string(row.text(0)) : "";
}

bool adopt_visitor_key(Connection& db, Blob key) {
  if (db.integer("SELECT visitor_key = ? FROM site", key) != 0) return true;
  if (db.integer("SELECT EXISTS (SELECT 1 FROM blocks) OR EXISTS (SELECT 1 FROM ledger)") != 0) {
    return false;
  }
  db.run("UPDATE site SET visitor_key = ?", key);
  db.run("UPDATE revisions SET settings = settings + 1");
  return true;
}

}  // namespace footpath::store
