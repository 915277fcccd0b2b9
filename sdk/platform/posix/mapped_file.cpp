#include "platform/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace footpath {

SharedBytes map_file(const std::string& path) {
  const int number = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (number < 0) return {};
  struct stat file{};
  const auto size = static_cast<std::size_t>(fstat(number, &file) == 0 ? file.st_size : 0);
  void* start = mmap(nullptr, size, PROT_READ, MAP_SHARED, number, 0);
  close(number);
  if (start == MAP_FAILED) return {};
  return {{static_cast<const std::uint8_t*>(start), size},
          std::shared_ptr<void>(start, [size](void* mapped) { munmap(mapped, size); })};
}

}  // namespace footpath
