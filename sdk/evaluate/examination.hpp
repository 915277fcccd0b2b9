// Asks a fitted model about held-out sessions.
#pragma once

#include <cstdint>
#include <span>

#include "evaluate/chosen_types.hpp"
#include "evaluate/outcomes.hpp"
#include "evaluate/plan.hpp"
#include "evaluate/training_view.hpp"
#include "host/model.hpp"

namespace footpath::evaluate {

struct Examination {
  const Plan& plan;
  // Only a replay changes these two.
  TrainingView& training;
  host::Model& model;
  const host::Model* fallback;  // null if there is none
  const ChosenTypes& types;
};

// A query with its mask, and the right answers by their whole numbers.
struct Question {
  fp_query query;
  const engine::ItemMask& allowed;
  std::span<const std::uint32_t> wanted;
};

// Makes room for more sessions, and returns the index of the first.
std::uint32_t open_outcomes(const Examination& examination, std::size_t sessions,
                            Outcomes& outcomes);
// Adds to the session with this index. Other threads may add to others meanwhile.
void ask(const Examination& examination, const Question& question, std::uint32_t index,
         Outcomes& outcomes);
// Notes which items could have been offered.
void close_outcomes(const Examination& examination, Outcomes& outcomes);

// All three steps, for a protocol that cuts sessions. `sessions` are by their whole numbers.
void examine(const Examination& examination, std::span<const std::uint32_t> sessions,
             unsigned threads, Progress& progress, Outcomes& outcomes);

}  // namespace footpath::evaluate
