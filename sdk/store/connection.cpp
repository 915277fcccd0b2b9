#include "store/connection.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <filesystem>
#include <system_error>
#include <thread>

#include "error/error.hpp"
#include "platform/file_lock.hpp"
#include "store/feed.hpp"
#include "store/vfs.hpp"

namespace footpath::store {
namespace {

// Such a file needs no side files, which SQLite may be unable to make. But a log that is there
// holds commits, and perhaps a writer reaches the file by another road.
bool is_immutable(const std::string& path) {
  std::error_code ignored;
  return is_frozen(path) && !std::filesystem::exists(path + "-wal", ignored);
}

std::string immutable_uri(const std::string& path) {
  std::string uri = "file:";
  for (const char c : path) uri += fmt::format("%{:02x}", static_cast<unsigned char>(c));
  return uri + "?immutable=1";
}

}  // namespace

Rows::~Rows() { sqlite3_reset(statement_); }

bool Rows::next() {
  const int result = sqlite3_step(statement_);
  if (result != SQLITE_ROW && result != SQLITE_DONE) connection_.fail(result);
  return result == SQLITE_ROW;
}

std::int64_t Rows::integer(int column) const { return sqlite3_column_int64(statement_, column); }

std::string_view Rows::text(int column) const {
  const Blob bytes = blob(column);
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

Blob Rows::blob(int column) const {
  const auto* data = static_cast<const std::uint8_t*>(sqlite3_column_blob(statement_, column));
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

void Rows::bind_integer(int place, std::int64_t value) {
  sqlite3_bind_int64(statement_, place, value);
}

void Rows::bind(int place, std::string_view text) {
  const int result = sqlite3_bind_text64(statement_, place, text.empty() ? "" : text.data(),
                                         text.size(), SQLITE_STATIC, SQLITE_UTF8);
  if (result != SQLITE_OK) connection_.fail(result);
}

void Rows::bind(int place, OrNull text) {
  if (text.text.empty()) {
    sqlite3_bind_null(statement_, place);
  } else {
    bind(place, text.text);
  }
}

void Rows::bind(int place, Blob blob) {
  const int result = blob.empty() ? sqlite3_bind_zeroblob(statement_, place, 0)
                                  : sqlite3_bind_blob64(statement_, place, blob.data(), blob.size(),
                                                        SQLITE_STATIC);
  if (result != SQLITE_OK) connection_.fail(result);
}

void Rows::bind(int place, const Feed& feed) { bind_feed(statement_, place, feed); }

Connection::Connection(std::string path, Access access, std::chrono::milliseconds busy_timeout)
    : path_(std::move(path)), busy_timeout_(busy_timeout) {
  int flags = SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_EXRESCODE;
  const bool reads_only = access == Access::read || access == Access::immutable;
  flags |= reads_only ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
  if (access == Access::create) flags |= SQLITE_OPEN_CREATE;
  const bool immutable = access == Access::immutable || is_immutable(path_);
  if (immutable) flags |= SQLITE_OPEN_URI;
  int result = sqlite3_open_v2((immutable ? immutable_uri(path_) : path_).c_str(), &handle_, flags,
                               vfs_name());
  if (result == SQLITE_OK) result = add_feeds(handle_);
  if (result == SQLITE_OK) {
    // Without secure_delete, SQLite also leaves some free pages unwritten, and so with no checksum.
    result =
        sqlite3_exec(handle_, "PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 67108864",
                     nullptr, nullptr, nullptr);
  }
  if (result != SQLITE_OK) {
    try {
      fail(result);
    } catch (...) {
      sqlite3_close(handle_);
      throw;
    }
  }
  sqlite3_busy_handler(handle_, on_busy, this);
  sqlite3_wal_autocheckpoint(handle_, 0);  // see Store::checkpoint
  sqlite3_db_config(handle_, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
}

Connection::~Connection() {
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
  sqlite3_close(handle_);
}

// SQLite's own handler backs off to 100 ms, and so misses the gaps between another writer's stages.
int Connection::on_busy(void* connection, int attempts) {
  auto& self = *static_cast<Connection*>(connection);
  const auto now = std::chrono::steady_clock::now();
  if (attempts == 0) self.busy_since_ = now;
  if (now - self.busy_since_ >= self.busy_timeout_) return 0;
  std::this_thread::sleep_for(std::chrono::microseconds(std::min(50 * (attempts + 1), 500)));
  return 1;
}

sqlite3_stmt* Connection::prepared(const char* sql) {
  sqlite3_stmt*& statement = statements_[sql];
  if (statement == nullptr) {
    const int result =
        sqlite3_prepare_v3(handle_, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, nullptr);
    if (result != SQLITE_OK) fail(result);
  }
  return statement;
}

std::int64_t Connection::changes() const { return sqlite3_changes64(handle_); }

void Connection::run_script(const std::string& sql) {
  const int result = sqlite3_exec(handle_, sql.c_str(), nullptr, nullptr, nullptr);
  if (result != SQLITE_OK) fail(result);
}

void Connection::roll_back() noexcept {
  if (sqlite3_get_autocommit(handle_) == 0) {
    sqlite3_exec(handle_, "ROLLBACK", nullptr, nullptr, nullptr);
  }
}

DatabaseFile& Connection::file() const { return database_file(handle_); }

std::vector<std::uint8_t> Connection::header() {
  constexpr std::int64_t header_bytes = 100;
  const Descriptor& descriptor = file().file();
  std::vector<std::uint8_t> bytes(std::min(descriptor.size(), header_bytes));
  descriptor.read(bytes, 0);
  return bytes;
}

void Connection::copy_from(Connection& source, Progress& progress, const char* stage, Blame blame) {
  constexpr int pages_per_step = 4096;
  const std::unique_ptr<sqlite3_backup, int (*)(sqlite3_backup*)> backup(
      sqlite3_backup_init(handle_, "main", source.handle_, "main"), sqlite3_backup_finish);
  if (!backup) fail(sqlite3_extended_errcode(handle_));
  for (int result = SQLITE_OK; result != SQLITE_DONE;) {
    const int pages = sqlite3_backup_pagecount(backup.get());
    progress.step(stage, pages - sqlite3_backup_remaining(backup.get()), pages);
    result = sqlite3_backup_step(backup.get(), pages_per_step);
    if (result != SQLITE_OK && result != SQLITE_DONE) {
      (blame == Blame::source ? source : *this).fail(result);
    }
  }
}

std::uint32_t* Connection::log_index() {
  constexpr int region_bytes = 32768;
  run("PRAGMA user_version");  // a connection finds the log on its first read
  if (Rows mode = query("PRAGMA journal_mode"); !mode.next() || mode.text(0) != "wal")
    return nullptr;
  sqlite3_file* file = nullptr;
  sqlite3_file_control(handle_, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
  volatile void* region = nullptr;
  if (file->pMethods->xShmMap(file, 0, region_bytes, 0, &region) != SQLITE_OK) return nullptr;
  return static_cast<std::uint32_t*>(const_cast<void*>(region));
}

void Connection::leave_untouched() noexcept {
  sqlite3_db_config(handle_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
}

void Connection::fail(int result) const {
  rethrow_vfs_failure(result);
  const auto error = [&](Code code, std::string_view problem) {
    return Error(code, fmt::format("{}: {}", path_, problem));
  };
  switch (result & 0xff) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
    case SQLITE_PROTOCOL:
      throw error(Code::busy, fmt::format("another connection has held it locked for {} ms; try "
                                          "again, or raise the option \"busy_timeout\"",
                                          busy_timeout_.count()));
    case SQLITE_READONLY:
    case SQLITE_PERM:
      throw error(Code::read_only,
                  "it is read-only; this needs leave to write to the file, its side files "
                  "and its folder, and the option \"read_only\" off");
    case SQLITE_FULL:
      throw error(Code::disk_full, "the disk is full; free some space and try again");
    case SQLITE_NOMEM:
      throw error(Code::out_of_memory, "out of memory");
    case SQLITE_TOOBIG:
      throw error(Code::limit, "a value is too large to store");
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR:
      if (result == SQLITE_IOERR_NOMEM) throw error(Code::out_of_memory, "out of memory");
      throw error(Code::io, sqlite3_errstr(result));
    default:
      throw error(Code::damaged, fmt::format("it is damaged ({}); restore it from a backup",
                                             sqlite3_extended_errcode(handle_) == result
                                                 ? sqlite3_errmsg(handle_)
                                                 : sqlite3_errstr(result)));
  }
}

}  // namespace footpath::store
