#include "engine/sharding/sharder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "engine/models/model_parts.hpp"

namespace footpath::engine {

using host::Layout;

Sharder::Sharder(const Engine& engine, const host::Plugin& plugin, const Settings& settings,
                 Progress& progress)
    : host_(engine.environment, plugin, settings),
      table_(plugin.offer<fp_sharder>(FP_SHARDER)),
      piloted_(table_ == nullptr ? plugin.offer<fp_piloted_sharder>(FP_PILOTED_SHARDER) : nullptr),
      progress_(progress) {
  if (table_ != nullptr || is_piloted()) return;
  std::string able;
  for (const host::Plugin& other : engine.plugins.all()) {
    if (!other.offers(FP_SHARDER) && !other.offers(FP_PILOTED_SHARDER)) continue;
    able += fmt::format("{}{}", able.empty() ? "; these can: " : ", ", other.name());
  }
  throw Error(Code::invalid_argument,
              fmt::format("the plugin {} cannot be fitted in shards{}", plugin.name(), able));
}

template <class Function, class... Arguments>
host::Fitted Sharder::run(Layout layout, Function function, Arguments... arguments) const {
  const auto call = [&](const fp_job* job, fp_error* error) {
    return host::blame_settings(host_, function(host_.raw(), arguments..., job, error), *error);
  };
  return host::run_job(host_.plugin(), progress_, call, layout);
}

host::Fitted Sharder::fit_pilot(const fp_view& sample) const {
  return run(Layout::whole, piloted_->pilot, &sample);
}

host::Bytes Sharder::count(std::span<const fp_bytes> earlier, fp::Bytes plan,
                           const fp_change& change, std::uint32_t shard,
                           std::uint32_t shards) const {
  if (is_piloted()) {
    return run(Layout::whole, piloted_->count, fp::to_raw(plan), change.added, shard, shards).model;
  }
  const auto from = [&](fp_bytes counts) {
    return run(Layout::whole, table_->count, counts, &change, shard, shards).model;
  };
  if (earlier.empty()) return from({});
  if (shards == 1 || change.old_item_count == change.added->item_count) return from(earlier[shard]);
  // New items have moved rows between shards.
  std::vector<host::Bytes> parts(earlier.size());
  std::ranges::transform(earlier, parts.begin(), from);
  std::vector<fp_bytes> raw(parts.size());
  std::ranges::transform(parts, raw.begin(), fp::to_raw);
  return sum(raw);
}

host::Bytes Sharder::sum(std::span<const fp_bytes> counts) const {
  return run(Layout::whole, is_piloted() ? piloted_->sum : table_->sum, counts.data(),
             static_cast<std::uint32_t>(counts.size()))
      .model;
}

host::Bytes Sharder::prune(const host::Bytes& counts) const {
  return run(Layout::whole, is_piloted() ? piloted_->prune : table_->prune, fp::to_raw(counts))
      .model;
}

host::Fitted Sharder::merge(std::span<const fp_bytes> shards, fp::Bytes pilot) const {
  const auto count = static_cast<std::uint32_t>(shards.size());
  if (!is_piloted()) return run(Layout::whole, table_->merge, shards.data(), count);
  return run(Layout::in_parts, piloted_->merge, fp::to_raw(pilot), shards.data(), count);
}

Sharders::Sharders(const Engine& engine, const Json& header, Progress& progress)
    : plugin(engine.plugins.get(header.at("plugin").get<std::string>())),
      settings(plugin.defaults.with(header.at("settings"))),
      model(engine, plugin, settings, progress) {
  if (header.at("fallback") == false) return;
  const host::Plugin& other = engine.plugins.get(fallback_plugin);
  fallback.emplace(engine, other, other.defaults, progress);
}

}  // namespace footpath::engine
