#include "settings/settings.hpp"

#include <fmt/format.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>
#include <optional>
#include <set>
#include <utility>

#include "error/error.hpp"
#include "error/limits.hpp"
#include "text/ascii.hpp"

namespace footpath {

struct Settings::State {
  std::string noun;
  Json declarations;
  Json values = Json::object();
  Json chosen = Json::object();
};

namespace {

constexpr std::size_t shown_bytes = 80;

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t swapped = diagonal + (c == to[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({swapped, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

// The comma in a pattern's \d{1,3} parts nothing.
std::vector<std::string> comma_separated(std::string_view text) {
  std::vector<std::string> parts;
  bool in_count = false;
  for (std::size_t start = 0, at = 0; at <= text.size(); ++at) {
    const char c = at < text.size() ? text[at] : '\0';
    if (at == text.size() || (c == ',' && !in_count)) {
      const std::string_view part = trimmed(text.substr(start, at - start));
      if (!part.empty()) parts.emplace_back(part);
      start = at + 1;
    }
    in_count = c == '{' || (in_count && is_digit(c));
  }
  return parts;
}

// A list of patterns may begin with a bracket too, as [0-9]bot does.
bool is_json_list(std::string_view text) {
  if (!text.starts_with('[')) return false;
  const std::string_view inside = trimmed(text.substr(1));
  return inside.starts_with('"') || inside == "]";
}

// Reads text as a command line spells a value of `type`. What does not fit stays text.
Json from_command_line(const std::string& text, const std::string& type) {
  if (type == "list") {
    return is_json_list(text) ? parse_json(text, "the list") : Json(comma_separated(text));
  }
  if (type == "map") {
    if (text.starts_with('{')) return parse_json(text, "the map");
    Json map = Json::object();
    for (const std::string_view pair : comma_separated(text)) {
      const auto equals = pair.find('=');
      if (equals == std::string::npos) return text;
      map[std::string(trimmed(pair.substr(0, equals)))] = trimmed(pair.substr(equals + 1));
    }
    return map;
  }
  if (type == "boolean") {
    for (const char* word : {"true", "True", "TRUE", "yes", "on", "1"}) {
      if (text == word) return true;
    }
    for (const char* word : {"false", "False", "FALSE", "no", "off", "0"}) {
      if (text == word) return false;
    }
    return text;
  }
  const auto number = parse_number(text);
  return number ? Json(*number) : Json(text);
}

// What a value of this declaration must be, if `value` is not that.
std::optional<std::string> unmet(const Json& declaration, const Json& value) {
  const auto type = declaration.at("type").get<std::string>();
  if (type == "boolean") return value.is_boolean() ? std::nullopt : std::optional("true or false");
  if (type == "map") {
    return value.is_object() ? std::nullopt
                             : std::optional("a map, such as a=1,b=2, or a JSON object");
  }
  if (type == "list") {
    if (value.is_array() && std::ranges::all_of(value, &Json::is_string)) return std::nullopt;
    return "a list of text";
  }
  if (type == "text") {
    if (!value.is_string()) return "text";
    const auto choices = declaration.find("choices");
    if (choices == declaration.end() || std::ranges::count(*choices, value) > 0)
      return std::nullopt;
    return "one of " + to_text(*choices);
  }
  if (type != "integer" && type != "number") return "declared with a known type";

  constexpr double exact = 9007199254740992.0;  // plugins get every number as a double
  const bool whole = type == "integer";
  const double low = declaration.value("min", whole ? -exact : -HUGE_VAL);
  const double high = declaration.value("max", whole ? exact : HUGE_VAL);
  const double number = value.is_number() ? value.get<double>() : NAN;
  if (number >= low && number <= high && (!whole || number == std::floor(number))) {
    return std::nullopt;
  }
  std::string wanted = whole ? "a whole number" : "a number";
  if (declaration.contains("min")) wanted += fmt::format(" from {}", low);
  if (declaration.contains("max")) wanted += fmt::format(" up to {}", high);
  return wanted;
}

Json validated(const Json& declaration, const Json& given, const std::string& noun) {
  const auto type = declaration.at("type").get<std::string>();
  Json value = given;
  if (value.is_string() && type != "text")
    value = from_command_line(std::string(trimmed(value.get<std::string>())), type);
  if (const auto wanted = unmet(declaration, value)) {
    const bool typed_number = given.is_string() && value.is_number();
    const std::string shown = typed_number ? given.get<std::string>() : to_text(value);
    throw Error(Code::invalid_argument,
                fmt::format("{} {} must be {}, not {}", noun, to_text(declaration.at("name")),
                            *wanted, shown.substr(0, shown_bytes)));
  }
  return type == "integer" ? Json(static_cast<std::int64_t>(value.get<double>())) : value;
}

// A command line removes an entry by giving it no value.
Json with_entries(Json map, const Json& changes) {
  std::map<std::string, std::string> spellings;
  for (const auto& entry : map.items()) spellings[folded_name(entry.key())] = entry.key();
  for (const auto& [key, value] : changes.get_ref<const Json::object_t&>()) {
    const auto [spelling, is_new] = spellings.try_emplace(folded_name(key), key);
    if (!is_new) map.erase(std::exchange(spelling->second, key));
    const bool removes = value.is_null() || value == "null" ||
                         (value.is_string() && value.get_ref<const std::string&>().empty());
    if (!removes) map[key] = value;
  }
  return map;
}

// {"a": {"b": 1}} becomes {"a.b": 1}, so that an entry has one spelling.
Json with_dotted_keys(const Json& map) {
  Json flat = Json::object();
  for (const auto& [key, value] : map.get_ref<const Json::object_t&>()) {
    if (!value.is_object() || key.find('.') != std::string::npos) {
      flat[key] = value;
      continue;
    }
    for (const auto& inner : value.items()) flat[key + "." + inner.key()] = inner.value();
  }
  return flat;
}

// The name of the map that is declared "dotted", or null.
const std::string* dotted_map(const Json& declarations) {
  for (const Json& declaration : declarations) {
    if (declaration.contains("dotted") && declaration.at("type") == "map") {
      return &declaration.at("name").get_ref<const std::string&>();
    }
  }
  return nullptr;
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  return plain_number(text.substr(text.starts_with('+') ? 1 : 0));
}

std::string folded_name(std::string_view name) {
  std::string folded;
  icu::UnicodeString::fromUTF8(name).foldCase().toUTF8String(folded);
  std::erase_if(folded, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  return folded;
}

std::string suggest(std::string_view unknown, std::span<const std::string> known) {
  if (known.empty()) return "";
  unknown = unknown.substr(0, shown_bytes);
  const auto nearest = std::ranges::min_element(
      known, {}, [&](const std::string& name) { return edit_distance(unknown, name); });
  const std::size_t slips =
      std::min(std::max<std::size_t>(2, unknown.size() / 3), unknown.size() / 2);
  if (edit_distance(unknown, *nearest) <= slips)
    return fmt::format("; did you mean \"{}\"?", *nearest);
  const std::set<std::string_view> names(known.begin(), known.end());
  return fmt::format("; the choices are {}", fmt::join(names, ", "));
}

Settings::Settings(std::string_view declarations, std::string noun) {
  State state{std::move(noun), parse_json(declarations, "the list of settings")};
  try {
    for (const Json& declaration : state.declarations.get_ref<const Json::array_t&>()) {
      state.values[declaration.at("name").get<std::string>()] =
          validated(declaration, declaration.at("default"), state.noun);
      const Json tries = declaration.value("tune", Json::array());
      if (!tries.is_array()) {
        throw Error(Code::invalid_argument, fmt::format(R"("tune" of {} {} must be a list)",
                                                        state.noun, to_text(declaration["name"])));
      }
      for (const Json& value : tries)
        validated(declaration, value, R"(each "tune" of )" + state.noun);
    }
  } catch (const Json::exception&) {
    throw Error(Code::invalid_argument,
                "settings must be declared as a list of objects with a name, a type and a default");
  }
  state_ = std::make_shared<const State>(std::move(state));
}

Settings Settings::with(const Json& changes) const {
  if (changes.is_null()) return *this;
  if (!changes.is_object()) {
    throw Error(Code::invalid_argument,
                fmt::format("each {} must be a key of one JSON object", state_->noun));
  }
  State state = *state_;
  Json entries = Json::object();
  const std::string* dotted = dotted_map(state_->declarations);
  for (const auto& [name, value] : changes.get_ref<const Json::object_t&>()) {
    if (takes(name) && !state.values.contains(name)) {
      entries[name] = value;
      continue;
    }
    const auto declared = std::ranges::find_if(
        state.declarations, [&key = name](const Json& one) { return one.at("name") == key; });
    if (declared == state.declarations.end()) {
      std::vector<std::string> known;
      for (const Json& one : state.declarations) known.push_back(one.at("name"));
      throw Error(Code::invalid_argument,
                  fmt::format("unknown {} \"{}\"{}", state.noun, name.substr(0, shown_bytes),
                              suggest(name, known)));
    }
    Json given =
        validated(*declared, value.is_null() ? declared->at("default") : value, state.noun);
    if (dotted != nullptr && name == *dotted) given = with_dotted_keys(given);
    const bool by_entry = !value.is_null() && given.is_object() && declared->contains("by_entry");
    state.values[name] = by_entry ? with_entries(state.values[name], given) : given;
    if (value.is_null()) {
      state.chosen.erase(name);
    } else {
      state.chosen[name] = state.values[name];
    }
  }
  Settings changed = *this;
  changed.state_ = std::make_shared<const State>(std::move(state));
  return entries.empty() ? changed : changed.with({{*dotted, entries}});
}

bool Settings::takes(std::string_view name) const {
  return state_->values.contains(name) ||
         (name.find('.') != std::string_view::npos && dotted_map(state_->declarations) != nullptr);
}

Settings Settings::with_text(std::string_view json) const {
  return json.empty() ? *this : with(parse_json(json, "the object of each " + state_->noun));
}

Settings Settings::with_stored(std::string_view json) const {
  Json known = Json::object();
  const Json stored = parse_json(json, "the stored settings");
  for (const auto& entry : stored.items()) {
    if (state_->values.contains(entry.key())) known[entry.key()] = entry.value();
  }
  return with(known);
}

bool Settings::was_set(std::string_view name) const { return state_->chosen.contains(name); }
const Json& Settings::value(std::string_view name) const { return state_->values.at(name); }
double Settings::number(std::string_view name) const { return value(name); }
std::int64_t Settings::integer(std::string_view name) const { return value(name); }
bool Settings::flag(std::string_view name) const { return value(name); }
std::vector<std::string> Settings::list(std::string_view name) const { return value(name); }

const std::string& Settings::text(std::string_view name) const {
  return value(name).get_ref<const std::string&>();
}

std::map<std::string, std::string> Settings::map(std::string_view name) const {
  std::map<std::string, std::string> texts;
  for (const auto& [key, entry] : value(name).get_ref<const Json::object_t&>()) {
    texts[key] = entry.is_string() ? entry.get<std::string>() : to_text(entry);
  }
  return texts;
}

const Json& Settings::values() const { return state_->values; }
const Json& Settings::chosen() const { return state_->chosen; }
const Json& Settings::declarations() const { return state_->declarations; }

}  // namespace footpath
