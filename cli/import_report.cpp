#include "import_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "results.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

void print_skipped(const Json& skipped, std::string_view noun) {
  static const std::map<std::string, std::string> meanings{
      {"asset", "images, scripts and the like"},
      {"method", "not a GET"},
      {"status", "not answered with 2xx or 304"},
      {"filtered", "outside the hosts or paths to keep"},
      {"no_item", "such as a login or a page view"},
      {"merged", "a variant, which is part of its product"},
      {"erased", "by users who were erased since"},
      {"same_path", "another file is served there"}};
  std::vector<std::pair<std::uint64_t, std::string>> reasons;
  std::uint64_t total = 0;
  for (const auto& [reason, count] : skipped.items()) {
    if (count == 0) continue;
    reasons.emplace_back(count.get<std::uint64_t>(), reason);
    total += reasons.back().first;
  }
  if (total == 0) return;
  std::ranges::sort(reasons, std::greater());
  std::vector<Row> rows;
  rows.reserve(reasons.size());
  for (auto& [count, reason] : reasons) {
    if (meanings.contains(reason)) reason += fmt::format(" ({})", meanings.at(reason));
    std::ranges::replace(reason, '_', ' ');
    rows.push_back({with_commas(count), reason});
  }
  print_line(fmt::format("Skipped {}:", counted(total, noun)));
  print_table(rows, 2);
}

// One line for each cause in each file, up to a handful.
void print_malformed(const Json& files) {
  constexpr std::size_t most_shown = 5;
  std::vector<std::string> notes;
  for (const Json& file : files) {
    const Json& causes = file.at("malformed_causes");
    for (auto cause = causes.begin(); cause != causes.end(); ++cause) {
      if (std::find(causes.begin(), cause, *cause) != cause) continue;
      std::vector<std::string> numbers;
      for (std::size_t i = 0; i < causes.size(); ++i) {
        if (causes[i] == *cause) numbers.push_back(file.at("malformed_lines").at(i).dump());
      }
      notes.push_back(fmt::format("  {}, line{} {}: {}", brief(file.at("path")),
                                  numbers.size() > 1 ? "s" : "", joined(numbers, ", "),
                                  brief(*cause)));
    }
  }
  if (!notes.empty()) print_line("The first malformed lines:");
  notes.resize(std::min(notes.size(), most_shown));
  for (const std::string& note : notes) print_line(note);
}

// Such as " in 3 files (Combined, W3C)".
std::string origin_of(const Json& files) {
  std::vector<std::string> formats;
  for (const Json& file : files) {
    std::string format = file.at("format");
    if (file.value("untimed", false)) format += " without times";
    if (!format.empty() && std::ranges::count(formats, format) == 0) formats.push_back(format);
  }
  return fmt::format("{} ({})", files.size() > 1 ? " in " + counted(files.size(), "file") : "",
                     joined(formats, ", "));
}

void print_section(const std::string& heading, const std::vector<Row>& rows) {
  if (rows.empty()) return;
  print_line(heading);
  print_table(rows, 2);
}

// Once for each layout.
void print_columns(const Json& files) {
  constexpr std::size_t most_layouts = 5;
  std::set<std::string> shown;
  for (const Json& file : files) {
    const Json columns = file.value("columns", Json::object());
    const Json unread = file.value("passed_over", Json::array());
    if (shown.size() == most_layouts || !shown.insert(columns.dump() + unread.dump()).second)
      continue;
    std::vector<Row> rows;
    for (const auto& [field, column] : columns.items())
      rows.push_back({brief(column), "->", field});
    print_section(
        files.size() > 1 ? fmt::format("Columns of {}:", brief(file.at("path"))) : "Columns:",
        rows);
    if (!unread.empty()) print_line("Columns passed over: " + joined(unread, ", "));
  }
}

void print_types(const Json& types) {
  if (types.empty()) return;
  std::vector<Row> rows{{"type", "events", "weight"}};
  for (const Json& type : types) {
    rows.push_back({type.at("type"), with_commas(type.at("events")), brief(type.at("weight"))});
    if (type.at("known") == false) rows.back().emplace_back("unknown");
  }
  print_section("Types of event:", rows);
}

void print_sample(const Json& sample) {
  constexpr std::array fields{"time",   "user",      "session",  "item",  "type",
                              "weight", "rating",    "quantity", "title", "category",
                              "hidden", "published", "expires",  "text"};
  if (sample.empty()) return;
  std::vector<Row> rows(sample.size() + 1);
  for (const char* field : fields) {
    if (std::ranges::none_of(sample, [&](const Json& row) { return row.contains(field); }))
      continue;
    rows[0].emplace_back(field);
    for (std::size_t at = 0; at < sample.size(); ++at) {
      std::string& cell = rows[at + 1].emplace_back(brief(sample[at].value(field, Json(""))));
      if (field == std::string_view("text")) std::ranges::replace(cell, '\n', ' ');
    }
  }
  print_section("The first rows, as they were understood:", rows);
}

void print_part(const std::string& kind, const Json& report, const char* verb) {
  if (kind == "pages") {
    print_line(fmt::format("{} {}.", verb, counted(report.at("items"), "page")));
    print_sample(report.at("sample"));
    print_skipped(report.at("skipped"), "file");
    if (report.at("withdrawn") != 0) {
      print_line(fmt::format("Of the drafts, {} had been imported before, and will not be served.",
                             with_commas(report.at("withdrawn"))));
    }
    return;
  }
  const std::uint64_t lines = report.at("lines");
  const auto known = report.value("already_imported", std::uint64_t{0});
  if (lines == 0) {
    print_line("Nothing is new.");
  } else {
    print_line(fmt::format("{} {} from {}{}.", verb,
                           counted(report.at(kind), kind.substr(0, kind.size() - 1)),
                           counted(lines, "line"), origin_of(report.at("files"))));
  }
  if (known > 0) print_line(fmt::format("Passed over {} imported before.", counted(known, "line")));
  if (lines == 0)
    print_line("To read a file with other options, first undo its import: see `footpath imports`.");
  if (const auto vectors = report.find("vectors"); vectors != report.end()) {
    print_line(fmt::format("{} {} of {}.", verb, counted(vectors->at("items"), "vector"),
                           counted(vectors->at("size"), "number")));
  }
  print_columns(report.at("files"));
  const Json attributes = report.value("attributes", Json::object());
  std::vector<Row> rows;
  for (const auto& [name, type] : attributes.items()) rows.push_back({name, brief(type)});
  print_section("Attributes:", rows);
  print_types(report.value("types", Json()));
  print_sample(report.at("sample"));
  print_skipped(report.at("skipped"), "line");
  print_malformed(report.at("files"));
  if (report.contains("expired")) {
    print_line(fmt::format("Dropped {} older than retention_days.",
                           counted(report.at("expired"), "event")));
  }
}

}  // namespace

void print_import(const std::string& kind, const Json& report) {
  const Json& id = report.at("import");
  const char* verb = id.is_null() ? "Would import" : "Imported";
  print_part(kind, report, verb);
  const Json others = report.value("also", Json::object());
  for (const auto& [other, part] : others.items()) print_part(other, part, verb);
  print_line(id.is_null() ? "This was a dry run, so nothing is stored."
                          : fmt::format("This is import {}.", id.dump()));
}

}  // namespace cli
