#include "store/impressions.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "platform/clock.hpp"
#include "store/arrivals.hpp"
#include "store/experiments.hpp"
#include "store/site.hpp"
#include "store/users.hpp"

namespace footpath::store {
namespace {

constexpr double chance_steps = 1e6;

// Seven bits to a byte, lowest first. The top bit says that more follow.
std::vector<std::uint8_t> pack_ids(std::span<const ItemId> items) {
  std::vector<std::uint8_t> bytes;
  bytes.reserve(3 * items.size());
  for (const ItemId item : items) {
    auto id = static_cast<std::uint32_t>(item);
    for (; id >= 0x80; id >>= 7U) bytes.push_back(static_cast<std::uint8_t>(id | 0x80U));
    bytes.push_back(static_cast<std::uint8_t>(id));
  }
  return bytes;
}

// The row begins with id, owner, skipped, items, explored and chance.
void read_impression_row(const Rows& row, Impression& impression) {
  impression.request = row.integer(0);
  impression.owner = static_cast<std::uint64_t>(row.integer(1));
  impression.skipped = static_cast<std::uint32_t>(row.integer(2));
  impression.explored = static_cast<std::uint32_t>(row.integer(4));
  impression.chance = static_cast<double>(row.integer(5)) / chance_steps;
  impression.items.clear();
  std::uint32_t id = 0;
  unsigned shift = 0;
  for (const std::uint8_t byte : row.blob(3)) {
    id |= (byte & 0x7FU) << (shift % 32);
    shift += 7;
    if (byte >= 0x80) continue;
    impression.items.push_back(ItemId{id});
    id = shift = 0;
  }
}

// The row begins with impression, position, converted, item, time and carried.
Response response_in(const Rows& row) {
  return {.request = row.integer(0),
          .position = static_cast<std::uint32_t>(row.integer(1)),
          .is_conversion = row.integer(2) != 0,
          .item = static_cast<ItemId>(row.integer(3)),
          .time = row.integer(4),
          .was_carried = row.integer(5) != 0};
}

// A user, and a session too unless it is known as a user's.
std::vector<std::uint64_t> marks_of_name(Connection& db, std::string_view name) {
  if (!find_owner(db, name).anonymous) return {visitor_mark(name, false)};
  return {visitor_mark(name, false), visitor_mark(name, true)};
}

std::int64_t context_id(Connection& db, const Context& context) {
  const auto& [placement, model, experiment, arm] = context;
  if (const std::int64_t id = db.integer("SELECT id FROM contexts WHERE placement = ? AND model = "
                                         "? AND experiment = ? AND arm = ?",
                                         placement, model, experiment, arm)) {
    return id;
  }
  db.run("INSERT INTO contexts VALUES (NULL, ?, ?, ?, ?, (SELECT coalesce(max(id), 0) FROM items))",
         placement, model, experiment, arm);
  return db.integer("SELECT last_insert_rowid()");
}

}  // namespace

std::int64_t parse_request(std::string_view text) {
  std::int64_t request = 0;
  return std::from_chars(text.begin(), text.end(), request).ptr == text.end() ? request : 0;
}

std::int64_t request_horizon() {
  constexpr std::int64_t slack = 5000;
  return first_request_at(clock_time() + slack);
}

std::int64_t latest_request(Connection& db) {
  return db.integer("SELECT max(id) FROM impressions WHERE id < ?", request_horizon());
}

std::int64_t put_impression(Connection& db, const Context& context, const Impression& impression) {
  const std::int64_t request = std::max(first_request_at(clock_time()), latest_request(db) + 1);
  db.run("INSERT INTO impressions VALUES (?, nullif(?, 0), ?, ?, ?, ?, ?, ?)", request,
         impression.owner, context_id(db, context), impression.skipped, impression.items.size(),
         Blob(pack_ids(impression.items)), impression.explored,
         std::llround(impression.chance * chance_steps));
  return request;
}

void put_response(Connection& db, const Response& response, std::int64_t import) {
  db.run("INSERT OR IGNORE INTO responses VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", response.request,
         response.position, response.is_conversion, response.item, response.time,
         response.was_carried, import);
}

std::optional<Impression> read_impression(Connection& db, std::int64_t request) {
  Rows row = db.query(
      "SELECT id, owner, skipped, items, explored, chance FROM impressions WHERE id = ?", request);
  if (!row.next()) return std::nullopt;
  Impression impression;
  read_impression_row(row, impression);
  return impression;
}

std::vector<Response> read_responses(Connection& db, std::int64_t request) {
  std::vector<Response> responses;
  for (Rows rows = db.query("SELECT impression, position, converted, item, time, carried"
                            " FROM responses WHERE impression = ?",
                            request);
       rows.next();) {
    responses.push_back(response_in(rows));
  }
  return responses;
}

Context read_context(Connection& db, std::int64_t request) {
  Rows row = db.query(
      "SELECT placement, model, experiment, arm FROM contexts"
      " WHERE id = (SELECT context FROM impressions WHERE id = ?)",
      request);
  if (!row.next()) return {};
  return {std::string(row.text(0)), std::string(row.text(1)), std::string(row.text(2)),
          std::string(row.text(3))};
}

std::vector<Impression> find_impressions(Connection& db, const ImpressionSearch& search) {
  std::vector<Impression> found;
  for (Rows rows = db.query(
           "SELECT id, owner, skipped, items, explored, chance FROM impressions"
           " INDEXED BY impressions_by_owner WHERE owner = ?1 AND id BETWEEN ?2 AND ?3"
           " AND (?5 = '' OR ?5 = (SELECT placement FROM contexts WHERE contexts.id = context))"
           " ORDER BY id DESC LIMIT ?4",
           search.owner, search.first, search.last, search.most, search.placement);
       rows.next();) {
    read_impression_row(rows, found.emplace_back());
  }
  return found;
}

void for_each_impression(
    Connection& db, std::int64_t after,
    const std::function<void(std::string_view placement, const Impression&)>& visit) {
  Rows rows = db.query(
      "SELECT impressions.id, owner, skipped, items, explored, chance, placement FROM impressions"
      " CROSS JOIN contexts ON contexts.id = context"
      " WHERE impressions.id > ? AND impressions.id < ? ORDER BY impressions.id",
      after, request_horizon());
  for (Impression impression; rows.next(); visit(rows.text(6), impression))
    read_impression_row(rows, impression);
}

void for_each_response(Connection& db, std::int64_t after,
                       const std::function<void(std::int64_t number, std::string_view placement,
                                                std::uint64_t owner, const Response&)>& visit) {
  for (Rows rows = db.query("SELECT impression, position, converted, item, time, carried, "
                            "responses.id, placement, owner"
                            " FROM responses CROSS JOIN impressions ON impressions.id = impression"
                            " CROSS JOIN contexts ON contexts.id = context WHERE responses.id > ? "
                            "ORDER BY responses.id",
                            after);
       rows.next();) {
    visit(rows.integer(6), rows.text(7), static_cast<std::uint64_t>(rows.integer(8)),
          response_in(rows));
  }
}

std::int64_t oldest_impression_time(Connection& db) {
  const std::int64_t request = db.integer("SELECT min(id) FROM impressions");
  return request == 0 ? never : time_of_request(request);
}

ItemId last_item_before(Connection& db, std::string_view placement) {
  return static_cast<ItemId>(
      db.integer("SELECT coalesce(min(last_item), (SELECT max(id) FROM items)) FROM contexts WHERE "
                 "placement = ?",
                 placement));
}

std::int64_t fold_impressions(Connection& db, std::int64_t before, std::int64_t most) {
  const std::int64_t last = db.integer(
      "SELECT max(id) FROM (SELECT id FROM impressions WHERE id < ? ORDER BY id LIMIT ?)",
      first_request_at(before), most);
  if (last == 0) return 0;
  db.run(
      "INSERT INTO daily_impressions SELECT (id >> 10) / 86400000, context, skipped, size, count(*)"
      " FROM impressions WHERE id <= ? GROUP BY 1, 2, 3, 4"
      " ON CONFLICT DO UPDATE SET count = count + excluded.count",
      last);
  db.run(
      "INSERT INTO daily_responses"
      " SELECT (impression >> 10) / 86400000, context, position, converted, count(*)"
      " FROM responses CROSS JOIN impressions ON impressions.id = impression WHERE impression <= ?"
      " GROUP BY 1, 2, 3, 4 ON CONFLICT DO UPDATE SET count = count + excluded.count",
      last);
  db.run(
      "INSERT INTO enrolments SELECT owner, experiment, arm, 0, count(*), sum(clicks),"
      " sum(conversions), max(request) >> 10 FROM trials WHERE request <= ? GROUP BY 1, 2, 3"
      " ON CONFLICT DO UPDATE SET impressions = impressions + excluded.impressions,"
      " clicks = clicks + excluded.clicks, conversions = conversions + excluded.conversions,"
      " last_time = max(last_time, excluded.last_time)",
      last);
  db.run("DELETE FROM responses WHERE impression <= ?", last);
  return db.run("DELETE FROM impressions WHERE id <= ?", last);
}

std::vector<std::uint64_t> owners_named(Connection& db, std::string_view name) {
  std::vector<std::uint64_t> owners = marks_of_name(db, name);
  for (Rows rows = db.query(
           "SELECT DISTINCT session FROM blocks WHERE owner = ? AND session NOT NULL", name);
       rows.next();) {
    owners.push_back(visitor_mark(rows.text(0), true));
  }
  return owners;
}

void merge_impressions(Connection& db, std::string_view name, std::string_view user) {
  const std::uint64_t into = visitor_mark(user, false);
  for (const std::uint64_t owner : marks_of_name(db, name)) {
    if (owner == into) continue;
    merge_enrolments(db, owner, into);
    if (db.run("UPDATE impressions SET owner = ? WHERE owner = ?", into, owner) > 0)
      note_rewrite(db);
  }
}

bool erase_impressions(Connection& db, std::string_view name) {
  std::int64_t rows = 0;
  for (const std::uint64_t owner : owners_named(db, name)) {
    db.run("DELETE FROM responses WHERE impression IN (SELECT id FROM impressions WHERE owner = ?)",
           owner);
    rows += db.run("DELETE FROM impressions WHERE owner = ?", owner);
    rows += db.run("DELETE FROM enrolments WHERE owner = ?", owner);
  }
  return rows > 0;
}

}  // namespace footpath::store
