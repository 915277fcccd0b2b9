#include "results.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "terminal.hpp"

namespace cli {
namespace {

bool is_table(const Json& value) {
  return value.is_array() && !value.empty() &&
         std::all_of(value.begin(), value.end(), [](const Json& row) { return row.is_object(); });
}

void print_objects(const Json& objects, std::size_t indent) {
  Row keys;
  for (const Json& object : objects) {
    for (const auto& [key, value] : object.items()) {
      if (std::ranges::count(keys, key) == 0) keys.push_back(key);
    }
  }
  std::ranges::stable_partition(
      keys, [](const auto& key) { return key == "name" || key == "member" || key == "file"; });
  std::vector<Row> rows(1);
  for (const std::string& key : keys) rows.front().push_back(label_of(key));
  for (const Json& object : objects) {
    Row& row = rows.emplace_back();
    for (const std::string& key : keys) row.push_back(brief(object.value(key, Json())));
  }
  print_table(rows, indent);
}

}  // namespace

void print_result(const Arguments& arguments, const Json& result,
                  const std::function<void(const Json&)>& for_reader) {
  for (const Json& warning : result.value("warnings", Json::array())) warn(brief(warning));
  if (!arguments.is_on("--json")) {
    for_reader(result);
    return;
  }
  std::string text;
  append_plain_json(text, result.dump(-1, ' ', false, Json::error_handler_t::replace));
  print(text + '\n');
}

void print_result(const Arguments& arguments, const Json& result, std::string_view sentence) {
  print_result(arguments, result, [&](const Json&) { print_line(sentence); });
}

void print_outline(const Json& object, std::size_t indent) {
  std::vector<Row> values;
  for (const auto& [key, value] : object.items()) {
    if (value.is_object() || is_table(value) || value.empty() || key == "warnings") continue;
    values.push_back({label_of(key), brief(value)});
  }
  print_table(values, indent);
  for (const auto& [key, value] : object.items()) {
    if (value.empty() || !(value.is_object() || is_table(value))) continue;
    print_line(fmt::format("{:{}}{}:", "", indent, label_of(key)));
    if (value.is_object()) {
      print_outline(value, indent + 2);
    } else {
      print_objects(value, indent + 2);
    }
  }
}

void print_some(const char* label, const Json& ids, std::size_t indent) {
  constexpr std::size_t most_shown = 10;
  const std::size_t shown = std::min(ids.size(), most_shown);
  const auto print_one = [&](const char* left, const std::string& right) {
    print_line(fmt::format("{:{}}{:9}{}", "", indent, left, right));
  };
  for (std::size_t i = 0; i < shown; ++i) print_one(i == 0 ? label : "", brief(ids[i]));
  if (ids.size() > shown)
    print_one("", fmt::format("and {} more", with_commas(ids.size() - shown)));
}

std::string label_of(std::string key) {
  std::ranges::replace(key, '_', ' ');
  return key;
}

std::string as_setting(const std::string& name, const Json& value) {
  if (value.is_number_float()) return fmt::format("{}={}", name, value.get<double>());
  return name + "=" + (value.is_string() ? value.get<std::string>() : value.dump());
}

std::string brief(const Json& value) {
  if (value.is_null()) return "";
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_unsigned()) return with_commas(value.get<std::uint64_t>());
  if (value.is_number_float()) {
    const auto number = value.get<double>();
    return std::abs(number) < 1000 ? fmt::format("{:.4g}", number) : fmt::format("{:.0f}", number);
  }
  if (value.is_primitive()) return value.dump();
  std::vector<std::string> parts;
  for (const auto& [key, part] : value.items()) {
    parts.push_back(value.is_object() ? key + "=" + brief(part) : brief(part));
  }
  return joined(parts, ", ");
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

Json without(Json object, const std::vector<std::string>& keys) {
  for (const std::string& key : keys) object.erase(key);
  return object;
}

}  // namespace cli
