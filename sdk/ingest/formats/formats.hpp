// The formats that the importer reads. Each has a file in this folder, and a line in formats.cpp.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/detection/vocabulary.hpp"
#include "ingest/formats/csv.hpp"
#include "ingest/formats/row.hpp"

namespace footpath::ingest {

using MakeParser = std::function<std::unique_ptr<LineParser>()>;

// One way to read a file.
struct Format {
  std::string name;  // empty if each line has a format of its own
  std::shared_ptr<const Vocabulary> vocabulary;
  MakeParser make_parser;
  Dialect dialect;
  std::size_t body = 0;        // a title and a header come before this
  std::string_view directive;  // a line that begins with this says how to read those that follow
  const char* why_malformed = "it does not have the file's format";
  bool has_line_formats = false;  // its lines may be in any of those that are listed
};

// The beginning of a file, and what to look for in it.
struct FileStart {
  std::string_view text;
  std::shared_ptr<const Vocabulary> vocabulary;
  std::string_view delimiter;  // to take where the file leaves it open
};

// Adds each way in which one of the listed file formats might read the file.
void add_candidates(std::vector<Format>& formats, const FileStart& start);

// By the first of the listed line formats that reads the line.
Parsed parse_log_line(std::string_view line, Row& row);

// Adds to the row what follows the size in a Common log's line. False if a quote never closes.
bool read_trailing_fields(std::string_view rest, Row& row);

// Adds the ways to read a log's lines with `make_inner`: bare, in the wrappers of syslog, Docker or
// Kubernetes, or in a column of a table. Without it, each is in JSON or in a listed line format.
void add_wrapped_lines(std::vector<Format>& formats, const FileStart& start,
                       const std::string& name, const MakeParser& make_inner);

// One object a line. A nested key goes by its whole path.
std::unique_ptr<LineParser> json_parser(std::shared_ptr<const Vocabulary> vocabulary);

// Whether log_format holds more than the name of a format that is recognized anyway.
inline bool is_format_string(std::string_view format) {
  return !format.empty() && format != "common" && format != "combined" &&
         format != "vhost_combined";
}

// An Apache LogFormat or an nginx log_format. Throws if it cannot describe an access log.
std::unique_ptr<LineParser> format_string_parser(std::string_view format, std::string_view cookie);

// CSV, TSV and the like.
struct Table {
  Dialect dialect;
  std::vector<Field> fields;
  std::vector<std::string> header;  // empty if it has none
  std::size_t body = 0;             // where the rows begin
  bool has_extras = false;          // attributes go into Row::extras
};

std::unique_ptr<LineParser> table_parser(Table table);

}  // namespace footpath::ingest
