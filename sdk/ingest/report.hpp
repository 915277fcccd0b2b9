// What an import read, and what it skipped and why.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "platform/clock.hpp"
#include "settings/json.hpp"

namespace footpath::ingest {

enum class Skip : std::uint8_t {
  malformed,
  method,
  status,
  asset,
  robot,
  filtered,
  no_item,
  merged,
  erased
};

// How many rows the report shows as they were understood.
inline constexpr std::size_t rows_shown = 3;

// Counts for a run of lines.
struct Tally {
  struct Problem {
    std::uint64_t line;  // from 1, in this run
    const char* cause;
  };

  // `time` is the event's, or 0 if it has none.
  void keep(std::int64_t time) {
    ++kept;
    if (time <= horizon) return;
    ++ahead;
    furthest = std::max(furthest, time);
  }
  void skip(Skip reason) { ++skipped[static_cast<std::size_t>(reason)]; }
  void reject(std::uint64_t line, const char* cause);
  void count_private_address(std::string_view address, std::uint64_t views = 1);
  void append(const Tally& next);

  [[nodiscard]] std::uint64_t malformed() const { return skipped[0]; }
  [[nodiscard]] std::uint64_t data_lines() const;  // not blank, a header, or imported before

  std::uint64_t newlines = 0;
  std::uint64_t kept = 0;
  std::array<std::uint64_t, 9> skipped{};
  std::uint64_t hostless = 0;       // lines that only_hosts could not judge
  std::uint64_t not_utf8 = 0;       // rows that lacked nothing else
  std::uint64_t grown_line = 0;     // one that was imported before it had its end, or 0
  std::uint64_t spanning_line = 0;  // the first with a line break in an id, or 0
  std::vector<Problem> problems;    // the first few
  // The views from each of the first few that stood for a visitor.
  std::vector<std::pair<std::string, std::uint64_t>> private_addresses;
  std::int64_t horizon = clock_horizon();
  std::uint64_t ahead = 0;    // kept events whose time is past the horizon
  std::int64_t furthest = 0;  // the latest of those times
};

struct FileReport {
  void warn(std::string_view text);  // unless it is empty

  std::string name;
  std::string format;
  Tally tally;
  std::uint64_t already_imported = 0;
  bool untimed = false;
  std::vector<std::string> warnings;
  std::map<std::string, std::set<std::string_view>> attributes;  // the types of each one's values
  std::map<std::string, std::string> columns;                    // by field
  std::vector<std::string> passed_over;
};

// Throws if the file has data, but not one line of it could be read. `cure` ends the message.
void require_readable(const FileReport& file, std::string_view cure = {});

// The report as JSON, in which what was kept goes by `kept_name`. Throws if every file was empty.
Json import_report(const std::vector<FileReport>& files, const char* kept_name);

// The beginning of a user's text in quotes, fit for a message.
std::string excerpt(std::string_view text);

}  // namespace footpath::ingest
