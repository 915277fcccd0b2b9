#include "ingest/formats/row.hpp"

#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

// Apache's and nginx's escapes, with those that nginx adds under escape=json.
[[gnu::noinline]] void append_without_backslashes(std::string& out, std::string_view text) {
  constexpr std::string_view letters = "\"\\/bfnrtv";
  constexpr std::string_view meanings = "\"\\/\b\f\n\r\t\v";
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view code = text[at] == '\\' ? text.substr(at + 1) : std::string_view();
    const std::size_t digits = code.starts_with("u00") ? 3 : 1;
    if ((code.starts_with('x') || digits == 3) && hex_byte(code, digits) >= 0) {
      out += static_cast<char>(hex_byte(code, digits));
      at += digits + 2;
    } else if (!code.empty() && letters.find(code[0]) != npos) {
      out += meanings[letters.find(code[0])];
      ++at;
    } else {
      out += text[at];
    }
  }
}

// Whether a time has no date of its own: 10:30, 10.30.00, 1030, 10 AM, or a fraction of a day.
bool lacks_date(std::string_view time) {
  constexpr std::size_t shortest_date = std::string_view("20240305").size();
  return time.find(':') <= 2 || time.size() < shortest_date || time.starts_with("0.") ||
         time.starts_with("0,") || (time.size() == shortest_date && time[2] == '.');
}

}  // namespace

[[gnu::noinline]] std::string_view Row::with_date(std::string_view time,
                                                  std::string& buffer) const {
  std::string_view date = trimmed((*this)[Field::date]);
  if (time.empty()) return date;
  if (!lacks_date(time)) return time;
  // Databases and data frames write a date as its midnight.
  constexpr std::string_view midnight = " 00:00:00";
  if (date.ends_with(midnight)) date.remove_suffix(midnight.size());
  return buffer.assign(date).append(" ").append(time);
}

std::string_view unescaped(std::string_view text, Escapes escapes, std::string& buffer) {
  constexpr std::string_view signs = " \\+%";
  if (escapes == Escapes::none || text.find(signs[static_cast<std::size_t>(escapes)]) == npos) {
    return text;
  }
  buffer.clear();
  if (escapes == Escapes::backslash) {
    append_without_backslashes(buffer, text);
  } else if (escapes == Escapes::percent) {
    append_percent_decoded(buffer, text);
  } else {
    std::ranges::replace(buffer.assign(text), '+', ' ');
  }
  return buffer;
}

std::size_t closing_quote(std::string_view line, std::size_t at) {
  for (std::size_t quote = line.find('"', at); quote != npos; quote = line.find('"', quote + 1)) {
    std::size_t start = quote;
    while (start > at && line[start - 1] == '\\') --start;
    if ((quote - start) % 2 == 0) return quote;
  }
  return npos;
}

}  // namespace footpath::ingest
