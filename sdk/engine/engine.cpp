#include "engine/engine.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "engine/serving/bookmarks.hpp"
#include "platform/parallel.hpp"

namespace footpath::engine {
namespace {

store::StoreOptions store_options(const Settings& options) {
  return {.create = options.flag("create"),
          .read_only = options.flag("read_only"),
          .strict = options.text("durability") == "strict",
          .busy_timeout =
              std::chrono::milliseconds(std::llround(options.number("busy_timeout") * 1000))};
}

unsigned thread_count(const Settings& options) {
  const auto threads = static_cast<unsigned>(options.integer("threads"));
  return threads == 0 ? available_cores() : threads;
}

}  // namespace

// Bounded, as an application may never ask.
void Warnings::add(std::string message) {
  constexpr std::size_t most = 100;
  const std::scoped_lock lock(mutex_);
  if (messages_.size() < most && std::ranges::count(messages_, message) == 0) {
    messages_.push_back(std::move(message));
  }
}

std::vector<std::string> Warnings::take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(messages_, {});
}

Engine::Engine(const std::string& path, const Settings& options)
    : store(path, store_options(options)),
      plugins(options.list("plugin_paths")),
      environment{plugins, thread_count(options),
                  [this](std::string message) { warnings.add(std::move(message)); }},
      serving(store, environment, static_cast<std::size_t>(options.number("cache_mb") * (1 << 20))),
      bookmarks(store.path(), store::bookmarks_suffix) {
  for (const auto& failure : plugins.failures()) warnings.add(failure.message);
}

// Any loaded model may be a blend that lacks the plugin, or has the one that it replaces.
void Engine::register_plugin(const fp_plugin& entry) {
  plugins.add(entry);
  serving.unload_models();
}

}  // namespace footpath::engine
