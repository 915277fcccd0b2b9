// A user's latest items with their ages, for scorers that let older views fade.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <footpath/data.hpp>
#include <footpath/portable_math.hpp>
#include <span>

namespace fp {

// No event counts as heavier than this, which keeps every sum finite.
inline constexpr float kHeaviestEvent = 1000;

struct Step {
  std::uint32_t item;
  float weight;  // of its heaviest event
  float age;     // of its latest event: 0 for the newest

  // The weight, times `decay` for each unit of age.
  float faded(double decay) const { return weight * static_cast<float>(portable_pow(decay, age)); }
  float only_if(bool chosen) const { return chosen ? weight : 0; }
};

// Age grows by 1 with each view. A pause between two sessions adds up to 2 more, by its length, or
// 1 if there are no times.
class Recent {
 public:
  static constexpr std::size_t kLongest = 64;

  // Keeps the newest `length` different items, from all the query's sessions.
  Recent(const Query& query, std::size_t length) {
    length = std::min(length, kLongest);
    const fp_sessions& sessions = *query.visits().raw();
    const std::uint64_t end = query.visits().event_count();
    const std::uint64_t begin = end - std::min<std::uint64_t>(end, 4 * length);
    std::uint32_t session = sessions.count - 1;
    float age = 0;
    for (std::uint64_t event = end; event-- > begin && size_ < length; age += 1) {
      if (event < sessions.starts[session]) {
        while (event < sessions.starts[session]) --session;
        if (event + 1 < end) age += pause(sessions.times[event], sessions.times[event + 1]);
      }
      note({sessions.items[event], std::min(sessions.weights[event], kHeaviestEvent), age});
    }
  }

  // Newest first.
  std::span<const Step> steps() const { return {steps_.data(), size_}; }

 private:
  static float pause(std::int64_t from, std::int64_t to) {
    if (from < FP_FIRST_TIME || to < from) return 1;
    const double hours = static_cast<double>(to - from) / 3.6e6;
    return static_cast<float>(std::min(portable_log(1 + hours) / 4, 2.0));
  }

  void note(const Step& step) {
    for (Step& newer : std::span(steps_.data(), size_)) {
      if (newer.item != step.item) continue;
      newer.weight = std::max(newer.weight, step.weight);
      return;
    }
    steps_[size_++] = step;
  }

  std::array<Step, kLongest> steps_{};
  std::size_t size_ = 0;
};

}  // namespace fp
