#include "ingest/columns_read.hpp"

#include <map>

#include "ingest/events/event_rows.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

struct NamedValue {
  std::string name;
  std::string value;
  Field field;
};

// Of two keys for one field, the row holds the value of the better.
bool was_taken(const NamedValue& one, const Row& row) {
  if (one.field == Field::value) return has_rated_value(row);
  return one.field == Field::list ||
         (one.field != Field::none && row.has(one.field) && row[one.field] == one.value);
}

}  // namespace

std::vector<SeenColumn> first_columns(const Source& source, const Format& format) {
  constexpr std::size_t most_unread = 1100;
  constexpr std::size_t longest_name = 256;
  constexpr int most_lines = 2000;
  const bool are_alike =
      !format.dialect.delimiter.empty() || format.vocabulary->content() == Content::log;
  std::vector<SeenColumn> columns;
  std::map<std::string, std::size_t> places;
  std::vector<NamedValue> values;
  Row row;
  row.on_value = [&](std::string_view name, std::string_view value, Field field) {
    values.push_back(
        {std::string(trimmed(name).substr(0, longest_name)), std::string(value), field});
  };
  const auto parser = format.make_parser();
  std::string_view rest = source.start().substr(format.body);
  // The rows of a table or a log are alike. Those of an analytics export differ by their type.
  const auto rows_wanted = [&] {
    if (format.vocabulary->layout().has_other_events || row.has(Field::value)) return most_lines;
    return are_alike ? 20 : 200;
  };
  for (int line = 0, rows = 0; line < most_lines && rows < rows_wanted() && !rest.empty(); ++line) {
    const std::string_view record = take_record(rest, format.dialect);
    values.clear();
    if (record.size() > format.dialect.max_record_bytes ||
        parser->parse(record, row) != Parsed::row)
      continue;
    if (format.vocabulary->suffices(row)) ++rows;
    if (row.line_format != nullptr) continue;
    for (const NamedValue& one : values) {
      if (one.field == Field::none && columns.size() >= most_unread) continue;
      const auto [place, is_new] = places.try_emplace(one.name, columns.size());
      if (is_new) columns.push_back({one.name});
      SeenColumn& column = columns[place->second];
      if (column.example.empty()) column.example = one.value.substr(0, longest_name);
      if (was_taken(one, row)) column.field = one.field;
    }
  }
  return columns;
}

void note_columns(FileReport& report, const Source& source, const Format& format,
                  const std::function<bool(std::string_view)>& is_kept) {
  constexpr std::size_t most_listed = 50;
  const auto fields = names_for(format.vocabulary->content());
  std::map<Field, std::size_t> listed;
  for (const SeenColumn& column : first_columns(source, format)) {
    if (column.field == Field::none && (column.name.empty() || (is_kept && is_kept(column.name))))
      continue;
    if (++listed[column.field] > most_listed) continue;
    if (column.field == Field::none) report.passed_over.push_back(column.name);
    const auto field = std::ranges::find(fields, column.field, &FieldNames::field);
    if (field == fields.end() || field->key.empty()) continue;
    std::string& names = report.columns[std::string(field->key)];
    names.append(names.empty() ? "" : ", ").append(column.name);
  }
}

}  // namespace footpath::ingest
