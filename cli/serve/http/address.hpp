// Hosts as IP addresses. No name is looked up.
#pragma once

#include <boost/asio/ip/address.hpp>
#include <boost/beast/core/string.hpp>
#include <optional>
#include <string>

namespace cli::http {

inline std::optional<boost::asio::ip::address> address_of(const std::string& host) {
  if (boost::beast::iequals(host, "localhost")) return boost::asio::ip::address_v4::loopback();
  boost::system::error_code error;
  const auto address = boost::asio::ip::make_address(host, error);
  return error ? std::nullopt : std::optional(address);
}

}  // namespace cli::http
