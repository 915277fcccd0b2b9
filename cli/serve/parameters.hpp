// A request's arguments, checked for what C cannot take. All failures are an http::Refusal.
#pragma once

#include <string>
#include <vector>

#include "../library.hpp"
#include "http/message.hpp"

namespace cli {

// The body, for the library to parse.
const char* json_body(const http::Request& request);

// The same, which must be a list.
const char* json_list_body(const http::Request& request);

// A body that is a list of ids.
std::vector<std::string> listed_ids(const http::Request& request);

// The named arguments: of a GET in its URL, and of a POST in its body.
class Parameters {
 public:
  explicit Parameters(const http::Request& request);

  // These remove the argument. A whole number stands for its digits.
  std::string take(const std::string& name);
  std::string take_or(const std::string& name, const std::string& fallback);

  // The rest, as a call's options. The library refuses those that it does not know.
  [[nodiscard]] std::string options() const { return rest_.dump(); }
  // For a call that has none.
  void require_no_more() const;

 private:
  Json rest_ = Json::object();
};

}  // namespace cli
