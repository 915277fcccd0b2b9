// What the server does for one path.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "message.hpp"

namespace cli::http {

// Each has threads of its own, so that work which waits holds up only its like.
enum class Lane : std::uint8_t {
  query,  // waits for nothing
  write,  // may wait for the database's lock
  bulk,   // takes time in proportion to the data
};

struct Route {
  std::string_view method;
  std::string_view path;
  Lane lane;
  std::function<Response(const Request&)> handle;  // may throw a Refusal
  bool is_public = false;                          // it needs no token
  bool (*writes)(const Request&) = nullptr;        // picks those that take the lane for writes
};

}  // namespace cli::http
