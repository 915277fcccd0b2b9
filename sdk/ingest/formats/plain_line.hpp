// A short cut for the form that nearly all lines of a Common or Combined log have:
//   client - - [05/Mar/2024:10:00:00 +0000] "GET /path?query HTTP/1.1" 200 512 ...
// It declines a line with anything in it that needs a closer look.
#pragma once

#include <string_view>

#include "ingest/formats/row.hpp"

namespace footpath::ingest {

// So many bytes after the line must be readable, and the first of them must be its \r or \n.
inline constexpr std::size_t plain_line_padding = 64;

struct PlainRequest {
  std::string_view path;  // with no escape, space or semicolon
  int status = 0;
};

// If true, the row is what the general parsers would make of the line.
bool read_plain_line(std::string_view line, Row& row, PlainRequest& request);

}  // namespace footpath::ingest
