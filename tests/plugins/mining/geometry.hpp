// The definitions of the clusters' measures, written out slowly, to check the plugins against.
#pragma once

#include "plugins/mining/mining.hpp"

namespace mining {

using Points = std::map<std::string, Values>;

inline double distance(Values from, const Values& to) {
  for (const auto& [page, value] : to) from[page] -= value;
  double square = 0;
  for (const auto& [page, value] : from) square += value * value;
  return std::sqrt(square);
}

inline Points log_unit_vectors(Points points) {
  for (auto& [user, vector] : points) {
    for (auto& [page, value] : vector) value = std::log(1 + value);
    const double length = distance(vector, {});
    for (auto& [page, value] : vector) value /= length;
  }
  return points;
}

inline Values centroid(const Group& group, const Points& points) {
  Values mean;
  for (const std::string& user : group) {
    for (const auto& [page, value] : points.at(user)) {
      mean[page] += value / static_cast<double>(group.size());
    }
  }
  return mean;
}

inline double scatter(const Group& group, const Points& points) {
  const Values centre = centroid(group, points);
  double sum = 0;
  for (const std::string& user : group) sum += distance(points.at(user), centre);
  return sum / static_cast<double>(group.size());
}

inline double davies_bouldin(const Groups& groups, const Points& points) {
  double sum = 0;
  for (const Group& a : groups) {
    double worst = 0;
    for (const Group& b : groups) {
      if (a == b) continue;
      const double gap = distance(centroid(a, points), centroid(b, points));
      worst = std::max(worst, (scatter(a, points) + scatter(b, points)) / gap);
    }
    sum += worst;
  }
  return sum / static_cast<double>(groups.size());
}

}  // namespace mining
