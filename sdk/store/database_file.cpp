#include "store/database_file.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <thread>

#include "error/error.hpp"
#include "store/page_trailer.hpp"

namespace footpath::store {
namespace {

// SQLite's lock bytes. Its readers lock one more byte than ours, which tells the two apart.
constexpr std::int64_t pending_byte = 1 << 30;
constexpr std::int64_t reserved_byte = pending_byte + 1;
constexpr std::int64_t shared_bytes = pending_byte + 2;
constexpr std::int64_t shared_count = 509;
constexpr std::int64_t other_programs_byte = shared_bytes + shared_count;

// Headers and whole frames have other sizes.
bool is_page_sized(std::size_t size) { return size >= 512 && std::has_single_bit(size); }

}  // namespace

bool DatabaseFile::open_log() {
  // Others are in the way for moments only, which no caller's timeout should have to cover.
  for (int attempt = 0; attempt < 1000; ++attempt) {
    log_ = LogFiles::open(file_);
    if (log_) return true;
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  return false;
}

bool DatabaseFile::read_page(const Descriptor& from, std::span<std::uint8_t> page,
                             std::int64_t offset) {
  // A writer changes the first page's salt without a lock, so a read may be torn.
  const int attempts = offset == 0 ? 4 : 1;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    const bool whole = from.read(page, offset);
    if (checkpointing_) return whole;
    if (is_first_page(page)) {
      has_checksums_ = declares_checksums(page);
      page_size_ = page.size();
    }
    if (!has_checksums_ || accepts_damage_ || matches_checksum(page)) return whole;
    if (accepts_blanks_ && std::ranges::max(page) == 0) return whole;
    std::this_thread::sleep_for(std::chrono::milliseconds(attempt * attempt));
  }
  if (is_overwritten()) fail_as_replaced(file_.path());
  throw Error(Code::damaged,
              fmt::format("{}: it is damaged (the page at byte {} fails its checksum), or another "
                          "program has written to it; restore it from a backup",
                          from.path(), offset));
}

bool DatabaseFile::read(std::span<std::uint8_t> bytes, std::int64_t offset) {
  const auto page_size = static_cast<std::int64_t>(page_size_);
  if (has_checksums_ && offset >= page_size && bytes.size() < page_size_) {
    // Some versions of SQLite read parts of overflow pages.
    scratch_.resize(page_size_);
    const bool whole = read_page(file_, scratch_, offset - offset % page_size);
    std::copy_n(scratch_.begin() + offset % page_size, bytes.size(), bytes.begin());
    return whole;
  }
  return is_page_sized(bytes.size()) ? read_page(file_, bytes, offset) : file_.read(bytes, offset);
}

bool DatabaseFile::read_log(std::span<std::uint8_t> bytes, std::int64_t offset) {
  const Descriptor& log = log_->log();
  return is_page_sized(bytes.size()) ? read_page(log, bytes, offset) : log.read(bytes, offset);
}

void DatabaseFile::write_page(Descriptor& to, std::span<const std::uint8_t> page,
                              std::int64_t offset, std::uint64_t salt) {
  if (is_first_page(page)) {
    if ((has_checksums_ || adding_checksums_) && !reserves_trailers(page)) {
      throw Error(Code::internal, file_.path() + ": its new pages have no room for checksums");
    }
    has_checksums_ = has_checksums_ || adding_checksums_ || declares_checksums(page);
    page_size_ = page.size();
  }
  if (has_checksums_ || adding_checksums_) {
    scratch_.assign(page.begin(), page.end());
    write_trailer(scratch_, salt);
    page = scratch_;
  }
  to.write(page, offset);
}

void DatabaseFile::write(std::span<const std::uint8_t> bytes, std::int64_t offset) {
  if (log_) {  // only a checkpoint writes here
    if (!checkpoint_is_safe_ && is_overwritten()) fail_as_replaced(file_.path());
    checkpoint_is_safe_ = true;
    file_.write(bytes, offset);
  } else if (is_page_sized(bytes.size())) {
    write_page(file_, bytes, offset, 0);
  } else {
    file_.write(bytes, offset);
  }
}

void DatabaseFile::write_log(std::span<const std::uint8_t> bytes, std::int64_t offset) {
  if (offset == 0 && std::ssize(bytes) == log_header_bytes) {
    log_->begin(bytes);
  } else if (is_page_sized(bytes.size())) {
    write_page(log_->log(), bytes, offset, log_->salt_for_page(offset));
  } else {
    if (std::ssize(bytes) == frame_header_bytes) log_->note_frame_header(bytes);
    log_->log().write(bytes, offset);
  }
}

void DatabaseFile::set_checkpointing(bool checkpointing) {
  checkpointing_ = checkpointing;
  checkpoint_is_safe_ = false;
}

bool DatabaseFile::lock(int level) {
  using enum Descriptor::Lock;
  if (level <= level_) return true;
  if (level == SQLITE_LOCK_SHARED) {
    if (!file_.try_lock(shared, pending_byte, 1)) return false;
    const bool locked = file_.try_lock(shared, shared_bytes, shared_count);
    file_.try_lock(none, pending_byte, 1);
    if (!locked) return false;
  } else if (level == SQLITE_LOCK_RESERVED) {
    if (!file_.try_lock(exclusive, reserved_byte, 1)) return false;
  } else {
    if (!file_.is_writable() || !file_.try_lock(exclusive, pending_byte, 1)) return false;
    level_ = SQLITE_LOCK_PENDING;
    if (!file_.try_lock(exclusive, shared_bytes, shared_count)) return false;
  }
  level_ = level;
  return true;
}

void DatabaseFile::unlock(int level) {
  using enum Descriptor::Lock;
  if (level >= level_ || file_.is_inherited()) return;
  if (level == SQLITE_LOCK_SHARED) file_.try_lock(shared, shared_bytes, shared_count);
  file_.try_lock(none, pending_byte, level == SQLITE_LOCK_SHARED ? 2 : 2 + shared_count);
  level_ = level;
}

bool DatabaseFile::is_reserved() const {
  return level_ > SQLITE_LOCK_SHARED ||
         file_.lock_of_others(reserved_byte, 1) != Descriptor::Lock::none;
}

bool DatabaseFile::try_exclude_other_programs() {
  return file_.try_lock(Descriptor::Lock::exclusive, other_programs_byte, 1);
}

void DatabaseFile::admit_other_programs() {
  file_.try_lock(Descriptor::Lock::none, other_programs_byte, 1);
}

bool DatabaseFile::is_in_place() const {
  return file_.is_at_its_path() && (!log_ || log_->are_at_their_paths());
}

}  // namespace footpath::store
