// What a command is: its flags, its help, and the function that runs it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace cli {

inline constexpr int exit_failed = 1;
inline constexpr int exit_wrong_usage = 2;

// Any other exception that ends a command gives exit_failed.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Flag {
  enum class Kind : std::uint8_t {
    single,    // takes a value, at most once
    repeated,  // takes a value each time
    boolean,   // takes none
    negatable  // takes none, and has a --no- form
  };
  std::string name;   // such as "--model"
  std::string value;  // what the help calls its value
  std::string help;
  Kind kind = Kind::single;
  std::string letter;  // such as "-o"
  std::string group = "Options";
};

using Flags = std::vector<Flag>;

struct Arguments {
  std::vector<std::string> operands;
  std::map<std::string, std::vector<std::string>> flags;  // those given; a boolean as text

  [[nodiscard]] bool has(const std::string& flag) const { return flags.contains(flag); }
  [[nodiscard]] bool is_on(const std::string& flag) const;
  [[nodiscard]] std::optional<std::string> value(const std::string& flag) const;
  [[nodiscard]] std::vector<std::string> values(const std::string& flag) const;
  [[nodiscard]] const std::string& database() const { return operands.front(); }
  [[nodiscard]] std::vector<std::string> after_database() const {
    return {operands.begin() + 1, operands.end()};
  }
};

inline constexpr std::size_t any_number = std::numeric_limits<std::size_t>::max();

struct Command {
  std::string name;      // one word, or two
  std::string operands;  // as the usage line shows them
  std::size_t least = 1;
  std::size_t most = 1;
  std::string summary;
  std::string details;
  std::vector<std::string> examples;
  Flags (*flags)() = nullptr;  // a function, so that only the chosen command pays for its flags
  void (*run)(const Arguments&) = nullptr;
};

using Commands = std::vector<Command>;

Commands import_commands();
Commands model_commands();
Commands recommend_commands();
Commands placement_commands();
Commands evaluate_commands();
Commands user_commands();
Commands item_commands();
Commands database_commands();
Commands plugin_commands();
Commands report_commands();
Commands serve_commands();

// Reads the words that follow the command's name. Gives nothing if it printed the help instead.
std::optional<Arguments> parse(const Command& command, const Flags& flags,
                               const std::vector<std::string>& words);

// These throw a UsageError that names `flag`.
double to_number(const std::string& text, const std::string& flag);
std::uint32_t to_count(const std::string& text, const std::string& flag);

}  // namespace cli
