// What syslog, Docker, Compose, Kubernetes, grep and log services put around a server's own lines.
#include <fmt/core.h>

#include "ingest/formats/table_search.hpp"
#include "ingest/values/calendar.hpp"
#include "text/ascii.hpp"
#include "urls/url.hpp"

namespace footpath::ingest {
namespace {

bool starts_with_iso_time(std::string_view line) {
  return line.size() > 19 && line[10] == 'T' && line[4] == '-' && line[13] == ':';
}

std::string_view take_word(std::string_view& rest) {
  const std::string_view word = take_until(rest, ' ');
  while (rest.starts_with(' ')) rest.remove_prefix(1);
  return word;
}

// RFC 5424: 1 time host program process id [data]... message
std::string_view after_structured_header(std::string_view rest) {
  for (int field = 0; field < 6; ++field) take_word(rest);
  if (rest.starts_with("- ")) return rest.substr(2);
  const std::size_t end = rest.find("] ");
  return end == npos ? rest : rest.substr(end + 2);
}

// After a wrapper's time: "host nginx[7]: ", "nginx: ", "stdout F " or nothing.
std::string_view after_tag(std::string_view message) {
  std::string_view rest = message;
  if (rest.starts_with("stdout F ") || rest.starts_with("stderr F ")) return rest.substr(9);
  for (int field = 0; field < 2; ++field) {
    const std::string_view word = take_word(rest);
    if (word.ends_with(':') && !word.ends_with("::")) return rest;
  }
  return message;
}

std::string_view without_colour(std::string_view line) {
  while (line.starts_with("\x1B[")) take_until(line, 'm');
  return line;
}

// grep puts "access.log.1:" or "access.log.1:17:" before the client. "blog.example:80" is no file.
FOOTPATH_PER_LINE std::string_view without_file_name(std::string_view line) {
  const std::string_view word = line.substr(0, line.find(' '));
  const std::size_t colon = word.find(':');
  if (colon == npos || line.starts_with('{')) return line;
  const std::string_view name = word.substr(0, colon);
  std::string_view rest = word.substr(colon + 1);
  if (all_digits(rest) || (name.find("log") == npos && name.find('/') == npos)) return line;
  // The first group of an IPv6 address can look like a line number too.
  const bool numbered = all_digits(take_until(rest, ':')) && rest.find('.') != npos;
  return line.substr(numbered ? word.size() - rest.size() : colon + 1);
}

FOOTPATH_PER_LINE std::string_view without_prefix(std::string_view line) {
  std::string_view rest = line;
  if (rest.starts_with('<')) {
    take_until(rest, '>');
    if (rest.starts_with("1 ")) return after_structured_header(rest);
  }
  if (rest.size() > 15 && rest[3] == ' ' && month_number(rest.substr(0, 3)) != 0) {
    for (int field = 0; field < 3; ++field) take_word(rest);
    return after_tag(rest);
  }
  const bool timed = starts_with_iso_time(rest);
  take_word(rest);
  if (timed) return after_tag(rest);
  if (!rest.starts_with('|')) return without_file_name(line);
  rest = without_colour(rest.substr(1));  // Compose's "web-1  | "
  rest = without_colour(trimmed(rest));
  if (starts_with_iso_time(rest)) take_word(rest);
  return rest;
}

// Unless it is told escape=json, nginx writes bytes as \xC3, which JSON does not know. If it is, it
// lets bytes pass that are not UTF-8.
std::string mended_json(std::string_view line) {
  std::string json;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const int byte = line.substr(at).starts_with("\\x") ? hex_byte(line, at + 2) : -1;
    if (byte < 0) {
      if (line[at] == '\\' && at + 1 < line.size()) json += line[at++];
      json += line[at];
      continue;
    }
    json += byte < 0x80 ? fmt::format("\\u{:04X}", byte) : std::string(1, static_cast<char>(byte));
    at += 3;
  }
  urls::encode_invalid_bytes(json);
  return json;
}

class WrappedLogParser final : public LineParser {
 public:
  WrappedLogParser(const std::shared_ptr<const Vocabulary>& vocabulary,
                   const MakeParser& make_inner)
      : vocabulary_(vocabulary),
        envelope_(json_parser(vocabulary)),
        reads_json_(!make_inner),
        inner_(make_inner ? make_inner() : json_parser(vocabulary)) {}

