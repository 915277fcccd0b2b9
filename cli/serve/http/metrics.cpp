#include "metrics.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cli::http {

void Metrics::add_route(std::string_view route) {
  const std::scoped_lock lock(mutex_);
  routes_.try_emplace(route);
}

void Metrics::count_request(std::string_view route, int status,
                            std::chrono::duration<double> time) {
  const auto bucket = std::ranges::lower_bound(bounds, time.count()) - bounds.begin();
  const std::scoped_lock lock(mutex_);
  Tally& tally = routes_[route];
  ++tally.by_status[status];
  ++tally.by_time.at(static_cast<std::size_t>(bucket));
  tally.seconds += time.count();
}

std::string Metrics::text() const {
  std::string text;
  const auto declare = [&](const char* name, const char* type, const char* help) {
    text += fmt::format("# HELP footpath_{0} {1}\n# TYPE footpath_{0} {2}\n", name, help, type);
  };
  const auto single = [&](const char* name, const char* type, const char* help,
                          std::uint64_t value) {
    declare(name, type, help);
    text += fmt::format("footpath_{} {}\n", name, value);
  };
  single("connections", "gauge", "Open connections.", connections);
  single("connections_dropped_total", "counter",
         "Connections that were closed for being slow, or to make room.", connections_dropped);
  single("followed_events_total", "counter", "Events stored from followed logs.", followed_events);
  single("follow_failures_total", "counter", "Failed reads of followed logs.", follow_failures);
  single("maintenance_tasks_total", "counter", "Tasks that maintain has done.", maintenance_tasks);
  single("maintenance_failures_total", "counter", "Failed calls of maintain.",
         maintenance_failures);

  std::unique_lock lock(mutex_);
  const auto routes = routes_;
  lock.unlock();
  declare("requests_total", "counter", "Requests that were answered.");
  for (const auto& [route, tally] : routes) {
    for (const auto& [status, count] : tally.by_status) {
      text += fmt::format("footpath_requests_total{{route=\"{}\",status=\"{}\"}} {}\n", route,
                          status, count);
    }
  }
  declare("request_seconds", "histogram", "The time from a whole request to its answer.");
  for (const auto& [route, tally] : routes) {
    std::uint64_t count = 0;
    for (std::size_t at = 0; at < tally.by_time.size(); ++at) {
      count += tally.by_time.at(at);
      text += fmt::format("footpath_request_seconds_bucket{{route=\"{}\",le=\"{}\"}} {}\n", route,
                          at < bounds.size() ? fmt::format("{}", bounds.at(at)) : "+Inf", count);
    }
    text += fmt::format(
        "footpath_request_seconds_sum{{route=\"{0}\"}} {1}\n"
        "footpath_request_seconds_count{{route=\"{0}\"}} {2}\n",
        route, tally.seconds, count);
  }
  return text;
}

}  // namespace cli::http
