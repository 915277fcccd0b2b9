// Finds a table among a file's first lines: its delimiter, and what its columns hold.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "ingest/formats/formats.hpp"

namespace footpath::ingest {

// Spaces are not among them: they are found in titles, ids and times too.
inline constexpr std::array<std::string_view, 5> table_delimiters{",", ";", "\t", "|", "::"};

// The delimiter that a value of the option "separator" names; empty for "auto".
std::string_view delimiter_named(std::string_view separator);

// By a header that names the fields needed, or by the columns' numbers. `given` is the delimiter to
// take where the file leaves it open.
std::optional<Table> find_table(std::string_view start, const Vocabulary& vocabulary,
                                std::string_view given);

// By a header that names a column of a log's lines. Each such column is given Field::list.
std::optional<Table> find_table_of_lines(std::string_view start, const Vocabulary& vocabulary);

// Nothing if no delimiter gives these fields, or if it is not clear which one is meant.
std::optional<Table> find_headerless_table(std::string_view start, const std::vector<Field>& fields,
                                           std::string_view given);

// Whether the line names the fields needed, if spaces part its cells.
bool is_aligned_header(std::string_view line, const Vocabulary& vocabulary);

// The first records that are not blank, and are short enough to be a header.
std::vector<std::string_view> first_records(std::string_view start, const Dialect& dialect);

// Ids are kept exactly, unless the first row shows that the file puts spaces around its cells.
Dialect dialect_of(std::string_view first_row, std::string_view delimiter);

// Whether the first rows do. No cell can then hold a space, so spaces must be what parts them.
bool holds_only_numbers(std::string_view text, const std::string& also = "");

}  // namespace footpath::ingest
