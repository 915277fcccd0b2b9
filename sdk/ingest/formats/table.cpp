// Delimited text under a header: events, items, users, or a log that was exported as a table.
#include <span>

#include "ingest/formats/table_search.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

// What SQL shells and Markdown draw around a table: rules, fences and "(3 rows)".
bool is_table_frame(std::string_view line) {
  if (line.empty() || is_digit(line[0]) || is_letter(line[0])) return false;
  if (line.starts_with("```")) return true;
  if (line.find_first_not_of("-+=:,;| \t") == npos) return line.find("--") != npos;
  return line[0] == '(' && line.ends_with(')') && all_digits(take_until(line, ' ').substr(1)) &&
         line.starts_with("row");
}

// Between spaces, a comment or SQL*Plus's count can have as many words as a row has cells.
bool is_remark(std::string_view line) {
  return line.starts_with("# ") || line.starts_with("% ") || line.ends_with(" rows selected.");
}

// Exports write ="007" to keep a spreadsheet from taking an id for a number.
std::string_view without_formula(std::string_view cell) {
  if (!cell.starts_with("=\"") || cell.find('"', 2) != cell.size() - 1) return cell;
  return cell.substr(2, cell.size() - 3);
}

class TableParser final : public LineParser {
 public:
  explicit TableParser(Table table) : table_(std::move(table)) {}

  Parsed parse(std::string_view line, Row& row) override {
    if (is_table_frame(line) || (table_.dialect.is_aligned() && is_remark(line)))
      return Parsed::not_data;
    if (!splitter_.split(line, table_.dialect)) return Parsed::malformed;
    const std::span<const std::string_view> cells = splitter_.cells();
    if (std::ranges::all_of(cells, is_blank_cell) ||
        std::ranges::equal(cells, table_.header, {}, trimmed)) {
      return Parsed::not_data;
    }
    const std::size_t count = std::min(cells.size(), table_.fields.size());
    // A delimiter that should have been quoted has moved the cells after it.
    if (!table_.header.empty() && !std::ranges::all_of(cells.subspan(count), is_blank_cell)) {
      return Parsed::malformed;
    }
    if (table_.dialect.is_aligned() && cells.size() != table_.fields.size())
      return Parsed::malformed;
    row.clear();
    row.width = count;
    for (std::size_t i = 0; i < count; ++i) {
      row.set(table_.fields[i], without_formula(cells[i]));
      if (table_.fields[i] == Field::list) row.list.push_back(cells[i]);
    }
    if (!row.on_value && !table_.has_extras) return Parsed::row;
    for (std::size_t i = 0; i < (table_.header.empty() ? cells.size() : count); ++i) {
      const Field field = i < count ? table_.fields[i] : Field::none;
      const std::string_view cell = without_formula(cells[i]);
      if (row.on_value)
        row.on_value(table_.header.empty() ? std::to_string(i + 1) : table_.header[i], cell, field);
      if (table_.has_extras && is_attribute(field)) row.extras.push_back({table_.header[i], cell});
    }
    return Parsed::row;
  }

 private:
  Table table_;
  CellSplitter splitter_;
};

}  // namespace

std::unique_ptr<LineParser> table_parser(Table table) {
  return std::make_unique<TableParser>(std::move(table));
}

void add_table(std::vector<Format>& formats, const FileStart& start) {
  auto table = find_table(start.text, *start.vocabulary, start.delimiter);
  if (!table) return;
  table->dialect.max_record_bytes = start.vocabulary->max_record_bytes();
  table->has_extras = start.vocabulary->content() == Content::items && !table->header.empty();
  const std::string name = table->dialect.delimiter == "\t" ? "TSV" : "CSV";
  formats.push_back(
      {.name = start.vocabulary->content() == Content::log ? name + " log" : name,
       .vocabulary = start.vocabulary,
       .make_parser = [table] { return table_parser(*table); },
       .dialect = table->dialect,
       .body = table->body,
       .why_malformed = table->dialect.is_aligned()
                            ? "it has more or fewer cells than usual; one that is empty or holds a "
                              "space needs quotes"
                            : "it has a quote that never closes, or more cells than the header"});
}

}  // namespace footpath::ingest
