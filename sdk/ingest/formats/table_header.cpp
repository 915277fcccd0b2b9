// Finds a table by its header, which may stand below a title.
#include <functional>
#include <map>
#include <span>

#include "ingest/formats/table_search.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

bool fields_suffice(const std::vector<Field>& fields, const Vocabulary& vocabulary) {
  Row row;
  for (const Field field : fields) row.set(field, "");
  return vocabulary.suffices(row);
}

// The field of each column, or none at all if these cells are not the header that is looked for.
using HeaderReader = std::function<std::vector<Field>(std::span<const std::string_view>)>;

HeaderReader header_of_fields(const Vocabulary& vocabulary) {
  return [&vocabulary](std::span<const std::string_view> cells) {
    std::vector<Field> fields = vocabulary.bind(cells);
    if (!fields_suffice(fields, vocabulary)) fields.clear();
    return fields;
  };
}

// Every such column is kept: CloudWatch has both @message and @log, which is the log's name.
HeaderReader header_of_lines(const Vocabulary& vocabulary) {
  return [&vocabulary](std::span<const std::string_view> cells) {
    std::vector<Field> fields;
    std::string plain;
    for (std::size_t column = 0; column < cells.size(); ++column) {
      plain.clear();
      append_plain_name(plain, cells[column]);
      if (vocabulary.find(plain).field != Field::log) continue;
      fields.resize(cells.size(), Field::none);
      fields[column] = Field::list;
    }
    return fields;
  };
}

// `line` lies within `start`.
std::optional<Table> table_under(std::string_view line, std::string_view start,
                                 std::string_view delimiter, const HeaderReader& read_header) {
  CellSplitter splitter;
  if (!splitter.split(line, {delimiter, true})) return std::nullopt;
  const auto& header = splitter.cells();
  std::vector<Field> fields = read_header(header);
  if (fields.empty()) return std::nullopt;
  const std::size_t end = start.find('\n', static_cast<std::size_t>(line.data() - start.data()));
  return Table{dialect_of(line, delimiter),
               std::move(fields),
               {header.begin(), header.end()},
               end == npos ? start.size() : end + 1};
}

std::optional<Table> headed_table(std::string_view start, const HeaderReader& read_header) {
  std::optional<Table> single_column;
  for (const std::string_view line : first_records(start, {})) {
    // Of the delimiters under which the line is a header, the one that gives the most cells.
    std::optional<Table> best;
    for (const std::string_view delimiter : table_delimiters) {
      auto table = table_under(line, start, delimiter, read_header);
      if (table && (!best || table->fields.size() > best->fields.size())) best = std::move(table);
    }
    if (!best) continue;
    // A lone "Item" may be a title above the real header.
    if (std::ranges::count_if(best->header, std::not_fn(is_blank_cell)) != 1) return best;
    if (!single_column) single_column = std::move(best);
  }
  return single_column;
}

// Columns may be chosen by number although they have names. The others then go by their names.
Table with_any_header(const Table& numbered, std::string_view start, const Vocabulary& vocabulary) {
  const Vocabulary usual(vocabulary.content());
  for (const std::string_view line : first_records(start, {})) {
    auto table = table_under(line, start, numbered.dialect.delimiter,
                             [&](auto cells) { return vocabulary.bind(cells); });
    if (!table || table->fields.size() < numbered.fields.size()) continue;
    const std::vector<std::string_view> cells(table->header.begin(), table->header.end());
    const std::vector<Field> named = usual.bind(cells);
    bool names_its_field = false;
    bool is_title = false;
    for (std::size_t i = 0; i < numbered.fields.size(); ++i) {
      if (numbered.fields[i] == Field::none) continue;
      table->fields[i] = numbered.fields[i];
      names_its_field |= named[i] == numbered.fields[i] && named[i] != Field::list;
      is_title |= is_blank_cell(cells[i]);
    }
    const bool heads_numbers = std::ranges::none_of(line, is_digit) &&
                               holds_only_numbers(start.substr(table->body), "+,;\t|:TZ");
    if (!is_title) return names_its_field || heads_numbers ? *table : numbered;
  }
  return numbered;
}

