// The caller's end of an fp_job: it collects what a plugin's long call writes.
#pragma once

#include <footpath/plugin.h>

#include <cstdint>
#include <footpath/host.hpp>
#include <footpath/model_bytes.hpp>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <utility>

namespace fp {

// What a plugin wrote.
struct Fitted {
  Buffer model;
  Buffer state;
  std::string report;
  std::map<std::string, Buffer> parts;
};

struct JobOptions {
  std::function<bool(const char* stage, std::uint64_t done, std::uint64_t total)> should_stop;
  std::function<void(const char* message)> warn;  // may be empty; one call runs at a time
  bool keeps_state = true;
  bool takes_parts = false;
};

class JobRecorder {
 public:
  explicit JobRecorder(JobOptions options) : options_(std::move(options)) {
    raw_ = {.size = sizeof(fp_job),
            .model = fitted_.model.writer(),
            .state = options_.keeps_state ? fitted_.state.writer() : kDiscard,
            .context = this,
            .progress = progress,
            .warn = warn,
            .report = report,
            .part = options_.takes_parts ? part : nullptr,
            .flags = options_.keeps_state ? 0 : FP_JOB_NO_STATE};
  }
  JobRecorder(const JobRecorder&) = delete;
  JobRecorder& operator=(const JobRecorder&) = delete;

  const fp_job* raw() const { return &raw_; }

  // After the call. Throws what a callback threw.
  Fitted take() {
    relay_.rethrow();
    return std::move(fitted_);
  }

 private:
  static constexpr fp_writer kDiscard{nullptr, [](void*, const void*, std::uint64_t) {}};

  template <class Change>
  static void record(void* context, const char* text, const Change& change) {
    auto& self = *static_cast<JobRecorder*>(context);
    const std::scoped_lock lock(self.mutex_);
    if (text != nullptr) self.relay_.run([&] { change(self); });
  }

  static std::int32_t progress(void* context, const char* stage, std::uint64_t done,
                               std::uint64_t total) {
    auto& self = *static_cast<JobRecorder*>(context);
    bool stops = true;
    self.relay_.run([&] {
      stops = self.options_.should_stop(stage == nullptr ? "fitting" : stage, done, total);
    });
    return stops ? 1 : 0;
  }

  static void warn(void* context, const char* message) {
    record(context, message, [&](JobRecorder& self) {
      if (self.options_.warn) self.options_.warn(message);
    });
  }

  static void report(void* context, const char* json) {
    record(context, json, [&](JobRecorder& self) { self.fitted_.report = json; });
  }

  static fp_writer part(void* context, const char* name) {
    fp_writer writer = kDiscard;
    record(context, name, [&](JobRecorder& self) { writer = self.fitted_.parts[name].writer(); });
    return writer;
  }

  JobOptions options_;
  Fitted fitted_;
  std::mutex mutex_;
  detail::Relay relay_;
  fp_job raw_{};
};

}  // namespace fp
