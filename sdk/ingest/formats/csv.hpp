// The syntax of delimited text: where a record ends, and its cells.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "error/limits.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {

struct Dialect {
  std::string_view delimiter;  // none for a format in which every line is a record
  bool padded = false;         // spaces around cells are not part of them
  std::size_t max_record_bytes = max_line_bytes;

  // Any run of spaces parts two cells, so a cell that is empty leaves no trace.
  [[nodiscard]] bool is_aligned() const { return padded && delimiter == " "; }
};

// The place of the \n that ends the first record, or npos if the text does not reach it. A quote
// that never closes spoils only its own line, which cannot be told until the text is `complete`.
std::size_t record_end(std::string_view text, const Dialect& dialect, bool complete);

// Takes the first record off complete text, without its line ending.
std::string_view take_record(std::string_view& text, const Dialect& dialect);

constexpr bool is_blank_cell(std::string_view cell) { return trimmed(cell).empty(); }

class CellSplitter {
 public:
  // False if a quote never closes. The cells last until the next call.
  bool split(std::string_view record, const Dialect& dialect);
  [[nodiscard]] const std::vector<std::string_view>& cells() const { return cells_; }

 private:
  std::string_view unquoted(std::string_view inside);

  std::vector<std::string_view> cells_;
  std::string unquoted_;
};

}  // namespace footpath::ingest
