// What the server asks of the operating system, besides sockets.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace cli {

// Raises the limit on open files towards `wanted`, and returns what it then is.
std::size_t allow_open_files(std::size_t wanted);

// A reader of the server's messages that goes away must not end it.
void survive_closed_pipes();

// The calling thread, and those that it starts, yield to the others.
void lower_thread_priority();

// Any write to a file changes its version. A rename does not.
struct FileVersion {
  std::int64_t modified = 0;                     // nanoseconds since 1970
  std::pair<std::uint64_t, std::uint64_t> file;  // the device and the inode
  std::uint64_t size = 0;
  auto operator<=>(const FileVersion&) const = default;
};

// Nothing, unless a regular file is there.
std::optional<FileVersion> version_of(const std::string& path);

// Keeps hold of a file, however it is renamed or removed.
class HeldFile {
 public:
  // Throws std::system_error.
  explicit HeldFile(const std::string& path);
  HeldFile(const HeldFile&) = delete;
  HeldFile& operator=(const HeldFile&) = delete;
  ~HeldFile();

  // A path that leads to this file. Without /dev/fd, it is the one that it was opened by.
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  int descriptor_;
  std::string path_;
};

}  // namespace cli
