#include "store/site.hpp"

#include <algorithm>

#include "error/error.hpp"
#include "store/arrivals.hpp"
#include "store/ratings.hpp"

namespace footpath::store {
namespace {

void expect_row(Rows& rows, const Connection& db) {
  if (rows.next()) return;
  throw Error(Code::damaged, db.path() + ": a row is missing; restore it from a backup");
}

}  // namespace

Revisions read_revisions(Connection& db) {
  Rows row = db.query(
      "SELECT sequence, items, models, settings, types, rewrites, epoch, tails, clock, arrivals,"
      " events, replay_time FROM revisions");
  expect_row(row, db);
  return {row.integer(0), row.integer(1),  row.integer(2),
          row.integer(3), row.integer(4),  row.integer(5),
          row.integer(6), row.integer(7),  clock_from(row.blob(8)).now(),
          row.integer(9), row.integer(10), row.integer(11)};
}

std::int64_t advance_sequence(Connection& db, std::size_t count) {
  const std::int64_t first = db.integer("SELECT sequence + 1 FROM revisions");
  db.run("UPDATE revisions SET sequence = sequence + ?", count);
  return first;
}

void note_rewrite(Connection& db) {
  db.run("UPDATE revisions SET rewrites = rewrites + 1, sequence = sequence + 1");
}

void begin_epoch(Connection& db) { db.run("UPDATE revisions SET epoch = random()"); }

Site read_site(Connection& db) {
  Rows row =
      db.query("SELECT settings, visitor_key, ratings FROM site WHERE length(visitor_key) = 16");
  expect_row(row, db);
  Site site{std::string(row.text(0))};
  std::copy_n(row.blob(1).begin(), site.visitor_key.size(), site.visitor_key.begin());
  if (const RatingCounts ratings(row.blob(2)); !ratings.empty()) {
    const std::string scale = ratings.scale();
    Rows completed = db.query(
        "SELECT json_set(settings, '$.rating_scale',"
        " coalesce(nullif(json_extract(settings, '$.rating_scale'), ''), ?)) FROM site",
        scale);
    if (completed.next()) site.settings = completed.text(0);
  }
  for (Rows types = db.query("SELECT name FROM event_types ORDER BY id"); types.next();) {
    site.event_types.emplace_back(types.text(0));
  }
  return site;
}

void change_settings(Connection& db, std::string_view changes) {
  // A patch alone would merge a new map into the old one, so the old values are removed first.
  std::string before;
  if (Rows row = db.query("SELECT settings FROM site"); row.next()) before = row.text(0);
  db.run(
      "UPDATE site SET settings = json_patch(json_patch(settings,"
      " (SELECT json_group_object(key, NULL) FROM json_each(?1))), ?1)",
      changes);
  db.run(
      "WITH before AS (SELECT key, value FROM json_each(?1)),"
      " after AS (SELECT key, value FROM site, json_each(site.settings))"
      "UPDATE revisions SET settings = settings + 1"
      " WHERE EXISTS (SELECT * FROM before EXCEPT SELECT * FROM after)"
      " OR EXISTS (SELECT * FROM after EXCEPT SELECT * FROM before)",
      before);
}

TypeId intern_type(Connection& db, std::string_view type) {
  if (type.empty() || type == "view") return TypeId::view;
  std::int64_t id = db.integer("SELECT id FROM event_types WHERE name = ?", type);
  if (id == 0) {
    db.run("UPDATE revisions SET types = types + 1");
    id = db.integer("SELECT types FROM revisions");
    db.run("INSERT INTO event_types VALUES (?, ?)", id, type);
  }
  return static_cast<TypeId>(id);
}

}  // namespace footpath::store
