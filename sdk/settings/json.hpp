// JSON at the engine's edges. The full library is slow to compile, so headers include only this.
// Output that is written for each hit or event uses fp::Json instead, which builds no tree.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace footpath {

using Json = nlohmann::json;

// Throws an Error that begins with `what` if the text is not JSON, or is nested too deep.
Json parse_json(std::string_view text, std::string_view what);

// Bytes that are not UTF-8, as a file's name may hold, become U+FFFD.
std::string to_text(const Json& value);

// A stored list of text: a JSON array, or nothing at all if the list is empty.
std::vector<std::string> parse_strings(std::string_view json);
std::string strings_to_text(std::span<const std::string> strings);

}  // namespace footpath
