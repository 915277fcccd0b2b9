#include "ingest/values/column_types.hpp"

#include <fmt/core.h>

#include <array>

#include "footpath/json_writer.hpp"
#include "ingest/report.hpp"
#include "ingest/values/lists.hpp"
#include "settings/json.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

std::optional<bool> truth_in_cell(std::string_view text) {
  if (same_letters(text, "true") || same_letters(text, "yes")) return true;
  if (same_letters(text, "false") || same_letters(text, "no")) return false;
  return std::nullopt;
}

std::optional<double> number_in_cell(std::string_view text, DecimalMark mark) {
  constexpr std::size_t longest = 64;
  if (text.size() > longest) return std::nullopt;
  const std::string number = split_currency(text).number;
  // Programs write 1.2E3 or 12E+3, but 12E3 is a code.
  if (number.find_first_of("eE") != npos && number.find_first_of(".,+-") == npos)
    return std::nullopt;
  return parse_number(number, mark == DecimalMark::unknown ? DecimalMark::point : mark);
}

// As a number it would lose a leading zero, a telephone number's plus, or its last digits.
bool is_digit_code(std::string_view text) {
  constexpr std::size_t exact_digits = 15;
  constexpr std::size_t shortest_telephone = 8;
  if (text.starts_with('+')) return text.size() >= shortest_telephone && all_digits(text.substr(1));
  return all_digits(text) && (text.size() > exact_digits || (text.size() > 1 && text[0] == '0'));
}

ValueType type_of_cell(std::string_view text) {
  if (truth_in_cell(text)) return ValueType::boolean;
  if (list_in_cell(text)) return ValueType::list;
  return number_in_cell(text, DecimalMark::unknown) ? ValueType::number : ValueType::text;
}

// Whether these stand in for missing values, as "call us" does among prices. They are few, or are
// all the same words. Sizes such as 38, 40, S and M are neither, nor are the codes 10, 12 and 10A.
bool are_strays(std::span<const Cell* const> others, std::size_t usual, bool has_fractions) {
  constexpr std::size_t few = 10;
  const std::string& first = others.front()->text;
  const auto is_first = [&](const Cell* cell) { return same_letters(cell->text, first); };
  const bool is_code = !has_fractions && std::ranges::any_of(first, is_digit);
  return others.size() * few <= usual || (!is_code && std::ranges::all_of(others, is_first));
}

void observe_prices(std::span<const Cell> cells, ColumnType& column) {
  std::string_view currency;
  for (const Cell& cell : cells) {
    if (!number_in_cell(cell.text, DecimalMark::unknown)) continue;
    const Price price = split_currency(cell.text);
    if (column.mark == DecimalMark::unknown) column.mark = decimal_mark_of(price.number);
    if (currency.empty()) currency = price.currency;
    if (price.currency.empty() || price.currency == currency || !column.doubts.empty()) continue;
    column.doubts.push_back(
        fmt::format("has prices in {} and, on line {}, in {}; none is converted", currency,
                    cell.line, price.currency));
  }
}

// Of a column of numbers or booleans, the cells that are neither empty nor of its type.
std::vector<const Cell*> unreadable_cells(std::span<const Cell> cells, ValueType type) {
  std::vector<const Cell*> others;
  for (const Cell& cell : cells) {
    const bool is_read = type == ValueType::boolean
                             ? parse_flag(cell.text).has_value()
                             : number_in_cell(cell.text, DecimalMark::unknown).has_value();
    if (!is_read && !cell.text.empty()) others.push_back(&cell);
  }
  return others;
}

// The column as numbers or booleans, which `usual` items have. Else as text.
ColumnType try_type(std::span<const Cell> cells, ValueType type,
                    std::span<const Cell* const> others, std::size_t usual) {
  ColumnType column{type};
  if (type == ValueType::number) observe_prices(cells, column);
  if (type == ValueType::number && column.mark == DecimalMark::unknown &&
      std::ranges::any_of(cells, is_digit_code, &Cell::text)) {
    return {};
  }
  if (others.empty()) return column;
  const std::string example =
      fmt::format("{} on line {}", excerpt(others[0]->text), others[0]->line);
  if (!are_strays(others, usual, column.mark != DecimalMark::unknown)) {
    return {.doubts = {fmt::format("is text, since not all its values are {}s: see {}",
                                   name_of(type), example)}};
  }
  column.doubts.push_back(
      fmt::format("holds {}s, so {}{} is no value", name_of(type), example,
                  others.size() > 1 ? fmt::format(", like {} more,", others.size() - 1) : ""));
  return column;
}

}  // namespace

std::string_view name_of(ValueType type) {
  constexpr std::array<std::string_view, 4> names{"number", "boolean", "list", "text"};
  return names.at(static_cast<std::size_t>(type));
}

ColumnType infer_type(std::span<const Cell> cells) {
  std::array<std::size_t, 4> counts{};
  for (const Cell& cell : cells) {
    if (!cell.text.empty()) ++counts.at(static_cast<std::size_t>(type_of_cell(cell.text)));
  }
  const auto* usual = std::ranges::max_element(counts);
  const auto type = static_cast<ValueType>(usual - counts.data());
  if (type == ValueType::text || type == ValueType::list) return {type};
  return try_type(cells, type, unreadable_cells(cells, type), *usual);
}

ColumnType infer_type(std::span<const Cell> cells, KnownColumn known) {
  if (known.type == ValueType::list) return {ValueType::list};
  if (known.type == ValueType::text) {
    // Lists hold text too.
    return {infer_type(cells).type == ValueType::list ? ValueType::list : ValueType::text};
  }
  const std::vector<const Cell*> others = unreadable_cells(cells, known.type);
  const auto values =
      std::ranges::count_if(cells, [](const Cell& cell) { return !cell.text.empty(); });
  const std::size_t usual = std::max(known.items, static_cast<std::size_t>(values)) - others.size();
  ColumnType column = try_type(cells, known.type, others, usual);
  if (column.type == known.type) return column;
  column = infer_type(cells);
  column.doubts.push_back(
      fmt::format("now has the type {}, though items are stored with the type {}",
                  name_of(column.type), name_of(known.type)));
  return column;
}

std::string doubt_about_mark(std::span<const Cell> cells, std::string_view delimiter) {
  for (const Cell& cell : cells) {
    // Semicolons part the cells where a point parts thousands.
    if (delimiter != ";" && cell.text.find(',') == npos) continue;
    const auto number = number_in_cell(cell.text, DecimalMark::point);
    if (number == number_in_cell(cell.text, DecimalMark::comma)) continue;
    return fmt::format("has {} on line {}, which is read as {}; no number shows the decimal mark",
                       excerpt(cell.text), cell.line, number.value_or(0));
  }
  return "";
}

std::string cell_as_json(const std::string& text, ValueType type, DecimalMark mark) {
  if (text.empty()) return "null";
  if (type == ValueType::text) return fp::Json().value(text).take();
  if (type == ValueType::list) {
    const auto list = list_in_cell(text).value_or(std::vector{text});
    return list.empty() ? "[]" : strings_to_text(list);
  }
  if (type == ValueType::boolean) {
    const auto truth = parse_flag(text);
    return truth ? fp::Json().value(*truth).take() : "null";
  }
  const auto number = number_in_cell(text, mark);
  return number ? fmt::format("{}", *number) : "null";
}

}  // namespace footpath::ingest
