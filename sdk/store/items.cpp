#include "store/items.hpp"

#include <xxhash.h>

#include <algorithm>
#include <limits>

#include "error/error.hpp"
#include "settings/json.hpp"
#include "store/arrivals.hpp"
#include "store/feed.hpp"
#include "store/list_journal.hpp"
#include "store/vectors.hpp"

namespace footpath::store {
namespace {

std::int64_t name_digest(std::string_view name) {
  return static_cast<std::int64_t>(XXH3_64bits(name.data(), name.size()));
}

// For names that have no ids. A name that was withdrawn before its erasure is so again.
std::vector<ItemId> insert_names(Connection& db, std::span<const std::string_view> names) {
  const Feed feed{names.size(), [&](std::size_t place) -> Feed::Row {
                    return {names[place], name_digest(names[place])};
                  }};
  const std::int64_t inserted = db.run(
      "INSERT OR IGNORE INTO items (name, hidden, deleted)"
      " SELECT c0, coalesce(hidden, 0), coalesce(deleted, 0)"
      " FROM feed(?) LEFT JOIN withdrawn_items ON digest = c1",
      feed);
  const std::int64_t last = db.integer("SELECT last_insert_rowid()");
  if (last > std::numeric_limits<std::int32_t>::max()) {
    throw Error(Code::limit, "a database holds at most 2,147,483,647 items");
  }
  if (inserted != std::ssize(names)) return reserved_items(db, names);  // one came twice
  std::vector<ItemId> ids(names.size());
  for (std::int64_t id = last - inserted; ItemId& one : ids) one = static_cast<ItemId>(++id);
  return ids;
}

std::string stored_attributes(Connection& db, ItemId id) {
  Rows row = db.query("SELECT attributes FROM items WHERE id = ?", id);
  return std::string(row.next() ? row.text(0) : "");
}

OrNull or_null(const std::optional<std::string>& text) {
  return {text ? std::string_view(*text) : std::string_view()};
}

// Whether the title or the text changed.
bool put_texts(Connection& db, ItemId id, const ItemChange& change, std::int64_t revision) {
  if (!change.title && !change.text) return false;
  const OrNull title = or_null(change.title);
  const OrNull text = or_null(change.text);
  const bool gives_none = title.text.empty() && text.text.empty();
  if (gives_none && db.integer("SELECT 1 FROM item_texts WHERE item = ?", id) == 0) return false;
  const std::int64_t changed = db.run(
      "INSERT INTO item_texts VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE"
      " SET title = iif(?4, ?2, title), text = iif(?5, ?3, text)"
      " WHERE (?4 AND title IS NOT ?2) OR (?5 AND text IS NOT ?3)",
      id, title, text, change.title.has_value(), change.text.has_value());
  if (changed == 0) return false;
  // An embedding serves until the next replaces it, but none will follow if there is no text.
  if (gives_none && db.integer("SELECT title IS NULL AND text IS NULL AND vector_model NOT NULL"
                               " FROM item_texts, site WHERE item = ?",
                               id) != 0) {
    put_vector(db, id, "", revision);
  }
  return true;
}

void put_item(Connection& db, ItemId id, const ItemChange& change, std::int64_t revision) {
  const bool new_texts = put_texts(db, id, change, revision);
  const bool new_vector = change.vector && put_vector(db, id, *change.vector, revision);
  const std::string categories = change.categories ? strings_to_text(*change.categories) : "";
  const std::string attributes =
      change.attributes
          ? changed_attributes(stored_attributes(db, id), *change.attributes, change.item)
          : "";
  // From ?7 on, each pair is whether a field is given, and its value.
  db.run(
      "UPDATE OR FAIL items SET revision = ?2, text_revision = iif(?3, ?2, text_revision),"
      " content_revision = iif(?3 OR ?4 OR (?7 AND categories IS NOT ?8)"
      " OR (?9 AND attributes IS NOT ?10) OR (?11 AND published != ?12), ?2, content_revision),"
      " declared = declared OR ?5, deleted = ?6, categories = iif(?7, ?8, categories),"
      " attributes = iif(?9, ?10, attributes), published = iif(?11, ?12, published),"
      " expires = iif(?13, ?14, expires), hidden = iif(?15, ?16, hidden),"
      " unavailable = iif(?17, ?18, unavailable) WHERE id = ?1",
      id, revision, new_texts, new_vector, change.declares(), change.deleted,
      change.categories.has_value(), OrNull{categories}, change.attributes.has_value(),
      OrNull{attributes}, change.published.has_value(), change.published.value_or(0),
      change.expires.has_value(), change.expires.value_or(0), change.hidden.has_value(),
      change.hidden.value_or(false), change.sets_availability(),
      change.unavailable.value_or(false));
  if (change.published) note_publication(db, *change.published);
  if (change.sets_availability() && change.unavailable != true) {
    db.run("DELETE FROM missing_pages WHERE name = ?", change.item);
  }
}

}  // namespace

void for_each_item(Connection& db, std::int64_t after, const std::function<void(ItemRow&)>& visit) {
  Rows rows = db.query(
      "SELECT id, name, categories, content_revision,"
      " hidden OR unavailable OR deleted OR (last_served IS NOT NULL"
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
  const std::int64_t id = db.integer("SELECT id FROM items WHERE name = ?", name);
  return id != 0 ? static_cast<ItemId>(id) : insert_names(db, {&name, 1}).front();
}

std::vector<ItemId> reserve_items(Connection& db, std::span<const std::string_view> names) {
  std::vector<ItemId> ids = reserved_items(db, names);
  std::vector<std::string_view> unknown;
  for (std::size_t at = 0; at < ids.size(); ++at) {
    if (ids[at] == ItemId::none) unknown.push_back(names[at]);
  }
  if (unknown.empty()) return ids;
  const std::vector<ItemId> added = insert_names(db, unknown);
  for (auto next = added.begin(); ItemId& id : ids) {
    if (id == ItemId::none) id = *next++;
  }
  return ids;
}

std::vector<ItemId> reserved_items(Connection& db, std::span<const std::string_view> names) {
  const Feed feed{names.size(), [&](std::size_t place) -> Feed::Row { return {names[place]}; }};
  std::vector<ItemId> ids(names.size());
  Rows rows = db.query("SELECT feed.rowid, id FROM feed(?) CROSS JOIN items ON name = c0", feed);
  while (rows.next()) ids[rows.integer(0)] = static_cast<ItemId>(rows.integer(1));
  return ids;
}

// Every maintain() asks, so it reads the changed items by their index, and only as many others.
bool is_mostly_newer(Connection& db, Content content, std::int64_t items_revision,
                     std::int64_t at_least) {
  const bool is_vector = content == Content::vector;
  if (db.integer(is_vector ? "SELECT EXISTS (SELECT 1 FROM item_vectors)"
                           : "SELECT EXISTS (SELECT 1 FROM item_texts)") == 0) {
    return false;
  }
  const std::int64_t newer = db.integer(
      "SELECT count(*) FROM items WHERE revision > ?1"
      " AND iif(?2, vector_size AND vector_revision > ?1, NOT deleted AND text_revision > ?1)",
      items_revision, is_vector);
  return newer >= at_least &&
         newer > db.integer(
                     "SELECT count(*) FROM (SELECT 1 FROM items WHERE iif(?2, vector_size AND"
                     " vector_revision <= ?1, NOT deleted AND text_revision BETWEEN 1 AND ?1) "
                     "LIMIT ?3)",
                     items_revision, is_vector, newer);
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
  std::vector<std::string_view> names(changes.size());
  std::ranges::transform(changes, names.begin(), &ItemChange::item);
  for (std::size_t at = 0; const ItemId id : reserve_items(db, names))
    put_item(db, id, changes[at++], revision);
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
        " categories = NULL, hidden = 0, unavailable = 0,"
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
