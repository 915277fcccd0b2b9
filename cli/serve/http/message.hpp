// Requests and responses, as far as the server needs them.
#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cli::http {

inline constexpr std::size_t max_head_bytes = 32 << 10;  // room for an encoded id of 8 KiB
inline constexpr std::size_t max_body_bytes = 16 << 20;

struct Request {
  std::string method;
  std::string path;
  std::string query_string;
  std::optional<std::string> host;
  std::optional<std::string> origin;
  std::optional<std::string> fetch_site;
  std::optional<std::string> authorization;
  std::optional<std::string> content_type;
  bool keep_alive = false;
  bool expects_continue = false;
  std::string body;
};

struct Response {
  std::string body;
  const char* content_type = "application/json";
  int status = 200;
  std::string more_fields;  // each ends with \r\n
};

// Ends a request with {"error": {"code", "message"}}.
class Refusal : public std::runtime_error {
 public:
  Refusal(int status, const char* code, const std::string& message, const char* more_fields = "")
      : std::runtime_error(message), status_(status), code_(code), more_fields_(more_fields) {}

  [[nodiscard]] Response response() const;

 private:
  int status_;
  const char* code_;
  const char* more_fields_;
};

// The status line and the fields, with the blank line after them.
std::string head_of(const Response& response, bool keep_alive);

// The names and values in a=1&b=2, decoded. Throws a Refusal.
std::vector<std::pair<std::string, std::string>> parse_query_string(std::string_view text);

}  // namespace cli::http
