// A server's format string, taken apart into text and the values between.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/formats/row.hpp"

namespace footpath::ingest {

// Apache can log a time in pieces, with strftime's letters.
enum class TimePiece : std::uint8_t {
  year,
  month,
  day,
  hour,
  minute,
  second,
  fraction,
  half,
  zone,
  none
};

struct LayoutValue {
  Field field = Field::none;
  TimePiece piece = TimePiece::none;
  std::size_t min_size = 0;  // it holds no separator before this; alone, its size
  bool is_one_cookie = false;
  bool is_protocol = false;
  bool holds_query = false;  // as %U%q and $uri$is_args$args do
  std::string followed_by;
};

struct LogLayout {
  std::string start;
  std::vector<LayoutValue> values;
  Escapes escapes = Escapes::backslash;
  bool is_nginx = false;
  bool empty_is_dash = false;  // even $args, in the middle of a URL
};

// Takes the string alone, or the whole directive as it stands in the server's configuration.
// `cookie` is the name of the one that is wanted. Throws if a log of that format cannot be read.
LogLayout parse_log_layout(std::string_view format, std::string_view cookie);

}  // namespace footpath::ingest
