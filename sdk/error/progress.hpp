// How a long call reports progress, and learns that it was cancelled.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>

#include "error/error.hpp"

namespace footpath {

// Safe to use from many threads. Once cancelled, it stays cancelled.
class Progress {
  class Mailbox;

 public:
  // Returns true to cancel. `total` is 0 if unknown.
  using Listener = std::function<bool(const char* stage, std::uint64_t done, std::uint64_t total)>;

  // While it lives, steps do not wait for the listener, which hears the latest of each stage on
  // another thread. It must outlive any transaction that has steps in it: a slow listener would
  // otherwise keep the write-ahead log from being emptied.
  class Relay {
   public:
    explicit Relay(Progress& progress);
    Relay(const Relay&) = delete;
    Relay& operator=(const Relay&) = delete;
    ~Relay();

    // Waits for the listener, and throws if it has cancelled.
    void finish();

   private:
    void close() noexcept;

    Progress& progress_;
    std::unique_ptr<Mailbox> mailbox_;  // null if there is nothing to relay
  };

  Progress() = default;
  explicit Progress(Listener listener) : listener_(std::move(listener)) {}

  [[nodiscard]] bool should_stop(const char* stage, std::uint64_t done, std::uint64_t total);
  // Throws if the caller cancels.
  void step(const char* stage, std::uint64_t done, std::uint64_t total);

 private:
  Listener listener_;
  std::mutex mutex_;
  Mailbox* mailbox_ = nullptr;
  bool cancelled_ = false;
};

}  // namespace footpath
