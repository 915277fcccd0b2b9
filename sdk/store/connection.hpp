// One SQLite connection, with its prepared statements. Failures become Errors.
#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <vector>

#include "error/progress.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace footpath::store {

class Connection;
class DatabaseFile;
struct Feed;

using Blob = std::span<const std::uint8_t>;

// Text that is stored as NULL if empty.
struct OrNull {
  std::string_view text;
};

// A running statement. Bound text is not copied, so it must outlive the rows.
class Rows {
 public:
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;
  ~Rows();

  [[nodiscard]] bool next();
  // NULL reads as 0 or as empty. Text and blobs last until the next row.
  [[nodiscard]] std::int64_t integer(int column) const;
  [[nodiscard]] std::string_view text(int column) const;
  [[nodiscard]] Blob blob(int column) const;

 private:
  friend class Connection;

  template <class... Values>
  Rows(Connection& connection, sqlite3_stmt* statement, const Values&... values)
      : connection_(connection), statement_(statement) {
    [[maybe_unused]] int place = 0;
    (bind(++place, values), ...);
  }

  template <class Number>
    requires std::integral<Number> || std::is_enum_v<Number>
  void bind(int place, Number value) {
    bind_integer(place, static_cast<std::int64_t>(value));
  }
  void bind_integer(int place, std::int64_t value);
  void bind(int place, std::string_view text);
  void bind(int place, OrNull text);
  void bind(int place, Blob blob);
  void bind(int place, const Feed& feed);

  Connection& connection_;
  sqlite3_stmt* statement_;
};

class Connection {
 public:
  // `immutable` reads, without locks or side files, a file that will not change.
  enum class Access : std::uint8_t { read, write, create, immutable };

  // Reads nothing from the file yet.
  Connection(std::string path, Access access, std::chrono::milliseconds busy_timeout);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  // `sql` must be a literal: its address finds the prepared statement.
  template <class... Values>
  [[nodiscard]] Rows query(const char* sql, const Values&... values) {
    return Rows(*this, prepared(sql), values...);
  }

  // Returns how many rows changed.
  template <class... Values>
  std::int64_t run(const char* sql, const Values&... values) {
    for (Rows rows = query(sql, values...); rows.next();) {
    }
    return changes();
  }

  // The first column of the first row, or 0.
  template <class... Values>
  [[nodiscard]] std::int64_t integer(const char* sql, const Values&... values) {
    Rows rows = query(sql, values...);
    return rows.next() ? rows.integer(0) : 0;
  }

  void run_script(const std::string& sql);
  void roll_back() noexcept;  // if a transaction is open

  // SQLite does not say which side of a copy failed.
  enum class Blame : std::uint8_t { source, target };
  // Replaces this database's pages with the source's, which should be in a transaction.
  void copy_from(Connection& source, Progress& progress, const char* stage,
                 Blame blame = Blame::source);

  [[nodiscard]] DatabaseFile& file() const;
  // The start of the file, read with no lock and no side file; empty for a new file.
  [[nodiscard]] std::vector<std::uint8_t> header();
  // The first words of the write-ahead log's index, which all processes share and which stays
  // mapped while this connection is open. Null if the file has no such index.
  [[nodiscard]] std::uint32_t* log_index();
  // Makes closing leave the file and its log just as they are.
  void leave_untouched() noexcept;
  void set_busy_timeout(std::chrono::milliseconds timeout) { busy_timeout_ = timeout; }

  [[noreturn]] void fail(int result) const;
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] sqlite3* handle() const { return handle_; }

 private:
  sqlite3_stmt* prepared(const char* sql);
  [[nodiscard]] std::int64_t changes() const;
  static int on_busy(void* connection, int attempts);

  std::string path_;
  sqlite3* handle_ = nullptr;
  std::unordered_map<const char*, sqlite3_stmt*> statements_;
  std::chrono::milliseconds busy_timeout_;
  std::chrono::steady_clock::time_point busy_since_;
};

// Rolls back unless committed.
class Transaction {
 public:
  enum class Kind : std::uint8_t { read, write };

  Transaction(Connection& connection, Kind kind) : connection_(connection) {
    // IMMEDIATE, because a reader that later turns writer fails at once instead of waiting.
    connection_.run(kind == Kind::write ? "BEGIN IMMEDIATE" : "BEGIN");
  }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() { connection_.roll_back(); }

  void commit() { connection_.run("COMMIT"); }

 private:
  Connection& connection_;
};

}  // namespace footpath::store
