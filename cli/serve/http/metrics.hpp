// Counts, and writes them in Prometheus's text format. Safe to use from many threads.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

namespace cli::http {

class Metrics {
 public:
  // `route` must outlive this, and need no escaping.
  void add_route(std::string_view route);
  void count_request(std::string_view route, int status, std::chrono::duration<double> time);

  [[nodiscard]] std::string text() const;

  std::atomic<std::uint64_t> connections = 0;
  std::atomic<std::uint64_t> connections_dropped = 0;
  std::atomic<std::uint64_t> followed_events = 0;
  std::atomic<std::uint64_t> follow_failures = 0;
  std::atomic<std::uint64_t> maintenance_tasks = 0;
  std::atomic<std::uint64_t> maintenance_failures = 0;

 private:
  static constexpr std::array bounds{0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005,
                                     0.01,   0.025,   0.1,    0.25,  1.0,    10.0};

  struct Tally {
    std::map<int, std::uint64_t> by_status;
    std::array<std::uint64_t, bounds.size() + 1> by_time{};
    double seconds = 0;
  };

  mutable std::mutex mutex_;
  std::map<std::string_view, Tally> routes_;
};

}  // namespace cli::http
