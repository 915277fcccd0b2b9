// What each person has done so far in a replay, and the query that serving would make of it.
//
// An fp::EventStream makes such a query too, but forgets whoever has been away for long. Serving
// reads the person's whole history.
#pragma once

#include <tsl/robin_set.h>

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "evaluate/training_view.hpp"

namespace footpath::evaluate {

// Sessions have their whole numbers, and must have a view that is not fitted.
class Histories {
 public:
  Histories(const fp_view& whole, std::span<const std::uint32_t> fitted_views);

  // Returns whether its item is new to the person.
  bool add_next_view(std::uint32_t session);

  void remove_seen(std::uint32_t session, const TrainingView& training,
                   engine::ItemMask& mask) const;
  // Without a mask. It is valid until the next call.
  [[nodiscard]] fp_query query_of(std::uint32_t session, const TrainingView& training,
                                  std::int64_t now);

 private:
  struct Person {
    std::vector<std::uint32_t> sessions;  // the one last viewed in comes last
    tsl::robin_set<std::uint32_t> seen;
  };

  [[nodiscard]] std::uint64_t person_of(std::uint32_t session) const;
  void add_latest_views(const Person& person, const TrainingView& training);

  fp::View whole_;
  std::vector<std::uint32_t> shown_;  // by session
  std::unordered_map<std::uint64_t, Person> people_;
  fp::SessionBuilder visits_;
};

}  // namespace footpath::evaluate
