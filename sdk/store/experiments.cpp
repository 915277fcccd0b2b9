#include "store/experiments.hpp"

#include <xxhash.h>

#include <algorithm>
#include <map>

#include "error/error.hpp"
#include "platform/clock.hpp"
#include "store/arrays.hpp"
#include "store/timeline.hpp"

namespace footpath::store {
namespace {

static_assert(sizeof(ArmTotals) == 48, "it is stored as it is, so a change needs a migration");

// The row begins with name, placement, counts_conversions, started and stopped.
std::optional<Experiment> experiment_in(Connection& db, Rows& row) {
  if (!row.next()) return std::nullopt;
  Experiment experiment{.name = std::string(row.text(0)),
                        .placement = std::string(row.text(1)),
                        .counts_conversions = row.integer(2) != 0,
                        .started = row.integer(3),
                        .stopped = row.integer(4)};
  for (Rows arms = db.query("SELECT name, query FROM arms WHERE experiment = ? ORDER BY place",
                            experiment.name);
       arms.next();) {
    experiment.arms.push_back({std::string(arms.text(0)), std::string(arms.text(1))});
  }
  return experiment;
}

bool are_possible(const ArmTotals& totals) {
  constexpr std::int64_t most = 1'000'000'000'000'000;
  const auto in_range = [](auto number) { return number >= 0 && number < most; };
  return in_range(totals.users) && in_range(totals.counts.impressions) &&
         in_range(totals.counts.clicks) && in_range(totals.counts.conversions) &&
         in_range(totals.rates) && in_range(totals.squared_rates);
}

std::map<std::string, ArmTotals, std::less<>> retired_totals(Connection& db,
                                                             const Experiment& experiment) {
  std::map<std::string, ArmTotals, std::less<>> totals;
  for (Rows rows = db.query("SELECT name, retired FROM arms WHERE experiment = ?", experiment.name);
       rows.next();) {
    const auto stored = as_array<ArmTotals>(rows.blob(1));
    if (!std::ranges::all_of(stored, are_possible)) {
      throw Error(Code::damaged,
                  "an experiment's totals are damaged; restore the database from a backup");
    }
    totals[std::string(rows.text(0))] = stored.empty() ? ArmTotals() : stored.front();
  }
  return totals;
}

// Each row has an owner, an arm, and their impressions, clicks and conversions there, in order of
// owner. One whom merges have brought several arms counts in their own.
void add_users(Connection& db, Rows& rows, const Experiment& experiment,
               std::map<std::string, ArmTotals, std::less<>>& totals) {
  std::int64_t owner = 0;
  std::map<std::string, Counts> arms;
  const auto add_owner = [&] {
    if (arms.empty()) return;
    const std::string& arm = arms.size() == 1
                                 ? arms.begin()->first
                                 : arm_of(db, experiment, static_cast<std::uint64_t>(owner)).name;
    const Counts& user = arms[arm];
    totals[arm].add_user(user, experiment.counts_conversions ? user.conversions : user.clicks);
    arms.clear();
  };
  while (rows.next()) {
    if (rows.integer(0) != owner) add_owner();
    owner = rows.integer(0);
    arms[std::string(rows.text(1))] = {rows.integer(2), rows.integer(3), rows.integer(4)};
  }
  add_owner();
}

bool has_taken_part(Connection& db, std::string_view experiment, std::uint64_t owner) {
  return db.integer(
             "SELECT EXISTS (SELECT 1 FROM enrolments WHERE owner = ?1 AND experiment = ?2)"
             " OR EXISTS (SELECT 1 FROM trials WHERE owner = ?1 AND experiment = ?2)",
             owner, experiment) != 0;
}

}  // namespace

void ArmTotals::add_user(const Counts& user, std::int64_t goal) {
  if (user.impressions == 0) return;
  ++users;
  counts.add(user);
  const double rate = static_cast<double>(goal) / static_cast<double>(user.impressions);
  rates += rate;
  squared_rates += rate * rate;
}

void put_experiment(Connection& db, const Experiment& experiment) {
  db.run("INSERT INTO experiments VALUES (?, ?, ?, ?, NULL)", experiment.name, experiment.placement,
         experiment.counts_conversions, experiment.started);
  for (std::size_t place = 0; const Arm& arm : experiment.arms) {
    db.run("INSERT INTO arms VALUES (?, ?, ?, ?, x'')", experiment.name, place++, arm.name,
           arm.query);
  }
}

void stop_experiment(Connection& db, std::string_view name, std::int64_t time) {
  db.run("UPDATE experiments SET stopped = ? WHERE name = ? AND stopped IS NULL", time, name);
}

std::optional<Experiment> read_experiment(Connection& db, std::string_view name) {
  Rows row = db.query("SELECT * FROM experiments WHERE name = ?", name);
  return experiment_in(db, row);
}

std::optional<Experiment> running_experiment(Connection& db, std::string_view placement) {
  Rows row =
      db.query("SELECT * FROM experiments WHERE placement = ? AND stopped IS NULL", placement);
  return experiment_in(db, row);
}

std::vector<std::string> experiment_names(Connection& db) {
  std::vector<std::string> names;
  for (Rows rows = db.query("SELECT name FROM experiments ORDER BY started, name"); rows.next();) {
    names.emplace_back(rows.text(0));
  }
  return names;
}

std::string experiment_that_runs_model(Connection& db, std::string_view model) {
  Rows row = db.query(
      "SELECT experiment FROM arms JOIN experiments ON experiments.name = experiment"
      " WHERE stopped IS NULL AND json_extract(query, '$.model') = ?",
      model);
  return std::string(row.next() ? row.text(0) : "");
}

const Arm& arm_of(Connection& db, const Experiment& experiment, std::uint64_t owner) {
  if (Rows row =
          db.query("SELECT arm FROM enrolments WHERE owner = ? AND experiment = ? AND inherited",
                   owner, experiment.name);
      row.next()) {
    const auto found = std::ranges::find(experiment.arms, row.text(0), &Arm::name);
    if (found != experiment.arms.end()) return *found;
  }
  const std::uint64_t salt = XXH64(experiment.name.data(), experiment.name.size(), 0);
  return experiment.arms.at(XXH64(&owner, sizeof owner, salt) %
                            std::max<std::size_t>(experiment.arms.size(), 1));
}

std::vector<ArmTotals> read_arm_totals(Connection& db, const Experiment& experiment) {
  auto totals = retired_totals(db, experiment);
  Rows users = db.query(
      "SELECT owner, arm, sum(impressions), sum(clicks), sum(conversions) FROM"
      " (SELECT owner, arm, impressions, clicks, conversions FROM enrolments WHERE experiment = ?1"
      " UNION ALL SELECT owner, arm, 1, clicks, conversions FROM trials WHERE experiment = ?1)"
      " GROUP BY owner, arm ORDER BY owner",
      experiment.name);
  add_users(db, users, experiment, totals);
  std::vector<ArmTotals> by_place(experiment.arms.size());
  std::ranges::transform(experiment.arms, by_place.begin(),
                         [&](const Arm& arm) { return totals[arm.name]; });
  return by_place;
}

std::vector<Enrolment> read_enrolments(Connection& db, std::uint64_t owner) {
  std::vector<Enrolment> enrolments;
  for (Rows rows = db.query("SELECT experiment, arm, impressions, clicks, conversions FROM "
                            "enrolments WHERE owner = ?",
                            owner);
       rows.next();) {
    enrolments.push_back({std::string(rows.text(0)),
                          std::string(rows.text(1)),
                          {rows.integer(2), rows.integer(3), rows.integer(4)}});
  }
  return enrolments;
}

bool has_enrolments(Connection& db) { return db.integer("SELECT 1 FROM enrolments") != 0; }

void merge_enrolments(Connection& db, std::uint64_t from, std::uint64_t into) {
  for (const std::string& name : experiment_names(db)) {
    if (!has_taken_part(db, name, from) || has_taken_part(db, name, into)) continue;
    const Experiment experiment = read_experiment(db, name).value_or(Experiment());
    db.run("INSERT INTO enrolments VALUES (?, ?, ?, 1, 0, 0, 0, ?)", into, name,
           arm_of(db, experiment, from).name, clock_time());
  }
  db.run(
      "INSERT INTO enrolments SELECT ?1, experiment, arm, 0, impressions, clicks, conversions,"
      " last_time"
      " FROM enrolments WHERE owner = ?2 ON CONFLICT DO UPDATE SET"
      " impressions = impressions + excluded.impressions, clicks = clicks + excluded.clicks,"
      " conversions = conversions + excluded.conversions,"
      " last_time = max(last_time, excluded.last_time)",
      into, from);
  db.run("DELETE FROM enrolments WHERE owner = ?", from);
}

void retire_enrolments(Connection& db, std::int64_t cutoff) {
  for (const std::string& name : experiment_names(db)) {
    const Experiment experiment = read_experiment(db, name).value_or(Experiment());
    std::vector<std::int64_t> owners;
    for (Rows rows = db.query("SELECT owner FROM enrolments WHERE experiment = ?1 GROUP BY owner"
                              " HAVING max(last_time) < ?2 AND NOT EXISTS (SELECT 1 FROM trials"
                              " WHERE trials.owner = enrolments.owner AND trials.experiment = ?1)",
                              name, experiment.stopped == 0 ? cutoff : never);
         rows.next();) {
      owners.push_back(rows.integer(0));
    }
    if (owners.empty()) continue;
    auto totals = retired_totals(db, experiment);
    for (const std::int64_t owner : owners) {
      Rows rows = db.query(
          "SELECT owner, arm, impressions, clicks, conversions FROM enrolments"
          " WHERE owner = ? AND experiment = ?",
          owner, name);
      add_users(db, rows, experiment, totals);
      db.run("DELETE FROM enrolments WHERE owner = ? AND experiment = ?", owner, name);
    }
    for (const auto& [arm, sums] : totals) {
      db.run("UPDATE arms SET retired = ? WHERE experiment = ? AND name = ?",
             as_blob(std::vector{sums}), name, arm);
    }
  }
}

}  // namespace footpath::store
