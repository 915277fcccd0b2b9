#include "platform/fork.hpp"

#include <pthread.h>

#include <atomic>
#include <mutex>
#include <vector>

#include "error/error.hpp"

namespace footpath {
namespace {

// Process-wide, as a fork is.
struct ForkState {
  std::atomic<int> running_calls = 0;
  std::atomic<bool> forked = false;
  std::atomic<bool> forked_in_call = false;
  std::mutex mutex;
  std::vector<const std::function<void()>*> actions;
};

ForkState& fork_state() {
  // Never destroyed: a binding's finalizer may close an engine while the process exits.
  static ForkState* const state = [] {
    pthread_atfork(nullptr, nullptr, [] {
      ForkState& child = fork_state();
      child.forked = true;
      if (child.running_calls > 0) child.forked_in_call = true;
    });
    return new ForkState;
  }();
  return *state;
}

}  // namespace

CallScope::CallScope() {
  ForkState& state = fork_state();
  if (state.forked_in_call) {
    throw Error(Code::forked,
                "this process was forked while a Footpath call was running, so it cannot use "
                "Footpath; fork while no call runs, or start workers with spawn or exec");
  }
  ++state.running_calls;
  if (!state.forked) return;
  const std::scoped_lock lock(state.mutex);
  if (!state.forked) return;
  for (const auto* action : state.actions) (*action)();
  state.forked = false;
}

CallScope::~CallScope() { --fork_state().running_calls; }

AfterFork::AfterFork(std::function<void()> action) : action_(std::move(action)) {
  const std::scoped_lock lock(fork_state().mutex);
  fork_state().actions.push_back(&action_);
}

AfterFork::~AfterFork() {
  const std::scoped_lock lock(fork_state().mutex);
  std::erase(fork_state().actions, &action_);
}

}  // namespace footpath
