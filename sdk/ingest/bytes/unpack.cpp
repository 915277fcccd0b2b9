#include "ingest/bytes/unpack.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <exception>
#include <initializer_list>
#include <memory>
#include <utility>

#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

constexpr std::size_t tar_block = 512;

Error damaged_archive(std::string_view name, const char* cause) {
  return {Code::bad_input, fmt::format("{}: the archive is truncated or damaged ({})", name,
                                       cause != nullptr ? cause : "it ends too soon")};
}

Error spreadsheet_refusal(const std::string& name) {
  return {Code::bad_input, name + " is a spreadsheet; save it as CSV in UTF-8"};
}

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](auto start) { return text.starts_with(start); });
}

// libarchive reads gzip too, but does not verify its checksum.
class Gunzipper {
 public:
  Gunzipper(std::string name, ByteStream bytes) : name_(std::move(name)), bytes_(std::move(bytes)) {
    constexpr int gzip_header = 16;
    if (inflateInit2(&stream_, MAX_WBITS + gzip_header) != Z_OK) throw std::bad_alloc();
  }
  Gunzipper(const Gunzipper&) = delete;
  Gunzipper& operator=(const Gunzipper&) = delete;
  ~Gunzipper() { inflateEnd(&stream_); }

  std::size_t read(char* buffer, std::size_t size) {
    stream_.next_out = reinterpret_cast<Bytef*>(buffer);
    stream_.avail_out = static_cast<uInt>(size);
    while (stream_.avail_out == size) {
      if (stream_.avail_in == 0 && !refill()) {
        if (between_parts_) break;
        throw damaged_archive(name_, nullptr);
      }
      if (between_parts_ && *stream_.next_in == 0) {  // padding
        ++stream_.next_in;
        --stream_.avail_in;
        continue;
      }
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END) throw damaged_archive(name_, stream_.msg);
      // Files that were joined with cat are one file.
      between_parts_ = status == Z_STREAM_END;
      if (between_parts_) inflateReset(&stream_);
    }
    return size - stream_.avail_out;
  }

 private:
  bool refill() {
    stream_.next_in = reinterpret_cast<Bytef*>(block_.data());
    stream_.avail_in = static_cast<uInt>(bytes_(block_.data(), block_.size()));
    return stream_.avail_in > 0;
  }

  std::string name_;
  ByteStream bytes_;
  std::string block_ = std::string(stream_block_bytes, '\0');
  z_stream stream_{};
  bool between_parts_ = false;
};