std::size_t named_fields(const Table& table) {
  return table.fields.size() -
         static_cast<std::size_t>(std::ranges::count(table.fields, Field::none));
}

// A word that names no field may be half of a name such as "Created At", or part of a title. So
// unless spaces are asked for, such a header needs rows of numbers below it.
std::optional<Table> aligned_table(std::string_view start, const Vocabulary& vocabulary,
                                   bool is_asked_for) {
  std::optional<Table> best;
  for (const std::string_view line : first_records(start, {})) {
    auto table = table_under(line, start, " ", header_of_fields(vocabulary));
    if (table && (!best || named_fields(*table) > named_fields(*best))) best = std::move(table);
  }
  if (!best || is_asked_for || named_fields(*best) == best->fields.size()) return best;
  return holds_only_numbers(start.substr(best->body)) ? best : std::nullopt;
}

}  // namespace

std::string_view delimiter_named(std::string_view separator) {
  static const std::map<std::string_view, std::string_view> delimiters{
      {"auto", ""}, {"comma", ","},   {"semicolon", ";"}, {"tab", "\t"},
      {"bar", "|"}, {"colons", "::"}, {"spaces", " "}};
  return delimiters.at(separator);
}

std::vector<std::string_view> first_records(std::string_view start, const Dialect& dialect) {
  constexpr int records_searched = 100;
  constexpr std::size_t longest_header = 64 << 10;
  std::vector<std::string_view> records;
  for (int i = 0; i < records_searched && !start.empty(); ++i) {
    const std::string_view record = take_record(start, dialect);
    const std::string_view text = trimmed(record);
    // What follows a line of JSON is more JSON, whatever words it holds.
    if (text.starts_with('{') && trimmed(text.substr(1)).starts_with('"')) break;
    if (!text.empty() && record.size() <= longest_header) records.push_back(record);
  }
  return records;
}

Dialect dialect_of(std::string_view first_row, std::string_view delimiter) {
  const std::string mark(delimiter);
  return {delimiter, delimiter == " " || first_row.find(mark + ' ') != npos ||
                         first_row.find(' ' + mark) != npos};
}

bool holds_only_numbers(std::string_view text, const std::string& also) {
  const auto rows = first_records(text, {});
  return !rows.empty() && std::ranges::all_of(rows, [&](std::string_view row) {
    return row.find_first_not_of("0123456789.- " + also) == npos;
  });
}

bool is_aligned_header(std::string_view line, const Vocabulary& vocabulary) {
  return table_under(line, line, " ", header_of_fields(vocabulary)).has_value();
}

std::optional<Table> find_table(std::string_view start, const Vocabulary& vocabulary,
                                std::string_view given) {
  if (const auto& fields = vocabulary.numbered(); !fields.empty()) {
    if (!fields_suffice(fields, vocabulary)) return std::nullopt;
    auto table = find_headerless_table(start, fields, given);
    return table ? with_any_header(*table, start, vocabulary) : table;
  }
  auto table = headed_table(start, header_of_fields(vocabulary));
  // Logs have formats of their own for spaces, and in a list they are usually part of the text.
  if (table || (given != " " && vocabulary.content() != Content::events)) return table;
  return aligned_table(start, vocabulary, given == " ");
}

std::optional<Table> find_table_of_lines(std::string_view start, const Vocabulary& vocabulary) {
  auto table = headed_table(start, header_of_lines(vocabulary));
  // One word above lines without quotes is a title.
  if (!table || (table->fields.size() == 1 && !start.substr(table->body).starts_with('"')))
    return std::nullopt;
  return table;
}

}  // namespace footpath::ingest
