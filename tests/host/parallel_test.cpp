#include "platform/parallel.hpp"

#include <gmock/gmock.h>

#include <array>
#include <atomic>
#include <thread>

namespace {

TEST(ParallelLoops, WithinOneAnotherShareTheThreadsAndRunEachTaskOnce) {
  constexpr unsigned threads = 3;
  std::atomic<unsigned> at_work = 0;
  std::atomic<bool> too_many = false;
  std::array<std::atomic<int>, 200> runs{};
  footpath::parallel_for(4, threads, [&](std::uint64_t outer, unsigned) {
    footpath::parallel_for(50, threads, [&](std::uint64_t inner, unsigned worker) {
      if (++at_work > threads || worker >= threads) too_many = true;
      std::this_thread::sleep_for(std::chrono::microseconds(100));
      ++runs[(outer * 50) + inner];
      --at_work;
    });
  });
  EXPECT_FALSE(too_many);
  for (const std::atomic<int>& count : runs) EXPECT_EQ(count.load(), 1);
}

}  // namespace
