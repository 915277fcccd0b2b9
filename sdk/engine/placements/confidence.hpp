// What an experiment's users show so far, however often one looks.
//
// The interval is the asymptotic confidence sequence of Waudby-Smith, Arbour, Sinha, Kennedy and
// Ramdas, "Time-uniform central limit theory and asymptotic confidence sequences" (2024).
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "store/experiments.hpp"

namespace footpath::engine {

// Fewer in an arm say too little of its variance.
inline constexpr std::int64_t fewest_users_per_arm = 20;

struct Interval {
  double low;
  double high;
};

struct ArmEstimate {
  double rate = 0;                     // the mean of its users' own rates
  std::optional<Interval> difference;  // from the control's
};

struct Conclusion {
  std::vector<ArmEstimate> arms;
  std::size_t leader = 0;
  bool leader_has_won = false;  // it is better than every other arm
  bool is_split_even = true;    // if not, something outside has chosen who is counted
  // Until the leader's lead, or one of a tenth if that is more, would show. 0 if it would already.
  std::optional<std::int64_t> more_users;
};

Conclusion conclude(std::span<const store::ArmTotals> arms);

}  // namespace footpath::engine
