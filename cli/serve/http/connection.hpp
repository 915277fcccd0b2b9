// One client's connection, and the set of all.
//
// No thread waits for a client. A connection has one operation pending at a time, whose handler
// owns it, so only its phase needs a lock.
#pragma once

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <deque>
#include <list>
#include <mutex>

#include "request_reader.hpp"
#include "server.hpp"

namespace cli::http {

using Clock = std::chrono::steady_clock;
using Socket =
    boost::asio::basic_stream_socket<boost::asio::ip::tcp, boost::asio::io_context::executor_type>;

class Connection;

// Safe to use from many threads.
class Connections {
 public:
  using Place = std::list<Connection*>::iterator;

  explicit Connections(Metrics& metrics) : metrics_(metrics) {}

  Place add(Connection* connection);
  void remove(Place place);
  [[nodiscard]] bool empty();

  // At the limit, drops the connection that has waited longest for its client. Returns false if
  // none is waiting.
  bool make_room(std::size_t limit);
  // Drops those that have been idle, or in mid-transfer, since before these times.
  void drop_overdue(Clock::time_point idle_since, Clock::time_point in_transfer);

 private:
  bool drop_slowest();

  Metrics& metrics_;
  std::mutex mutex_;
  std::list<Connection*> all_;
};

// What all connections share.
struct Service {
  ServerOptions options;
  std::vector<Route> routes;
  Metrics& metrics;
  Connections connections{metrics};
  std::atomic<std::size_t> large_body_bytes = 0;
  std::atomic<bool> is_stopping = false;
  // Each has one thread, which does its connections' input and output and answers their queries.
  // Passing a query to another thread would cost half as much again, in wakings and cold caches.
  std::deque<boost::asio::io_context> loops;
  boost::asio::io_context writes;
  boost::asio::io_context bulk;
};

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Service& service, Socket socket);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  void start() { read(); }
  // Answers, and ends the connection.
  void refuse(const Refusal& refusal);

 private:
  friend class Connections;

  enum class Phase : std::uint8_t { idle, receiving, working, sending, late, dropped };

  // Returns false if the connection was dropped, or its request came too late.
  bool enter(Phase phase);
  void drop();  // needs the lock

  void read();
  void advance();
  void admit();
  void hold_body(std::size_t bytes);
  void dispatch();
  void answer();
  void send(Response response, bool keep_alive);
  void await_request();
  void end();
  void linger();

  Service& service_;
  Socket socket_;
  RequestReader reader_;
  std::array<char, 16 << 10> incoming_{};
  std::size_t held_bytes_ = 0;  // its share of Service::large_body_bytes
  const Route* route_ = nullptr;
  std::string head_;
  std::string body_;

  std::mutex phase_mutex_;
  Phase phase_ = Phase::idle;
  Clock::time_point since_ = Clock::now();

  Connections::Place place_;
};

}  // namespace cli::http
