#include "ingest/bytes/chunks.hpp"

#include "text/ascii.hpp"

namespace footpath::ingest {

bool Chunker::next(Chunk& chunk) {
  chunk.text = carried_;
  chunk.offset = offset_;
  const std::size_t size = cut(chunk);
  carried_.assign(chunk.text, size);
  chunk.text.resize(size);
  offset_ += size;
  return size > 0;
}

// Reads until the chunk's text holds something to hand out, and returns its size.
std::size_t Chunker::cut(Chunk& chunk) {
  constexpr std::size_t usual_bytes = 256 << 10;  // stays in a core's cache
  std::string& text = chunk.text;
  for (;;) {
    const std::size_t wanted = std::max(usual_bytes, text.size());
    ended_ = ended_ || source_.read(text, wanted) < wanted;
    if (!in_overlong_) {
      const std::size_t whole = whole_records(text);
      chunk.kind = whole > 0 ? Chunk::Kind::records : Chunk::Kind::unended;
      if (whole > 0) return whole;
      if (ended_) return text.size();
      if (text.size() <= 2 * dialect_.max_record_bytes) continue;
    }
    chunk.kind = in_overlong_ ? Chunk::Kind::overlong_rest : Chunk::Kind::overlong;
    const std::size_t line_end = text.rfind('\n', in_overlong_ ? text.find('\n') : npos);
    in_overlong_ = line_end == npos;
    return in_overlong_ ? text.size() : line_end + 1;
  }
}

std::size_t Chunker::whole_records(std::string_view text) const {
  if (dialect_.delimiter.empty() || text.find('"') == npos) return text.rfind('\n') + 1;
  std::size_t size = 0;
  for (;;) {
    const std::size_t end = record_end(text.substr(size), dialect_, ended_);
    if (end == npos) return size;
    size += end + 1;
  }
}

}  // namespace footpath::ingest
