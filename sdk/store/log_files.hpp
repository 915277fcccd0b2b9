// A connection's hold on the -wal and -shm files, and the proof that they are its database's.
//
// The layouts and lock bytes are those of SQLite's "WAL-mode File Format", so that any SQLite can
// use the files at the same time.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "platform/descriptor.hpp"

namespace footpath::store {

inline constexpr std::int64_t log_header_bytes = 32;
inline constexpr std::int64_t frame_header_bytes = 24;

[[noreturn]] void fail_as_replaced(const std::string& database);

// Moves another database's log out of the way. It may hold that one's last commits, so it is kept.
void set_log_aside(const std::string& database);

class LogFiles {
 public:
  // Sets aside side files that are another database's. Null if the caller must try again.
  static std::unique_ptr<LogFiles> open(Descriptor& database);
  explicit LogFiles(Descriptor& database) : database_(database) {}

  [[nodiscard]] Descriptor& log() { return *log_; }
  [[nodiscard]] bool are_at_their_paths() const;
  // Whether the log was begun for other content than the database has now.
  [[nodiscard]] bool is_foreign() const;

  // Writes the header of a new log, after binding the database to it.
  void begin(std::span<const std::uint8_t> header);
  void note_frame_header(std::span<const std::uint8_t> header);
  // What the trailer of a page at this offset of the log must say.
  [[nodiscard]] std::uint64_t salt_for_page(std::int64_t offset) const;

  // These do the work of SQLite's xShm methods, and return its codes.
  int map_index(int region, int region_bytes, bool extend, volatile void** mapped);
  int lock_index(int first, int count, int flags);
  void remove_index() const;

 private:
  [[nodiscard]] std::vector<std::uint8_t> first_page() const;
  [[nodiscard]] std::int64_t database_mark() const;
  [[nodiscard]] bool index_serves_another_file() const;
  void open_both();
  bool join_index();

  Descriptor& database_;
  std::optional<Descriptor> log_;
  std::optional<Descriptor> index_;
  std::vector<std::uint8_t*> regions_;
  bool joined_ = false;
  bool bound_ = false;      // the database names the log that this connection began last
  std::uint64_t salt_ = 0;  // of the log that is being written
};

}  // namespace footpath::store
