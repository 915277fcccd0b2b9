#include "store/items.hpp"

#include <xxhash.h>

#include <limits>

#include "error/error.hpp"
#include "settings/json.hpp"
#include "store/arrivals.hpp"
#include "store/list_journal.hpp"
#include "store/vectors.hpp"

namespace footpath::store {
namespace {

std::int64_t name_digest(std::string_view name) {
  return static_cast<std::int64_t>(XXH3_64bits(name.data(), name.size()));
}

std::string stored_attributes(Connection& db, ItemId id) {
  Rows row = db.query("SELECT attributes FROM items WHERE id = ?", id);
  return std::string(row.next() ? row.text(0) : "");
}

// Whether anything changed.
bool put_content(Connection& db, ItemId id, const ItemChange& change, std::int64_t revision) {
  std::int64_t changed = 0;
  if (change.title || change.text) db.run("INSERT OR IGNORE INTO item_texts (item) VALUES (?)", id);
  if (change.title) {
    changed += db.run("UPDATE item_texts SET title = ?1 WHERE item = ?2 AND title IS NOT ?1",
                      OrNull{*change.title}, id);
  }
  if (change.text) {
    changed += db.run("UPDATE item_texts SET text = ?1 WHERE item = ?2 AND text IS NOT ?1",
                      OrNull{*change.text}, id);
  }
  if (changed > 0) {
    db.run("UPDATE items SET text_revision = ? WHERE id = ?", revision, id);
    // An embedding serves until the next replaces it, but none will follow if there is no text.
    const bool is_orphan = db.integer(
                               "SELECT title IS NULL AND text IS NULL AND vector_model NOT NULL"
                               " FROM item_texts, site WHERE item = ?",
                               id) != 0;
    if (is_orphan) put_vector(db, id, "", revision);
  }
  if (change.vector && put_vector(db, id, *change.vector, revision)) ++changed;
  if (change.categories) {
    changed += db.run("UPDATE items SET categories = ?1 WHERE id = ?2 AND categories IS NOT ?1",
                      OrNull{strings_to_text(*change.categories)}, id);
  }
  if (change.published) {
    changed += db.run("UPDATE items SET published = ?1 WHERE id = ?2 AND published != ?1",
                      *change.published, id);
  }
  if (change.attributes) {
    const std::string attributes =
        changed_attributes(stored_attributes(db, id), *change.attributes, change.item);
    changed += db.run("UPDATE items SET attributes = ?1 WHERE id = ?2 AND attributes IS NOT ?1",
                      OrNull{attributes}, id);
  }
  return changed > 0;
}

}  // namespace

void for_each_item(Connection& db, std::int64_t after, const std::function<void(ItemRow&)>& visit) {
  Rows rows = db.query(
      "SELECT id, name, categories, content_revision, hidden OR deleted OR (last_served IS NOT NULL"
      " AND last_served < (SELECT time FROM missing_pages WHERE missing_pages.name = items.name)),"
      " deleted, last_served IS NOT NULL, declared, NOT (declared OR named), length(visitors) / 4,"
      " published, expires,"
      " iif(content_revision, (SELECT title FROM item_texts WHERE item = items.id), NULL),"
      " attributes, text_revision, named OR last_served IS NOT NULL, vector_size, vector_revision"
      " FROM items WHERE revision > ?",
      after);
  while (rows.next()) {
    ItemRow row{.id = static_cast<ItemId>(rows.integer(0)),
                .name = rows.text(1),
                .categories = parse_strings(rows.text(2)),
                .content_revision = rows.integer(3),
                .withdrawn = rows.integer(4) != 0,
                .deleted = rows.integer(5) != 0,
                .in_log = rows.integer(6) != 0,
                .declared = rows.integer(7) != 0,
                .only_in_logs = rows.integer(8) != 0,
                .visitors = static_cast<std::size_t>(rows.integer(9)),
                .dates = {rows.integer(10), rows.integer(11)},
                .title = rows.text(12),
                .attributes = parse_attributes(rows.text(13)),
                .text_revision = rows.integer(14),
                .has_events = rows.integer(15) != 0,
                .vector_size = static_cast<std::uint32_t>(rows.integer(16)),
                .vector_revision = rows.integer(17)};
    visit(row);
  }
}

ItemText read_item_text(Connection& db, ItemId item) {
  Rows row = db.query("SELECT title, text FROM item_texts WHERE item = ?", item);
  if (!row.next()) return {};
  return {std::string(row.text(0)), std::string(row.text(1))};
}

AttributeCounts count_attributes(Connection& db) {
  AttributeCounts counts;
  for (Rows rows = db.query("SELECT attributes FROM items WHERE attributes NOT NULL");
       rows.next();) {
    for (const auto& [name, value] : parse_attributes(rows.text(0)))
      ++counts[name].at(value.index());
  }
  return counts;
}

ItemId reserve_item(Connection& db, std::string_view name) {
  std::int64_t id = db.integer("SELECT id FROM items WHERE name = ?", name);
  if (id == 0) {
    db.run("INSERT INTO items (name) VALUES (?)", name);
    id = db.integer("SELECT last_insert_rowid()");
    if (Rows was = db.query("SELECT hidden, deleted FROM withdrawn_items WHERE digest = ?",
                            name_digest(name));
        was.next()) {
      db.run("UPDATE items SET hidden = ?, deleted = ? WHERE id = ?", was.integer(0),
             was.integer(1), id);
    }
  }
  if (id > std::numeric_limits<std::int32_t>::max()) {
    throw Error(Code::limit, "a database holds at most 2,147,483,647 items");
  }
  return static_cast<ItemId>(id);
}

ItemId find_item(Connection& db, std::string_view name) {
  return static_cast<ItemId>(db.integer("SELECT id FROM items WHERE name = ? AND revision", name));
}

std::string item_name(Connection& db, ItemId item) {
  Rows row = db.query("SELECT name FROM items WHERE id = ?", item);
  return std::string(row.next() ? row.text(0) : "");
}

bool is_declared(Connection& db, ItemId item) {
  return db.integer("SELECT declared AND NOT deleted FROM items WHERE id = ?", item) != 0;
}

bool has_events(Connection& db, std::string_view item) {
  return db.integer("SELECT named OR last_served NOT NULL FROM items WHERE name = ?", item) != 0;
}

std::string any_declared_item(Connection& db) {
  Rows row = db.query("SELECT name FROM items WHERE declared");
  return std::string(row.next() ? row.text(0) : "");
}

bool any_declared_item_has_events(Connection& db) {
  return db.integer("SELECT 1 FROM items WHERE declared AND (named OR last_served NOT NULL)") != 0;
}

ItemId list_item(Connection& db, std::string_view name) {
  const auto named = db.integer("SELECT id FROM items WHERE name = ? AND named", name);
  if (named != 0) return static_cast<ItemId>(named);
  const ItemId id = reserve_item(db, name);
  db.run("UPDATE items SET revision = ?, named = 1 WHERE id = ?", advance_items_revision(db), id);
  return id;
}

std::int64_t advance_items_revision(Connection& db) {
  db.run("UPDATE revisions SET items = items + 1");
  return db.integer("SELECT items FROM revisions");
}

void put_items(Connection& db, std::span<const ItemChange> changes) {
  check_vectors(db, changes, "");
  const std::int64_t revision = advance_items_revision(db);
  for (const ItemChange& change : changes) {
    const ItemId id = reserve_item(db, change.item);
    const bool new_content = put_content(db, id, change, revision);
    db.run(
        "UPDATE items SET revision = ?1, content_revision = iif(?2, ?1, content_revision),"
        " hidden = iif(?3, ?4, hidden), deleted = ?7, declared = declared OR ?5 WHERE id = ?6",
        revision, new_content, change.hidden.has_value(), change.hidden.value_or(false),
        change.declares(), id, change.deleted);
    if (change.published) note_publication(db, *change.published);
    if (change.expires) db.run("UPDATE items SET expires = ? WHERE id = ?", *change.expires, id);
    if (change.hidden == false) db.run("DELETE FROM missing_pages WHERE name = ?", change.item);
  }
}

void delete_items(Connection& db, std::span<const std::string> names) {
  const std::int64_t revision = advance_items_revision(db);
  for (const auto& name : names) {
    const ItemId id = reserve_item(db, name);
    drop_replaced_item(db, name);
    db.run("DELETE FROM item_texts WHERE item = ?", id);
    put_vector(db, id, "", revision);
    db.run(
        "UPDATE items SET revision = ?1, content_revision = ?1, text_revision = ?1,"
        " categories = NULL, hidden = 0,"
        " attributes = NULL, published = 0, expires = 0, declared = 0, deleted = 1 WHERE id = ?2",
        revision, id);
  }
}

bool erase_if_undeclared(Connection& db, ItemId item) {
  {
    Rows row =
        db.query("SELECT name, hidden, deleted FROM items WHERE id = ? AND NOT declared", item);
    if (!row.next()) return false;
    if (row.integer(1) != 0 || row.integer(2) != 0) {
      db.run("REPLACE INTO withdrawn_items VALUES (?, ?, ?)", name_digest(row.text(0)),
             row.integer(1), row.integer(2));
    }
    drop_replaced_item(db, row.text(0));
  }
  db.run("DELETE FROM item_texts WHERE item = ?", item);
  put_vector(db, item, "", 0);
  db.run("DELETE FROM items WHERE id = ?", item);
  return true;
}

}  // namespace footpath::store
