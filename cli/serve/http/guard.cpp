#include "guard.hpp"

#include <boost/beast/core/string.hpp>

#include "address.hpp"

namespace cli::http {
namespace {

bool same_word(std::string_view one, std::string_view other) {
  return boost::beast::iequals({one.data(), one.size()}, {other.data(), other.size()});
}

// Its time depends on the length of the guess alone.
bool is_secret(std::string_view guess, std::string_view secret) {
  volatile std::size_t difference = guess.size() ^ secret.size();
  for (std::size_t at = 0; at < guess.size(); ++at) {
    difference = difference | static_cast<unsigned char>(guess[at] ^ secret[at % secret.size()]);
  }
  return difference == 0;
}

bool has_token(const Request& request, std::string_view token) {
  constexpr std::string_view scheme = "Bearer ";
  if (!request.authorization) return false;
  const std::string_view given = *request.authorization;
  return same_word(given.substr(0, scheme.size()), scheme) &&
         is_secret(given.substr(scheme.size()), token);
}

std::string without_port(const std::string& host) {
  if (host.starts_with('[')) return host.substr(1, host.find(']') - 1);
  return host.substr(0, host.find(':'));
}

}  // namespace

bool is_address(const std::string& host) { return address_of(host).has_value(); }

bool is_loopback(const std::string& host) {
  const auto address = address_of(host);
  return address && address->is_loopback();
}

void check_sender(const Request& request, std::string_view token, bool is_public) {
  // "none" is an address that a person typed.
  if (request.origin || request.fetch_site.value_or("none") != "none") {
    throw Refusal(403, "forbidden",
                  "web pages may not call this server; call it from your application's server");
  }
  if (token.empty()) {
    // A page can point a name of its own at this machine, but cannot hide that name.
    if (!request.host || is_loopback(without_port(*request.host))) return;
    throw Refusal(
        403, "forbidden",
        "the Host must be localhost or a loopback address, unless the server has a token");
  }
  if (is_public || has_token(request, token)) return;
  throw Refusal(401, "unauthorized", "send the server's token, as in Authorization: Bearer TOKEN",
                "WWW-Authenticate: Bearer\r\n");
}

void check_content_type(const Request& request) {
  const std::string given = request.content_type.value_or("");
  std::string_view type = std::string_view(given).substr(0, given.find(';'));
  type = type.substr(0, type.find_last_not_of(" \t") + 1);
  if (same_word(type, "application/json")) return;
  throw Refusal(415, "bad_request", "send the body with Content-Type: application/json");
}

}  // namespace cli::http
