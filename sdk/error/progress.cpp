#include "error/progress.hpp"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <string>
#include <thread>

namespace footpath {
namespace {

[[noreturn]] void throw_cancelled() { throw Error(Code::cancelled, "cancelled; nothing changed"); }

}  // namespace

class Progress::Mailbox {
 public:
  explicit Mailbox(const Listener& listener) : thread_([this, &listener] { deliver(listener); }) {}

  void post(const char* stage, std::uint64_t done, std::uint64_t total) {
    const std::scoped_lock lock(mutex_);
    if (!steps_.empty() && steps_.back().stage == stage) steps_.pop_back();
    steps_.push_back({stage, done, total});
    posted_.notify_one();
  }

  // Returns once the listener has heard all, or has cancelled.
  void close() {
    {
      const std::scoped_lock lock(mutex_);
      closed_ = true;
    }
    posted_.notify_one();
    thread_.join();
  }

  [[nodiscard]] bool cancelled() const { return cancelled_; }
  [[nodiscard]] std::exception_ptr failure() const { return failure_; }  // after close()

 private:
  struct Step {
    std::string stage;
    std::uint64_t done;
    std::uint64_t total;
  };

  void deliver(const Listener& listener) {
    while (!cancelled_) {
      std::unique_lock lock(mutex_);
      posted_.wait(lock, [&] { return closed_ || !steps_.empty(); });
      if (steps_.empty()) return;
      const Step step = std::move(steps_.front());
      steps_.pop_front();
      lock.unlock();
      try {
        cancelled_ = listener(step.stage.c_str(), step.done, step.total);
      } catch (...) {
        failure_ = std::current_exception();
        cancelled_ = true;
      }
    }
  }

  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<Step> steps_;
  bool closed_ = false;
  std::atomic<bool> cancelled_ = false;
  std::exception_ptr failure_;
  std::thread thread_;
};

Progress::Relay::Relay(Progress& progress) : progress_(progress) {
  const std::scoped_lock lock(progress_.mutex_);
  if (!progress_.listener_ || progress_.mailbox_ != nullptr) return;
  mailbox_ = std::make_unique<Mailbox>(progress_.listener_);
  progress_.mailbox_ = mailbox_.get();
}

Progress::Relay::~Relay() { close(); }

void Progress::Relay::close() noexcept {
  const std::scoped_lock lock(progress_.mutex_);
  if (!mailbox_ || progress_.mailbox_ != mailbox_.get()) return;
  progress_.mailbox_ = nullptr;
  mailbox_->close();
  progress_.cancelled_ = progress_.cancelled_ || mailbox_->cancelled();
}

void Progress::Relay::finish() {
  close();
  if (!mailbox_) return;
  if (mailbox_->failure()) std::rethrow_exception(mailbox_->failure());
  if (mailbox_->cancelled()) throw_cancelled();
}

bool Progress::should_stop(const char* stage, std::uint64_t done, std::uint64_t total) {
  const std::scoped_lock lock(mutex_);
  if (cancelled_ || !listener_) return cancelled_;
  if (mailbox_ != nullptr) mailbox_->post(stage, done, total);
  cancelled_ = mailbox_ != nullptr ? mailbox_->cancelled() : listener_(stage, done, total);
  return cancelled_;
}

void Progress::step(const char* stage, std::uint64_t done, std::uint64_t total) {
  if (should_stop(stage, done, total)) throw_cancelled();
}

}  // namespace footpath
