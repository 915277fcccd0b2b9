#include "store/attributes.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "error/error.hpp"
#include "error/limits.hpp"

namespace footpath::store {
namespace {

[[noreturn]] void refuse_stored_attributes() {
  throw Error(Code::damaged,
              "an item's attributes are damaged; restore the database from a backup");
}

bool is_attribute_text(const Json& value) {
  return value.is_string() && is_text(value.get_ref<const std::string&>());
}

// Leaves the value in its stored form.
void check_attribute(const std::string& name, Json& value) {
  if (name.empty()) throw Error(Code::invalid_argument, "an attribute's name is empty");
  check_text(name, "an attribute's name", max_attribute_name_bytes);
  if (value.is_null() || value.is_number() || value.is_boolean() || is_attribute_text(value))
    return;
  const auto is_element = [](const Json& one) { return list_element(one).has_value(); };
  if (value.is_array() && std::ranges::all_of(value, is_element)) {
    for (Json& one : value) one = list_element(one).value_or("");
    return;
  }
  throw Error(
      Code::invalid_argument,
      fmt::format("the attribute \"{}\" must be a number, a boolean, text or a list of text, "
                  "not {}",
                  name, excerpt_of(value)));
}

AttributeValue attribute_value(simdjson::dom::element stored) {
  if (stored.is_bool()) return stored.get_bool().value();
  if (stored.is_number()) return stored.get_double().value();
  if (stored.is_string()) return std::string(stored.get_string().value());
  const simdjson::dom::array elements = stored.get_array();
  std::vector<std::string> list;
  list.reserve(elements.size());
  for (const simdjson::dom::element one : elements) list.emplace_back(one.get_string().value());
  return list;
}

}  // namespace

std::string changed_attributes(std::string_view stored, std::string_view change,
                               std::string_view item) try {
  const auto check_size = [](std::size_t size, std::size_t most, const char* unit) {
    if (size <= most) return;
    throw Error(Code::limit, fmt::format("it has {} {}; the limit is {}", size, unit, most));
  };
  // Room for every character to be escaped.
  check_size(change.size(), 6 * max_attributes_bytes, "bytes of JSON in its attributes");
  Json changes = parse_json(change, "\"attributes\"");
  if (!changes.is_object()) {
    throw Error(Code::invalid_argument,
                fmt::format("its attributes must be a JSON object, not {}", excerpt_of(changes)));
  }
  for (auto& [name, value] : changes.get_ref<Json::object_t&>()) check_attribute(name, value);
  Json all = stored.empty() ? Json::object() : Json::parse(stored, nullptr, false);
  if (!all.is_object()) refuse_stored_attributes();
  all.merge_patch(changes);
  check_size(all.size(), max_attributes, "attributes");
  std::string text = all.empty() ? "" : to_text(all);
  check_size(text.size(), max_attributes_bytes, "bytes of attributes");
  return text;
} catch (const Error& error) {
  throw Error(error.code(), fmt::format("the item \"{}\": {}", item, error.what()));
}

std::optional<std::string> list_element(const Json& value) {
  if (value.is_number_integer()) return value.dump();
  if (value.is_number()) return fmt::format("{}", value.get<double>());
  return is_attribute_text(value) ? std::optional(value.get<std::string>()) : std::nullopt;
}

std::vector<std::string> attribute_names(std::string_view change) {
  std::vector<std::string> names;
  simdjson::dom::parser parser;
  simdjson::dom::object object;
  if (parser.parse(change.data(), change.size()).get(object) != simdjson::SUCCESS) return names;
  for (const auto field : object) names.emplace_back(field.key);
  return names;
}

// Opening a database reads every item's, so this is the faster parser.
Attributes parse_attributes(std::string_view stored) try {
  if (stored.empty()) return {};
  constexpr std::size_t depth = 4;
  simdjson::dom::parser parser;
  if (parser.allocate(stored.size(), depth) != simdjson::SUCCESS) throw std::bad_alloc();
  const simdjson::dom::object object = parser.parse(stored.data(), stored.size()).get_object();
  Attributes attributes;
  attributes.reserve(object.size());
  for (const auto [name, value] : object) attributes.emplace_back(name, attribute_value(value));
  return attributes;
} catch (const simdjson::simdjson_error&) {
  refuse_stored_attributes();
}

std::string excerpt_of(const Json& value) { return shortened(to_text(value)); }

std::string shortened(std::string_view text) {
  constexpr std::size_t most_characters = 120;
  if (text.size() <= most_characters) return std::string(text);
  std::size_t end = 0;
  for (std::size_t count = 0; count < most_characters && end < text.size(); ++count) {
    next_character(text, end);
  }
  return std::string(text.substr(0, end)) + (end < text.size() ? "…" : "");
}

}  // namespace footpath::store
