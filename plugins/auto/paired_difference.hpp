// Compares two rankers by their marks on the same queries.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace footpath::blend {

inline double mean_of(std::span<const float> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) /
         static_cast<double>(std::max<std::size_t>(values.size(), 1));
}

// The mean lead of one list of marks over another, and its standard error.
struct PairedDifference {
  double mean = 0;
  double error = 0;

  PairedDifference(std::span<const float> rival, std::span<const float> holder) {
    for (std::size_t at = 0; at < rival.size(); ++at) {
      const double difference = rival[at] - holder[at];
      mean += difference;
      error += difference * difference;
    }
    const auto count = static_cast<double>(std::max<std::size_t>(rival.size(), 1));
    mean /= count;
    error = std::sqrt(error) / count;
  }

  bool is_clear(double errors = 1) const { return mean > errors * error; }
};

}  // namespace footpath::blend
