// The host's services, and a long call's link to its caller.
#pragma once

#include <footpath/plugin.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <footpath/failure.hpp>
#include <string>
#include <string_view>

namespace fp {

namespace detail {

// Carries the first exception of a callback across the C frames between it and its caller.
class Relay {
 public:
  template <class Body>
  void run(const Body& body) noexcept {
    if (failed_.load(std::memory_order_relaxed)) return;
    try {
      body();
    } catch (...) {
      if (!failed_.exchange(true)) first_ = std::current_exception();
    }
  }

  void rethrow() const {
    if (first_) std::rethrow_exception(first_);
  }

 private:
  std::atomic<bool> failed_ = false;
  std::exception_ptr first_;
};

}  // namespace detail

inline void write(fp_writer writer, std::string_view text) {
  writer.write(writer.context, text.data(), text.size());
}

class Job {
 public:
  explicit Job(const fp_job* raw) : raw_(raw) {}

  const fp_job* raw() const { return raw_; }
  fp_writer model() const { return raw_->model; }
  fp_writer state() const { return raw_->state; }
  bool keeps_state() const { return (flags() & FP_JOB_NO_STATE) == 0; }
  bool may_drop_counts() const { return (flags() & FP_JOB_MAY_DROP_COUNTS) != 0; }
  std::uint32_t flags() const { return raw_->size > offsetof(fp_job, flags) ? raw_->flags : 0; }

  // Throws if the caller has cancelled.
  void progress(const char* stage, std::uint64_t done, std::uint64_t total) const {
    if (raw_->progress(raw_->context, stage, done, total) != 0) {
      throw Failure("cancelled", FP_CANCELLED);
    }
  }

  void warn(const std::string& message) const { raw_->warn(raw_->context, message.c_str()); }
  void report(const std::string& json) const { raw_->report(raw_->context, json.c_str()); }

 private:
  const fp_job* raw_;
};

// A model may keep a copy of the Host that it was loaded with.
class Host {
 public:
  explicit Host(const fp_host* raw) : raw_(raw) {}

  const fp_host* raw() const { return raw_; }
  std::uint32_t thread_count() const { return raw_->thread_count; }

  double number(const char* setting) const { return raw_->setting_number(raw_, setting); }
  // An integer setting, held to the range of the result.
  std::uint32_t count(const char* setting) const {
    return static_cast<std::uint32_t>(std::clamp(number(setting), 0.0, double{UINT32_MAX}));
  }
  bool flag(const char* setting) const { return number(setting) != 0; }
  // Text lives as long as the host.
  const char* c_text(const char* setting) const { return raw_->setting_text(raw_, setting); }
  std::string_view text(const char* setting) const { return c_text(setting); }

  void log(const std::string& message) const { raw_->log(raw_, message.c_str()); }

  // Null past the last.
  const fp_plugin* installed(std::uint32_t index) const { return raw_->installed(raw_, index); }

  // Runs task(index, worker). The first exception ends the loop and is thrown again here.
  template <class Task>
  void parallel_for(std::uint64_t count, const Task& task) const {
    struct Loop {
      const Task& task;
      detail::Relay relay;
    } loop{task, {}};
    const auto step = [](void* context, std::uint64_t index, std::uint32_t worker) {
      auto& self = *static_cast<Loop*>(context);
      self.relay.run([&] { self.task(index, worker); });
    };
    raw_->parallel_for(raw_, count, step, &loop);
    loop.relay.rethrow();
  }

  // Runs task(begin, end, worker) over blocks of `block` indexes, reporting progress for each.
  // The blocks do not depend on the number of threads; a block's number is begin / block.
  template <class Task>
  void parallel_blocks(const Job& job, const char* stage, std::uint32_t count, std::uint32_t block,
                       const Task& task) const {
    const std::uint64_t blocks = (std::uint64_t{count} + block - 1) / block;
    parallel_for(blocks, [&](std::uint64_t index, std::uint32_t worker) {
      const auto begin = static_cast<std::uint32_t>(index * block);
      job.progress(stage, begin, count);
      task(begin, begin + std::min(block, count - begin), worker);
    });
  }

  // Calls sink(term, as_written) for each term of the text, in order.
  template <class Sink>
  void terms(const char* text, const char* language, const Sink& sink) const {
    struct Reading {
      const Sink& sink;
      detail::Relay relay;
    } reading{sink, {}};
    const auto take = [](void* context, const char* term, const char* as_written) {
      auto& self = *static_cast<Reading*>(context);
      self.relay.run([&] { self.sink(term, as_written); });
    };
    checked(
        [&](fp_error* error) { return raw_->terms(raw_, text, language, take, &reading, error); });
    reading.relay.rethrow();
  }

 private:
  const fp_host* raw_;
};

}  // namespace fp
