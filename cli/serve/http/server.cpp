#include "server.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/asio/executor_work_guard.hpp>
#include <thread>

#include "address.hpp"
#include "connection.hpp"

namespace cli::http {
namespace {

using boost::asio::ip::tcp;
using namespace std::chrono_literals;

constexpr auto tick = 100ms;
// After the signal to stop: for a request that is on its way, and for one that has begun.
constexpr auto idle_grace = 200ms;
constexpr auto transfer_grace = 5s;

// Runs the lanes for as long as it lives.
class Workers {
 public:
  explicit Workers(Service& service) {
    for (boost::asio::io_context& loop : service.loops) add(loop, 1);
    add(service.writes, 8);  // they share commits
    add(service.bulk, 4);
  }
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

 private:
  void add(boost::asio::io_context& lane, unsigned count) {
    for (unsigned started = 0; started < count; ++started) {
      threads_.emplace_back([&lane](const std::stop_token& stop) {
        const std::stop_callback on_stop(stop, [&] { lane.stop(); });
        const auto has_work = boost::asio::make_work_guard(lane);
        while (!lane.stopped()) {
          try {
            lane.run();
          } catch (const std::bad_alloc&) {
            // Unwinding has closed the connection that needed the memory.
          }
        }
      });
    }
  }

  std::vector<std::jthread> threads_;
};

std::string text_of(const tcp::endpoint& endpoint) {
  const std::string address = endpoint.address().to_string();
  return fmt::format("{}:{}", endpoint.address().is_v6() ? "[" + address + "]" : address,
                     endpoint.port());
}

}  // namespace

class Server::State {
 public:
  State(const ServerOptions& options, std::vector<Route> routes, Metrics& metrics)
      : service_{options, std::move(routes), metrics} {
    for (const Route& route : service_.routes) metrics.add_route(route.path);
    // More than the cores, so that few connections share a loop with a slow query.
    const unsigned loops = std::clamp(2 * std::thread::hardware_concurrency(), 8U, 128U);
    while (service_.loops.size() < loops) service_.loops.emplace_back(1);
    const tcp::endpoint endpoint(address_of(options.host).value(), options.port);
    try {
      acceptor_ = tcp::acceptor(control_, endpoint);
      acceptor_.non_blocking(true);
    } catch (const boost::system::system_error& error) {
      throw std::runtime_error(
          fmt::format("cannot listen on {}: {}", text_of(endpoint), error.code().message()));
    }
  }

  [[nodiscard]] std::string url() const { return "http://" + text_of(acceptor_.local_endpoint()); }

  void run(const std::function<bool()>& must_stop) {
    const Workers workers(service_);
    const auto timeout = std::chrono::duration_cast<Clock::duration>(service_.options.timeout);
    const auto has_work = boost::asio::make_work_guard(control_);
    while (!must_stop()) {
      if (!is_listening_) listen();
      control_.run_for(tick);
      const auto overdue = Clock::now() - timeout;
      service_.connections.drop_overdue(overdue, overdue);
    }
    finish();
  }

 private:
  void listen() {
    is_listening_ = true;
    acceptor_.async_wait(tcp::acceptor::wait_read, [this](boost::system::error_code) {
      is_listening_ = false;
      // After a failure, such as a lack of descriptors, the next tick tries again.
      if (accept_waiting(64)) listen();
    });
  }

  bool accept_waiting(std::size_t most) {
    for (; most > 0; --most) {
      Socket socket(service_.loops[accepted_ % service_.loops.size()]);
      boost::system::error_code error;
      acceptor_.accept(socket, error);
      if (error) return error == boost::asio::error::would_block;
      ++accepted_;
      const bool has_room = service_.connections.make_room(service_.options.max_connections);
      const auto connection = std::make_shared<Connection>(service_, std::move(socket));
      if (has_room) {
        connection->start();
      } else {
        connection->refuse({503, "busy", "all the server's connections are at work; try again",
                            "Retry-After: 1\r\n"});
      }
    }
    return true;
  }

  void finish() {
    service_.is_stopping = true;
    // To its client, a request in the backlog is in flight too.
    accept_waiting(service_.options.max_connections);
    acceptor_.close();
    const auto signalled = Clock::now();
    const auto overdue_after = [&](Clock::duration grace) {
      const auto past = Clock::now() - grace;
      return past > signalled ? past : Clock::time_point::min();
    };
    while (!service_.connections.empty()) {
      std::this_thread::sleep_for(tick / 10);
      service_.connections.drop_overdue(overdue_after(idle_grace), overdue_after(transfer_grace));
    }
  }

  Service service_;
  boost::asio::io_context control_;
  tcp::acceptor acceptor_{control_};
  bool is_listening_ = false;
  std::size_t accepted_ = 0;
};

Server::Server(const ServerOptions& options, std::vector<Route> routes, Metrics& metrics)
    : state_(std::make_unique<State>(options, std::move(routes), metrics)) {}

Server::~Server() = default;

std::string Server::url() const { return state_->url(); }

void Server::run(const std::function<bool()>& must_stop) { state_->run(must_stop); }

}  // namespace cli::http
