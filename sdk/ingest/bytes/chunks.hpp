// Cuts a source into runs of whole records, which can be parsed apart from each other.
#pragma once

#include <cstdint>
#include <string>

#include "ingest/bytes/source.hpp"
#include "ingest/formats/csv.hpp"

namespace footpath::ingest {

struct Chunk {
  enum class Kind : std::uint8_t {
    records,
    unended,        // the last record, with no \n: perhaps it is still being written
    overlong,       // the beginning of a line far past the limit
    overlong_rest,  // more of that line
  };

  Kind kind = Kind::records;
  std::uint64_t offset = 0;
  std::string text;
};

class Chunker {
 public:
  Chunker(Source& source, const Dialect& dialect) : source_(source), dialect_(dialect) {}

  // False at the end. Reuses the chunk's memory.
  bool next(Chunk& chunk);

 private:
  [[nodiscard]] std::size_t whole_records(std::string_view text) const;
  std::size_t cut(Chunk& chunk);

  Source& source_;
  Dialect dialect_;
  std::string carried_;
  std::uint64_t offset_ = 0;
  bool ended_ = false;
  bool in_overlong_ = false;
};

}  // namespace footpath::ingest
