#include "store/vfs.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <array>
#include <atomic>
#include <cstring>
#include <filesystem>
#include <optional>
#include <utility>

#include "error/error.hpp"

namespace footpath::store {
namespace {

// A database, its log, or else a journal or temporary file.
struct OpenFile : sqlite3_file {
  std::shared_ptr<DatabaseFile> database;
  std::unique_ptr<Descriptor> plain;
  bool is_log = false;
  bool syncs_folder = false;  // at its first sync, as its name may be new

  [[nodiscard]] Descriptor& descriptor() const {
    if (plain) return *plain;
    return is_log ? database->log_files()->log() : database->file();
  }
};

OpenFile& opened(sqlite3_file* file) { return *static_cast<OpenFile*>(file); }

struct VfsFailure {
  int result;
  Error error;
};

std::optional<VfsFailure>& last_vfs_failure() {
  thread_local std::optional<VfsFailure> failure;
  return failure;
}

// No exception may pass through SQLite.
template <class Body>
int guarded(int failure, const Body& body) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return SQLITE_OK;
    } else {
      return body();
    }
  } catch (const Error& error) {
    last_vfs_failure() = {failure, error};
    return failure;
  } catch (...) {
    return SQLITE_IOERR_NOMEM;
  }
}

int close_file(sqlite3_file* file) {
  if (opened(file).is_log) opened(file).database->close_log();
  std::destroy_at(&opened(file));
  return SQLITE_OK;
}

int read_file(sqlite3_file* file, void* data, int size, sqlite3_int64 offset) {
  return guarded(SQLITE_IOERR_READ, [&] {
    const OpenFile& self = opened(file);
    const std::span bytes(static_cast<std::uint8_t*>(data), size);
    const bool whole = self.plain    ? self.plain->read(bytes, offset)
                       : self.is_log ? self.database->read_log(bytes, offset)
                                     : self.database->read(bytes, offset);
    return whole ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
  });
}

int write_file(sqlite3_file* file, const void* data, int size, sqlite3_int64 offset) {
  return guarded(SQLITE_IOERR_WRITE, [&] {
    const OpenFile& self = opened(file);
    const std::span bytes(static_cast<const std::uint8_t*>(data), size);
    if (self.plain) {
      self.plain->write(bytes, offset);
    } else if (self.is_log) {
      self.database->write_log(bytes, offset);
    } else {
      self.database->write(bytes, offset);
    }
  });
}

int sync_file(sqlite3_file* file, int /*flags*/) {
  return guarded(SQLITE_IOERR_FSYNC, [&] {
    OpenFile& self = opened(file);
    self.descriptor().sync();
    if (std::exchange(self.syncs_folder, false)) try_to_sync_folder_of(self.descriptor().path());
  });
}

int control_file(sqlite3_file* file, int operation, void* argument) {
  DatabaseFile* database = opened(file).database.get();
  if (database == nullptr) return SQLITE_NOTFOUND;
  return guarded(SQLITE_IOERR_FSTAT, [&] {
    switch (operation) {
      case SQLITE_FCNTL_CKPT_START:
      case SQLITE_FCNTL_CKPT_DONE:
        database->set_checkpointing(operation == SQLITE_FCNTL_CKPT_START);
        return SQLITE_OK;
      // SQLite asks these as it closes. A file that was moved still gets its commits, through the
      // descriptors, but the side files' names may be another database's by now.
      case SQLITE_FCNTL_HAS_MOVED:
        *static_cast<int*>(argument) = database->is_overwritten() ? 1 : 0;
        return SQLITE_OK;
      case SQLITE_FCNTL_PERSIST_WAL:
        *static_cast<int*>(argument) = database->is_in_place() ? 0 : 1;
        return SQLITE_OK;
      default:
        return SQLITE_NOTFOUND;
    }
  });
}

