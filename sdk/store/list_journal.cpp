#include "store/list_journal.hpp"

#include <sodium.h>

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "store/arrays.hpp"
#include "store/items.hpp"
#include "store/users.hpp"
#include "store/vectors.hpp"

namespace footpath::store {
namespace {

// So many of the latest can always be undone. Records are dropped when there are twice as many.
constexpr std::int64_t undoable_lists = 500;
constexpr std::int64_t undoable_rows = 500'000;

enum class Listed : std::uint8_t { item, user };

// A field goes by its column's name, or as an attribute by its own name after a dot.
using FieldNames = std::set<std::string>;
constexpr std::array described_columns{"text",    "title",       "categories", "published",
                                       "expires", "hidden",      "declared",   "deleted",
                                       "vector",  "unavailable", "attributes"};

// Those columns as text, which is empty for none and for 0.
using Description = std::array<std::string, described_columns.size()>;
constexpr std::size_t vector_column = 8;

// JSON holds only text, so a packed vector is recorded in base 64.
std::string to_base64(std::string_view bytes) {
  std::string text(sodium_base64_encoded_len(bytes.size(), sodium_base64_VARIANT_ORIGINAL), '\0');
  sodium_bin2base64(text.data(), text.size(), reinterpret_cast<const std::uint8_t*>(bytes.data()),
                    bytes.size(), sodium_base64_VARIANT_ORIGINAL);
  text.pop_back();
  return text;
}

std::string from_base64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  std::size_t size = 0;
  sodium_base642bin(reinterpret_cast<std::uint8_t*>(bytes.data()), bytes.size(), text.data(),
                    text.size(), nullptr, &size, nullptr, sodium_base64_VARIANT_ORIGINAL);
  bytes.resize(size);
  return bytes;
}

Description describe(Connection& db, Listed kind, std::string_view name) {
  Rows row = db.query(
      kind == Listed::user
          ? "SELECT text, '', '', '', '', '', '', '', '', '', '', 0 FROM users WHERE name = ?"
          : "SELECT text, title, categories, nullif(published, 0),"
            " nullif(expires, 0), nullif(hidden, 0), nullif(declared, 0),"
            " nullif(deleted, 0), '', nullif(unavailable, 0), attributes,"
            " iif(vector_size AND vector_model IS NULL, id, 0)"
            " FROM site, items LEFT JOIN item_texts ON item = id WHERE name = ?",
      name);
  Description description;
  if (!row.next()) return description;
  for (int column = 0; std::string& value : description) value = row.text(column++);
  // An embedding is left out, since its model makes it again.
  if (const auto item = static_cast<ItemId>(row.integer(description.size())); item != ItemId::none)
    description[vector_column] = to_base64(read_packed_vector(db, item));
  return description;
}

// The earlier value of each field that differs, with null for none.
Json replaced_between(const Description& before, const Description& after) {
  Json fields = Json::object();
  for (std::size_t at = 0; at + 1 < before.size(); ++at) {
    if (before.at(at) == after.at(at)) continue;
    fields[described_columns.at(at)] = before.at(at).empty() ? Json() : Json(before.at(at));
  }
  const auto attributes_of = [](const Description& one) {
    return one.back().empty() ? Json::object() : parse_json(one.back(), "stored attributes");
  };
  const Json old = attributes_of(before);
  Json all = attributes_of(after);
  const Json now = all;
  all.update(old);
  for (const auto& entry : all.items()) {
    const Json value = old.value(entry.key(), Json());
    if (value != now.value(entry.key(), Json())) fields["." + entry.key()] = value;
  }
  return fields;
}

const std::string& name_of(const ItemChange& change) { return change.item; }
const std::string& name_of(const UserChange& change) { return change.user; }

void add_given(const UserChange& /*change*/, FieldNames& fields) { fields.emplace("text"); }

void add_given(const ItemChange& change, FieldNames& fields) {
  const std::array is_given{change.text.has_value(),
                            change.title.has_value(),
                            change.categories.has_value(),
                            change.published.has_value(),
                            change.expires.has_value(),
                            change.hidden.has_value(),
                            change.declares(),
                            true,
                            change.vector.has_value(),
                            change.sets_availability()};
  for (std::size_t at = 0; at < is_given.size(); ++at) {
    if (is_given.at(at)) fields.insert(described_columns.at(at));
  }
  if (!change.attributes) return;
  for (const std::string& name : attribute_names(*change.attributes)) fields.insert("." + name);
}

// `stored` is empty if all that the list gave was new, which saves much room.
Json parse_replaced(std::string_view stored, std::string_view given) {
  if (!stored.empty()) return parse_json(stored, "an import's record");
  Json fields = Json::object();
  for (const std::string& field : parse_strings(given)) fields[field] = nullptr;
  return fields;
}

void put_replaced(Connection& db, Listed kind, std::string_view name, std::int64_t import,
                  const std::string& fields) {
  db.run("REPLACE INTO replaced_fields VALUES (?, ?, ?, ?)", kind, name, import, OrNull{fields});
}

// By import.
std::map<std::int64_t, Json> read_replaced(Connection& db, Listed kind, std::string_view name) {
  std::map<std::int64_t, Json> all;
  for (Rows rows = db.query("SELECT import, fields, given FROM replaced_fields"
                            " JOIN imported_lists USING (import, kind) WHERE kind = ? AND name = ?",
                            kind, name);
       rows.next();) {
    all[rows.integer(0)] = parse_replaced(rows.text(1), rows.text(2));
  }
  return all;
}

template <class Change>
void put_list(Connection& db, std::int64_t import, Listed kind, std::span<const Change> changes,
              void (*put)(Connection&, std::span<const Change>)) {
  if (changes.empty()) return;
  std::vector<std::pair<std::string_view, Description>> before;
  FieldNames given;
  for (const Change& change : changes) {
    before.emplace_back(name_of(change), describe(db, kind, name_of(change)));
    add_given(change, given);
  }
  put(db, changes);
  std::vector<std::uint32_t> names;
  bool has_changed = false;
  for (const auto& [name, old] : before) {
    names.push_back(page_mark(name));
    std::string fields;
    if (old != Description()) {
      const Description now = describe(db, kind, name);
      if (now == old) continue;
      fields = to_text(replaced_between(old, now));
    }
    put_replaced(db, kind, name, import, fields);
    has_changed = true;
  }
  if (!has_changed) return;
  std::ranges::sort(names);
  db.run("INSERT INTO imported_lists VALUES (?, ?, ?, ?)", import, kind,
         strings_to_text(std::vector(given.begin(), given.end())), as_blob(names));
}

// The newest import that lies past so many times the limits, or 0. The newest list never does.
std::int64_t newest_past_limits(Connection& db, std::int64_t times) {
  return db.integer(
      "SELECT max(id) FROM (SELECT id, count(*) OVER newer AS lists,"
      " sum((SELECT total(length(names)) / 4 FROM imported_lists WHERE import = id)) OVER newer"
      " AS listed FROM imports WHERE has_lists"
      " WINDOW newer AS (ORDER BY id DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING))"
      " WHERE lists >= ? OR listed >= ?",
      times * undoable_lists, times * undoable_rows);
}

void drop_old_records(Connection& db) {
  if (newest_past_limits(db, 2) == 0) return;
  const std::int64_t last = newest_past_limits(db, 1);
  db.run("DELETE FROM replaced_fields WHERE import <= ?", last);
  db.run("DELETE FROM imported_lists WHERE import <= ?", last);
  db.run(
      "DELETE FROM imports WHERE id <= ? AND has_lists AND json_type(report, '$.events') IS NULL",
      last);
  db.run("UPDATE imports SET has_lists = NULL WHERE id <= ? AND has_lists", last);
}

template <class Change>
void drop_given(Connection& db, Listed kind, std::span<const Change> changes) {
  for (const Change& change : changes) {
    for (auto& [import, fields] : read_replaced(db, kind, name_of(change))) {
      FieldNames given;
      add_given(change, given);
      std::size_t dropped = 0;
      for (const std::string& field : given) dropped += fields.erase(field);
      if (dropped > 0) put_replaced(db, kind, name_of(change), import, to_text(fields));
    }
  }
}

void restore_user(Connection& db, const std::string& name, const Json& fields) {
  const UserChange change{name, fields.at("text").is_null() ? "" : fields.at("text")};
  put_users(db, {&change, 1});
  db.run("DELETE FROM users WHERE name = ? AND coalesce(text, muted_terms, muted_classes) IS NULL",
         name);
}

void restore_item(Connection& db, const std::string& name, const Json& fields) {
  const Description now = describe(db, Listed::item, name);
  const auto earlier = [&](const char* column) {
    const auto found = fields.find(column);
    if (found != fields.end()) return found->is_null() ? "" : found->get<std::string>();
    return now.at(std::ranges::find(described_columns, std::string_view(column)) -
                  described_columns.begin());
  };
  const auto date = [&](const char* column) { return std::stoll(earlier(column).append(" 0")); };
  Json attributes = Json::object();
  for (const auto& [field, value] : fields.items()) {
    if (field.starts_with('.')) attributes[field.substr(1)] = value;
  }
  ItemChange change{.item = name,
                    .title = earlier("title"),
                    .text = earlier("text"),
                    .categories = parse_strings(earlier("categories")),
                    .published = date("published"),
                    .expires = date("expires"),
                    .attributes = to_text(attributes)};
  if (fields.contains("vector")) {
    // One that does not fit the vectors of today stays gone.
    const VectorSpace space = read_vector_space(db);
    std::string vector = from_base64(earlier("vector"));
    const bool fits = space.size == 0 || vector.empty() || space.size == packed_size(vector);
    if (fits && space.model.empty()) change.vector = std::move(vector);
  }
  put_items(db, {&change, 1});
  db.run("UPDATE items SET hidden = ?, unavailable = ?, declared = ?, deleted = ? WHERE name = ?",
         !earlier("hidden").empty(), !earlier("unavailable").empty(), !earlier("declared").empty(),
         !earlier("deleted").empty(), name);
}

struct LaterList {
  std::int64_t import;
  std::vector<std::string> given;
  std::vector<std::uint32_t> names;
};

// Moves the fields that the list gave to its record, and returns whether there were any.
bool hand_over(Connection& db, Listed kind, const std::string& name, Json& fields,
               const LaterList& heir) {
  if (fields.empty() || !std::ranges::binary_search(heir.names, page_mark(name))) return false;
  Json moved = Json::object();
  for (const std::string& field : heir.given) {
    if (const auto found = fields.find(field); found != fields.end()) {
      moved[field] = *found;
      fields.erase(found);
    }
  }
  if (moved.empty()) return false;
  Json theirs = read_replaced(db, kind, name)[heir.import];
  theirs.update(moved);
  put_replaced(db, kind, name, heir.import, to_text(theirs));
  return true;
}

std::int64_t undo_list(Connection& db, std::int64_t import, Listed kind,
                       std::set<std::int64_t>& heirs) {
  std::vector<LaterList> later;
  for (Rows rows = db.query("SELECT import, given, names FROM imported_lists"
                            " WHERE import > ? AND kind = ? ORDER BY import",
                            import, kind);
       rows.next();) {
    later.push_back(
        {rows.integer(0), parse_strings(rows.text(1)), as_array<std::uint32_t>(rows.blob(2))});
  }
  std::vector<std::string> names;
  for (Rows rows =
           db.query("SELECT name FROM replaced_fields WHERE kind = ? AND import = ?", kind, import);
       rows.next();) {
    names.emplace_back(rows.text(0));
  }
  std::int64_t restored = 0;
  for (const std::string& name : names) {
    Json fields = read_replaced(db, kind, name)[import];
    for (const LaterList& list : later) {
      if (hand_over(db, kind, name, fields, list)) heirs.insert(list.import);
    }
    if (fields.empty()) continue;
    (kind == Listed::item ? restore_item : restore_user)(db, name, fields);
    ++restored;
  }
  return restored;
}

}  // namespace

