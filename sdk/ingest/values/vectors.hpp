// A vector as JSON, Python, NumPy, PyTorch, R and PostgreSQL write it into a cell.
#pragma once

#include <string>
#include <string_view>

namespace footpath::ingest {

// As store::pack_vector() gives it, and so empty for an empty cell or list. Errors name the item.
std::string parse_vector(std::string_view cell, std::string_view item);

}  // namespace footpath::ingest
