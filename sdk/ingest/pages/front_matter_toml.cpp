#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "error/error.hpp"
#include "ingest/pages/front_matter.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

// toml++ takes 300 bytes of stack for each part of a dotted key, with no limit of its own.
constexpr std::ptrdiff_t max_dots_in_keys = 1024;

// Never too few: a key is in a table's header, or before an = on its line.
std::ptrdiff_t dots_in_keys(std::string_view source) {
  std::ptrdiff_t dots = 0;
  while (!source.empty()) {
    const std::string_view line = trimmed(take_until(source, '\n'));
    const std::size_t end = line.starts_with('[') ? npos : line.rfind('=') + 1;
    dots += std::ranges::count(line.substr(0, end), '.');
  }
  return dots;
}

}  // namespace

std::optional<FrontMatter> read_toml(std::string_view source) {
  if (dots_in_keys(source) > max_dots_in_keys) {
    throw Error(Code::limit,
                fmt::format("the keys of its front matter have over {} dots", max_dots_in_keys));
  }
  FrontMatter keys;
  try {
    for (const auto& [key, node] : toml::parse(source)) {
      if (!node.is_value()) continue;
      std::ostringstream spelled;
      if (const auto* text = node.as_string()) {
        spelled << text->get();
      } else {
        spelled << toml::toml_formatter(node);
      }
      keys.emplace(lowered(key.str()), spelled.str());
    }
  } catch (const toml::parse_error& error) {
    throw Error(Code::bad_input, fmt::format("its front matter is not TOML at line {}: {}",
                                             error.source().begin.line, error.description()));
  }
  return keys;
}

}  // namespace footpath::ingest
