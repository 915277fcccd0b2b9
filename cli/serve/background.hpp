// Work that the server repeats beside its requests.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <mutex>
#include <set>
#include <stop_token>
#include <string>
#include <thread>

#include "../library.hpp"

namespace cli {

using Seconds = std::chrono::duration<double>;

// Warnings on standard error. One that comes up in every round is shown once an hour.
class Notices {
 public:
  void add(const std::string& warning);
  void add_all(const Json& warnings);

 private:
  std::mutex mutex_;
  std::set<std::string> shown_;
  std::chrono::steady_clock::time_point since_;
};

// Does one round, and returns how long to wait before the next.
using Round = std::function<Seconds(std::stop_token& stop)>;

// Repeats the round at a low priority, until the thread is destroyed.
std::jthread repeat(Round round, Notices& notices);

// A footpath_progress whose context is the round's token. It also cancels at SIGTERM.
std::int32_t cancel_on_stop(void* stop, const char* stage, std::uint64_t done, std::uint64_t total);

}  // namespace cli
