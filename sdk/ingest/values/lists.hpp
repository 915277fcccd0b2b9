// Lists of text as JSON and data frames spell them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace footpath::ingest {

// Reads ["a", "b"] or ['a', 'b']. A whole number in it stands for its digits.
std::optional<std::vector<std::string>> list_in_cell(std::string_view cell);

// Such a list, or else the cell's parts, trimmed and without empty ones. The first of `separators`
// that the cell holds parts it, except that \, is a comma.
std::vector<std::string> split_cell(std::string_view cell, std::string_view separators);

}  // namespace footpath::ingest
