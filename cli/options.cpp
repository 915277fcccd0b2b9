#include "options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "results.hpp"

namespace cli {
namespace {

std::string flag_of(const Json& declaration) {
  std::string flag = "--" + declaration.at("name").get<std::string>();
  std::ranges::replace(flag, '_', '-');
  return flag;
}

bool takes_many(const Json& declaration) {
  return declaration.at("type") == "list" || declaration.at("type") == "map";
}

std::string value_name_of(const Json& declaration) {
  const Json& type = declaration.at("type");
  if (type == "list") return "A,B";
  if (type == "map") return "KEY=VALUE";
  return type == "text" ? "TEXT" : "N";
}

}  // namespace

const Json& declarations_of(const std::string& call) {
  static const Json described = cli::call(footpath_describe);
  static const Json none = Json::array();
  return described.contains(call) ? described.at(call) : none;
}

std::string help_of(const Json& declaration) {
  constexpr std::size_t longest_default = 60;
  std::string help = declaration.value("help", "");
  if (declaration.contains("choices")) help += " (" + brief(declaration.at("choices")) + ")";
  const std::string usual = brief(declaration.value("default", Json()));
  if (usual.size() > longest_default) return help + " [default: see --json or `footpath settings`]";
  return usual.empty() ? help : fmt::format("{} [default: {}]", help, usual);
}

void add_declared_flags(Flags& flags, const std::string& call, const std::string& group,
                        const std::vector<std::string>& except) {
  for (const Json& declaration : declarations_of(call)) {
    if (std::ranges::count(except, declaration.at("name").get<std::string>()) > 0) continue;
    Flag::Kind kind = takes_many(declaration) ? Flag::Kind::repeated : Flag::Kind::single;
    if (declaration.at("type") == "boolean") kind = Flag::Kind::negatable;
    flags.push_back(
        {flag_of(declaration), value_name_of(declaration), help_of(declaration), kind, "", group});
  }
}

Json declared_options(const Arguments& arguments, const std::string& call) {
  Json options = Json::object();
  for (const Json& declaration : declarations_of(call)) {
    const std::vector<std::string> values = arguments.values(flag_of(declaration));
    if (values.empty()) continue;
    options[declaration.at("name").get<std::string>()] =
        takes_many(declaration) ? joined(values, ",") : values.back();
  }
  return options;
}

namespace {

bool is_map_entry(std::string_view value) {
  return value.find('=') != std::string_view::npos &&
         value.find_first_of("{[") == std::string_view::npos;
}

}  // namespace

Json to_object(const std::string& text, const std::string& flag, const char* example) {
  // Printing a value takes stack for each level.
  const auto is_shallow = [&](int depth, Json::parse_event_t, const Json&) {
    if (depth > 64) throw UsageError(flag + " is nested more than 64 deep");
    return true;
  };
  Json object = Json::parse(text, is_shallow, false);
  if (object.is_object()) return object;
  throw UsageError(fmt::format("{0} takes a JSON object, as in {0} {1}", flag, example));
}

Json pairs_of(const Arguments& arguments, const std::string& flag) {
  Json pairs = Json::object();
  for (const std::string& pair : arguments.values(flag)) {
    const std::size_t equals = pair.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw UsageError(fmt::format("{} takes KEY=VALUE, not \"{}\"", flag, pair));
    }
    const std::string key = pair.substr(0, equals);
    std::string value = pair.substr(equals + 1);
    // Entries of one map add up, as in --set event_weights=like=4 --set event_weights=cart=2.
    const std::string earlier = pairs.value(key, "");
    if (is_map_entry(earlier) && is_map_entry(value)) value = fmt::format("{},{}", earlier, value);
    pairs[key] = value;
  }
  return pairs;
}

void copy_numbers(const Arguments& arguments, const std::string& flag, Json& options,
                  const char* key) {
  for (const std::string& pair : arguments.values(flag)) {
    const std::size_t equals = pair.rfind('=');
    if (equals == 0 || equals == std::string::npos) {
      throw UsageError(fmt::format("{} takes KEY=VALUE, not \"{}\"", flag, pair));
    }
    options[key][pair.substr(0, equals)] = to_number(pair.substr(equals + 1), flag);
  }
}

std::vector<std::string> names_of(const Arguments& arguments, const std::string& flag) {
  std::vector<std::string> names;
  std::istringstream all(joined(arguments.values(flag), ","));
  for (std::string name; std::getline(all >> std::ws, name, ',');) names.push_back(name);
  return names;
}

void copy_text(const Arguments& arguments, const std::string& flag, Json& options,
               const char* key) {
  if (const auto value = arguments.value(flag)) options[key] = *value;
}

void copy_list(const Arguments& arguments, const std::string& flag, Json& options,
               const char* key) {
  if (arguments.has(flag)) options[key] = arguments.values(flag);
}

Flag model_flag() {
  return {"--model", "NAME", "The model to use; `footpath models DB` lists them"};
}

Json model_option(const Arguments& arguments) {
  Json options = Json::object();
  copy_text(arguments, "--model", options, "model");
  return options;
}

}  // namespace cli
