// Fits or updates a model, and swaps it in.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "engine/engine.hpp"
#include "error/progress.hpp"
#include "store/models.hpp"

namespace footpath::engine {

struct ModelChoice {
  const host::Plugin& plugin;
  Settings settings;
  std::vector<std::string> types;  // as in ModelRow
};

// A plugin's name means that plugin with its defaults. Any other is a stored model's, and means
// its plugin with its settings and types.
ModelChoice choose_model(const host::Plugins& plugins, std::span<const store::ModelRow> stored,
                         std::string_view name);

// `options` are those of "train". Returns the report.
std::string train(Engine& engine, const Settings& options, Progress& progress);

// Its events are elsewhere, so a fit on this file's would lose what it learned.
bool was_fitted_in_shards(const store::ModelRow& row);

enum class Renewal : std::uint8_t { fit, update };

// Renews a stored model under its own settings, and keeps its place; or fits a row whose id is
// store::first_model. Returns which it took, since not every model can be updated. It changes and
// returns nothing if the model was replaced, or people were erased, meanwhile.
std::optional<Renewal> renew_model(Engine& engine, const store::ModelRow& row, Renewal renewal,
                                   Progress& progress);

// Fits again, with their own settings, the models that may hold what was erased. One that was
// fitted in shards stays: it holds sums and no sessions, and its events are elsewhere.
void refit_stale_models(Engine& engine, Progress& progress);

}  // namespace footpath::engine
