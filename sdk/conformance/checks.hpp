// A check throws if the plugin breaks its contract.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <stdexcept>
#include <string>

namespace footpath::conformance {

class Subject;

struct Check {
  const char* name;
  const char* ability;  // it runs on the plugins that offer this; null for all
  void (*run)(Subject&);
};

inline void expect(bool kept, const std::string& fault) {
  if (!kept) throw std::runtime_error(fault);
}

// Equal, but for the order in which a sum was taken.
inline bool is_near(double a, double b) {
  return std::abs(a - b) <= 1e-4 * std::max({std::abs(a), std::abs(b), 1e-2});
}

std::span<const Check> entry_checks();
std::span<const Check> fitting_checks();
std::span<const Check> answering_checks();
std::span<const Check> updating_checks();
std::span<const Check> ability_checks();
std::span<const Check> tail_checks();
std::span<const Check> clustering_checks();

}  // namespace footpath::conformance
