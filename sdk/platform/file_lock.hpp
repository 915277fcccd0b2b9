// A lock between processes that ends with its holder, however that ends.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "platform/descriptor.hpp"

namespace footpath {

class FileLock {
 public:
  // Creates the file and locks it, calling `waiting` (which may throw) while another holds it.
  // One named FILE-suffix takes the mode of FILE.
  FileLock(const std::string& path, const std::function<void()>& waiting);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();  // removes the file

 private:
  std::optional<Descriptor> file_;
};

// Whether the file is meant never to change: it is on a read-only mount, or no one may write to it.
bool is_frozen(const std::string& path);

}  // namespace footpath
