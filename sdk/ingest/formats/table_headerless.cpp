// Finds the delimiter of a table whose columns were chosen by number.
#include <map>

#include "ingest/formats/table_search.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

// What one delimiter makes of the first records.
struct Parting {
  Table table;
  std::size_t rows = 0;  // that have the cells needed
  std::string ids;       // of those rows, run together

  [[nodiscard]] std::string_view delimiter() const { return table.dialect.delimiter; }
  [[nodiscard]] bool has_in_its_ids(const Parting& other) const {
    return &other != this && ids.find(other.delimiter()) != npos;
  }
};

Parting parting_by(std::string_view delimiter, std::string_view start,
                   const std::vector<Field>& fields) {
  const Dialect dialect{delimiter, true};
  Parting parting{{dialect, fields}};
  std::map<std::size_t, std::size_t> rows_by_width;
  CellSplitter splitter;
  for (const std::string_view record : first_records(start, dialect)) {
    if (!splitter.split(record, dialect)) continue;
    const auto& cells = splitter.cells();
    if (cells.size() < std::max<std::size_t>(fields.size(), 2)) continue;
    if (parting.rows++ == 0) parting.table.dialect = dialect_of(record, delimiter);
    ++rows_by_width[cells.size()];
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (fields[i] == Field::user || fields[i] == Field::session || fields[i] == Field::item)
        (parting.ids += cells[i]) += '\n';
    }
  }
  if (dialect.is_aligned() && parting.rows > 0) {
    const auto usual =
        std::ranges::max_element(rows_by_width, {}, [](const auto& width) { return width.second; });
    parting.table.fields.resize(usual->first, Field::none);
  }
  return parting;
}

// Those that part nearly as many rows as the best.
std::vector<Parting> likely_partings(std::string_view start, const std::vector<Field>& fields) {
  std::vector<Parting> partings;
  std::size_t most = 1;
  for (const std::string_view delimiter : table_delimiters) {
    // In a list of ids alone, :: is part of the ids, unless it follows a number.
    if (delimiter == "::" && fields.size() == 1 && !all_digits(start.substr(0, start.find("::"))))
      continue;
    most = std::max(most, partings.emplace_back(parting_by(delimiter, start, fields)).rows);
  }
  std::erase_if(partings, [&](const Parting& parting) { return parting.rows * 10 < most * 9; });
  return partings;
}

// Titles are ids too, so a space in an id is not enough. But :: is also found in IPv6 addresses.
bool spaces_rival(const Parting& parting, const Parting& spaces) {
  if (!parting.has_in_its_ids(spaces) || spaces.rows < parting.rows) return false;
  return spaces.rows > parting.rows || !spaces.has_in_its_ids(parting) ||
         parting.delimiter() == "::";
}

}  // namespace

std::optional<Table> find_headerless_table(std::string_view start, const std::vector<Field>& fields,
                                           std::string_view given) {
  if (!given.empty()) {
    if (Parting parting = parting_by(given, start, fields); parting.rows > 0) return parting.table;
  }
  const std::vector<Parting> likely = likely_partings(start, fields);
  if (likely.empty() && fields.size() == 1) return Table{{table_delimiters[0]}, fields};
  const Parting spaces = parting_by(" ", start, fields);
  if (spaces.rows > 0 && holds_only_numbers(start)) return spaces.table;

  // Cells seldom hold a tab. Any other delimiter is the wrong one if it leaves a rival in the ids.
  std::vector<const Parting*> clean;
  for (const Parting& parting : likely) {
    if (parting.delimiter() == "\t") return parting.table;
    const auto is_in_ids = [&](const Parting& other) { return parting.has_in_its_ids(other); };
    // A quote that is left in an id shows a quoted cell that was cut open.
    const bool cuts_quotes = parting.ids.find('"') != npos;
    const bool may_be_spaces = fields.size() > 1 && spaces_rival(parting, spaces);
    if (!cuts_quotes && !may_be_spaces && std::ranges::none_of(likely, is_in_ids))
      clean.push_back(&parting);
  }
  return clean.size() == 1 ? std::optional(clean[0]->table) : std::nullopt;
}

}  // namespace footpath::ingest
