// Rows in memory that SQL reads as the table `feed(?)`, with the columns c0 to c9 and a rowid from
// 0.
//
// One statement over a feed is several times as fast as one for each row, which would open its
// cursors and find its place in each tree anew. A write should say OR FAIL, or SQLite copies each
// page that it changes to a journal for the statement; a failure ends the transaction anyway.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string_view>
#include <variant>

#include "store/connection.hpp"

namespace footpath::store {

struct Feed {
  using Value = std::variant<std::monostate, std::int64_t, std::string_view, OrNull, Blob>;
  using Row = std::array<Value, 10>;

  std::size_t size = 0;
  // It must not throw. Text and blobs are not copied, so they must outlive the statement.
  std::function<Row(std::size_t place)> row;
};

// Makes `feed` known to a connection. Returns SQLite's code.
int add_feeds(sqlite3* connection);
void bind_feed(sqlite3_stmt* statement, int place, const Feed& feed);

}  // namespace footpath::store
