#include "store/holdings.hpp"

#include "store/events.hpp"

namespace footpath::store {

std::int64_t read_lineage(Connection& db) { return db.integer("SELECT lineage FROM revisions"); }

std::vector<Holding> read_holdings(Connection& db) {
  std::vector<Holding> holdings;
  // The plus signs make SQLite read the table in its own order, not through the index of owners.
  Rows rows = db.query(
      "SELECT owner, anonymous, json_group_array(id) FROM sequenced_blocks WHERE sequence"
      " GROUP BY +owner, +anonymous ORDER BY min(first_time), min(id)");
  while (rows.next()) {
    holdings.push_back(
        {{std::string(rows.text(0)), rows.integer(1) != 0}, std::string(rows.text(2))});
  }
  return holdings;
}

Holding read_holding(Connection& db, const Owner& owner) {
  Rows row = db.query(
      "SELECT json_group_array(id) FROM sequenced_blocks"
      " WHERE owner = ? AND anonymous = ? AND sequence",
      owner.name, owner.anonymous);
  return {owner, std::string(row.next() ? row.text(0) : "[]")};
}

Timeline read_timeline(Connection& db, const Holding& holding) {
  Timeline timeline;
  Rows rows = db.query(
      "SELECT sequence, * FROM sequenced_blocks"
      " WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id",
      holding.blocks);
  add_blocks(rows, timeline);
  return timeline;
}

}  // namespace footpath::store
