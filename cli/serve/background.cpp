#include "background.hpp"

#include <condition_variable>

#include "../system.hpp"
#include "../terminal.hpp"
#include "posix.hpp"

namespace cli {

void Notices::add(const std::string& warning) {
  constexpr std::size_t most_per_hour = 100;
  // Warnings that differ only in their counts are the same.
  std::string kind = warning;
  std::erase_if(kind, [](char c) { return c >= '0' && c <= '9'; });
  const std::scoped_lock lock(mutex_);
  if (const auto now = std::chrono::steady_clock::now(); now - since_ > std::chrono::hours(1)) {
    shown_.clear();
    since_ = now;
  }
  if (shown_.size() < most_per_hour && shown_.insert(kind).second) warn(warning);
}

void Notices::add_all(const Json& warnings) {
  for (const Json& warning : warnings) add(warning.get<std::string>());
}

std::jthread repeat(Round round, Notices& notices) {
  return std::jthread([round = std::move(round), &notices](std::stop_token stop) {
    lower_thread_priority();
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    while (!stop.stop_requested() && !interrupted()) {
      Seconds pause(10);
      try {
        pause = round(stop);
      } catch (const std::exception& error) {
        notices.add(error.what());
      }
      stopped.wait_for(lock, stop, pause, [] { return false; });
    }
  });
}

std::int32_t cancel_on_stop(void* stop, const char* /*stage*/, std::uint64_t /*done*/,
                            std::uint64_t /*total*/) {
  return static_cast<std::stop_token*>(stop)->stop_requested() || interrupted() ? 1 : 0;
}

}  // namespace cli
