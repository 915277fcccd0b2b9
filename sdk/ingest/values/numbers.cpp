#include "ingest/values/numbers.hpp"

#include <unicode/uchar.h>
#include <unicode/ucurr.h>

#include <initializer_list>
#include <limits>
#include <string>

#include "error/limits.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

bool has_three_digits_at(std::string_view text, std::size_t at) {
  return at + 3 <= text.size() && all_digits(text.substr(at, 3)) &&
         (at + 3 == text.size() || !is_digit(text[at + 3]));
}

// Whether its one mark could part thousands or a fraction.
bool could_group_or_not(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const std::size_t mark = text.find_first_of(".,");
  return mark <= 3 && text.size() == mark + 4 && text[0] != '0' &&
         all_digits(text.substr(0, mark)) && has_three_digits_at(text, mark + 1);
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](auto word) { return same_letters(text, word); });
}

std::string_view without_any_spaces(std::string_view text) {
  for (const std::string_view space : {" ", "\u00A0", "\u202F"}) {
    if (text.starts_with(space)) text.remove_prefix(space.size());
    if (text.ends_with(space)) text.remove_suffix(space.size());
  }
  return text;
}

// A sign, which a country's letters may precede as in R$, or a code with a space to part it from
// the number: PEN12 is a product.
bool is_currency(std::string_view affix) {
  const std::string_view word = without_any_spaces(affix);
  const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
  auto at = static_cast<std::size_t>(std::ranges::find_if_not(word, is_capital) - word.begin());
  if (at == word.size()) {
    return at == 3 && word != affix &&
           ucurr_getNumericCode(std::u16string(word.begin(), word.end()).c_str()) != 0;
  }
  return at <= 2 && u_charType(next_character(word, at)) == U_CURRENCY_SYMBOL && at == word.size();
}

}  // namespace

Price split_currency(std::string_view text) {
  constexpr std::string_view digits = "0123456789";
  const std::size_t sign = text.starts_with('-') ? 1 : 0;
  const std::size_t start = text.find_first_of("0123456789-.", sign);
  const std::size_t end = text.find_last_of(digits) + 1;
  if (start < end && is_currency(text.substr(sign, start - sign))) {
    return {std::string(text.substr(0, sign)).append(text.substr(start)),
            without_any_spaces(text.substr(sign, start - sign))};
  }
  if (end > 0 && is_currency(text.substr(end)))
    return {std::string(text.substr(0, end)), without_any_spaces(text.substr(end))};
  return {std::string(text), {}};
}

DecimalMark decimal_mark_of(std::string_view text) {
  const std::size_t last = text.find_last_of(".,");
  if (last == npos || could_group_or_not(text) || !parse_number(text)) return DecimalMark::unknown;
  const bool repeated = text.find(text[last]) != last;
  return (text[last] == '.') != repeated ? DecimalMark::point : DecimalMark::comma;
}

[[gnu::noinline]] std::optional<double> parse_number(std::string_view text, DecimalMark usual) {
  if (text.starts_with('+')) text.remove_prefix(1);
  if (usual == DecimalMark::unknown || usual == DecimalMark::point) {
    if (const auto plain = plain_number(text)) return plain;
  }
  std::size_t point = text.find_last_of(".,");
  if (could_group_or_not(text)) {
    if (usual == DecimalMark::unknown) return std::nullopt;
    if (text[point] != static_cast<char>(usual)) point = npos;
  } else if (point != npos && text.find(text[point]) != point) {
    point = npos;
  }
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    std::size_t separator = std::string_view(".,' ").find(text[at]) != npos ? 1 : 0;
    if (rest.starts_with("\u00A0")) separator = 2;
    if (rest.starts_with("\u202F") || rest.starts_with("\u2019")) separator = 3;
    if (at == point) {
      plain += '.';
    } else if (rest.starts_with("\u2212")) {
      plain += '-';
      at += 2;
    } else if (separator == 0) {
      plain += text[at];
    } else if (has_three_digits_at(text, at + separator)) {
      at += separator - 1;
    } else {
      return std::nullopt;
    }
  }
  return plain_number(plain);
}

std::optional<double> parse_amount(std::string_view text, DecimalMark usual) {
  const bool is_bracketed = text.starts_with('(') && text.ends_with(')');
  if (!is_bracketed && !text.ends_with('-')) return parse_number(text, usual);
  text.remove_suffix(1);
  return parse_number(std::string("-").append(text.substr(is_bracketed ? 1 : 0)), usual);
}

FOOTPATH_PER_LINE std::uint32_t parse_size(std::string_view text) {
  std::uint32_t size = 0;
  if (text.size() <= 9 && all_digits(text)) {
    for (const char c : text) size = size * 10 + static_cast<std::uint32_t>(c - '0');
  } else if (text.size() > 1) {
    constexpr double largest = std::numeric_limits<std::uint32_t>::max();
    size = static_cast<std::uint32_t>(
        std::clamp(parse_number(trimmed(text), DecimalMark::none).value_or(0), 0.0, largest));
  }
  return size;
}

std::optional<bool> parse_flag(std::string_view text) {
  if (is_one_of(text, {"true", "yes", "y", "t", "x", "on", "1", "1.0"})) return true;
  if (is_one_of(text, {"false", "no", "n", "f", "off", "0", "0.0"})) return false;
  return std::nullopt;
}

bool is_missing(std::string_view text) {
  return text.empty() ||
         is_one_of(text, {"-", "na", "<na>", "n/a", "#n/a", "nan", "null", "none", "\\n"});
}

}  // namespace footpath::ingest
