// footpath.h with destructors and exceptions.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "command.hpp"
#include "footpath.h"
#include "progress.hpp"

namespace cli {

using Json = nlohmann::ordered_json;
using OwnedText = std::unique_ptr<char, decltype(&footpath_free)>;
using OwnedError = std::unique_ptr<footpath_error, decltype(&footpath_error_free)>;

// A database is its file and SQLite's side files.
inline constexpr std::array<const char*, 3> database_suffixes{"", "-wal", "-shm"};

inline constexpr const char* unknown_user_warning =
    "nothing was held under that id; `footpath visitor-id` gives the id of a log's visitor";

// Frees the error, and throws its message.
void check(footpath_error* error);

// The library's form of options. Throws if the user typed something that is not UTF-8.
std::string to_text(const Json& options);

inline std::vector<const char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<const char*> pointers(texts.size());
  std::ranges::transform(texts, pointers.begin(), [](const auto& text) { return text.c_str(); });
  return pointers;
}

// Calls a function whose last parameter receives text, or JSON.
template <class Function, class... Parameters>
std::string call_for_text(Function function, Parameters... parameters) {
  char* text = nullptr;
  check(function(parameters..., &text));
  return OwnedText(text, footpath_free).get();
}

template <class Function, class... Parameters>
Json call(Function function, Parameters... parameters) {
  return Json::parse(call_for_text(function, parameters...));
}

// The same for a long call, whose last parameters are a progress callback and the report.
template <class Function, class... Parameters>
Json call_with_progress(Function function, Parameters... parameters) {
  ProgressBar progress;
  return call(function, parameters..., &ProgressBar::step, &progress);
}

// --plugin-path and the rest of footpath_open()'s options.
Flags engine_flags();
Json plugin_options(const Arguments& arguments);

// The database that a command's first operand names. Closing it prints the engine's warnings.
class Database {
 public:
  // To pretend is to create a database, and to remove it again if it stays empty.
  enum class IfMissing : std::uint8_t { fail, create, pretend };

  // `fixed` are options of footpath_open that overrule the command line's.
  explicit Database(const Arguments& arguments, IfMissing if_missing = IfMissing::fail,
                    const Json& fixed = Json::object());
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  // If a failure unwinds through here, a database that was created for nothing is removed.
  ~Database();

  [[nodiscard]] footpath_engine* get() const { return engine_; }
  // Warns unless something is held on the user, or on a session of that id.
  void warn_if_unknown(const std::string& user) const;
  void print_warnings() const;

 private:
  [[nodiscard]] bool is_empty() const;

  std::string path_;
  bool created_ = false;
  bool is_pretence_;
  footpath_engine* engine_ = nullptr;
};

}  // namespace cli
