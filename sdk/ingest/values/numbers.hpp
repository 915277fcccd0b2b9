// Numbers and truth values as programs and spreadsheets spell them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "text/ascii.hpp"

namespace footpath::ingest {

enum class DecimalMark : char { unknown, none, point = '.', comma = ',' };

// Unknown unless the number shows it, as 1,5 and 1.234.567 do and 1,234 does not.
DecimalMark decimal_mark_of(std::string_view text);

// Takes a decimal point or comma, and separators of thousands. `usual` settles 1.234 and 1,234; if
// it is unknown, the first is a fraction and the second is not read. The result is finite.
std::optional<double> parse_number(std::string_view text, DecimalMark usual = DecimalMark::unknown);

// The same, and also a negative number as accounts write it: (5) or 5-.
std::optional<double> parse_amount(std::string_view text, DecimalMark usual);

// A number, and the currency's sign or ISO code before or after it, if it has one.
struct Price {
  std::string number;
  std::string_view currency;
};

Price split_currency(std::string_view text);

// Three digits, which a data frame may have followed with ".0".
constexpr std::optional<int> parse_status(std::string_view text) {
  if (text.size() == 5 && text.ends_with(".0")) text.remove_suffix(2);
  if (text.size() != 3 || !all_digits(text)) return std::nullopt;
  return (text[0] - '0') * 100 + (text[1] - '0') * 10 + (text[2] - '0');
}

// 0 if it is unknown, and the largest value if it is too large.
std::uint32_t parse_size(std::string_view text);

std::optional<bool> parse_flag(std::string_view text);

// An empty cell, or what is written in place of one: -, NA, NULL.
bool is_missing(std::string_view text);

}  // namespace footpath::ingest
