#include "engine/models/model_parts.hpp"

#include "host/model.hpp"
#include "store/arrays.hpp"

namespace footpath::engine {

StoredModel::StoredModel(store::Store& store, store::Connection& db, const store::ModelRow& row) {
  store::ServedParts all = store::open_model(store, db, row);
  for (const char* name : {part::items, part::model, part::fallback}) {
    if (!all.contains(name)) store::fail_as_damaged(row);
  }
  items = store::as_array<store::ItemId>(all[part::items]);
  model = all[part::model];
  fallback = all[part::fallback];
  for (const auto& [name, bytes] : all) {
    if (name.starts_with(part::of_plugin)) parts[name.substr(part::of_plugin.size())] = bytes;
  }
}

bool publish_fitted(store::Store& store, const host::Environment& environment,
                    const store::ModelRow& row, std::span<const store::ItemId> items,
                    host::Fitted model, const host::Fitted& fallback,
                    std::span<const std::string> users, Progress& progress) {
  const host::Plugin& plugin = environment.plugins.get(row.plugin);
  const host::Model loaded(environment, plugin, plugin.defaults.with_stored(row.settings),
                           std::move(model.model), std::move(model.parts));
  std::vector<store::ModelPart> parts{
      {part::items, {reinterpret_cast<const std::uint8_t*>(items.data()), items.size_bytes()}},
      {part::model, loaded.bytes()},
      {.name = part::state, .bytes = model.state, .is_served = false},
      {part::fallback, fallback.model},
      {.name = part::fallback_state, .bytes = fallback.state, .is_served = false}};
  for (const auto& [name, bytes] : loaded.parts()) {
    parts.push_back({std::string(part::of_plugin) + name, bytes});
  }
  return store::publish_model(store, row, parts, users, progress);
}

}  // namespace footpath::engine
