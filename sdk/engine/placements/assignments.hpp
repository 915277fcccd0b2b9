// Who is in which arm, remembered for as long as nothing but this engine's impressions is stored.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "store/experiments.hpp"

namespace footpath::engine {

// Both are null where no experiment runs.
struct Assignment {
  std::shared_ptr<const store::Experiment> experiment;
  const store::Arm* arm = nullptr;
};

// Safe to use from many threads. A `mark` is Store::commit_mark() from before the reading.
class Assignments {
 public:
  // The owner 0, who cannot be known again, gets the control.
  Assignment read(store::Connection& db, std::uint64_t mark, const std::string& placement,
                  std::uint64_t owner);
  std::optional<Assignment> remembered(std::uint64_t mark, const std::string& placement,
                                       std::uint64_t owner) const;
  // For a commit that stored an impression.
  void pass_over_commit(std::uint64_t before, std::uint64_t after);

 private:
  struct Placement {
    std::shared_ptr<const store::Experiment> experiment;
    std::unordered_map<std::uint64_t, const store::Arm*> arms;
  };

  mutable std::mutex mutex_;
  std::uint64_t mark_ = 0;
  std::map<std::string, Placement> placements_;
};

}  // namespace footpath::engine
