// One connection's database file: its locks, and the checksums of its pages here and in the log.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "platform/descriptor.hpp"
#include "store/log_files.hpp"

namespace footpath::store {

class DatabaseFile {
 public:
  DatabaseFile(std::string path, Descriptor::Access access) : file_(std::move(path), access) {}

  [[nodiscard]] Descriptor& file() { return file_; }
  [[nodiscard]] LogFiles* log_files() const { return log_.get(); }
  [[nodiscard]] bool open_log();  // false if the caller must try again
  void close_log() { log_.reset(); }

  // As Descriptor's, but a page that fails its checksum is thrown as damage.
  bool read(std::span<std::uint8_t> bytes, std::int64_t offset);
  bool read_log(std::span<std::uint8_t> bytes, std::int64_t offset);
  void write(std::span<const std::uint8_t> bytes, std::int64_t offset);
  void write_log(std::span<const std::uint8_t> bytes, std::int64_t offset);
  // A checkpoint copies pages as they are, so that a damaged one stays damaged.
  void set_checkpointing(bool checkpointing);
  // For a connection that replaces every page, as SQLite reads each one first.
  void accept_damaged_pages() { accepts_damage_ = true; }
  // To make room for a new table, SQLite moves a page, and may read one that was never written.
  void accept_blank_pages(bool accepts) { accepts_blanks_ = accepts; }

  // As of the first page that was last read or written.
  [[nodiscard]] bool has_checksums() const { return has_checksums_; }
  // For the transaction that writes every page with room for a trailer.
  void set_adding_checksums(bool adding) { adding_checksums_ = adding; }

  // The levels are SQLite's. False if another is in the way.
  [[nodiscard]] bool lock(int level);
  void unlock(int level);
  [[nodiscard]] bool is_reserved() const;
  // Keeps away connections that do not write checksums. False if there is one.
  [[nodiscard]] bool try_exclude_other_programs();
  void admit_other_programs();

  // Whether the file and its side files still have their names.
  [[nodiscard]] bool is_in_place() const;
  // Whether other content was copied over the file.
  [[nodiscard]] bool is_overwritten() const { return log_ && log_->is_foreign(); }

 private:
  bool read_page(const Descriptor& from, std::span<std::uint8_t> page, std::int64_t offset);
  void write_page(Descriptor& to, std::span<const std::uint8_t> page, std::int64_t offset,
                  std::uint64_t salt);

  Descriptor file_;
  std::unique_ptr<LogFiles> log_;
  std::vector<std::uint8_t> scratch_;
  std::size_t page_size_ = 0;
  int level_ = 0;
  bool has_checksums_ = false;
  bool adding_checksums_ = false;
  bool accepts_damage_ = false;
  bool accepts_blanks_ = false;
  bool checkpointing_ = false;
  bool checkpoint_is_safe_ = false;
};

}  // namespace footpath::store
