// Opens the files of an import, and the members of those that are archives.
#include <fmt/core.h>

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include "ingest/bytes/source.hpp"
#include "ingest/bytes/unpack.hpp"

namespace footpath::ingest {
namespace {

class SourceWalk {
 public:
  SourceWalk(const ImportJob& job, const std::function<void(Source&)>& visit)
      : job_(job), visit_(visit) {
    // A wrong name among many should fail before any long work.
    for (const std::string& path : job.paths) {
      std::error_code error;
      const auto status =
          path == "-" ? std::filesystem::file_status() : std::filesystem::status(path, error);
      if (error) throw system_failure(path, error.value());
      if (std::filesystem::is_directory(status)) {
        throw Error(Code::bad_input, fmt::format("{} is a folder; name the files in it", path));
      }
      sized_ = sized_ && std::filesystem::is_regular_file(status);
      total_ = sized_ ? total_ + std::filesystem::file_size(path, error) : 0;
    }
  }

  void walk(const std::string& path) {
    const bool standard = path == "-";
    const std::string name = shown_name(path, job_.options);
    const File opened(standard ? nullptr : std::fopen(path.c_str(), "rb"));
    std::FILE* file = standard ? stdin : opened.get();
    if (file == nullptr) throw system_failure(name, errno);
    std::clearerr(file);  // an earlier call may have read standard input to its end

    const std::uint64_t before = done_;
    std::uint64_t position = 0;
    const ByteStream bytes = [&](char* buffer, std::size_t size) {
      const std::size_t got = std::fread(buffer, 1, size, file);
      if (std::ferror(file) != 0) throw system_failure(name, errno);
      position += got;
      done_ = std::max(done_, before + position);
      return got;
    };
    const auto reopen = [&] {
      if (std::fseek(file, 0, SEEK_SET) != 0) throw system_failure(name, errno);
      position = 0;
      return reported(decompressed(name, bytes));
    };
    std::error_code error;
    const bool seekable = !standard && std::filesystem::is_regular_file(path, error);
    unpack({name, bytes, seekable ? reopen : std::function<ByteStream()>()},
           {reported(bytes), seekable ? file : nullptr});
  }

 private:
  ByteStream reported(ByteStream bytes) {
    return [this, bytes = std::move(bytes)](char* buffer, std::size_t size) {
      job_.progress.step("reading", done_, sized_ ? std::max(total_, done_) : 0);
      return bytes(buffer, size);
    };
  }

  void unpack(Source::Origin origin, const RawFile& raw) {
    origin.bytes = decompressed(origin.name, std::move(origin.bytes));
    if (!is_archive(origin.name, origin.bytes)) return visit_text(std::move(origin));
    for_each_member(
        origin.name, reported(origin.bytes), raw, [&](const std::string& name, ByteStream bytes) {
          bytes = decompressed(name, std::move(bytes));
          if (is_archive(name, bytes)) {
            throw Error(Code::bad_input, name + " is an archive in an archive; unpack it first");
          }
          visit_text({name, std::move(bytes)});
        });
  }

  void visit_text(Source::Origin origin) {
    origin.bytes = reported(std::move(origin.bytes));
    Source source(std::move(origin), job_.options);
    visit_(source);
  }

  const ImportJob& job_;
  const std::function<void(Source&)>& visit_;
  bool sized_ = true;
  std::uint64_t total_ = 0;
  std::uint64_t done_ = 0;
};

}  // namespace

std::string shown_name(const std::string& path, const Settings& options) {
  const auto names = options.map("file_names");
  if (names.contains(path)) return names.at(path);
  return path == "-" ? "standard input" : path;
}

void for_each_source(const ImportJob& job, const std::function<void(Source&)>& visit) {
  SourceWalk walk(job, visit);
  for (const std::string& path : job.paths) walk.walk(path);
}

}  // namespace footpath::ingest
