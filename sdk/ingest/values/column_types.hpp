// Gives a table's column one type, from all of its cells.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/values/numbers.hpp"

namespace footpath::ingest {

enum class ValueType : std::uint8_t { number, boolean, list, text };

std::string_view name_of(ValueType type);

struct Cell {
  std::uint64_t line = 0;
  std::string text;  // trimmed; empty for no value
};

struct ColumnType {
  ValueType type = ValueType::text;
  DecimalMark mark = DecimalMark::unknown;  // unless one of its numbers shows it
  // What its reader should be told, to follow the column's name.
  std::vector<std::string> doubts;
};

// The type that most items have under a name, and how many they are.
struct KnownColumn {
  ValueType type = ValueType::text;
  std::size_t items = 0;
};

ColumnType infer_type(std::span<const Cell> cells);
// Keeps the known type if the cells can be read so, since they may be only a few of the items'.
ColumnType infer_type(std::span<const Cell> cells, KnownColumn known);

// A doubt about numbers such as 1,234 when nothing shows the decimal mark, or "".
std::string doubt_about_mark(std::span<const Cell> cells, std::string_view delimiter);

// The cell as JSON: null if it is empty, or is not of the type.
std::string cell_as_json(const std::string& text, ValueType type, DecimalMark mark);

}  // namespace footpath::ingest
