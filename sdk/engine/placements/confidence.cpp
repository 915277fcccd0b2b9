#include "engine/placements/confidence.hpp"

#include <algorithm>
#include <cmath>

namespace footpath::engine {
namespace {

constexpr double false_win_rate = 0.05;
constexpr double false_alarm_rate = 0.001;  // of the check on the split
constexpr double tightest_at_users = 1000;
constexpr double least_lift_of_interest = 0.1;

// How many standard errors the interval reaches to each side.
double reach(double users, double error_rate) {
  const double surprise = -2 * std::log(error_rate);
  const double scale = users * (surprise + std::log1p(surprise)) / tightest_at_users;
  return std::sqrt(2 * (scale + 1) / scale * std::log(std::sqrt(scale + 1) / error_rate));
}

double mean_rate(const store::ArmTotals& arm) {
  return arm.users == 0 ? 0 : arm.rates / static_cast<double>(arm.users);
}

// As if one more user had a rate that is 1 away, so that an arm with no clicks yet is not certain.
double variance_of_mean(const store::ArmTotals& arm) {
  const auto users = static_cast<double>(arm.users);
  return (std::max(arm.squared_rates - (arm.rates * mean_rate(arm)), 0.0) + 1) / users / users;
}

// With `growth` times as many users.
double margin(const store::ArmTotals& one, const store::ArmTotals& other, double error_rate,
              double growth = 1) {
  return reach(growth * static_cast<double>(one.users + other.users), error_rate) *
         std::sqrt((variance_of_mean(one) + variance_of_mean(other)) / growth);
}

bool is_split_even(std::span<const store::ArmTotals> arms, double users) {
  const double share = 1 / static_cast<double>(arms.size());
  return users == 0 || std::ranges::all_of(arms, [&](const store::ArmTotals& arm) {
           return std::abs(static_cast<double>(arm.users) - (users * share)) <=
                  reach(users, false_alarm_rate * share) * std::sqrt(users * share * (1 - share));
         });
}

}  // namespace

Conclusion conclude(std::span<const store::ArmTotals> arms) {
  Conclusion conclusion;
  double users = 0;
  for (const store::ArmTotals& arm : arms) {
    conclusion.arms.push_back({mean_rate(arm)});
    users += static_cast<double>(arm.users);
  }
  const store::ArmTotals& leader = *std::ranges::max_element(arms, {}, mean_rate);
  conclusion.leader = static_cast<std::size_t>(&leader - arms.data());
  conclusion.is_split_even = is_split_even(arms, users);
  if (std::ranges::min(arms, {}, &store::ArmTotals::users).users < fewest_users_per_arm)
    return conclusion;

  // Each pair of arms has an equal share of the risk.
  const auto count = static_cast<double>(arms.size());
  const double error_rate = false_win_rate / (count * (count - 1) / 2);
  for (std::size_t at = 1; at < arms.size(); ++at) {
    const double difference = mean_rate(arms[at]) - mean_rate(arms[0]);
    const double half = margin(arms[at], arms[0], error_rate);
    conclusion.arms[at].difference = {difference - half, difference + half};
  }
  const auto would_show = [&](double least_lift, double growth) {
    return std::ranges::all_of(arms, [&](const store::ArmTotals& other) {
      const double lead =
          std::max(mean_rate(leader) - mean_rate(other), least_lift * mean_rate(other));
      return &other == &leader || lead > margin(leader, other, error_rate, growth);
    });
  };
  conclusion.leader_has_won = conclusion.is_split_even && would_show(0, 1);
  if (mean_rate(leader) == 0) return conclusion;
  double growth = 1;
  constexpr double growth_step = 1.02;
  constexpr double most_users = 1e17;  // a tiny rate would need more than can be counted
  while (growth * users < most_users && !would_show(least_lift_of_interest, growth)) {
    growth *= growth_step;
  }
  conclusion.more_users = std::llround(std::ceil((growth - 1) * users));
  return conclusion;
}

}  // namespace footpath::engine
