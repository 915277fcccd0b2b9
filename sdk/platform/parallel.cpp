#include "platform/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace footpath {
namespace {

// How many more threads a loop, and all those within it, may have at work.
using SpareThreads = std::atomic<int>;

SpareThreads*& spare_of_outer_loop() {
  thread_local SpareThreads* spare = nullptr;
  return spare;
}

bool take_one(SpareThreads& spare) {
  for (int left = spare; left > 0;) {
    if (spare.compare_exchange_weak(left, left - 1)) return true;
  }
  return false;
}

}  // namespace

void parallel_for(std::uint64_t count, unsigned threads,
                  const std::function<void(std::uint64_t, unsigned)>& task) {
  SpareThreads own(static_cast<int>(threads) - 1);
  SpareThreads& spare = spare_of_outer_loop() == nullptr ? own : *spare_of_outer_loop();
  std::atomic<std::uint64_t> next = 0;
  std::once_flag failed;
  std::exception_ptr failure;
  const auto work = [&](unsigned worker, const auto& before_each) {
    SpareThreads* const outer = std::exchange(spare_of_outer_loop(), &spare);
    try {
      for (auto index = next++; index < count; index = next++) {
        before_each();
        task(index, worker);
      }
    } catch (...) {
      std::call_once(failed, [&] { failure = std::current_exception(); });
      next = count;
    }
    spare_of_outer_loop() = outer;
    ++spare;
  };
  std::vector<std::jthread> others;
  work(0, [&] {
    while (others.size() + 1 < std::min<std::uint64_t>(threads, count) && next < count &&
           take_one(spare)) {
      try {
        others.emplace_back(work, static_cast<unsigned>(others.size() + 1), [] {});
      } catch (const std::system_error&) {
        return;  // the threads that did start share the work
      }
    }
  });
  others.clear();
  --spare;
  if (failure) std::rethrow_exception(failure);
}

}  // namespace footpath
