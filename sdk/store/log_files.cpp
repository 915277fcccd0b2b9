#include "store/log_files.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>

#include "error/error.hpp"
#include "store/page_trailer.hpp"

namespace footpath::store {
namespace {

using Lock = Descriptor::Lock;
using LogHeader = std::array<std::uint8_t, log_header_bytes>;

constexpr std::int64_t index_locks = 120;
constexpr std::int64_t index_users_lock = 128;  // shared by all who have the index open
// Each of our connections also locks one byte from here on, which tells its database's inode.
constexpr std::int64_t database_marks = 1 << 20;
// And this byte of the database, the first after those that SQLite locks.
constexpr std::int64_t joined_byte = (1 << 30) + 512;

std::uint64_t salt_at(std::span<const std::uint8_t> header, std::size_t offset) {
  std::uint64_t salt = 0;
  std::memcpy(&salt, &header[offset], sizeof salt);
  return salt;
}

}  // namespace

void fail_as_replaced(const std::string& database) {
  throw Error(Code::io,
              fmt::format("{} or a side file of it was replaced, moved or removed while it was "
                          "open; open it again, and use restore to replace a database in use",
                          database));
}

void set_log_aside(const std::string& database) {
  const std::string log = database + "-wal";
  std::error_code failure;
  if (std::filesystem::file_size(log, failure) == 0) {
    std::filesystem::remove(log, failure);
  } else {
    std::filesystem::rename(log, log + "-orphan", failure);
  }
  if (!failure || failure == std::errc::no_such_file_or_directory) {
    std::filesystem::remove(database + "-shm", failure);
  }
  if (failure) fail_on_file(log, "set aside another database's log", failure.value());
}

std::unique_ptr<LogFiles> LogFiles::open(Descriptor& database) {
  // One at a time, or a second might set aside the files that the first has just made.
  if (!database.try_lock_whole()) return nullptr;
  const auto unlock = [](Descriptor* file) { file->unlock_whole(); };
  const std::unique_ptr<Descriptor, decltype(unlock)> turn(&database);

  if (!database.is_at_its_path()) fail_as_replaced(database.path());
  auto files = std::make_unique<LogFiles>(database);
  files->open_both();
  if (files->index_serves_another_file() || files->is_foreign()) {
    if (!database.is_at_its_path()) fail_as_replaced(database.path());
    set_log_aside(database.path());
    files->open_both();
  }
  if (!files->join_index()) return nullptr;
  return files;
}

void LogFiles::open_both() {
  log_.emplace(database_.path() + "-wal", Descriptor::Access::create, database_.path());
  index_.emplace(database_.path() + "-shm", Descriptor::Access::create, database_.path());
}

std::int64_t LogFiles::database_mark() const {
  return database_marks + 1 + static_cast<std::int64_t>(database_.id().inode % (1ULL << 62));
}

bool LogFiles::index_serves_another_file() const {
  // Some mounts show one file under several inodes.
  if (database_.lock_of_others(joined_byte, 1) != Lock::none) return false;
  const std::int64_t mark = database_mark();
  return index_->lock_of_others(database_marks, mark - database_marks) != Lock::none ||
         index_->lock_of_others(mark + 1, 0) != Lock::none;
}

// False if another is in the way. An index that no one has open is stale, and is emptied.
bool LogFiles::join_index() {
  const Lock others = index_->lock_of_others(index_users_lock, 1);
  if (others == Lock::exclusive) return false;
  if (others == Lock::none) {
    if (!index_->is_writable()) return true;  // SQLite makes an index of its own
    if (!index_->try_lock(Lock::exclusive, index_users_lock, 1)) return false;
    index_->truncate(0);
  }
  joined_ = database_.try_lock(Lock::shared, joined_byte, 1) &&
            index_->try_lock(Lock::shared, database_mark(), 1) &&
            index_->try_lock(Lock::shared, index_users_lock, 1);
  return joined_;
}

bool LogFiles::are_at_their_paths() const {
  return log_->is_at_its_path() && index_->is_at_its_path();
}

std::vector<std::uint8_t> LogFiles::first_page() const {
  std::vector<std::uint8_t> page(100);
  database_.read(page, 0);
  page.resize(page_size_in(page));
  database_.read(page, 0);
  return page;
}

// In doubt the log stays, since damage to either file is no reason to drop commits.
bool LogFiles::is_foreign() const {
  LogHeader header{};
  if (!log_->read(header, 0)) return false;
  const std::uint64_t salt = salt_at(header, 16);
  const std::int64_t page_size = header[9] << 16 | header[10] << 8;
  if (salt == 0 || page_size == 0) return false;

  const std::vector<std::uint8_t> page = first_page();
  if (page.empty()) return false;
  const bool has_checksums = declares_checksums(page);
  if (has_checksums && salt_in_trailer(page).value_or(salt) == salt) return false;

  std::array<std::uint8_t, frame_header_bytes> frame{};
  std::array<std::uint8_t, trailer_bytes> trailer{};
  const std::int64_t frame_end = log_header_bytes + frame_header_bytes + page_size;
  if (!log_->read(frame, log_header_bytes) || salt_at(frame, 8) != salt ||
      !log_->read(trailer, frame_end - std::ssize(trailer))) {
    return false;
  }
  // A first frame with the log's salt says that its database names the log. One with no trailer
  // is of a file without checksums. Any other log was begun by another program.
  const std::optional<std::uint64_t> claim = salt_in_trailer(trailer);
  if (claim ? *claim != salt : !has_checksums) return false;
  LogHeader again{};  // a writer may have begun a new log meanwhile
  log_->read(again, 0);
  return again == header;
}

// The database holds all of the old log by now. In this order, a kill at any point leaves a log
// that is either void or bound.
void LogFiles::begin(std::span<const std::uint8_t> header) {
  if (is_foreign()) fail_as_replaced(database_.path());
  std::vector<std::uint8_t> page = first_page();
  bound_ = !page.empty() && declares_checksums(page);
  if (bound_) {
    log_->write(LogHeader{}, 0);
    change_salt(page, salt_at(header, 16));
    database_.write(std::span(page).last(trailer_bytes),
                    static_cast<std::int64_t>(page.size() - trailer_bytes));
    database_.sync();
  }
  log_->write(header, 0);
}

// The salt is zero in a header that SQLite will write again before the commit. An earlier frame of
// the same transaction had it.
void LogFiles::note_frame_header(std::span<const std::uint8_t> header) {
  if (const std::uint64_t salt = salt_at(header, 8); salt != 0) salt_ = salt;
}

std::uint64_t LogFiles::salt_for_page(std::int64_t offset) const {
  return offset == log_header_bytes + frame_header_bytes && !bound_ ? 0 : salt_;
}

int LogFiles::map_index(int region, int region_bytes, bool extend, volatile void** mapped) {
  *mapped = nullptr;
  if (!joined_ && !join_index()) return SQLITE_BUSY;
  if (!joined_) return SQLITE_READONLY_CANTINIT;
  const int result = index_->is_writable() ? SQLITE_OK : SQLITE_READONLY;
  if (region >= std::ssize(regions_)) {
    const std::int64_t end = std::int64_t{region + 1} * region_bytes;
    const std::int64_t size = index_->size();
    if (size < end && !extend) return result;
    // A byte in each block, so that a full disk is an error here and not a signal later.
    constexpr std::int64_t block = 4096;
    for (std::int64_t at = (size / block + 1) * block; at <= end; at += block) {
      index_->write(std::array<std::uint8_t, 1>{}, at - 1);
    }
    while (region >= std::ssize(regions_)) {
      regions_.push_back(index_->map(std::ssize(regions_) * region_bytes, region_bytes));
    }
  }
  *mapped = regions_[region];
  return result;
}

int LogFiles::lock_index(int first, int count, int flags) {
  Lock lock = (flags & SQLITE_SHM_SHARED) != 0 ? Lock::shared : Lock::exclusive;
  if ((flags & SQLITE_SHM_UNLOCK) != 0) lock = Lock::none;
  return index_->try_lock(lock, index_locks + first, count) ? SQLITE_OK : SQLITE_BUSY;
}

void LogFiles::remove_index() const {
  std::error_code ignored;
  std::filesystem::remove(index_->path(), ignored);
}

}  // namespace footpath::store
