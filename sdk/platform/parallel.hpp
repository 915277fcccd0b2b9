// Parallel loops. Threads start and end inside the call, so that the engine survives a fork.
#pragma once

#include <cstdint>
#include <functional>

namespace footpath {

// The cores that this process may use.
unsigned available_cores();

// Runs task(index, worker) for each index below count, handed out in order, on at most `threads`
// threads, the caller's among them. The first exception stops the loop and is thrown again.
// A loop within another shares that one's threads, and takes them up as they fall idle.
void parallel_for(std::uint64_t count, unsigned threads,
                  const std::function<void(std::uint64_t index, unsigned worker)>& task);

}  // namespace footpath
