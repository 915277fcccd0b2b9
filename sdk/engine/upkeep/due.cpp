#include "engine/upkeep/due.hpp"

#include <algorithm>
#include <cmath>

#include "engine/models/model_parts.hpp"
#include "engine/placements/folding.hpp"
#include "platform/clock.hpp"
#include "store/census.hpp"
#include "store/erasure.hpp"
#include "store/items.hpp"
#include "store/space.hpp"
#include "store/tails.hpp"

namespace footpath::engine {
namespace {

constexpr std::int64_t hour_in_milliseconds = 3'600'000;
constexpr std::int64_t day_in_milliseconds = 24 * hour_in_milliseconds;
constexpr std::int64_t items_worth_a_fit = 20;

// Expiry makes every tail begin again, so some old events may gather first.
bool is_expiry_due(store::Connection& db) {
  const double days =
      default_settings().with_stored(store::read_site(db).settings).number("retention_days");
  if (days == 0) return false;
  const std::int64_t retention = std::llround(days * day_in_milliseconds);
  const std::int64_t slack = std::max(hour_in_milliseconds, retention / 100);
  return std::min(store::oldest_time(db), store::oldest_remote_time(db)) <
         clock_time() - retention - slack;
}

std::optional<Renewal> due_renewal(store::Connection& db, const store::ModelRow& model,
                                   const store::Revisions& now) {
  constexpr std::int64_t least_new_events = 100;
  constexpr std::int64_t fitted_per_new_event = 10;
  const std::int64_t fresh = store::arrivals_after(db, model.fitted_at.sequence);
  if (fresh < least_new_events) return std::nullopt;
  const bool has_doubled = now.arrivals >= model.doubled_at;
  const bool is_behind = fresh * fitted_per_new_event >= model.fitted_at.events ||
                         now.now - model.fitted_at.now >= day_in_milliseconds;
  if (!has_doubled && !is_behind) return std::nullopt;
  return has_doubled ? Renewal::fit : Renewal::update;
}

// Only a fit learns what the items' words and vectors mean, and it needs no events for that.
bool is_mostly_described_since(store::Connection& db, std::int64_t items_revision,
                               std::int64_t least_vectors) {
  return store::is_mostly_newer(db, store::Content::text, items_revision, items_worth_a_fit) ||
         store::is_mostly_newer(db, store::Content::vector, items_revision, least_vectors);
}

// No update makes up for other settings, or for descriptions that the fit did not have.
bool needs_full_fit(store::Connection& db, const store::ModelRow& model,
                    const store::Revisions& now, const host::Plugin* plugin) {
  if (model.fitted_at.settings != now.settings) return true;
  return plugin != nullptr && plugin->offers(FP_CATALOGUE) && model.fitted_at.items < now.items &&
         is_mostly_described_since(db, model.fitted_at.items, 1);
}

std::vector<DueFit> due_fits(store::Connection& db, std::span<const store::ModelRow> stored,
                             const host::Plugins& plugins) {
  constexpr std::int64_t events_for_first_fit = 1000;
  const store::Revisions now = store::read_revisions(db);
  std::vector<DueFit> fits;
  if (stored.empty() && plugins.find(default_plugin) != nullptr &&
      (now.events >= events_for_first_fit || is_mostly_described_since(db, 0, items_worth_a_fit))) {
    fits.push_back({{.id = store::first_model,
                     .name = default_plugin,
                     .plugin = default_plugin,
                     .settings = "{}"},
                    Renewal::fit});
  }
  for (const store::ModelRow& model : stored) {
    const auto renewal = needs_full_fit(db, model, now, plugins.find(model.plugin))
                             ? Renewal::fit
                             : due_renewal(db, model, now);
    if (renewal && !was_fitted_in_shards(model)) fits.push_back({model, *renewal});
  }
  return fits;
}

std::vector<std::string> due_checkpoints(store::Connection& db,
                                         std::span<const store::ModelRow> stored,
                                         const host::Plugins& plugins) {
  constexpr std::int64_t events_behind = 1024;
  std::vector<std::string> names;
  const auto consider = [&](const store::ModelRow& model, bool is_in_use) {
    const std::int64_t checkpoint = store::checkpoint_sequence(db, model);
    if (!is_in_use && checkpoint == 0) return;
    const std::int64_t reach = std::max(checkpoint, model.fitted_at.sequence);
    if (store::arrivals_after(db, reach) >= events_behind) names.push_back(model.name);
  };
  for (const store::ModelRow& model : stored) {
    const host::Plugin* plugin = plugins.find(model.plugin);
    if (plugin != nullptr && plugin->offers(FP_TAIL)) consider(model, true);
  }
  for (const store::ModelRow& model : untrained_models(plugins, stored)) {
    consider(model, stored.empty() && model.name == default_plugin);
  }
  return names;
}

}  // namespace

Due find_due(Engine& engine) {
  // Twice what the log reaches between its own checkpoints.
  constexpr std::int64_t long_log = 32 << 20;
  const store::Store::Reader reader(engine.store);
  store::Connection& db = *reader;
  const store::Transaction transaction(db, store::Transaction::Kind::read);
  const std::vector<store::ModelRow> stored = store::read_models(db);
  const store::Space space = store::read_space(db);
  const auto must_be_refitted = [](const store::ModelRow& model) {
    return model.stale && !was_fitted_in_shards(model);
  };
  return {
      .expiry = is_expiry_due(db),
      .folding = is_folding_due(db),
      .erasure = store::has_traces(db) || std::ranges::any_of(stored, must_be_refitted),
      .fits = due_fits(db, stored, engine.plugins),
      .checkpoints = due_checkpoints(db, stored, engine.plugins),
      .shrinking = space.free_pages >= std::max(store::least_space_to_give_back, space.pages / 4),
      .log = space.log > long_log};
}

}  // namespace footpath::engine
