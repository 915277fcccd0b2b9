#include "platform/descriptor.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <system_error>
#include <tuple>

#include "error/error.hpp"

namespace footpath {
namespace {

constexpr mode_t new_file_mode = 0660;

template <class Call>
auto uninterrupted(const Call& call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

struct flock lock_range(int type, std::int64_t start, std::int64_t length) {
  struct flock range{};
  range.l_type = static_cast<short>(type);
  range.l_whence = SEEK_SET;
  range.l_start = start;
  range.l_len = length;
  return range;
}

bool is_locked_by_others(int number) {
  struct flock range = lock_range(F_WRLCK, 0, 0);
  return fcntl(number, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

// Never a standard stream's number, or a stray print would land in the file.
int open_above_streams(const std::string& path, int flags, mode_t mode = 0) {
  const int number = uninterrupted([&] { return open(path.c_str(), flags | O_CLOEXEC, mode); });
  if (number < 0 || number > STDERR_FILENO) return number;
  const int higher = fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(number);
  return higher;
}

int open_or_create(const std::string& path, const std::string& like) {
  struct stat model{};
  if (like.empty() || stat(like.c_str(), &model) != 0) {
    return open_above_streams(path, O_RDWR | O_CREAT | O_NOFOLLOW, new_file_mode);
  }
  const mode_t mode = model.st_mode & 0666;
  while (true) {
    int number = open_above_streams(path, O_RDWR | O_NOFOLLOW);
    if (number >= 0 || errno != ENOENT) return number;
    number = open_above_streams(path, O_RDWR | O_CREAT | O_EXCL, mode);
    if (number >= 0) {
      // As far as this account may.
      std::ignore = fchown(number, geteuid() == 0 ? model.st_uid : -1, model.st_gid);
      fchmod(number, mode);
    }
    if (number >= 0 || errno != EEXIST) return number;
  }
}

}  // namespace

std::optional<FileId> file_id(const std::string& path) {
  struct stat file{};
  if (stat(path.c_str(), &file) != 0) return std::nullopt;
  return FileId{file.st_dev, file.st_ino};
}

void fail_on_file(const std::string& path, const char* action, int cause) {
  const auto error = [&](Code code, std::string_view problem) {
    return Error(code, fmt::format("cannot {} {}: {}", action, path, problem));
  };
  const std::string words = std::generic_category().message(cause);
  switch (cause) {
    case ENOSPC:
      throw error(Code::disk_full, "the disk is full; free some space and try again");
    case EDQUOT:
      throw error(Code::disk_full, "the disk quota is used up; free some space and try again");
    case EFBIG:
      throw error(Code::disk_full,
                  "it would pass the file size limit (File too large); raise the limit (ulimit -f) "
                  "and try again");
    case EACCES:
    case EROFS:
      throw error(Code::read_only,
                  words +
                      "; even reading a database needs leave to write to its side files and its "
                      "folder, unless no one may write to the file (chmod a-w)");
    case ENOENT:
      throw error(Code::not_found, words);
    default:
      throw error(Code::io, words);
  }
}

bool may_write_to(const std::string& path) {
  struct stat file{};
  return stat(path.c_str(), &file) == 0 && (file.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) != 0 &&
         faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0;
}

bool may_make_file_of(std::uint64_t bytes) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= bytes;
}

std::string make_temporary_file() {
  const std::array<const char*, 5> folders{secure_getenv("SQLITE_TMPDIR"), secure_getenv("TMPDIR"),
                                           "/var/tmp", "/tmp", "/dev/shm"};
  for (const char* folder : folders) {
    if (folder == nullptr || *folder == 0) continue;
    std::string path = std::filesystem::absolute(folder) / "footpath-XXXXXX";
    if (const int number = mkostemp(path.data(), O_CLOEXEC); number >= 0) {
      close(number);
      return path;
    }
  }
  throw Error(Code::io, fmt::format("cannot make a temporary file ({}); name a folder in TMPDIR",
                                    std::generic_category().message(errno)));
}

void try_to_sync_folder_of(const std::string& path) {
  const int folder = open_above_streams(std::filesystem::path(path).parent_path(), O_RDONLY);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

// Process-wide, as forks and POSIX locks are.
struct Descriptor::Registry {
  // Closing a descriptor would drop the POSIX locks that the application's own SQLite has on the
  // file. So while anyone has a lock there, it is kept for the next who opens the file.
  struct Spare {
    int number;
    bool writable;
    FileId id;
  };

  int take_spare(const std::string& path, bool writable) {
    if (spares.empty()) return -1;
    const auto id = file_id(path);
    const auto spare = std::ranges::find_if(
        spares, [&](const Spare& one) { return one.id == id && one.writable == writable; });
    const int needed = writable ? R_OK | W_OK : R_OK;
    if (spare == spares.end() || faccessat(AT_FDCWD, path.c_str(), needed, AT_EACCESS) != 0) {
      return -1;
    }
    const int number = spare->number;
    spares.erase(spare);
    return number;
  }

  void close_unlocked_spares() {
    std::erase_if(spares, [](const Spare& spare) {
      if (is_locked_by_others(spare.number)) return false;
      close(spare.number);
      return true;
    });
  }

  void let_go_in_child() {
    for (Descriptor* file : open) {
      // A mapping keeps its description alive too.
      for (const auto bytes : file->mappings_) {
        std::ignore = mmap(bytes.data(), bytes.size(), PROT_READ | PROT_WRITE,
                           MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      }
      if (file->number_ >= 0) close(file->number_);
      file->number_ = -1;
    }
    for (const Spare& spare : spares) close(spare.number);
    spares.clear();
  }

  std::mutex mutex;
  std::vector<Descriptor*> open;
  std::vector<Spare> spares;
};

Descriptor::Registry& Descriptor::registry() {
  // Never destroyed: a binding's finalizer may close an engine while the process exits.
  static Registry* const all = [] {
    pthread_atfork([] { registry().mutex.lock(); }, [] { registry().mutex.unlock(); },
                   [] {
                     registry().let_go_in_child();
                     registry().mutex.unlock();
                   });
    return new Registry;
  }();
  return *all;
}

Descriptor::Descriptor(std::string path, Access access, const std::string& like)
    : path_(std::move(path)), writable_(access != Access::read) {
  Registry& all = registry();
  const std::scoped_lock lock(all.mutex);
  all.open.reserve(all.open.size() + 1);
  all.spares.reserve(all.spares.size() + all.open.size() + 1);
  int cause = 0;
  if (writable_) {
    number_ = all.take_spare(path_, true);
    if (number_ < 0) {
      number_ = access == Access::create ? open_or_create(path_, like)
                                         : open_above_streams(path_, O_RDWR);
    }
    if (number_ < 0) cause = errno;
    if (cause == EACCES || cause == EROFS || cause == EPERM) writable_ = false;
  }
  if (!writable_) {
    number_ = all.take_spare(path_, false);
    if (number_ < 0) number_ = open_above_streams(path_, O_RDONLY);
  }
  if (number_ < 0) fail_on_file(path_, "open", cause == 0 ? errno : cause);
  struct stat file{};
  fstat(number_, &file);
  id_ = {file.st_dev, file.st_ino};
  all.open.push_back(this);
}

Descriptor::~Descriptor() {
  Registry& all = registry();
  const std::scoped_lock lock(all.mutex);
  std::erase(all.open, this);
  for (const auto bytes : mappings_) munmap(bytes.data(), bytes.size());
  if (is_inherited()) return;
  struct flock everything = lock_range(F_UNLCK, 0, 0);
  fcntl(number_, F_OFD_SETLK, &everything);
  unlock_whole();
  all.spares.push_back({number_, writable_, id_});
  all.close_unlocked_spares();
}

bool Descriptor::read(std::span<std::uint8_t> bytes, std::int64_t offset) const {
  while (!bytes.empty()) {
    const auto count =
        uninterrupted([&] { return pread(number_, bytes.data(), bytes.size(), offset); });
    if (count < 0) fail_on_file(path_, "read", errno);
    if (count == 0) break;
    bytes = bytes.subspan(count);
    offset += count;
  }
  std::ranges::fill(bytes, 0);
  return bytes.empty();
}

void Descriptor::write(std::span<const std::uint8_t> bytes, std::int64_t offset) {
  while (!bytes.empty()) {
    const auto count =
        uninterrupted([&] { return pwrite(number_, bytes.data(), bytes.size(), offset); });
    if (count <= 0) fail_on_file(path_, "write", count == 0 ? ENOSPC : errno);
    bytes = bytes.subspan(count);
    offset += count;
  }
}

std::int64_t Descriptor::size() const {
  struct stat file{};
  if (fstat(number_, &file) != 0) fail_on_file(path_, "read", errno);
  return file.st_size;
}

void Descriptor::truncate(std::int64_t size) {
  if (uninterrupted([&] { return ftruncate(number_, size); }) != 0) {
    fail_on_file(path_, "resize", errno);
  }
}

void Descriptor::sync() {
  if (uninterrupted([&] { return fdatasync(number_); }) != 0) fail_on_file(path_, "sync", errno);
}

std::uint8_t* Descriptor::map(std::int64_t offset, std::size_t size) {
  const std::scoped_lock lock(registry().mutex);
  const auto lead = static_cast<std::size_t>(offset % sysconf(_SC_PAGESIZE));
  void* start = mmap(nullptr, lead + size, writable_ ? PROT_READ | PROT_WRITE : PROT_READ,
                     MAP_SHARED, number_, offset - static_cast<std::int64_t>(lead));
  if (start == MAP_FAILED) fail_on_file(path_, "map", errno);
  return mappings_.emplace_back(static_cast<std::uint8_t*>(start), lead + size).data() + lead;
}

bool Descriptor::try_lock(Lock lock, std::int64_t start, std::int64_t length) {
  if (lock == Lock::none && is_inherited()) return true;
  constexpr std::array types{F_UNLCK, F_RDLCK, F_WRLCK};
  struct flock range = lock_range(types[static_cast<std::size_t>(lock)], start, length);
  if (fcntl(number_, F_OFD_SETLK, &range) == 0) return true;
  if (errno == EAGAIN || errno == EACCES || errno == EINTR) return false;
  fail_on_file(path_, "lock", errno == EBADF && !writable_ ? EACCES : errno);
}

Descriptor::Lock Descriptor::lock_of_others(std::int64_t start, std::int64_t length) const {
  struct flock range = lock_range(F_WRLCK, start, length);
  if (fcntl(number_, F_OFD_GETLK, &range) != 0) fail_on_file(path_, "lock", errno);
  if (range.l_type == F_UNLCK) return Lock::none;
  return range.l_type == F_RDLCK ? Lock::shared : Lock::exclusive;
}

bool Descriptor::try_lock_whole() {
  if (flock(number_, LOCK_EX | LOCK_NB) == 0) return true;
  if (errno == EWOULDBLOCK || errno == EINTR) return false;
  fail_on_file(path_, "lock", errno);
}

void Descriptor::unlock_whole() noexcept { flock(number_, LOCK_UN); }

constinit const std::string_view UnnamedFile::folder = "/proc/self/fd/";

UnnamedFile::UnnamedFile(const std::string& path) : number_(open_above_streams(path, O_RDONLY)) {
  if (number_ < 0) fail_on_file(path, "open", errno);
  unlink(path.c_str());
}

UnnamedFile::~UnnamedFile() { close(number_); }

std::string UnnamedFile::path() const { return fmt::format("{}{}", folder, number_); }

}  // namespace footpath
