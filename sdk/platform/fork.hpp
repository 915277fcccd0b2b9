// Makes the engine safe across fork().
//
// A child inherits SQLite's belief that it holds the parent's files and locks, but a Descriptor is
// closed at the fork. So it must drop every inherited connection. That is only safe if no call was
// running at the fork; otherwise the child is refused.
#pragma once

#include <functional>

namespace footpath {

// Marks a running call. Throws in a child that was forked during one.
class CallScope {
 public:
  CallScope();
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;
  ~CallScope();
};

// Runs an action at the start of a child's first call. Make and destroy it inside a CallScope.
class AfterFork {
 public:
  explicit AfterFork(std::function<void()> action);
  AfterFork(const AfterFork&) = delete;
  AfterFork& operator=(const AfterFork&) = delete;
  ~AfterFork();

 private:
  std::function<void()> action_;
};

}  // namespace footpath
