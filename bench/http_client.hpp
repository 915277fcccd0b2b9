// One kept-alive connection to a server on this machine. It costs little, as it shares the cores.
#pragma once

#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <stdexcept>
#include <string>

class HttpClient {
 public:
  explicit HttpClient(std::uint16_t port) : socket_(socket(AF_INET, SOCK_STREAM, 0)) {
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
      throw std::runtime_error("cannot connect");
  }
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;
  ~HttpClient() { close(socket_); }

  // Reads the whole response, which must be a 200.
  void post(std::string_view path, std::string_view body) {
    const std::string request = fmt::format(
        "POST {} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        "Content-Length: {}\r\n\r\n{}",
        path, body.size(), body);
    if (write(socket_, request.data(), request.size()) != std::ssize(request))
      throw std::runtime_error("cannot send");
    response_.clear();
    while (response_.find("\r\n\r\n") == std::string::npos) receive();
    constexpr std::string_view field = "Content-Length: ";
    const std::size_t length =
        std::stoul(response_.substr(response_.find(field) + field.size(), 12));
    while (response_.size() < response_.find("\r\n\r\n") + 4 + length) receive();
    if (!response_.starts_with("HTTP/1.1 200")) throw std::runtime_error(response_);
  }

 private:
  void receive() {
    const ssize_t size = read(socket_, buffer_.data(), buffer_.size());
    if (size <= 0) throw std::runtime_error("the server closed the connection");
    response_.append(buffer_.data(), static_cast<std::size_t>(size));
  }

  int socket_;
  std::array<char, 8192> buffer_{};
  std::string response_;
};
