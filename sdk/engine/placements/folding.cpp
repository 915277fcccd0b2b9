#include "engine/placements/folding.hpp"

#include <algorithm>
#include <cmath>

#include "engine/site/rules.hpp"
#include "platform/clock.hpp"
#include "store/experiments.hpp"
#include "store/impressions.hpp"
#include "store/timeline.hpp"

namespace footpath::engine {
namespace {

struct Lifetime {
  explicit Lifetime(store::Connection& db) {
    const Settings stored = default_settings().with_stored(store::read_site(db).settings);
    const auto age = [&](const char* days) {
      return std::llround(stored.number(days) * 86'400'000);
    };
    milliseconds = age("impression_days");
    if (stored.number("retention_days") == 0) return;
    milliseconds = std::min<std::int64_t>(milliseconds, age("retention_days"));
    retention_cutoff = clock_time() - age("retention_days");
  }

  [[nodiscard]] std::int64_t cutoff() const { return clock_time() - milliseconds; }

  std::int64_t milliseconds;
  std::int64_t retention_cutoff = 0;
};

}  // namespace

bool is_folding_due(store::Connection& db) {
  constexpr std::int64_t slack = 3'600'000;
  const std::int64_t oldest = store::oldest_impression_time(db);
  if (oldest == store::never) return false;
  const Lifetime lifetime(db);
  return oldest < lifetime.cutoff() - std::min(slack, lifetime.milliseconds);
}

std::int64_t fold_some_impressions(store::Connection& db, std::int64_t most) {
  return store::fold_impressions(db, Lifetime(db).cutoff(), most);
}

std::int64_t fold_old_impressions(store::Store& store) {
  constexpr std::int64_t impressions_per_stage = 10'000;
  {
    const store::Store::Reader reader(store);
    const std::int64_t oldest = store::oldest_impression_time(*reader);
    if (!store::has_enrolments(*reader) &&
        (oldest == store::never || oldest >= Lifetime(*reader).cutoff()))
      return 0;
  }
  std::int64_t folded = 0;
  for (bool more = true; more; store::Store::let_others_write()) {
    store.write([&](store::Connection& db) {
      const std::int64_t count = fold_some_impressions(db, impressions_per_stage);
      folded += count;
      more = count == impressions_per_stage;
      if (!more) store::retire_enrolments(db, Lifetime(db).retention_cutoff);
    });
  }
  return folded;
}

}  // namespace footpath::engine
