#include "ingest/bytes/byte_stream.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <system_error>
#include <utility>

namespace footpath::ingest {

std::size_t append_from(const ByteStream& stream, std::string& out, std::size_t size) {
  const std::size_t before = out.size();
  std::size_t total = 0;
  while (total < size) {
    // Growing in steps keeps a small file from paying for a large buffer.
    const std::size_t step = std::min(size - total, stream_block_bytes);
    out.resize(before + total + step);
    const std::size_t got = stream(out.data() + before + total, step);
    if (got == 0) break;
    total += got;
  }
  out.resize(before + total);
  return total;
}

ByteStream preceded(std::string start, ByteStream rest) {
  return [start = std::make_shared<std::string>(std::move(start)), rest = std::move(rest)](
             char* buffer, std::size_t size) {
    if (start->empty()) return rest(buffer, size);
    const std::size_t copied = start->copy(buffer, size);
    start->erase(0, copied);
    return copied;
  };
}

std::string peek(ByteStream& stream, std::size_t size) {
  std::string start;
  append_from(stream, start, size);
  stream = preceded(start, std::move(stream));
  return start;
}

void FileCloser::operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }

Error system_failure(std::string_view name, int number) {
  const Code code = number == ENOENT   ? Code::not_found
                    : number == ENOSPC ? Code::disk_full
                                       : Code::io;
  return {code, fmt::format("{}: {}", name, std::generic_category().message(number))};
}

}  // namespace footpath::ingest
