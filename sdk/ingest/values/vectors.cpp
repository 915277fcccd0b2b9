#include "ingest/values/vectors.hpp"

#include <fmt/core.h>

#include <vector>

#include "error/error.hpp"
#include "ingest/report.hpp"
#include "ingest/values/numbers.hpp"
#include "store/vectors.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

// What is inside [...], {...}, (...) and calls: array([...], dtype=float32), np.float32(0.5).
std::string_view without_brackets(std::string_view text) {
  for (int depth = 0; depth < 4; ++depth) {
    text = trimmed(text);
    if (text.empty() || is_digit(text.back())) break;
    const auto is_in_name = [](char c) { return is_alphanumeric(c) || c == '.'; };
    const std::size_t call = std::ranges::find_if_not(text, is_in_name) - text.begin();
    // A list of calls also begins with a name and ends with a parenthesis.
    const bool is_whole = call == 0 || (is_letter(text[0]) && text.find(')') == text.size() - 1);
    if (is_whole && text.ends_with(')') && text.substr(call).starts_with('(')) {
      text = text.substr(call + 1, text.size() - call - 2);
      const std::size_t end = text.rfind(']');
      if (text.starts_with('[') && end != npos) text = text.substr(0, end + 1);
    } else if (const std::size_t kind = std::string_view("[{\"'").find(text[0]);
               kind != npos && text.size() > 1 && text.back() == "]}\"'"[kind] &&
               (kind < 2 || text.find(text[0], 1) == text.size() - 1)) {
      text = text.substr(1, text.size() - 2);
    } else {
      break;
    }
  }
  return trimmed(text);
}

// NaN and infinity are numbers here, so that they are refused as what they are.
std::optional<float> vector_element(std::string_view word) {
  if (const auto plain = plain_number(word)) return static_cast<float>(*plain);
  std::string text(without_brackets(word));
  std::ranges::replace(text, ',', '.');
  const char* end = text.data() + text.size();
  double number = 0;
  const auto read = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, number);
  if (read.ec == std::errc() && read.ptr == end) return static_cast<float>(number);
  if (!text.empty() && is_missing(text)) return NAN;
  return std::nullopt;
}

[[noreturn]] void refuse_vector(std::string_view item, std::string_view list,
                                std::string_view word) {
  const std::string why =
      list.find("...") == npos
          ? fmt::format(
                "is not a list of numbers, as it has {} (--item-columns vector= leaves it out)",
                excerpt(word))
          : "was cut short with \"...\", as NumPy prints a long array; write it with tolist()";
  throw Error(Code::bad_input, fmt::format("the vector of the item {} {}", excerpt(item), why));
}

}  // namespace

std::string parse_vector(std::string_view cell, std::string_view item) {
  if (is_missing(trimmed(cell))) return "";
  const std::string_view list = without_brackets(cell);
  // Between semicolons, a comma is a decimal mark.
  std::string_view separators = " \t\r\n";
  for (const std::string_view mark : {",", "|", ";"}) {
    if (list.find(mark) != npos) separators = mark;
  }
  std::vector<float> numbers;
  for (std::string_view rest = list; !rest.empty() && numbers.size() <= store::max_vector_size;) {
    const std::size_t end =
        separators.size() == 1 ? rest.find(separators[0]) : rest.find_first_of(separators);
    const std::string_view word = rest.substr(0, end);
    rest = trimmed(rest.substr(std::min(word.size() + 1, rest.size())));
    const std::optional<float> number = vector_element(word);
    if (!number) refuse_vector(item, list, trimmed(word));
    numbers.push_back(*number);
  }
  return store::pack_vector(numbers, item);
}

}  // namespace footpath::ingest
