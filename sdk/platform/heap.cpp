#include "platform/heap.hpp"

#if __has_include(<malloc.h>)
#include <malloc.h>
#endif

namespace footpath {

void HeapTrimmer::trim_if_due() {
  const Clock::time_point now = Clock::now();
  Clock::time_point last = last_;
  if (now - last < std::chrono::seconds(2) || !last_.compare_exchange_strong(last, now)) return;
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace footpath
