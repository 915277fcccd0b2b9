#include "store/store.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <filesystem>
#include <thread>
#include <utility>

#include "error/error.hpp"
#include "store/database_file.hpp"

namespace footpath::store {
namespace {

constexpr int frames_between_checkpoints = 4096;
constexpr std::size_t max_idle_readers = 16;
constexpr std::chrono::milliseconds time_between_inspections(5);

}  // namespace

void retry_while_busy(std::chrono::milliseconds timeout, const std::function<void()>& step) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (true) {
    try {
      step();
      return;
    } catch (const Error& error) {
      if (error.code() != Code::busy || std::chrono::steady_clock::now() >= deadline) throw;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

// Absolute, so that SQLite takes it for neither a URI nor ":memory:", and connections opened after
// a change of directory find the same file. Links are resolved, so that locks have one name.
std::string real_path(const std::string& path) {
  if (path.empty()) throw Error(Code::invalid_argument, "the database's path is empty");
  std::error_code failure;
  const auto real = std::filesystem::weakly_canonical(std::filesystem::absolute(path), failure);
  if (failure) throw Error(Code::io, fmt::format("{}: {}", path, failure.message()));
  return real.string();
}

Store::Reader::Reader(Store& store) : store_(store) {
  store_.require_same_file();
  {
    const std::scoped_lock lock(store_.idle_mutex_);
    if (store_.needs_copy_) store_.renew_copy();
    copies_made_ = store_.copies_made_;
    if (!store_.idle_.empty()) {
      connection_ = std::move(store_.idle_.back());
      store_.idle_.pop_back();
    } else if (store_.copy_) {
      connection_ = store_.copy_->connect();
    }
  }
  if (!connection_) connection_ = store_.connect();
  try {
    store_.inspect_if_due(*connection_);
  } catch (...) {
    give_back();  // a new connection would not know what the file was
    throw;
  }
}

Store::Reader::~Reader() { give_back(); }

void Store::Reader::give_back() {
  const std::scoped_lock lock(store_.idle_mutex_);
  if (store_.idle_.size() < max_idle_readers && copies_made_ == store_.copies_made_) {
    store_.idle_.push_back(std::move(connection_));
  }
}

Store::Store(const std::string& path, StoreOptions options, std::span<const Migration> steps)
    : path_(real_path(path)), options_(options), steps_(steps) {
  const bool may_create = options.create && !options.read_only;
  if (std::error_code ignored; !may_create && !std::filesystem::exists(path_, ignored)) {
    throw Error(Code::not_found, fmt::format("there is no database at {}", path));
  }
  idle_.reserve(max_idle_readers);
  auto first = std::make_unique<Connection>(
      path_, may_create ? Connection::Access::create : access(), options.busy_timeout);
  file_ = first->file().file().id();
  writable_ = sqlite3_db_readonly(first->handle(), "main") == 0;
  if (writable_) {
    // The tables come before the switch to a write-ahead log, so the file itself shows whose it is.
    prepare_schema(*first, may_create, steps_);
    retry_while_busy(options.busy_timeout, [&] { first->run("PRAGMA journal_mode = WAL"); });
    add_checksums(*first);
  } else if (is_outdated(*first, false, steps_)) {
    needs_copy_ = true;  // the first reader makes it, since a backup has no use for it
    watcher_ = std::move(first);
    return;
  }
  idle_.push_back(std::move(first));
}

// Readers may write too, because whichever connection closes last folds the log into the file.
Connection::Access Store::access() const {
  return options_.read_only ? Connection::Access::read : Connection::Access::write;
}

std::unique_ptr<Connection> Store::connect() const {
  require_same_file();
  auto connection = std::make_unique<Connection>(path_, access(), options_.busy_timeout);
  if (connection->file().file().id() != file_) fail_as_replaced(path_);
  return connection;
}

void Store::require_same_file() const {
  if (file_id(path_) != file_) fail_as_replaced(path_);
}

bool Store::is_inspection_due() const {
  return std::chrono::steady_clock::now() >= next_inspection_.load(std::memory_order_relaxed);
}

void Store::inspect_if_due(const Connection& connection) {
  if (!is_inspection_due()) return;
  const std::scoped_lock lock(idle_mutex_);
  // The watcher is as old as anything that queries keep in memory.
  const DatabaseFile& file = (watcher_ ? *watcher_ : connection).file();
  if (file.log_files() != nullptr && (!file.is_in_place() || file.is_overwritten())) {
    fail_as_replaced(path_);
  }
  next_inspection_ = std::chrono::steady_clock::now() + time_between_inspections;
}

// Another process may write to the file, or migrate it.
void Store::renew_copy() {
  if (!watcher_) watcher_ = connect();
  if (copy_ && copy_->is_of(*watcher_)) return;
  copy_ = is_outdated(*watcher_, false, steps_) ? std::make_unique<MigratedCopy>(*watcher_, steps_)
                                                : nullptr;
  needs_copy_ = copy_ != nullptr;
  ++copies_made_;
  idle_.clear();
}

Connection& Store::writer() {
  if (writer_) return *writer_;
  auto connection = connect();
  if (!writable_) connection->fail(SQLITE_READONLY);
  connection->run_script(fmt::format("PRAGMA synchronous = {}; PRAGMA cache_size = -16384",
                                     options_.strict ? "FULL" : "NORMAL"));
  const auto note_frames = [](void* frames, sqlite3*, const char*, int count) {
    *static_cast<int*>(frames) = count;
    return SQLITE_OK;
  };
  sqlite3_wal_hook(connection->handle(), note_frames, &log_frames_);
  writer_ = std::move(connection);
  return *writer_;
}

void Store::commit(const Change& change) {
  require_same_file();
  inspect_if_due(writer());
  {
    Transaction transaction(*writer_, Transaction::Kind::write);
    change(*writer_);
    transaction.commit();
  }
  // No call may succeed whose change the next open would not find.
  if (!writer_->file().is_in_place()) fail_as_replaced(path_);
  if (log_frames_ < frames_at_checkpoint_) frames_at_checkpoint_ = 0;  // the log began anew
  if (log_frames_ - frames_at_checkpoint_ < frames_between_checkpoints) return;
  try {
    checkpoint();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // The change is safe in the log, and a later checkpoint will move it.
  }
}

// SQLite up to 3.51.2 can lose commits if one connection checkpoints while another writes. So
// automatic checkpoints are off, and this one runs while we hold the file's write lock.
void Store::checkpoint() {
  frames_at_checkpoint_ = log_frames_;
  const Reader other(*this);
  (*other).run("PRAGMA user_version");  // a connection finds the log on its first read
  const Transaction lock(*writer_, Transaction::Kind::write);
  // Queries are short, so a few tries outlast those that still read the log's end.
  for (int attempt = 0; attempt < 4; ++attempt) {
    int frames = 0;
    int moved = 0;
    const int result = sqlite3_wal_checkpoint_v2((*other).handle(), "main",
                                                 SQLITE_CHECKPOINT_PASSIVE, &frames, &moved);
    if (result != SQLITE_OK || moved == frames) return;
    std::this_thread::yield();
  }
}

void Store::write(const Change& change) {
  const std::scoped_lock lock(writer_mutex_);
  commit(change);
}

void Store::read_as_writer(const Change& read) {
  const std::scoped_lock lock(writer_mutex_);
  const Transaction snapshot(writer(), Transaction::Kind::read);
  read(*writer_);
}

void Store::require_writable() {
  require_same_file();
  if (!writable_) connect()->fail(SQLITE_READONLY);
}

void Store::write_together(const Change& change) {
  Waiting mine{change};
  std::unique_lock lock(waiting_mutex_);
  waiting_.push_back(&mine);
  committed_.wait(lock, [&] { return mine.done || !committing_; });
  if (!mine.done) {
    committing_ = true;
    const std::vector<Waiting*> batch = std::exchange(waiting_, {});
    lock.unlock();
    std::exception_ptr failure;
    try {
      write([&](Connection& connection) {
        for (const Waiting* one : batch) one->change(connection);
      });
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    for (Waiting* one : batch) {
      one->done = true;
      one->failure = failure;
    }
    committing_ = false;
    committed_.notify_all();
  }
  if (mine.failure) std::rethrow_exception(mine.failure);
}

bool Store::try_write(const Change& change) {
  const std::unique_lock lock(writer_mutex_, std::try_to_lock);
  if (!lock || !writable_) return false;
  bool is_stored = true;
  try {
    writer().set_busy_timeout({});
    commit(change);
  } catch (const Error&) {
    is_stored = false;  // busy, full or read-only: the caller can do without
  }
  if (writer_) writer_->set_busy_timeout(options_.busy_timeout);
  return is_stored;
}

// PRAGMA data_version tells the same, but takes locks: it is 70 times slower than this, and would
// add a quarter to a query of a counting model.
// The words are the change counter and the header's checksum, as SQLite's "WAL-mode File Format"
// fixes them. A commit has written both before it returns.
std::uint64_t Store::commit_mark() {
  if (is_inspection_due()) const Reader inspected(*this);
  if (!watching_) {
    const std::scoped_lock lock(idle_mutex_);
    if (!watching_) {
      if (!watcher_) watcher_ = connect();
      log_index_ = watcher_->log_index();
      watching_ = true;
    }
  }
  if (log_index_ == nullptr) return 0;
  const auto word = [&](std::size_t at) -> std::uint64_t {
    return std::atomic_ref(log_index_[at]).load();
  };
  return word(2) << 32 | word(10);
}

void Store::let_others_write() { std::this_thread::sleep_for(std::chrono::milliseconds(1)); }

void Store::drop_inherited_connections() {
  for (const auto& connection : idle_) connection->leave_untouched();
  if (writer_) writer_->leave_untouched();
  if (watcher_) watcher_->leave_untouched();
  watching_ = false;
  watcher_.reset();
  idle_.clear();
  writer_.reset();
}

}  // namespace footpath::store
