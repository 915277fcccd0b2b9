#include "engine/privacy/privacy.hpp"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>

#include "engine/placements/folding.hpp"
#include "engine/privacy/state_folders.hpp"
#include "engine/serving/bookmarks.hpp"
#include "engine/training/train.hpp"
#include "error/limits.hpp"
#include "platform/clock.hpp"
#include "store/erasure.hpp"
#include "store/events.hpp"

namespace footpath::engine {
namespace {

Settings stored_settings(Engine& engine) {
  return default_settings().with_stored(
      store::read_site(*store::Store::Reader(engine.store)).settings);
}

std::uint64_t current_seal(Engine& engine) {
  const store::Store::Reader reader(engine.store);
  return bookmark_seal(Rules(store::read_site(*reader)), store::read_revisions(*reader));
}

// Takes every step, even after one has failed, and then throws the first failure.
void take_all(std::span<const std::function<void()>> steps) {
  std::optional<Error> first;
  for (const auto& step : steps) {
    try {
      step();
    } catch (const Error& error) {
      if (!first) first = error;
    }
  }
  if (first) throw Error(first->code(), first->what());
}

}  // namespace

std::string forget(Engine& engine, std::span<const std::string> users) {
  for (const std::string& user : users) check_id(user, "a user");
  store::Erased erased;
  store::erase_users(engine.store, users, erased);
  std::vector<std::function<void()>> steps;
  for (const std::string& folder : stored_settings(engine).list("state_folders")) {
    steps.emplace_back([&, folder] { forget_in_state(engine, folder, users, erased); });
  }
  steps.emplace_back([&] { finish_erasing(engine); });
  // Last, when the queries that began before the erasure have ended.
  steps.emplace_back([&] { engine.bookmarks.clear(); });
  try {
    take_all(steps);
  } catch (const Error& error) {
    throw Error(error.code(),
                fmt::format("the users and their events are already erased, but traces of them may "
                            "be left until the same call succeeds: {}",
                            error.what()));
  }
  return to_text({{"users", erased.users.size()}, {"events", erased.events}});
}

std::int64_t drop_expired_events(Engine& engine) {
  const auto current_epoch = [&] {
    return store::read_revisions(*store::Store::Reader(engine.store)).epoch;
  };
  fold_old_impressions(engine.store);
  std::int64_t dropped = 0;
  while (true) {
    const std::int64_t epoch = current_epoch();
    const double days = stored_settings(engine).number("retention_days");
    if (days == 0) return dropped;
    const std::int64_t cutoff = clock_time() - std::llround(days * 86'400'000);
    dropped += store::expire_events(engine.store, cutoff, epoch);
    store::expire_traces(engine.store, cutoff);
    if (current_epoch() == epoch) break;
  }
  if (dropped > 0) drop_old_bookmarks(engine.bookmarks, current_seal(engine));
  return dropped;
}

void finish_erasing(Engine& engine) {
  Progress unheard;
  finish_erasing(engine, unheard);
}

void finish_erasing(Engine& engine, Progress& progress) {
  std::vector<std::function<void()>> steps{[&] { store::sweep_items(engine.store); },
                                           [&] { refit_stale_models(engine, progress); },
                                           [&] { store::scrub_if_due(engine.store); }};
  take_all(steps);
}

std::int64_t expire(Engine& engine) {
  const std::int64_t dropped = drop_expired_events(engine);
  finish_erasing(engine);
  return dropped;
}

}  // namespace footpath::engine