constexpr sqlite3_io_methods file_methods{
    .iVersion = 2,
    .xClose = close_file,
    .xRead = read_file,
    .xWrite = write_file,
    .xTruncate =
        [](sqlite3_file* file, sqlite3_int64 size) {
          return guarded(SQLITE_IOERR_TRUNCATE, [&] { opened(file).descriptor().truncate(size); });
        },
    .xSync = sync_file,
    .xFileSize =
        [](sqlite3_file* file, sqlite3_int64* size) {
          return guarded(SQLITE_IOERR_FSTAT, [&] { *size = opened(file).descriptor().size(); });
        },
    .xLock =
        [](sqlite3_file* file, int level) {
          return guarded(SQLITE_IOERR_LOCK, [&] {
            const auto& database = opened(file).database;
            return !database || database->lock(level) ? SQLITE_OK : SQLITE_BUSY;
          });
        },
    .xUnlock =
        [](sqlite3_file* file, int level) {
          return guarded(SQLITE_IOERR_UNLOCK, [&] {
            if (const auto& database = opened(file).database) database->unlock(level);
          });
        },
    .xCheckReservedLock =
        [](sqlite3_file* file, int* reserved) {
          return guarded(SQLITE_IOERR_CHECKRESERVEDLOCK, [&] {
            const auto& database = opened(file).database;
            *reserved = database && database->is_reserved() ? 1 : 0;
          });
        },
    .xFileControl = control_file,
    .xSectorSize = [](sqlite3_file*) { return 4096; },
    // As SQLite's own VFS says. It also keeps SQLite from splitting the write of a page.
    .xDeviceCharacteristics = [](sqlite3_file*) { return SQLITE_IOCAP_POWERSAFE_OVERWRITE; },
    .xShmMap =
        [](sqlite3_file* file, int region, int size, int extend, volatile void** mapped) {
          return guarded(SQLITE_IOERR_SHMMAP, [&] {
            return opened(file).database->log_files()->map_index(region, size, extend != 0, mapped);
          });
        },
    .xShmLock =
        [](sqlite3_file* file, int first, int count, int flags) {
          return guarded(SQLITE_IOERR_SHMLOCK, [&] {
            return opened(file).database->log_files()->lock_index(first, count, flags);
          });
        },
    .xShmBarrier =
        [](sqlite3_file*) {
          static std::atomic<int> barrier;  // ThreadSanitizer knows no fences
          ++barrier;
        },
    // The index is let go with the log, which SQLite closes next.
    .xShmUnmap =
        [](sqlite3_file* file, int remove) {
          return guarded(SQLITE_IOERR_DELETE, [&] {
            const LogFiles* files = opened(file).database->log_files();
            if (files != nullptr && remove != 0) files->remove_index();
          });
        },
};

constexpr sqlite3_io_methods discarding_methods{
    .iVersion = 1,
    .xClose = close_file,
    .xRead =
        [](sqlite3_file*, void* data, int size, sqlite3_int64) {
          std::memset(data, 0, size);
          return SQLITE_IOERR_SHORT_READ;
        },
    .xWrite = [](sqlite3_file*, const void*, int, sqlite3_int64) { return SQLITE_OK; },
    .xTruncate = [](sqlite3_file*, sqlite3_int64) { return SQLITE_OK; },
    .xSync = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xFileSize =
        [](sqlite3_file*, sqlite3_int64* size) {
          *size = 0;
          return SQLITE_OK;
        },
    .xLock = file_methods.xLock,
    .xUnlock = file_methods.xUnlock,
    .xCheckReservedLock = file_methods.xCheckReservedLock,
    .xFileControl = control_file,
    .xSectorSize = file_methods.xSectorSize,
    .xDeviceCharacteristics = file_methods.xDeviceCharacteristics,
};

