// The work of a Store that takes in the whole file.
#include "store/backup.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <filesystem>
#include <thread>

#include "error/error.hpp"
#include "store/draft.hpp"
#include "store/model_cache.hpp"
#include "store/store.hpp"

namespace footpath::store {
namespace {

// One try at emptying the log, which holds up writers for as long as it waits for readers.
int try_to_empty_log(Connection& db, std::chrono::milliseconds patience) {
  struct Wait {
    sqlite3* handle;
    std::chrono::steady_clock::time_point deadline;
  } wait{db.handle(), std::chrono::steady_clock::now() + patience};
  const auto on_busy = [](void* context, int) {
    const Wait& self = *static_cast<Wait*>(context);
    if (std::chrono::steady_clock::now() < self.deadline) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
      return 1;
    }
    // SQLite would go on without the write lock, which is not safe: see Store::checkpoint.
    sqlite3_interrupt(self.handle);
    return 0;
  };
  sqlite3_busy_handler(db.handle(), on_busy, &wait);
  const int result =
      sqlite3_wal_checkpoint_v2(db.handle(), "main", SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
  sqlite3_busy_handler(db.handle(), nullptr, nullptr);
  return result == SQLITE_INTERRUPT ? SQLITE_BUSY : result;
}

}  // namespace

void empty_log(const std::string& path, std::chrono::milliseconds timeout) {
  using std::chrono::milliseconds;
  constexpr milliseconds longest_try(32);
  constexpr int pause_per_try = 8;  // writers have the file for that many times as long
  Connection db(path, Connection::Access::write, timeout);
  db.run("PRAGMA user_version");  // a connection finds the log on its first read
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  for (milliseconds patience(2);; patience = std::min(2 * patience, longest_try)) {
    const int result = try_to_empty_log(db, patience);
    if (result == SQLITE_OK) return;
    if ((result & 0xff) != SQLITE_BUSY || std::chrono::steady_clock::now() >= deadline) {
      db.fail(result);
    }
    std::this_thread::sleep_for(pause_per_try * patience);
  }
}

Store::EmptyLogRemover::EmptyLogRemover(const std::string& path, bool is_read_only) {
  std::error_code ignored;
  if (is_read_only && !std::filesystem::exists(path + "-wal", ignored)) path_ = path;
}

// With an empty log, closing writes nothing to the database.
Store::EmptyLogRemover::~EmptyLogRemover() {
  try {
    if (path_.empty() || std::filesystem::file_size(path_ + "-wal") != 0) return;
    Connection(path_, Connection::Access::write, {}).run("PRAGMA user_version");
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // There is no log, or it is not ours to remove. It does no harm.
  }
}

void Store::scrub() {
  {
    const std::scoped_lock lock(writer_mutex_);
    writer().run("VACUUM");
  }
  empty_log(path_, options_.busy_timeout);
}

void Store::back_up(const std::string& path, Progress& progress) {
  const std::string target = real_path(path);
  const Draft draft(target, progress);
  if (std::error_code ignored; std::filesystem::exists(target, ignored)) {
    throw Error(Code::invalid_argument,
                fmt::format("{} exists; name a new file for the backup, or use restore to "
                            "replace a database's content",
                            path));
  }
  // Readers of an old file get a migrated copy, but its backup must open in the release that made
  // it.
  draft.fill_from(writable_ ? *Reader(*this) : *connect(), progress);
  progress.step("saving", 0, 0);
  // Those of an earlier file of this name may hold what has been erased since.
  remove_all_caches(target, progress);
  std::error_code none;
  std::filesystem::remove(target + bookmarks_suffix, none);
  draft.publish();
}

}  // namespace footpath::store
