// Experiments, the arm that each person is in, and what each has done there.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/connection.hpp"

namespace footpath::store {

struct Counts {
  void add(const Counts& more) {
    impressions += more.impressions;
    clicks += more.clicks;
    conversions += more.conversions;
  }

  std::int64_t impressions = 0;
  std::int64_t clicks = 0;
  std::int64_t conversions = 0;
};

// Some users' counts added up, with the sum and the sum of squares of each one's own rate.
struct ArmTotals {
  // `goal` is the user's clicks or conversions.
  void add_user(const Counts& user, std::int64_t goal);

  std::int64_t users = 0;
  Counts counts;
  double rates = 0;
  double squared_rates = 0;
};

struct Arm {
  std::string name;
  std::string query;  // JSON
  bool operator==(const Arm&) const = default;
};

struct Experiment {
  std::string name;
  std::string placement;
  bool counts_conversions = false;  // and not clicks
  std::vector<Arm> arms;            // the control first
  std::int64_t started = 0;
  std::int64_t stopped = 0;
};

void put_experiment(Connection& db, const Experiment& experiment);
void stop_experiment(Connection& db, std::string_view name, std::int64_t time);

std::optional<Experiment> read_experiment(Connection& db, std::string_view name);
std::optional<Experiment> running_experiment(Connection& db, std::string_view placement);
std::vector<std::string> experiment_names(Connection& db);                       // oldest first
std::string experiment_that_runs_model(Connection& db, std::string_view model);  // or ""

// Drawn by a hash of the owner and the experiment's name, unless a merge has brought it along.
const Arm& arm_of(Connection& db, const Experiment& experiment, std::uint64_t owner);

std::vector<ArmTotals> read_arm_totals(Connection& db, const Experiment& experiment);

// What an owner's folded impressions in an experiment came to.
struct Enrolment {
  std::string experiment;
  std::string arm;
  Counts counts;
};

std::vector<Enrolment> read_enrolments(Connection& db, std::uint64_t owner);
bool has_enrolments(Connection& db);

// An owner who has not yet been in an experiment takes over the arm of the one who is merged.
void merge_enrolments(Connection& db, std::uint64_t from, std::uint64_t into);

// Adds the users who have no impression left to their arms' totals, and drops what is held on them:
// in an experiment that has stopped, or if they were last seen before the cutoff.
void retire_enrolments(Connection& db, std::int64_t cutoff);

}  // namespace footpath::store
