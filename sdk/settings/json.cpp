#include "settings/json.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "error/error.hpp"
#include "error/limits.hpp"
#include "footpath/json_writer.hpp"

namespace footpath {
namespace {

// The parser has no limit of its own, and copying or printing a deep value overflows the stack.
bool nests_too_deep(std::string_view text) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      quoted = !quoted;
    } else if (quoted) {
      if (c == '\\') ++at;
    } else if (c == '[' || c == '{') {
      if (++depth > max_json_depth) return true;
    } else if (c == ']' || c == '}') {
      --depth;
    }
  }
  return false;
}

}  // namespace

Json parse_json(std::string_view text, std::string_view what) {
  if (nests_too_deep(text)) {
    throw Error(Code::limit, fmt::format("{} is nested more than {} deep", what, max_json_depth));
  }
  try {
    return Json::parse(text);
  } catch (const Json::exception& failure) {
    // The library's message starts with its own code, and ends with the raw input.
    std::string_view reason = failure.what();
    reason = reason.substr(reason.find(']') + 2, 200);
    reason = reason.substr(0, reason.find("; last read"));
    throw Error(Code::invalid_argument, fmt::format("{} is not valid JSON: {}", what, reason));
  }
}

std::string to_text(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::vector<std::string> parse_strings(std::string_view json) {
  if (json.empty()) return {};
  const Json array = Json::parse(json, nullptr, false);
  if (!array.is_array() || !std::ranges::all_of(array, &Json::is_string)) {
    throw Error(Code::damaged, "a stored list is damaged; restore the database from a backup");
  }
  return array;
}

std::string strings_to_text(std::span<const std::string> strings) {
  if (strings.empty()) return "";
  fp::Json list;
  list.begin_array();
  for (const std::string& text : strings) list.value(text);
  return list.end_array().take();
}

}  // namespace footpath
