// The parameters of a URL's query.
#pragma once

#include <string>
#include <string_view>

#include "text/ascii.hpp"

namespace footpath::urls {

struct Parameter {
  std::string_view text;       // the name, and the value if there is one
  std::string_view separator;  // the one that follows
  std::string_view name;
  std::string_view value;
};

// A semicolon ends a parameter only before a name and =, since values hold semicolons too.
FOOTPATH_PER_LINE inline Parameter take_parameter(std::string_view& query) {
  const auto ends_at = [&](std::size_t at) {
    if (query[at] != ';') return query[at] == '&';
    const std::size_t next = query.find_first_of("=;&", at + 1);
    return next != npos && query[next] == '=';
  };
  std::size_t end = 0;
  while (end < query.size() && !ends_at(end)) ++end;
  Parameter parameter{query.substr(0, end),
                      query.substr(end, query.substr(end).starts_with("&amp;") ? 5 : 1)};
  parameter.value = parameter.text;
  parameter.name = take_until(parameter.value, '=');
  query.remove_prefix(end + parameter.separator.size());
  return parameter;
}

template <class Test>
bool any_parameter(std::string_view query, const Test& test) {
  while (!query.empty()) {
    if (test(take_parameter(query))) return true;
  }
  return false;
}

// Appends the query, less the parameters that pass the test.
template <class Test>
void append_parameters_except(std::string& out, std::string_view query, const Test& test) {
  std::string_view separator;
  for (bool more = true; more;) {
    const Parameter parameter = take_parameter(query);
    more = !parameter.separator.empty();
    if (test(parameter)) continue;
    out.append(separator).append(parameter.text);
    separator = parameter.separator;
  }
}

}  // namespace footpath::urls
