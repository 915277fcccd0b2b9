#include "habits.hpp"

#include <algorithm>
#include <cmath>

#include "tail/rough_math.hpp"

namespace footpath::blend {
namespace {

constexpr float kDecayPerSession = 0.85F;
constexpr float kDaysPerUntimedSession = 7;
constexpr double kMillisecondsPerDay = 86'400'000;

float days_since(fp::Session session, std::int64_t now, float later_sessions) {
  if (!session.timed() || now == 0) return kDaysPerUntimedSession * (later_sessions + 1);
  const auto elapsed = static_cast<double>(now - session.times().back());
  return static_cast<float>(std::clamp(elapsed / kMillisecondsPerDay, 0.0, 3650.0));
}

}  // namespace

Rhythm count_habits(const fp::Query& query, std::span<const std::uint32_t> places,
                    std::span<Habit> habits) {
  Rhythm rhythm;
  float weight = 1;
  float total_weight = 0;
  for (auto index = query.visits().size() - (query.wants_next_session() ? 0 : 1); index-- > 0;) {
    const fp::Session session = query.visits()[index];
    if (session.empty()) continue;
    const float days = days_since(session, query.now(), rhythm.sessions);
    decltype(Habit::faded) fades{};
    std::ranges::transform(kHabitHalfLives, fades.begin(),
                           [&](float half_life) { return rough_exp2(-days / half_life); });
    const float prominence = fades.back() / std::sqrt(static_cast<float>(session.size()));
    // Backwards, so that a purchase is met before the views that led to it.
    for (std::size_t at = session.size(); at-- > 0;) {
      Habit& habit = habits[places[session.items()[at]] - 1];
      if (habit.counted_in == index) continue;
      if (habit.counted_in == FP_NONE) {
        habit.days_since_last = days;
        habit.sessions_since_last = static_cast<std::uint32_t>(rhythm.sessions);
      }
      habit.counted_in = index;
      habit.sessions += 1;
      habit.purchases += session.type(at) == FP_TYPE_PURCHASE ? 1 : 0;
      habit.recent_share += weight;
      habit.prominence += prominence;
      habit.days_since_first = days;
      for (std::size_t rate = 0; rate < fades.size(); ++rate) habit.faded[rate] += fades[rate];
    }
    if (rhythm.sessions == 0) rhythm.days_since_last = days;
    rhythm.days_since_first = days;
    rhythm.sessions += 1;
    total_weight += weight;
    weight = std::max(weight * kDecayPerSession, 1e-3F);
  }
  for (Habit& habit : habits) habit.recent_share /= total_weight + 0.5F;
  return rhythm;
}

}  // namespace footpath::blend
