// The memory that the allocator keeps after it is freed.
#pragma once

#include <atomic>
#include <chrono>

namespace footpath {

// Each stage of a long job leaves freed blocks that the next cannot use, and they would add up to a
// third of its peak. This gives them back now and then, and at the end. A short job does nothing.
class HeapTrimmer {
 public:
  HeapTrimmer() = default;
  HeapTrimmer(const HeapTrimmer&) = delete;
  HeapTrimmer& operator=(const HeapTrimmer&) = delete;
  ~HeapTrimmer() { trim_if_due(); }

  // From any thread.
  void trim_if_due();

 private:
  using Clock = std::chrono::steady_clock;

  std::atomic<Clock::time_point> last_ = Clock::now();
};

}  // namespace footpath