void put_lists(Connection& db, std::int64_t import, const Lists& lists) {
  if (lists.items.empty() && lists.users.empty()) return;
  put_list<ItemChange>(db, import, Listed::item, lists.items, put_items);
  put_list<UserChange>(db, import, Listed::user, lists.users, put_users);
  db.run("UPDATE imports SET has_lists = 1 WHERE id = ?", import);
  drop_old_records(db);
}

void keep_from_undoing(Connection& db, std::span<const ItemChange> changes) {
  drop_given(db, Listed::item, changes);
}

void keep_from_undoing(Connection& db, std::span<const UserChange> changes) {
  drop_given(db, Listed::user, changes);
}

RestoredLists undo_lists(Connection& db, std::int64_t import) {
  std::set<std::int64_t> heirs;
  RestoredLists restored{
      .items = undo_list(db, import, Listed::item, heirs),
      .users = undo_list(db, import, Listed::user, heirs),
      .were_too_old =
          db.integer("SELECT has_lists IS NULL FROM imports WHERE id = ?", import) != 0};
  restored.heirs.assign(heirs.begin(), heirs.end());
  db.run("DELETE FROM replaced_fields WHERE import = ?", import);
  db.run("DELETE FROM imported_lists WHERE import = ?", import);
  return restored;
}

void drop_replaced_item(Connection& db, std::string_view item) {
  db.run("DELETE FROM replaced_fields WHERE kind = ? AND name = ?", Listed::item, item);
}

void drop_replaced_vectors(Connection& db) {
  db.run(
      "UPDATE replaced_fields SET fields = json_set(fields, '$.vector', NULL)"
      " WHERE json_type(fields, '$.vector') = 'text'");
}

void drop_replaced_user(Connection& db, std::string_view user) {
  db.run("DELETE FROM replaced_fields WHERE kind = ? AND name = ?", Listed::user, user);
}

}  // namespace footpath::store
