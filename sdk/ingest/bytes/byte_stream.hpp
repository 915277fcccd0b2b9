// Bytes that can be read once, in order.
#pragma once

#include <cstddef>
#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "error/error.hpp"

namespace footpath::ingest {

// Puts up to `size` bytes in the buffer, and returns how many. 0 is the end.
using ByteStream = std::function<std::size_t(char* buffer, std::size_t size)>;

inline constexpr std::size_t stream_block_bytes = 128 << 10;

// Appends up to `size` bytes; fewer only at the end.
std::size_t append_from(const ByteStream& stream, std::string& out, std::size_t size);

template <class Reader>
ByteStream stream_of(std::shared_ptr<Reader> reader) {
  return [reader = std::move(reader)](char* buffer, std::size_t size) {
    return reader->read(buffer, size);
  };
}

ByteStream preceded(std::string start, ByteStream rest);

// The next `size` bytes, which the stream will still give.
std::string peek(ByteStream& stream, std::size_t size);

struct FileCloser {
  void operator()(std::FILE* file) const;
};
using File = std::unique_ptr<std::FILE, FileCloser>;

// For a file that cannot be opened, read or written. `number` is errno.
Error system_failure(std::string_view name, int number);

}  // namespace footpath::ingest
