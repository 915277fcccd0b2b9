// Where a stream of results goes: standard output, or the file that -o names.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

#include "command.hpp"
#include "footpath.h"

namespace cli {

Flag output_flag();

// A regular file is replaced in one step by finish(), so a web server never sees half of it.
class Output {
 public:
  // A file of personal data is never left readable by everyone.
  enum class Content : std::uint8_t { publishable, personal };

  Output(const Arguments& arguments, Content content);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  // Each is a footpath_sink whose context is an Output. The second makes JSON safe for a terminal.
  static std::int32_t sink(void* output, const char* data, std::size_t size);
  static std::int32_t json_sink(void* output, const char* data, std::size_t size);

  // Takes what the call that fed the sink returned. Throws if the call or any write failed.
  void finish(footpath_error* error);

 private:
  void open_file(const std::string& name, const std::string& database, Content content);
  [[noreturn]] void fail(int cause) const;

  std::filesystem::path path_;   // empty for standard output
  std::filesystem::path draft_;  // empty if path_ is written directly
  std::FILE* file_ = stdout;
  int write_error_ = 0;
};

}  // namespace cli
