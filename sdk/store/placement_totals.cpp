#include "store/placement_totals.hpp"

namespace footpath::store {

std::vector<ResultRow> read_results(Connection& db) {
  std::vector<ResultRow> results;
  for (Rows rows = db.query(
           "SELECT placement, day, model, 0, impressions, clicks, conversions FROM results"
           " UNION ALL SELECT placement, day, model, position, impressions, clicks, conversions"
           " FROM results_by_position");
       rows.next();) {
    results.push_back({std::string(rows.text(0)),
                       std::string(rows.text(1)),
                       std::string(rows.text(2)),
                       rows.integer(3),
                       {rows.integer(4), rows.integer(5), rows.integer(6)}});
  }
  return results;
}

AttentionCheckpoint read_attention(Connection& db) {
  AttentionCheckpoint checkpoint;
  for (Rows rows =
           db.query("SELECT placement, request, response, faded_at, records FROM attention");
       rows.next();) {
    checkpoint.request = rows.integer(1);
    checkpoint.response = rows.integer(2);
    checkpoint.faded_at = rows.integer(3);
    const Blob bytes = rows.blob(4);
    checkpoint.records.emplace_back(rows.text(0), std::vector(bytes.begin(), bytes.end()));
  }
  return checkpoint;
}

std::int64_t attention_request(Connection& db) {
  return db.integer("SELECT request FROM attention");
}

void put_attention(Connection& db, const AttentionCheckpoint& checkpoint) {
  db.run("DELETE FROM attention");
  for (const auto& [placement, bytes] : checkpoint.records) {
    db.run("INSERT INTO attention VALUES (?, ?, ?, ?, ?)", placement, checkpoint.request,
           checkpoint.response, checkpoint.faded_at, Blob(bytes));
  }
}

}  // namespace footpath::store
