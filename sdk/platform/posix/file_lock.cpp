#include "platform/file_lock.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <chrono>
#include <thread>

namespace footpath {

FileLock::FileLock(const std::string& path, const std::function<void()>& waiting) {
  const std::size_t dash = path.find_last_of("-/");
  const std::string served =
      dash != std::string::npos && path[dash] == '-' ? path.substr(0, dash) : "";
  while (true) {
    file_.emplace(path, Descriptor::Access::create, served);
    // The last holder may have removed the file between our opening and locking it.
    if (file_->try_lock_whole() && file_->is_at_its_path()) return;
    file_.reset();
    waiting();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

FileLock::~FileLock() {
  if (!file_->is_inherited()) unlink(file_->path().c_str());
}

bool is_frozen(const std::string& path) {
  struct statvfs mount{};
  if (statvfs(path.c_str(), &mount) == 0 && (mount.f_flag & ST_RDONLY) != 0) return true;
  struct stat file{};
  return stat(path.c_str(), &file) == 0 && (file.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0 &&
         faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0;  // root writes all the same
}

}  // namespace footpath
