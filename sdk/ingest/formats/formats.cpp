// The lists of formats. They are macros so that one line both declares a function and lists it.
#include "ingest/formats/formats.hpp"

// Logs whose every line stands alone, as in load_balancer.cpp. The first to read a line has it.
#define FOOTPATH_LINE_FORMATS(FORMAT) \
  FORMAT(parse_common)                \
  FORMAT(parse_load_balancer)

// Formats of whole files, as in w3c.cpp. Of two that read as many lines, the earlier wins.
#define FOOTPATH_FILE_FORMATS(FORMAT) \
  FORMAT(add_table)                   \
  FORMAT(add_json_lines)              \
  FORMAT(add_w3c)                     \
  FORMAT(add_log_lines)

namespace footpath::ingest {

#define FOOTPATH_DECLARE_LINE_FORMAT(name) Parsed name(std::string_view line, Row& row);
#define FOOTPATH_DECLARE_FILE_FORMAT(name) \
  void name(std::vector<Format>& formats, const FileStart& start);
#define FOOTPATH_LIST_FORMAT(name) name,

FOOTPATH_LINE_FORMATS(FOOTPATH_DECLARE_LINE_FORMAT)
FOOTPATH_FILE_FORMATS(FOOTPATH_DECLARE_FILE_FORMAT)

Parsed parse_log_line(std::string_view line, Row& row) {
  for (const auto parse : {FOOTPATH_LINE_FORMATS(FOOTPATH_LIST_FORMAT)}) {
    if (parse(line, row) == Parsed::row) return Parsed::row;
  }
  return Parsed::malformed;
}

void add_candidates(std::vector<Format>& formats, const FileStart& start) {
  for (const auto add : {FOOTPATH_FILE_FORMATS(FOOTPATH_LIST_FORMAT)}) add(formats, start);
}

}  // namespace footpath::ingest
