#include "ingest/report.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>
#include <numeric>

#include "error/error.hpp"
#include "error/limits.hpp"
#include "settings/json.hpp"

namespace footpath::ingest {
namespace {

constexpr std::size_t problems_listed = 5;
constexpr std::array skip_names{"malformed", "method",  "status", "asset", "robot",
                                "filtered",  "no_item", "merged", "erased"};
constexpr std::size_t skips_of_logs = 6;  // always listed for events; the rest only if they occur

bool is_empty_file(const FileReport& file) {
  return file.tally.data_lines() == 0 && file.already_imported == 0;
}

Json counts_json(const Tally& tally, std::uint64_t already_imported, std::string_view kept_name) {
  const bool events = kept_name == "events";
  Json counts{{"lines", tally.data_lines()}, {kept_name, tally.kept}};
  for (std::size_t i = 0; i < skip_names.size(); ++i) {
    if (i >= (events ? skips_of_logs : 1) && tally.skipped.at(i) == 0) continue;
    counts["skipped"][skip_names.at(i)] = tally.skipped.at(i);
  }
  if (events) counts["already_imported"] = already_imported;
  return counts;
}

std::string warning_of_times_ahead(const FileReport& file) {
  const std::chrono::year_month_day furthest(std::chrono::sys_days(
      floor<std::chrono::days>(std::chrono::milliseconds(file.tally.furthest))));
  return fmt::format(
      "{}: {} dated more than a day ahead of the clock, as late as the year {}; such events are "
      "kept, and count as the oldest until their time comes",
      file.name,
      file.tally.ahead == 1 ? "1 event is" : fmt::format("{} events are", file.tally.ahead),
      static_cast<int>(furthest.year()));
}

}  // namespace

void Tally::reject(std::uint64_t line, const char* cause) {
  skip(Skip::malformed);
  if (problems.size() < problems_listed) problems.push_back({line, cause});
}

void Tally::count_private_address(std::string_view address, std::uint64_t views) {
  constexpr std::size_t most_counted = 16;
  for (auto& [known, count] : private_addresses) {
    if (known != address) continue;
    count += views;
    return;
  }
  if (private_addresses.size() < most_counted) private_addresses.emplace_back(address, views);
}

void Tally::append(const Tally& next) {
  for (const auto& [address, views] : next.private_addresses) count_private_address(address, views);
  for (const Problem& problem : next.problems) {
    if (problems.size() < problems_listed)
      problems.push_back({newlines + problem.line, problem.cause});
  }
  if (next.grown_line != 0) grown_line = newlines + next.grown_line;
  if (spanning_line == 0 && next.spanning_line != 0) spanning_line = newlines + next.spanning_line;
  not_utf8 += next.not_utf8;
  newlines += next.newlines;
  kept += next.kept;
  ahead += next.ahead;
  furthest = std::max(furthest, next.furthest);
  hostless += next.hostless;
  for (std::size_t i = 0; i < skipped.size(); ++i) skipped.at(i) += next.skipped.at(i);
}

std::uint64_t Tally::data_lines() const {
  return std::accumulate(skipped.begin(), skipped.end(), kept);
}

void FileReport::warn(std::string_view text) {
  if (!text.empty()) warnings.push_back(fmt::format("{}: {}", name, text));
}

void require_readable(const FileReport& file, std::string_view cure) {
  const Tally& tally = file.tally;
  if (tally.malformed() == 0 || tally.malformed() < tally.data_lines() || file.already_imported > 0)
    return;
  throw Error(Code::bad_input,
              fmt::format("{}: no line could be read as {}; line {}: {}{}", file.name, file.format,
                          tally.problems[0].line, tally.problems[0].cause, cure));
}

Json import_report(const std::vector<FileReport>& files, const char* kept_name) {
  // An empty file among others is usual, since logrotate leaves one.
  if (std::ranges::all_of(files, is_empty_file)) {
    throw Error(Code::bad_input,
                fmt::format("{}: no line could be read; it is empty, or only a header",
                            files.empty() ? "the input" : files[0].name));
  }
  Tally total;
  std::uint64_t already_imported = 0;
  Json listed = Json::array();
  Json warnings = Json::array();
  decltype(FileReport::attributes) attributes;
  for (const FileReport& file : files) {
    total.append(file.tally);
    already_imported += file.already_imported;
    Json entry = counts_json(file.tally, file.already_imported, kept_name);
    entry["path"] = file.name;
    entry["format"] = file.format;
    entry["columns"] = file.columns;
    entry["passed_over"] = file.passed_over;
    entry["malformed_lines"] = entry["malformed_causes"] = Json::array();
    for (const Tally::Problem& problem : file.tally.problems) {
      entry["malformed_lines"].push_back(problem.line);
      entry["malformed_causes"].push_back(problem.cause);
    }
    if (file.untimed) entry["untimed"] = true;
    listed.push_back(std::move(entry));
    for (const auto& [name, types] : file.attributes)
      attributes[name].insert(types.begin(), types.end());
    if (is_empty_file(file)) warnings.push_back(file.name + " is empty");
    if (file.tally.ahead > 0) warnings.push_back(warning_of_times_ahead(file));
    for (const std::string& warning : file.warnings) warnings.push_back(warning);
  }
  Json report = counts_json(total, already_imported, kept_name);
  if (std::string_view(kept_name) == "items") report["attributes"] = Json::object();
  for (const auto& [name, types] : attributes)
    report["attributes"][name] = fmt::format("{}", fmt::join(types, " or "));
  report["files"] = std::move(listed);
  report["warnings"] = std::move(warnings);
  return report;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t shown_bytes = 80;
  std::string shown;
  std::size_t at = 0;
  while (at < std::min(text.size(), shown_bytes)) {
    const std::size_t start = at;
    const std::int32_t character = next_character(text, at);
    const bool printable = character >= 0x20 && (character < 0x7F || character >= 0xA0);
    shown += printable                                ? text.substr(start, at - start)
             : character == '\t' || character == '\r' ? " "
                                                      : "?";
  }
  return fmt::format("\"{}{}\"", shown, at < text.size() ? "..." : "");
}

}  // namespace footpath::ingest
