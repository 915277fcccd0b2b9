// Calls the functions by which a plugin is fitted in shards.
#pragma once

#include <optional>
#include <span>

#include "engine/engine.hpp"
#include "host/calls.hpp"

namespace footpath::engine {

// Those of sharder/1 or of piloted_sharder/1, for one plugin under its settings.
class Sharder {
 public:
  // Throws if it offers neither.
  Sharder(const Engine& engine, const host::Plugin& plugin, const Settings& settings,
          Progress& progress);

  [[nodiscard]] bool is_piloted() const { return piloted_ != nullptr; }
  [[nodiscard]] host::Fitted fit_pilot(const fp_view& sample) const;

  // `earlier` holds every shard's counts before the change, or none. A piloted plugin takes its
  // `plan` instead, and a change from nothing.
  [[nodiscard]] host::Bytes count(std::span<const fp_bytes> earlier, fp::Bytes plan,
                                  const fp_change& change, std::uint32_t shard,
                                  std::uint32_t shards) const;
  [[nodiscard]] host::Bytes sum(std::span<const fp_bytes> counts) const;
  [[nodiscard]] host::Bytes prune(const host::Bytes& counts) const;
  [[nodiscard]] host::Fitted merge(std::span<const fp_bytes> shards, fp::Bytes pilot = {}) const;

 private:
  template <class Function, class... Arguments>
  host::Fitted run(host::Layout layout, Function function, Arguments... arguments) const;

  host::Host host_;
  const fp_sharder* table_;
  const fp_piloted_sharder* piloted_;  // null if it has the other
  Progress& progress_;
};

// The model's sharder and its fallback's, as a header of counts names them. The fallback is small,
// and is all in shard 0.
struct Sharders {
  Sharders(const Engine& engine, const Json& header, Progress& progress);

  const host::Plugin& plugin;
  Settings settings;
  Sharder model;
  std::optional<Sharder> fallback;
};

}  // namespace footpath::engine
