// Finds the command that the first words name, runs it, and turns its failure into an exit status.
#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <utility>

#include "command.hpp"
#include "library.hpp"
#include "spelling.hpp"
#include "system.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

struct Section {
  const char* title;
  Commands commands;
};

std::vector<Section> all_sections() {
  const auto both = [](Commands first, const Commands& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
  };
  return {{"Events", import_commands()},
          {"Models", both(model_commands(), evaluate_commands())},
          {"Recommendations", both(recommend_commands(), placement_commands())},
#ifdef FOOTPATH_HAS_SERVER
          {"Other languages", serve_commands()},
#endif
          {"Users", user_commands()},
          {"Items", item_commands()},
          {"The database", both(report_commands(), database_commands())},
          {"Plugins", plugin_commands()}};
}

void print_overview(const std::vector<Section>& sections) {
  print(
      "Footpath learns from access logs or events what a person should see next.\n\n"
      "Usage: footpath COMMAND DB [ARGUMENTS] [--json]\n\n"
      "  footpath import site.db access.log.gz\n"
      "  footpath recommend site.db --session /docs/install\n"
      "  footpath maintain site.db\n");
  for (const Section& section : sections) {
    print(fmt::format("\n{}:\n", section.title));
    for (const Command& command : section.commands) {
      print_line(fmt::format("  {:15}{}", command.name, command.summary));
    }
  }
  print(
      "\n`footpath COMMAND --help` gives a command's options and examples.\n"
      "Exit status: 0 done, 1 failed, 2 wrong usage.\n");
}

// Removes the command's name from `words`. A name of two words wins over its first word.
Command take_command(const std::vector<Section>& sections, std::vector<std::string>& words) {
  for (const int length : {2, 1}) {
    if (std::ssize(words) < length) continue;
    const std::string name = length == 2 ? words[0] + " " + words[1] : words[0];
    for (const Section& section : sections) {
      const auto command = std::ranges::find(section.commands, name, &Command::name);
      if (command == section.commands.end()) continue;
      words.erase(words.begin(), words.begin() + length);
      return *command;
    }
  }
  std::vector<std::string> names{"--help", "--version"};
  for (const Section& section : sections) {
    for (const Command& command : section.commands) names.push_back(command.name);
  }
  throw UsageError(
      fmt::format("unknown command \"{}\"{}", words.front(), did_you_mean(words.front(), names)));
}

void run_command(const Command& command, const std::vector<std::string>& words) {
  Flags flags = command.flags == nullptr ? Flags() : command.flags();
  flags.push_back(
      {"--json", "", "Print the result as JSON", Flag::Kind::boolean, "", "General options"});
  for (Flag& flag : engine_flags()) {
    const bool applies = command.operands.starts_with("DB") || flag.name == "--plugin-path";
    if (applies) flags.push_back(std::move(flag));
  }
  if (const auto arguments = parse(command, flags, words)) command.run(*arguments);
}

int run(std::vector<std::string> words) {
  std::string help = "footpath --help";
  try {
    if (words.size() > 1 && (words[0] == "help" || words[0] == "--json")) {
      words.emplace_back(words[0] == "help" ? "--help" : "--json");
      words.erase(words.begin());
    }
    if (words.empty()) throw UsageError("no command was given");
    if (words[0] == "--version") {
      print_line(fmt::format("footpath {}", footpath_version()));
    } else if (words[0] == "help" || words[0] == "--help" || words[0] == "-h") {
      print_overview(all_sections());
    } else {
      const Command command = take_command(all_sections(), words);
      help = fmt::format("footpath {} --help", command.name);
      run_command(command, words);
    }
    flush_output();
    return 0;
  } catch (const UsageError& error) {
    tell(fmt::format("footpath: {}", error.what()));
    tell(fmt::format("See `{}`.", help));
    return exit_wrong_usage;
  } catch (const std::exception& error) {
    tell(fmt::format("footpath: {}", error.what()));
    return exit_failed;
  }
}

}  // namespace
}  // namespace cli

int main(int count, char** words) {
  cli::survive_file_size_limit();
  return cli::run({words + 1, words + count});
}
