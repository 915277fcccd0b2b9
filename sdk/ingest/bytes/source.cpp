#include "ingest/bytes/source.hpp"

#include <fmt/core.h>
#include <unicode/ucnv.h>

#include <array>
#include <cerrno>
#include <utility>

#include "error/error.hpp"
#include "error/limits.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

class Transcoder {
 public:
  Transcoder(const char* encoding, ByteStream bytes) : rest_(std::move(bytes)) {
    UErrorCode status = U_ZERO_ERROR;
    from_.adoptInstead(ucnv_open(encoding, &status));
    to_.adoptInstead(ucnv_open("UTF-8", &status));
    if (U_FAILURE(status) != 0) {
      throw Error(Code::invalid_argument,
                  fmt::format("encoding: \"{}\" is unknown; try windows-1252, say", encoding));
    }
  }

  std::size_t read(char* buffer, std::size_t size) {
    char* out = buffer;
    for (bool ended = false; out == buffer && !ended;) {
      if (used_ == pending_.size()) {
        pending_.clear();
        used_ = 0;
        ended = append_from(rest_, pending_, stream_block_bytes) == 0;
      }
      const char* in = pending_.data() + used_;
      UErrorCode status = U_ZERO_ERROR;
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &out, buffer + size, &in,
                     pending_.data() + pending_.size(), pivot_.data(), &pivot_read_, &pivot_write_,
                     pivot_.data() + pivot_.size(), 0, static_cast<UBool>(ended), &status);
      used_ = static_cast<std::size_t>(in - pending_.data());
    }
    return static_cast<std::size_t>(out - buffer);
  }

 private:
  std::string pending_;
  std::size_t used_ = 0;
  ByteStream rest_;
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::array<UChar, 1024> pivot_{};
  UChar* pivot_read_ = pivot_.data();
  UChar* pivot_write_ = pivot_.data();
};

// A log that was truncated while the server had it open begins with a hole of zero bytes.
std::string after_hole(const ByteStream& bytes) {
  for (std::string block; append_from(bytes, block, stream_block_bytes) > 0; block.clear()) {
    if (const std::size_t at = block.find_first_not_of('\0'); at != npos) return block.substr(at);
  }
  return "";
}

// A byte order mark overrules `encoding`, and is taken off.
ByteStream as_utf8(ByteStream bytes, std::string encoding) {
  std::string start;
  append_from(bytes, start, 4);
  if (start == std::string(4, '\0')) start = after_hole(bytes);
  std::int32_t mark_size = 0;
  UErrorCode status = U_ZERO_ERROR;
  if (const char* marked = ucnv_detectUnicodeSignature(
          start.data(), static_cast<std::int32_t>(start.size()), &mark_size, &status)) {
    encoding = marked;
    start.erase(0, static_cast<std::size_t>(mark_size));
  }
  bytes = preceded(std::move(start), std::move(bytes));
  if (encoding.empty() || ucnv_compareNames(encoding.c_str(), "UTF-8") == 0) return bytes;
  return stream_of(std::make_shared<Transcoder>(encoding.c_str(), std::move(bytes)));
}

}  // namespace

Source::Source(Origin origin, const Settings& options)
    : origin_(std::move(origin)),
      encoding_(options.text("encoding")),
      longest_line_(options.text("kind") == "events" ? max_line_bytes : max_listed_record_bytes) {
  open(std::move(origin_.bytes));
}

void Source::open(ByteStream bytes) {
  text_ = as_utf8(std::move(bytes), encoding_);
  start_.clear();
  constexpr std::size_t step = 2 * max_line_bytes;
  start_is_all_ = append_from(text_, start_, step) < step;
  line_ends_ = LineEnds(start_);
  line_ends_.mend(start_);

  // Long first lines must not hide the format, so read on. Of a line that is past the limit
  // anyway, the middle is left out.
  constexpr std::ptrdiff_t wanted_lines = 100;
  std::ptrdiff_t lines = 0;
  for (std::size_t at = start_.find('\n'); at != npos && lines < wanted_lines; ++lines)
    at = start_.find('\n', at + 1);
  std::size_t line_start = start_.rfind('\n') + 1;
  while (!start_is_all_ && lines < wanted_lines && start_.size() < longest_line_ + 4 * step) {
    const std::size_t before = start_.size();
    start_is_all_ = append_from(text_, start_, step) < step;
    line_ends_.mend(std::span(start_).subspan(before));
    if (const auto more = std::ranges::count(start().substr(before), '\n'); more > 0) {
      lines += more;
      line_start = start_.rfind('\n') + 1;
    } else if (before - line_start > longest_line_) {
      start_.resize(before);
    }
  }
}

std::size_t Source::read(std::string& out, std::size_t size) {
  const std::size_t before = out.size();
  const std::string_view buffered = start().substr(start_read_, size);
  out += buffered;
  start_read_ += buffered.size();
  if (start_is_all_) return buffered.size();
  if (replaying_) {
    const ByteStream copied = [&](char* buffer, std::size_t room) {
      return std::fread(buffer, 1, room, copy_.get());
    };
    append_from(copied, out, size - buffered.size());
    if (std::ferror(copy_.get()) != 0) throw system_failure("a temporary copy of " + name(), errno);
  }
  const std::size_t fresh_at = out.size();
  const std::size_t fresh = append_from(text_, out, size - (fresh_at - before));
  line_ends_.mend(std::span(out).subspan(fresh_at));
  if (copy_ && !replaying_ && std::fwrite(out.data() + fresh_at, 1, fresh, copy_.get()) != fresh) {
    throw system_failure("a temporary copy of " + name(), errno);
  }
  return out.size() - before;
}

void Source::prepare_to_rewind() {
  if (start_is_all_ || origin_.reopen) return;
  copy_.reset(std::tmpfile());
  if (!copy_) throw system_failure("a temporary copy of " + name(), errno);
}

void Source::rewind() {
  start_read_ = 0;
  if (start_is_all_) return;
  if (origin_.reopen) {
    open(origin_.reopen());
    return;
  }
  if (std::fseek(copy_.get(), 0, SEEK_SET) != 0) {
    throw system_failure("a temporary copy of " + name(), errno);
  }
  replaying_ = true;
}

}  // namespace footpath::ingest
