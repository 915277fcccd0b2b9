#include "store/feed.hpp"

#include <sqlite3.h>

#include <new>

namespace footpath::store {
namespace {

constexpr const char* feed_pointer_type = "footpath-feed";
constexpr int feed_argument = std::tuple_size_v<Feed::Row>;  // its hidden column

struct FeedCursor : sqlite3_vtab_cursor {
  static FeedCursor& of(sqlite3_vtab_cursor* cursor) { return *static_cast<FeedCursor*>(cursor); }

  [[nodiscard]] bool has_ended() const { return feed == nullptr || place >= feed->size; }
  int move_to(std::size_t next) {
    place = next;
    if (!has_ended()) row = feed->row(place);
    return SQLITE_OK;
  }

  const Feed* feed = nullptr;
  std::size_t place = 0;
  Feed::Row row;
};

struct ResultWriter {
  void operator()(std::monostate /*null*/) const {}
  void operator()(std::int64_t number) const { sqlite3_result_int64(context, number); }
  void operator()(std::string_view text) const {
    sqlite3_result_text64(context, text.empty() ? "" : text.data(), text.size(), SQLITE_STATIC,
                          SQLITE_UTF8);
  }
  void operator()(OrNull text) const {
    if (!text.text.empty()) (*this)(text.text);
  }
  void operator()(Blob blob) const {
    if (blob.empty()) return sqlite3_result_zeroblob(context, 0);
    sqlite3_result_blob64(context, blob.data(), blob.size(), SQLITE_STATIC);
  }

  sqlite3_context* context;
};

int connect_feed(sqlite3* connection, void* /*data*/, int /*count*/, const char* const* /*words*/,
                 sqlite3_vtab** table, char** /*error*/) {
  const int result = sqlite3_declare_vtab(
      connection, "CREATE TABLE feed (c0, c1, c2, c3, c4, c5, c6, c7, c8, c9, argument HIDDEN)");
  if (result != SQLITE_OK) return result;
  *table = new (std::nothrow) sqlite3_vtab{};
  return *table == nullptr ? SQLITE_NOMEM : SQLITE_OK;
}

int plan_feed(sqlite3_vtab* /*table*/, sqlite3_index_info* plan) {
  for (int at = 0; at < plan->nConstraint; ++at) {
    if (plan->aConstraint[at].iColumn != feed_argument || plan->aConstraint[at].usable == 0)
      continue;
    plan->aConstraintUsage[at] = {.argvIndex = 1, .omit = 1};
    // As it can only be scanned, it must be the outer loop of a join.
    plan->estimatedCost = 1;
    plan->estimatedRows = 1;
    return SQLITE_OK;
  }
  return SQLITE_CONSTRAINT;
}

constexpr sqlite3_module feed_module{
    .xConnect = connect_feed,
    .xBestIndex = plan_feed,
    .xDisconnect =
        [](sqlite3_vtab* table) {
          delete table;
          return SQLITE_OK;
        },
    .xOpen =
        [](sqlite3_vtab*, sqlite3_vtab_cursor** cursor) {
          *cursor = new (std::nothrow) FeedCursor{};
          return *cursor == nullptr ? SQLITE_NOMEM : SQLITE_OK;
        },
    .xClose =
        [](sqlite3_vtab_cursor* cursor) {
          delete &FeedCursor::of(cursor);
          return SQLITE_OK;
        },
    .xFilter =
        [](sqlite3_vtab_cursor* cursor, int, const char*, int, sqlite3_value** arguments) {
          FeedCursor::of(cursor).feed =
              static_cast<const Feed*>(sqlite3_value_pointer(arguments[0], feed_pointer_type));
          return FeedCursor::of(cursor).move_to(0);
        },
    .xNext =
        [](sqlite3_vtab_cursor* cursor) {
          return FeedCursor::of(cursor).move_to(FeedCursor::of(cursor).place + 1);
        },
    .xEof = [](sqlite3_vtab_cursor* cursor) { return FeedCursor::of(cursor).has_ended() ? 1 : 0; },
    .xColumn =
        [](sqlite3_vtab_cursor* cursor, sqlite3_context* context, int column) {
          if (column < feed_argument)
            std::visit(ResultWriter{context}, FeedCursor::of(cursor).row[column]);
          return SQLITE_OK;
        },
    .xRowid =
        [](sqlite3_vtab_cursor* cursor, sqlite3_int64* id) {
          *id = static_cast<sqlite3_int64>(FeedCursor::of(cursor).place);
          return SQLITE_OK;
        },
};

}  // namespace

int add_feeds(sqlite3* connection) {
  return sqlite3_create_module(connection, "feed", &feed_module, nullptr);
}

void bind_feed(sqlite3_stmt* statement, int place, const Feed& feed) {
  sqlite3_bind_pointer(statement, place, const_cast<Feed*>(&feed), feed_pointer_type, nullptr);
}

}  // namespace footpath::store
