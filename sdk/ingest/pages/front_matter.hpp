// The YAML, TOML or JSON at the top of a Markdown page.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace footpath::ingest {

// The top-level keys in lower case, and their values as text. A list, a table or null gives an
// empty value or none. A repeated key has its values in the page's order.
using FrontMatter = std::multimap<std::string, std::string>;

// Takes it off the front of the page. Throws an Error with Code::bad_input if it cannot be read,
// and with Code::limit if it is too large or too deep.
FrontMatter take_front_matter(std::string_view& markdown);

// These throw likewise, and name the line of an error.
std::optional<FrontMatter> read_yaml(std::string_view yaml);  // nothing unless it is a mapping
std::optional<FrontMatter> read_toml(std::string_view source);

}  // namespace footpath::ingest
