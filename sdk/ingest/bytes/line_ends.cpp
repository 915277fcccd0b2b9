#include "ingest/bytes/line_ends.hpp"

#include <utility>

#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

bool is_spread_json(std::string_view start) {
  start = trimmed(start);
  const bool in_array = start.starts_with('[');
  if (in_array) start = trimmed(start.substr(1));
  if (!start.starts_with('{') || !trimmed(start.substr(1)).starts_with('"')) return false;
  return in_array || start[1] == '\n' || start[1] == '\r';
}

}  // namespace

LineEnds::LineEnds(std::string_view start) {
  const std::size_t line_end = std::min(start.find('\r'), start.find('\n'));
  const std::size_t next = start.find_first_not_of('\r', line_end);
  if (next != npos && start[next] != '\n') style_ = Style::bare_returns;
  if (is_spread_json(start)) style_ = Style::json_objects;
}

void LineEnds::mend(std::span<char> text) {
  if (style_ == Style::bare_returns) std::ranges::replace(text, '\r', '\n');
  if (style_ != Style::json_objects) return;
  for (char& c : text) mend_json(c);
}

// Each object gets a line of its own, and the array's punctuation becomes spaces.
void LineEnds::mend_json(char& c) {
  const bool line_break = c == '\n' || c == '\r';
  if (in_string_) {
    if (line_break) {  // no string holds one, so the object was cut short
      depth_ = 0;
      in_string_ = escaped_ = false;
    } else if (!std::exchange(escaped_, false)) {
      escaped_ = c == '\\';
      in_string_ = c != '"';
    }
    return;
  }
  const bool follows_object = std::exchange(object_ended_, false);
  if (c == '{') {
    ++depth_;
  } else if (depth_ == 0) {
    if (is_space(c) || c == '[' || c == ',' || c == ']') c = follows_object ? '\n' : ' ';
  } else if (c == '}') {
    object_ended_ = --depth_ == 0;
  } else {
    in_string_ = c == '"';
    if (line_break) c = ' ';
  }
}

}  // namespace footpath::ingest
