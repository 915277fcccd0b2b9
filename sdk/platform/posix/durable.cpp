#include "platform/durable.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <tuple>
#include <vector>

#include "error/error.hpp"

namespace footpath {
namespace {

// Returns 0, or the cause of the failure.
int sync_path(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return errno;
  const int cause = fsync(descriptor) == 0 ? 0 : errno;
  close(descriptor);
  return cause;
}

[[noreturn]] void fail_to_save(const std::string& path, int cause) {
  throw Error(cause == ENOSPC || cause == EDQUOT || cause == EFBIG ? Code::disk_full : Code::io,
              fmt::format("cannot save {}: {}", path, std::generic_category().message(cause)));
}

struct OpenFile {
  int descriptor;

  explicit OpenFile(int opened) : descriptor(opened) {}
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() {
    if (descriptor >= 0) close(descriptor);
  }
};

}  // namespace

void copy_privately(const std::string& source, const std::string& path) {
  const auto fail_to_read = [&] {
    throw Error(Code::io,
                fmt::format("cannot read {}: {}", source, std::generic_category().message(errno)));
  };
  const OpenFile from(open(source.c_str(), O_RDONLY | O_CLOEXEC));
  if (from.descriptor < 0) fail_to_read();
  const OpenFile to(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (to.descriptor < 0) fail_to_save(path, errno);
  std::vector<char> buffer(std::size_t{1} << 20);
  while (const ssize_t size = read(from.descriptor, buffer.data(), buffer.size())) {
    if (size < 0 && errno != EINTR) fail_to_read();
    for (ssize_t done = 0; done < size;) {
      const ssize_t written = write(to.descriptor, buffer.data() + done, size - done);
      if (written < 0 && errno != EINTR) fail_to_save(path, errno);
      if (written > 0) done += written;
    }
  }
}

void copy_access(const std::string& source, const std::string& path) {
  struct stat model{};
  if (stat(source.c_str(), &model) != 0) return;
  // Only root may give a file away, but its owner may choose among their own groups.
  if (chown(path.c_str(), model.st_uid, model.st_gid) != 0) {
    std::ignore = chown(path.c_str(), static_cast<uid_t>(-1), model.st_gid);
  }
  chmod(path.c_str(), model.st_mode & 0777);
}

void rename_durably(const std::string& draft, const std::string& path) {
  if (const int cause = sync_path(draft)) fail_to_save(path, cause);
  if (std::rename(draft.c_str(), path.c_str()) != 0) fail_to_save(path, errno);
  sync_folder_of(path);
}

void sync_folder_of(const std::string& path) {
  const int cause = sync_path(std::filesystem::path(path).parent_path());
  // Some file systems cannot sync a folder, and some folders may be written to but not read.
  if (cause != 0 && cause != EINVAL && cause != EACCES) fail_to_save(path, cause);
}

}  // namespace footpath
