// A SQLite VFS shim that fails chosen writes, and counts syncs.
#pragma once

#include <sqlite3.h>

#include <map>
#include <string_view>
#include <utility>

#include "support/engine.hpp"

namespace test {

// It wraps Footpath's VFS while it lives, and must outlive the files opened meanwhile.
class FailingDisk {
 public:
  FailingDisk() {
    current = this;
    const Folder folder;
    const Engine registers_the_vfs(folder / "first.db");
    for (sqlite3_vfs* vfs = sqlite3_vfs_find(nullptr); vfs != nullptr; vfs = vfs->pNext) {
      if (std::string_view(vfs->zName).starts_with("footpath")) {
        real_opens_[vfs] = std::exchange(vfs->xOpen, open);
      }
    }
  }
  FailingDisk(const FailingDisk&) = delete;
  FailingDisk& operator=(const FailingDisk&) = delete;
  ~FailingDisk() {
    for (const auto& [vfs, real_open] : real_opens_) vfs->xOpen = real_open;
  }

  // Lets `writes` more through. Then the next fails, or, if the disk is to fill, all that follow.
  void fail_after(int writes, bool fills) {
    left_ = writes;
    fills_ = fills;
    has_failed_ = false;
  }
  void mend() { left_ = -1; }
  [[nodiscard]] bool has_failed() const { return has_failed_; }
  [[nodiscard]] int syncs() const { return syncs_; }

 private:
  struct Methods : sqlite3_io_methods {
    const sqlite3_io_methods* real;
  };

  static const sqlite3_io_methods& real(const sqlite3_file* file) {
    return *static_cast<const Methods*>(file->pMethods)->real;
  }

  int next_result(int failure) {
    if (left_ < 0) return SQLITE_OK;
    if (left_ > 0) return --left_, SQLITE_OK;
    has_failed_ = true;
    if (!fills_) left_ = -1;
    return fills_ ? SQLITE_FULL : failure;
  }

  static int open(sqlite3_vfs* vfs, const char* name, sqlite3_file* file, int flags, int* out) {
    const int result = current->real_opens_.at(vfs)(vfs, name, file, flags, out);
    if (result != SQLITE_OK) return result;
    Methods& methods = current->methods_[file->pMethods] = {*file->pMethods, file->pMethods};
    methods.xWrite = [](sqlite3_file* self, const void* data, int size, sqlite3_int64 offset) {
      const int failure = current->next_result(SQLITE_IOERR_WRITE);
      if (failure == SQLITE_OK) return real(self).xWrite(self, data, size, offset);
      // A failed write is torn. The odd size keeps the part from passing for a page or a header.
      real(self).xWrite(self, data, size / 2 + 1, offset);
      return failure;
    };
    methods.xSync = [](sqlite3_file* /*self*/, int /*flags*/) {
      ++current->syncs_;
      return current->next_result(SQLITE_IOERR_FSYNC);
    };
    methods.xTruncate = [](sqlite3_file* self, sqlite3_int64 size) {
      const int failure = current->next_result(SQLITE_IOERR_TRUNCATE);
      return failure == SQLITE_OK ? real(self).xTruncate(self, size) : failure;
    };
    file->pMethods = &methods;
    return SQLITE_OK;
  }

  static inline FailingDisk* current = nullptr;
  std::map<sqlite3_vfs*, decltype(sqlite3_vfs::xOpen)> real_opens_;
  std::map<const sqlite3_io_methods*, Methods> methods_;
  int left_ = -1;
  int syncs_ = 0;
  bool fills_ = false;
  bool has_failed_ = false;
};

}  // namespace test
