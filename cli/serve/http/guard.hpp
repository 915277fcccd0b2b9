// Keeps out strangers, and web pages in the browser of someone on this machine.
#pragma once

#include <string>
#include <string_view>

#include "message.hpp"

namespace cli::http {

// These two know one name, "localhost".
bool is_address(const std::string& host);
bool is_loopback(const std::string& host);

// Throws a Refusal unless the request's head may pass. `token` is empty if the server has none.
void check_sender(const Request& request, std::string_view token, bool is_public);

// Throws a Refusal unless the body is said to be JSON, which no page can send unasked.
void check_content_type(const Request& request);

}  // namespace cli::http
