#include "store/tails.hpp"

namespace footpath::store {

std::int64_t checkpoint_sequence(Connection& db, const ModelRow& model) {
  return db.integer(
      "SELECT sequence FROM tails WHERE model = ? AND fit = ?"
      " AND settings = (SELECT settings FROM revisions)",
      model.name, model.id);
}

std::vector<std::uint8_t> read_checkpoint(Connection& db, const ModelRow& model) {
  Rows row = db.query("SELECT bytes FROM tails WHERE model = ?", model.name);
  if (!row.next()) return {};
  return {row.blob(0).begin(), row.blob(0).end()};
}

bool may_checkpoint(Connection& db, const ModelRow& model, const Revisions& begun) {
  const Revisions now = read_revisions(db);
  return now.epoch == begun.epoch && now.settings == begun.settings && now.tails == begun.tails &&
         db.integer("SELECT id FROM models WHERE name = ?", model.name) == model.id;
}

void put_checkpoint(Connection& db, const ModelRow& model, std::int64_t sequence, Blob bytes) {
  db.run("REPLACE INTO tails SELECT ?, ?, settings, ?, ? FROM revisions", model.name, model.id,
         sequence, bytes);
}

std::int64_t restart_tails(Connection& db) {
  db.run("UPDATE revisions SET tails = tails + 1");
  return db.integer("SELECT tails FROM revisions");
}

}  // namespace footpath::store
