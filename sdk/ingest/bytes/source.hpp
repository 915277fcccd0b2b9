// Files, pipes and the members of archives, as streams of text.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "error/limits.hpp"
#include "ingest/bytes/byte_stream.hpp"
#include "ingest/bytes/line_ends.hpp"
#include "ingest/ingest.hpp"

namespace footpath::ingest {

// One text, decompressed and in UTF-8, with no byte order mark and with \n ending its lines.
class Source {
 public:
  struct Origin {
    std::string name;
    ByteStream bytes;
    std::function<ByteStream()> reopen;  // empty for a pipe or a member of an archive
  };

  Source(Origin origin, const Settings& options);

  [[nodiscard]] const std::string& name() const { return origin_.name; }
  // Enough of the beginning to tell the format by.
  [[nodiscard]] std::string_view start() const { return start_; }
  [[nodiscard]] bool start_is_all() const { return start_is_all_; }

  // Appends up to `size` bytes; fewer only at the end.
  std::size_t read(std::string& out, std::size_t size);

  // rewind() works once, and only if this was called before any read().
  void prepare_to_rewind();
  void rewind();

 private:
  void open(ByteStream bytes);

  Origin origin_;
  std::string encoding_;
  std::size_t longest_line_;
  ByteStream text_;
  LineEnds line_ends_;
  std::string start_;
  std::size_t start_read_ = 0;
  bool start_is_all_ = false;
  File copy_;  // what follows the start, of a source that cannot be reopened
  bool replaying_ = false;
};

// Visits each text in the job's files, in order, and reports progress as they are read.
void for_each_source(const ImportJob& job, const std::function<void(Source&)>& visit);

}  // namespace footpath::ingest
