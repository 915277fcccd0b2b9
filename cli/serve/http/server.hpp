// Listens on a port, and answers by a table of routes.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "metrics.hpp"
#include "route.hpp"

namespace cli::http {

struct ServerOptions {
  std::string host = "127.0.0.1";
  std::uint16_t port = 7380;  // 0 is any that is free
  std::string token;
  std::size_t max_connections = 1000;
  // For a client to begin a request, to finish it, and to take the response.
  std::chrono::duration<double> timeout = std::chrono::seconds(60);
};

class Server {
 public:
  // Throws if it cannot listen.
  Server(const ServerOptions& options, std::vector<Route> routes, Metrics& metrics);
  ~Server();

  [[nodiscard]] std::string url() const;

  // Serves until `must_stop`, which it asks ten times a second, and then finishes what is in
  // flight.
  void run(const std::function<bool()>& must_stop);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace cli::http
