// The database file: connections for any number of readers, and one writer at a time.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "error/progress.hpp"
#include "platform/descriptor.hpp"
#include "platform/fork.hpp"
#include "store/connection.hpp"
#include "store/migrated_copy.hpp"
#include "store/schema.hpp"

namespace footpath::store {

// Of the side file in which queries keep their pages.
inline constexpr const char* bookmarks_suffix = "-pages";

struct StoreOptions {
  bool create = true;
  bool read_only = false;
  bool strict = false;  // each commit reaches the disk before it returns
  std::chrono::milliseconds busy_timeout{10'000};
};

// For the few steps that SQLite refuses at once, without asking the busy handler.
void retry_while_busy(std::chrono::milliseconds timeout, const std::function<void()>& step);
std::string real_path(const std::string& path);

// Safe to use from many threads. While another file, or none, is at its path, all use fails.
class Store {
 public:
  using Change = std::function<void(Connection&)>;

  // A borrowed connection. Wrap several reads in a Transaction to see one state.
  class Reader {
   public:
    explicit Reader(Store& store);
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader();
    Connection& operator*() const { return *connection_; }

   private:
    void give_back();

    Store& store_;
    std::unique_ptr<Connection> connection_;
    std::uint64_t copies_made_ = 0;
  };

  Store(const std::string& path, StoreOptions options,
        std::span<const Migration> steps = migrations());

  // Runs the change in a transaction of its own.
  void write(const Change& change);
  // Runs the change in one transaction with those that other threads are waiting to make. If one
  // throws, all fail, so check arguments first.
  void write_together(const Change& change);
  // Reads through the connection that writes, whose cache outlasts this process's own commits.
  void read_as_writer(const Change& read);
  // For what is only worth storing if it costs no wait. Returns whether it was stored, and never
  // throws an Error.
  bool try_write(const Change& change);
  // Lets long work fail at its start, not at its end.
  void require_writable();
  // Call it between the stages of long work: no lock here is fair to those who wait.
  static void let_others_write();

  // A value that every commit of every process changes, read without a lock or a system call,
  // but for a look at the file's name every few milliseconds. It is 0 if that cannot be known, as
  // on a read-only mount.
  [[nodiscard]] std::uint64_t commit_mark();
  static bool is_one_commit_after(std::uint64_t mark, std::uint64_t earlier) {
    return earlier != 0 && mark >> 32U == (earlier >> 32U) + 1;
  }

  // Rewrites the file and empties its log, so that nothing deleted stays in either.
  void scrub();
  void back_up(const std::string& path, Progress& progress);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::chrono::milliseconds busy_timeout() const { return options_.busy_timeout; }

 private:
  struct Waiting {
    const Change& change;
    bool done = false;
    std::exception_ptr failure;
  };

  [[nodiscard]] Connection::Access access() const;
  [[nodiscard]] std::unique_ptr<Connection> connect() const;
  void require_same_file() const;
  // The dearer look at the side files, and for content that was copied over the file.
  [[nodiscard]] bool is_inspection_due() const;
  void inspect_if_due(const Connection& connection);
  void renew_copy();
  Connection& writer();
  void commit(const Change& change);
  void checkpoint();
  void drop_inherited_connections();

  // Only a connection that may write removes the log and its index, so a read-only store would
  // leave those that it made.
  class EmptyLogRemover {
   public:
    EmptyLogRemover(const std::string& path, bool is_read_only);
    EmptyLogRemover(const EmptyLogRemover&) = delete;
    EmptyLogRemover& operator=(const EmptyLogRemover&) = delete;
    ~EmptyLogRemover();

   private:
    std::string path_;  // empty if there is nothing to do
  };

  std::string path_;
  StoreOptions options_;
  EmptyLogRemover log_remover_{path_,
                               options_.read_only};  // before the connections, to outlive them
  std::span<const Migration> steps_;
  FileId file_;
  bool writable_ = false;
  std::atomic<std::chrono::steady_clock::time_point> next_inspection_;

  std::mutex idle_mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
  bool needs_copy_ = false;             // the file is old, and not writable
  std::unique_ptr<MigratedCopy> copy_;  // which readers then get
  std::uint64_t copies_made_ = 0;

  std::atomic<bool> watching_ = false;
  std::unique_ptr<Connection> watcher_;  // keeps log_index_ mapped
  std::uint32_t* log_index_ = nullptr;

  std::mutex writer_mutex_;
  std::unique_ptr<Connection> writer_;
  int log_frames_ = 0;
  int frames_at_checkpoint_ = 0;

  std::mutex waiting_mutex_;
  std::condition_variable committed_;
  std::vector<Waiting*> waiting_;
  bool committing_ = false;

  AfterFork after_fork_{[this] { drop_inherited_connections(); }};
};

}  // namespace footpath::store
