#include "output.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "library.hpp"
#include "system.hpp"
#include "terminal.hpp"

namespace cli {

namespace fs = std::filesystem;

Flag output_flag() {
  return {"--output", "FILE", "Write to this file, not to standard output", Flag::Kind::single,
          "-o"};
}

Output::Output(const Arguments& arguments, Content content) {
  const std::string name = arguments.value("--output").value_or("-");
  if (name != "-") open_file(name, arguments.database(), content);
  if (content == Content::personal) make_private_if_new(file_);
}

void Output::open_file(const std::string& name, const std::string& database, Content content) {
  if (name.empty()) throw UsageError("-o needs a file's name");
  path_ = name;
  std::error_code ignored;
  for (const char* suffix : database_suffixes) {
    if (fs::equivalent(path_, database + suffix, ignored)) {
      throw UsageError(fmt::format("-o {} would overwrite the database", name));
    }
  }
  const fs::file_status old = fs::symlink_status(path_, ignored);
  if (!fs::exists(old) || fs::is_regular_file(old)) {
    draft_ = fmt::format("{}.{}.part", name, process_id());
    catch_interrupts();
  }
  file_ = open_for_writing(draft_.empty() ? path_ : draft_, !draft_.empty(),
                           content == Content::personal ? 0600 : 0666);
  if (file_ == nullptr) fail(errno);
  const bool is_public = (old.permissions() & fs::perms::others_read) != fs::perms::none;
  if (fs::is_regular_file(old) && !(is_public && content == Content::personal)) {
    fs::permissions(draft_, old.permissions(), ignored);
  }
}

Output::~Output() {
  if (file_ != nullptr && file_ != stdout) std::fclose(file_);
  std::error_code ignored;
  if (!draft_.empty()) fs::remove(draft_, ignored);
}

std::int32_t Output::sink(void* output, const char* data, std::size_t size) {
  Output& self = *static_cast<Output*>(output);
  if (std::fwrite(data, 1, size, self.file_) != size) self.write_error_ = errno;
  return self.write_error_ != 0 || interrupted() ? 1 : 0;
}

std::int32_t Output::json_sink(void* output, const char* data, std::size_t size) {
  std::string text;
  append_plain_json(text, {data, size});
  return sink(output, text.data(), text.size());
}

void Output::finish(footpath_error* error) {
  if (write_error_ != 0) {
    footpath_error_free(error);
    fail(write_error_);
  }
  check(error);
  if (path_.empty()) return;
  if (std::fclose(std::exchange(file_, nullptr)) != 0) fail(errno);
  std::error_code failure;
  if (!draft_.empty()) fs::rename(draft_, path_, failure);
  if (failure) fail(failure.value());
}

void Output::fail(int cause) const {
  throw std::system_error(
      cause, std::generic_category(),
      "cannot write to " + (path_.empty() ? "standard output" : path_.string()));
}

}  // namespace cli
