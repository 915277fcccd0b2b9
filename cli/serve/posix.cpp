#include "posix.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <system_error>

namespace cli {

std::size_t allow_open_files(std::size_t wanted) {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= wanted) return wanted;
  const rlimit raised{std::min<rlim_t>(wanted, limit.rlim_max), limit.rlim_max};
  return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

void survive_closed_pipes() { std::signal(SIGPIPE, SIG_IGN); }

void lower_thread_priority() {
  // Elsewhere, it would be the whole process's. It is mild, as the thread takes the write lock.
#ifdef __linux__
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 5);
#endif
}

std::optional<FileVersion> version_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileVersion{.modified = (status.st_mtim.tv_sec * 1'000'000'000LL) + status.st_mtim.tv_nsec,
                     .file = {status.st_dev, status.st_ino},
                     .size = static_cast<std::uint64_t>(status.st_size)};
}

HeldFile::HeldFile(const std::string& path)
    : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), path);
  path_ = "/dev/fd/" + std::to_string(descriptor_);
  if (!version_of(path_)) path_ = path;
}

HeldFile::~HeldFile() { close(descriptor_); }

}  // namespace cli
