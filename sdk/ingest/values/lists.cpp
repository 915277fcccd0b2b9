#include "ingest/values/lists.hpp"

#include <nlohmann/json.hpp>

#include "error/limits.hpp"
#include "settings/json.hpp"
#include "store/attributes.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

std::string with_double_quotes(std::string_view list) {
  std::string json;
  char quote = '\0';
  for (std::size_t at = 0; at < list.size(); ++at) {
    const char c = list[at];
    if (c == '\\' && at + 1 < list.size()) {
      if (list[++at] != '\'') json += c;
      json += list[at];
    } else if (quote == '\0' ? c == '"' || c == '\'' : c == quote) {
      quote = quote == '\0' ? c : '\0';
      json += '"';
    } else {
      if (c == '"') json += '\\';
      json += c;
    }
  }
  return json;
}

}  // namespace

std::optional<std::vector<std::string>> list_in_cell(std::string_view cell) {
  if (!cell.starts_with('[') || cell.size() > max_line_bytes) return std::nullopt;
  const Json list = Json::parse(with_double_quotes(cell), nullptr, false);
  if (!list.is_array()) return std::nullopt;
  std::vector<std::string> texts;
  for (const Json& element : list) {
    auto text = store::list_element(element);
    if (!text) return std::nullopt;
    texts.push_back(std::move(*text));
  }
  return texts;
}

std::vector<std::string> split_cell(std::string_view cell, std::string_view separators) {
  auto parts = list_in_cell(trimmed(cell));
  if (!parts) {
    const std::size_t held = separators.find_first_of(cell);
    parts.emplace(1);
    for (const char c : cell) {
      if (held == npos || c != separators[held]) {
        parts->back() += c;
      } else if (c == ',' && parts->back().ends_with('\\')) {
        parts->back().back() = c;
      } else {
        parts->emplace_back();
      }
    }
  }
  for (std::string& part : *parts) part = std::string(trimmed(part));
  std::erase(*parts, "");
  return *parts;
}

}  // namespace footpath::ingest