// libarchive reads zstd too, but not the large windows of zstd --long.
class ZstdReader {
 public:
  ZstdReader(std::string name, ByteStream bytes)
      : name_(std::move(name)), bytes_(std::move(bytes)) {
    if (!context_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

  std::size_t read(char* buffer, std::size_t size) {
    ZSTD_outBuffer out{buffer, size, 0};
    while (out.pos == 0) {
      if (in_.pos == in_.size) in_ = {block_.data(), bytes_(block_.data(), block_.size()), 0};
      if (in_.size == 0 && between_frames_) break;
      const std::size_t left = ZSTD_decompressStream(context_.get(), &out, &in_);
      if (ZSTD_getErrorCode(left) == ZSTD_error_memory_allocation) throw std::bad_alloc();
      if (ZSTD_isError(left) != 0) throw damaged_archive(name_, ZSTD_getErrorName(left));
      between_frames_ = left == 0;
      if (in_.size == 0 && out.pos == 0 && !between_frames_) throw damaged_archive(name_, nullptr);
    }
    return out.pos;
  }

 private:
  std::string name_;
  ByteStream bytes_;
  std::string block_ = std::string(stream_block_bytes, '\0');
  ZSTD_inBuffer in_{};
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool between_frames_ = false;
};

// libarchive gives names in the thread's locale, and loses those that it cannot spell there.
class Utf8Locale {
 public:
  Utf8Locale() = default;
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() {
    uselocale(before_);
    if (utf8_ != nullptr) freelocale(utf8_);
  }

 private:
  locale_t utf8_ = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  locale_t before_ = uselocale(utf8_);
};

void read_to_end(const ByteStream& bytes) {
  for (std::string rest; append_from(bytes, rest, stream_block_bytes) > 0;) rest.clear();
}

class ArchiveReader {
 public:
  using Kinds = std::initializer_list<int (*)(archive*)>;

  // `seekable` is the file that `bytes` reads from, for a kind that must seek.
  ArchiveReader(std::string name, ByteStream bytes, Kinds kinds, std::FILE* seekable = nullptr)
      : name_(std::move(name)), bytes_(std::move(bytes)), seekable_(seekable) {
    if (!archive_) throw std::bad_alloc();
    for (const auto support : kinds) support(archive_.get());
    if (seekable_ != nullptr) archive_read_set_seek_callback(archive_.get(), seek);
    check(archive_read_open(archive_.get(), this, nullptr, supply, nullptr) == ARCHIVE_OK);
    advance();
  }
  ArchiveReader(const ArchiveReader&) = delete;
  ArchiveReader& operator=(const ArchiveReader&) = delete;
  ~ArchiveReader() = default;

  [[nodiscard]] archive_entry* member() const { return member_; }
  [[nodiscard]] const std::string& member_name() const { return member_name_; }

  void advance() {
    const Utf8Locale locale;
    const int status = archive_read_next_header(archive_.get(), &member_);
    // A name in an unknown encoding is no damage.
    const char* warning = status == ARCHIVE_WARN ? archive_error_string(archive_.get()) : nullptr;
    check(status == ARCHIVE_OK || status == ARCHIVE_EOF ||
          (warning != nullptr && std::string_view(warning).find("convert") != npos));
    if (status == ARCHIVE_EOF) {
      member_ = nullptr;
      if (seekable_ == nullptr) check_end();
      return;
    }
    const char* path = archive_entry_pathname(member_);
    member_name_ = path != nullptr ? path : "a member";
  }

  std::size_t read(char* buffer, std::size_t size) {
    if (member_ == nullptr) return 0;
    const la_ssize_t got = archive_read_data(archive_.get(), buffer, size);
    check(got >= 0);
    if (got == 0 && archive_format(archive_.get()) == ARCHIVE_FORMAT_RAW) advance();
    return static_cast<std::size_t>(got);
  }

 private:
  static la_ssize_t supply(archive* /*unused*/, void* context, const void** data) {
    auto& self = *static_cast<ArchiveReader*>(context);
    try {
      *data = self.block_.data();
      return static_cast<la_ssize_t>(self.next_block());
    } catch (...) {
      self.failure_ = std::current_exception();
      return -1;
    }
  }

  static la_int64_t seek(archive* /*unused*/, void* context, la_int64_t offset, int whence) {
    std::FILE* file = static_cast<ArchiveReader*>(context)->seekable_;
    return fseeko(file, offset, whence) == 0 ? ftello(file) : ARCHIVE_FATAL;
  }

  std::size_t next_block() {
    const std::size_t size = bytes_(block_.data(), block_.size());
    const std::size_t last = std::string_view(block_.data(), size).find_last_not_of('\0');
    if (last != npos) padding_start_ = supplied_ + last + 1;
    supplied_ += size;
    return size;
  }

  // libarchive stops without a word at a bzip2 stream that has lost its mark, and where a tar file
  // is cut between members.
  void check_end() {
    while (next_block() > 0) continue;
    if (std::cmp_less(archive_filter_bytes(archive_.get(), -1), padding_start_))
      throw damaged_archive(name_, "a part of it cannot be read");
    const bool needs_end_mark =
        (archive_format(archive_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
    if (needs_end_mark && supplied_ - padding_start_ < tar_block)
      throw damaged_archive(name_, nullptr);
  }

  void check(bool ok) const {
    if (failure_) std::rethrow_exception(failure_);
    if (!ok) throw damaged_archive(name_, archive_error_string(archive_.get()));
  }

  std::string name_;
  ByteStream bytes_;
  std::FILE* seekable_;
  std::string block_ = std::string(stream_block_bytes, '\0');
  std::uint64_t supplied_ = 0;
  std::uint64_t padding_start_ = 0;  // only zero bytes have come since
  std::exception_ptr failure_;
  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(),
                                                                  archive_read_free};
  archive_entry* member_ = nullptr;
  std::string member_name_;
};

// A header of zero bytes would else pass for the end.
int support_joined_tar(archive* reader) {
  archive_read_support_format_tar(reader);
  return archive_read_set_format_option(reader, "tar", "read_concatenated_archives", "1");
}

// By its mark or by the shape of its checksum, since either may be damaged.
bool is_tar(std::string_view start) {
  using namespace std::string_view_literals;
  constexpr std::size_t checksum = 148;
  constexpr std::size_t mark = 257;
  return start.size() >= mark + 8 &&
         (starts_with_any(start.substr(mark), {"ustar\0"sv, "ustar  \0"sv}) ||
          (all_digits(start.substr(checksum, 6)) && start.substr(checksum + 6, 2) == "\0 "sv));
}

// By its name too, since the first header may be damaged.
bool is_zip(std::string_view name, std::string_view start) {
  return starts_with_any(start, {"PK\3\4", "PK\5\6"}) ||
         (lowered(name).ends_with(".zip") && start.find('\0') != npos && !is_tar(start));
}

File temporary_copy(const std::string& name, const ByteStream& bytes) {
  File copy(std::tmpfile());
  bool written = copy != nullptr;
  for (std::string block; written && append_from(bytes, block, stream_block_bytes) > 0;) {
    written = std::fwrite(block.data(), 1, block.size(), copy.get()) == block.size();
    block.clear();
  }
  if (!written || std::fseek(copy.get(), 0, SEEK_SET) != 0)
    throw system_failure("a temporary copy of " + name, errno);
  return copy;
}

// Only the directory at a zip file's end tells which members it has, and which of them are links.
std::shared_ptr<ArchiveReader> zip_reader(const std::string& name, const ByteStream& archive,
                                          std::string_view start, const RawFile& raw) {
  const auto kinds = {archive_read_support_format_zip_seekable};
  if (raw.seekable != nullptr) {
    const auto move_to = [&](off_t offset) {
      if (fseeko(raw.seekable, offset, SEEK_SET) != 0) throw system_failure(name, errno);
    };
    const off_t position = ftello(raw.seekable);
    move_to(0);
    std::string stored;
    append_from(raw.bytes, stored, start.size());
    move_to(stored == start ? 0 : position);
    if (stored == start)
      return std::make_shared<ArchiveReader>(name, raw.bytes, kinds, raw.seekable);
  }
  const std::shared_ptr<std::FILE> copy = temporary_copy(name, archive);
  const auto bytes = [name, copy](char* buffer, std::size_t size) {
    const std::size_t got = std::fread(buffer, 1, size, copy.get());
    if (std::ferror(copy.get()) != 0) throw system_failure("a temporary copy of " + name, errno);
    return got;
  };
  return std::make_shared<ArchiveReader>(name, bytes, kinds, copy.get());
}

}  // namespace

ByteStream decompressed(const std::string& name, ByteStream bytes) {
  // Twice, since a download may be compressed again on its way.
  for (int layer = 0; layer < 2; ++layer) {
    const std::string start = peek(bytes, 4);
    if (start.starts_with("\x1F\x8B")) {
      bytes = stream_of(std::make_shared<Gunzipper>(name, std::move(bytes)));
    } else if (starts_with_any(start, {"\x28\xB5\x2F\xFD", "\x50\x2A\x4D\x18"})) {
      bytes = stream_of(std::make_shared<ZstdReader>(name, std::move(bytes)));
    } else if (starts_with_any(start, {"BZh", "\3757zX"})) {
      const auto kinds = {archive_read_support_filter_bzip2, archive_read_support_filter_xz,
                          archive_read_support_format_empty, archive_read_support_format_raw};
      bytes = stream_of(std::make_shared<ArchiveReader>(name, std::move(bytes), kinds));
    } else {
      break;
    }
  }
  return bytes;
}

bool is_archive(const std::string& name, ByteStream& bytes) {
  const std::string start = peek(bytes, tar_block);
  if (start.starts_with("\xD0\xCF\x11\xE0")) throw spreadsheet_refusal(name);
  if (start.starts_with("PAR1\x15")) {
    throw Error(Code::bad_input, name +
                                     " is Parquet; save it as CSV, or give it to import_files in "
                                     "Python, after pip install pyarrow");
  }
  if (starts_with_any(start, {"7z\xBC\xAF", "Rar!\x1A", "\x04\x22\x4D\x18", "\x1F\x9D"})) {
    throw Error(Code::bad_input,
                name + " is not packed with gzip, zstd, xz, bzip2, zip or tar; unpack it first");
  }
  return is_zip(name, start) || is_tar(start);
}

void for_each_member(const std::string& name, ByteStream archive, const RawFile& raw,
                     const std::function<void(const std::string&, ByteStream)>& visit) {
  const std::string start = peek(archive, tar_block);
  constexpr std::size_t empty_zip_size = 22;
  if (start.starts_with("PK\5\6") && start.size() == empty_zip_size) return;
  const auto reader = is_zip(name, start)
                          ? zip_reader(name, archive, start, raw)
                          : std::make_shared<ArchiveReader>(
                                name, archive, ArchiveReader::Kinds{support_joined_tar});
  for (; reader->member() != nullptr; reader->advance()) {
    const std::string_view inner = reader->member_name();
    if (inner == "[Content_Types].xml" || inner == "mimetype" ||
        starts_with_any(inner, {"xl/", "docProps/", "_rels/"})) {
      throw spreadsheet_refusal(name);
    }
    if (archive_entry_is_encrypted(reader->member()) != 0) {
      throw Error(Code::bad_input, name + " needs a password; unpack it first");
    }
    const bool hidden = inner.substr(inner.rfind('/') + 1).starts_with('.');
    const auto type = archive_entry_filetype(reader->member());
    if (type != AE_IFREG && type != AE_IFDIR && type != AE_IFLNK &&
        archive_entry_size(reader->member()) > 0) {
      throw damaged_archive(name, "a member has content, but is not marked as a file");
    }
    if (type != AE_IFREG || archive_entry_hardlink(reader->member()) != nullptr) continue;
    if (!hidden) visit(fmt::format("{}:{}", name, inner), stream_of(reader));
    read_to_end(stream_of(reader));  // for its checksum
  }
}

}  // namespace footpath::ingest