  Parsed parse(std::string_view line, Row& row) override {
    // A crash can leave a run of zero bytes in a log.
    while (!line.empty() && (line[0] == '\0' || line[0] == ' ')) line.remove_prefix(1);
    line = without_colour(line);
    if (line.starts_with('{')) {
      const Parsed parsed = parse_json(*envelope_, line, row);
      if (parsed == Parsed::row && row.has(Field::log) && !vocabulary_->suffices(row)) {
        line = trimmed(row[Field::log]);
      } else if (reads_json_) {
        return parsed;
      }
    }
    const std::string_view message = without_prefix(line);
    if (message.size() < line.size() && parse_bare(message, row) == Parsed::row) return Parsed::row;
    return parse_bare(line, row);
  }

 private:
  Parsed parse_bare(std::string_view line, Row& row) {
    if (!reads_json_) return inner_->parse(line, row);
    return line.starts_with('{') ? parse_json(*inner_, line, row) : parse_log_line(line, row);
  }

  // The parser keeps a copy of its line.
  static Parsed parse_json(LineParser& parser, std::string_view line, Row& row) {
    const Parsed parsed = parser.parse(line, row);
    return parsed == Parsed::malformed ? parser.parse(mended_json(line), row) : parsed;
  }

  std::shared_ptr<const Vocabulary> vocabulary_;
  std::unique_ptr<LineParser> envelope_;
  bool reads_json_;
  std::unique_ptr<LineParser> inner_;
};

// Reads the line of a log that each of a table's rows holds in one of its columns of Field::list.
class ColumnOfLinesParser final : public LineParser {
 public:
  ColumnOfLinesParser(std::unique_ptr<LineParser> table, std::unique_ptr<LineParser> inner)
      : table_(std::move(table)), inner_(std::move(inner)) {}

  Parsed parse(std::string_view line, Row& row) override {
    if (const Parsed parsed = table_->parse(line, cells_); parsed != Parsed::row) return parsed;
    for (const std::string_view cell : cells_.list) {
      if (inner_->parse(trimmed(cell), row) == Parsed::row) return Parsed::row;
    }
    return Parsed::malformed;
  }

 private:
  Row cells_;
  std::unique_ptr<LineParser> table_;
  std::unique_ptr<LineParser> inner_;
};

}  // namespace

void add_wrapped_lines(std::vector<Format>& formats, const FileStart& start,
                       const std::string& name, const MakeParser& make_inner) {
  const auto make_lines = [names = start.vocabulary, make_inner] {
    return std::make_unique<WrappedLogParser>(names, make_inner);
  };
  formats.push_back({.name = name,
                     .vocabulary = start.vocabulary,
                     .make_parser = make_lines,
                     .has_line_formats = !make_inner});
  const auto table = find_table_of_lines(start.text, *start.vocabulary);
  if (!table) return;
  const auto make_column = [table, make_lines] {
    return std::make_unique<ColumnOfLinesParser>(table_parser(*table), make_lines());
  };
  // The lines say more than the other columns: there "host" is the server, and "path" the file.
  formats.insert(formats.begin(),
                 {.name = name,
                  .vocabulary = start.vocabulary,
                  .make_parser = make_column,
                  .dialect = table->dialect,
                  .body = table->body,
                  .why_malformed = "no line of an access log can be read from it"});
}

void add_log_lines(std::vector<Format>& formats, const FileStart& start) {
  if (start.vocabulary->content() == Content::log) add_wrapped_lines(formats, start, "", nullptr);
}

}  // namespace footpath::ingest