int open_file(sqlite3_vfs* /*vfs*/, const char* name, sqlite3_file* file, int flags, int* granted) {
  using Access = Descriptor::Access;
  file->pMethods = nullptr;
  return guarded(SQLITE_CANTOPEN, [&] {
    Access access = (flags & SQLITE_OPEN_READWRITE) != 0 ? Access::write : Access::read;
    if ((flags & SQLITE_OPEN_CREATE) != 0) access = Access::create;
    OpenFile self{{&file_methods}};
    if (name == nullptr) {
      self.plain = std::make_unique<Descriptor>(make_temporary_file(), Access::write);
      std::error_code ignored;
      std::filesystem::remove(self.plain->path(), ignored);
    } else if (std::strcmp(name, discarding_database) == 0) {
      self.pMethods = &discarding_methods;
    } else if ((flags & SQLITE_OPEN_MAIN_DB) != 0) {
      self.database = std::make_shared<DatabaseFile>(name, access);
    } else if ((flags & SQLITE_OPEN_WAL) != 0) {
      self.database = opened(sqlite3_database_file_object(name)).database;
      if (!self.database->open_log()) return SQLITE_BUSY;
      self.is_log = self.syncs_folder = true;
    } else {
      const bool is_journal = (flags & SQLITE_OPEN_MAIN_JOURNAL) != 0;
      self.plain = std::make_unique<Descriptor>(name, access,
                                                is_journal ? sqlite3_filename_database(name) : "");
      self.syncs_folder = true;
    }
    if (self.pMethods == &file_methods && !self.descriptor().is_writable()) {
      flags = (flags & ~(SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE)) | SQLITE_OPEN_READONLY;
    }
    if (granted != nullptr) *granted = flags;
    new (file) OpenFile(std::move(self));
    return SQLITE_OK;
  });
}

int delete_file(sqlite3_vfs* /*vfs*/, const char* name, int sync_folder) {
  return guarded(SQLITE_IOERR_DELETE, [&] {
    const std::string path = name;
    std::error_code failure;
    if (path.ends_with("-wal")) {
      // SQLite deletes a log that it finds beside a new database.
      const std::string database = path.substr(0, path.rfind('-'));
      if (std::filesystem::file_size(database, failure) == 0) set_log_aside(database);
    }
    std::filesystem::remove(path, failure);
    if (failure) fail_on_file(path, "remove", failure.value());
    if (sync_folder != 0) try_to_sync_folder_of(path);
  });
}

int resolve_path(sqlite3_vfs* /*vfs*/, const char* name, int size, char* path) {
  if (std::string_view(name).starts_with(UnnamedFile::folder)) {  // its link leads nowhere
    sqlite3_snprintf(size, path, "%s", name);
    return SQLITE_OK;
  }
  sqlite3_vfs* system = sqlite3_vfs_find("unix");
  return system->xFullPathname(system, name, size, path);
}

sqlite3_vfs own_vfs;

// SQLite may outlive this library in the process.
[[gnu::destructor]] void unregister_vfs() {
  if (own_vfs.zName != nullptr) sqlite3_vfs_unregister(&own_vfs);
}

}  // namespace

const char* vfs_name() {
  static const char* const name = [] {
    // A process may hold several copies of this library.
    static std::array<char, 32> text{};
    // Clang cannot link format_to_n from a fmt 9 that GCC built.
    fmt::format("footpath-{}", static_cast<void*>(&own_vfs)).copy(text.data(), text.size() - 1);
    const sqlite3_vfs* system = sqlite3_vfs_find("unix");
    if (system == nullptr) throw Error(Code::internal, "SQLite cannot start");
    own_vfs = *system;  // for the clock, sleep, randomness and whether a file exists
    own_vfs.szOsFile = sizeof(OpenFile);
    own_vfs.zName = text.data();
    own_vfs.xOpen = open_file;
    own_vfs.xDelete = delete_file;
    own_vfs.xFullPathname = resolve_path;
    sqlite3_vfs_register(&own_vfs, 0);
    return text.data();
  }();
  return name;
}

DatabaseFile& database_file(sqlite3* connection) {
  sqlite3_file* file = nullptr;
  sqlite3_file_control(connection, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
  return *opened(file).database;
}

void rethrow_vfs_failure(int result) {
  const auto failure = std::exchange(last_vfs_failure(), std::nullopt);
  if (failure && (failure->result & 0xff) == (result & 0xff)) throw Error(failure->error);
}

}  // namespace footpath::store
