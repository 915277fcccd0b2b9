#include "engine/placements/assignments.hpp"

#include <utility>

namespace footpath::engine {

Assignment Assignments::read(store::Connection& db, std::uint64_t mark,
                             const std::string& placement, std::uint64_t owner) {
  constexpr std::size_t most_remembered = 100'000;
  const std::scoped_lock lock(mutex_);
  if (std::exchange(mark_, mark) != mark || mark == 0) placements_.clear();
  auto found = placements_.find(placement);
  if (found == placements_.end()) {
    auto running = store::running_experiment(db, placement);
    found = placements_.try_emplace(placement).first;
    if (running)
      found->second.experiment = std::make_shared<const store::Experiment>(std::move(*running));
  }
  auto& [experiment, arms] = found->second;
  if (!experiment) return {};
  if (arms.size() >= most_remembered) arms.clear();
  const store::Arm* arm =
      owner == 0 ? &experiment->arms.at(0) : &store::arm_of(db, *experiment, owner);
  return {experiment, arms[owner] = arm};
}

std::optional<Assignment> Assignments::remembered(std::uint64_t mark, const std::string& placement,
                                                  std::uint64_t owner) const {
  const std::scoped_lock lock(mutex_);
  const auto found = placements_.find(placement);
  if (mark == 0 || mark != mark_ || found == placements_.end()) return std::nullopt;
  const auto& [experiment, arms] = found->second;
  if (!experiment) return Assignment();
  const auto arm = arms.find(owner);
  return arm == arms.end() ? std::nullopt : std::optional(Assignment{experiment, arm->second});
}

void Assignments::pass_over_commit(std::uint64_t before, std::uint64_t after) {
  const std::scoped_lock lock(mutex_);
  if (mark_ == before) mark_ = after;
}

}  // namespace footpath::engine
