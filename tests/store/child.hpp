// A forked child process.
#pragma once

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <exception>
#include <functional>
#include <memory>
#include <new>

namespace test {

class Child {
 public:
  // The child succeeds if the body returns true.
  explicit Child(const std::function<bool()>& body) : id_(fork()) {
    if (id_ != 0) return;
    try {
      _exit(body() ? 0 : 1);
    } catch (const std::exception& failure) {
      std::fprintf(stderr, "the child failed: %s\n", failure.what());
      _exit(2);
    }
  }

  [[nodiscard]] bool succeeds() const { return wait() == 0; }

  // False if the child had failed by itself.
  [[nodiscard]] bool kill() const {
    ::kill(id_, SIGKILL);
    const int status = wait();
    return status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
  }

 private:
  [[nodiscard]] int wait() const {
    int status = -1;
    waitpid(id_, &status, 0);
    return status;
  }

  pid_t id_;
};

// A counter that parent and child share.
inline std::shared_ptr<std::atomic<int>> shared_counter() {
  void* page =
      mmap(nullptr, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  return {new (page) std::atomic<int>(0), [](void* mapped) { munmap(mapped, sizeof(int)); }};
}

}  // namespace test
