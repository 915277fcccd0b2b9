#include "parameters.hpp"

#include <fmt/core.h>

namespace cli {
namespace {

[[noreturn]] void refuse_argument(const std::string& message) {
  throw http::Refusal(400, "invalid_argument", message);
}

Json parsed_body(const http::Request& request) {
  // Each level takes stack, and each key or object takes time for all before it.
  constexpr int max_depth = 64;
  constexpr int max_members = 2000;
  int members = 0;
  const auto is_modest = [&](int depth, Json::parse_event_t event, const Json&) {
    if (event == Json::parse_event_t::key || event == Json::parse_event_t::object_start) ++members;
    if (depth <= max_depth && members <= max_members) return true;
    throw http::Refusal(400, "limit", "the body is past the limit of 64 levels or 2,000 keys");
  };
  Json body = Json::parse(json_body(request), is_modest, false);
  if (body.is_discarded()) refuse_argument("the body is not valid JSON");
  return body;
}

std::string text_argument(const Json& value, const std::string& name) {
  if (value.is_number_integer()) return value.dump();
  if (!value.is_string()) refuse_argument(name + " must be text");
  auto text = value.get<std::string>();
  if (text.find('\0') != std::string::npos) refuse_argument(name + " holds a zero character");
  return text;
}

}  // namespace

const char* json_body(const http::Request& request) {
  if (request.body.find('\0') != std::string::npos)
    refuse_argument("the body holds a zero byte; it must be JSON in UTF-8");
  return request.body.c_str();
}

const char* json_list_body(const http::Request& request) {
  const std::size_t start = request.body.find_first_not_of(" \t\r\n");
  if (start == std::string::npos || request.body[start] != '[')
    refuse_argument("the body must be a JSON list, even of one");
  return json_body(request);
}

std::vector<std::string> listed_ids(const http::Request& request) {
  const Json list = parsed_body(request);
  if (!list.is_array()) refuse_argument(R"(the body must be a list of ids, as in ["a"])");
  std::vector<std::string> ids;
  for (const Json& id : list) ids.push_back(text_argument(id, "an id"));
  return ids;
}

Parameters::Parameters(const http::Request& request) {
  if (request.method == "POST") {
    rest_ = parsed_body(request);
    if (!rest_.is_object()) refuse_argument("the body must be a JSON object");
    return;
  }
  for (const auto& [name, value] : http::parse_query_string(request.query_string)) {
    if (!rest_.emplace(name, value).second) refuse_argument("the URL gives an argument twice");
  }
  try {
    static_cast<void>(options());
  } catch (const Json::type_error&) {
    refuse_argument("the URL's arguments are not UTF-8");
  }
}

std::string Parameters::take(const std::string& name) {
  if (!rest_.contains(name)) refuse_argument(fmt::format("\"{}\" is missing", name));
  std::string text = text_argument(rest_.at(name), fmt::format("\"{}\"", name));
  rest_.erase(name);
  return text;
}

std::string Parameters::take_or(const std::string& name, const std::string& fallback) {
  return rest_.contains(name) ? take(name) : fallback;
}

void Parameters::require_no_more() const {
  if (!rest_.empty()) refuse_argument(fmt::format("unknown argument \"{}\"", rest_.begin().key()));
}

}  // namespace cli
