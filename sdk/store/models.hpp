// Named models: what they were fitted on, and which parts they are made of.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "error/progress.hpp"
#include "store/connection.hpp"
#include "store/model_cache.hpp"
#include "store/parts.hpp"
#include "store/site.hpp"

namespace footpath::store {

class Store;

struct ModelRow {
  std::int64_t id = 0;  // new for each fit; 0 for a model that stands alone, untrained
  std::string name;
  std::string plugin;
  std::string settings;
  std::string report;
  Revisions fitted_at;          // `models`, `types`, `epoch`, `tails` and `arrivals` are not stored
  bool stale = false;           // it may hold what has since been erased
  std::int64_t doubled_at = 0;  // the Revisions::arrivals that double the data of its last full fit
  std::vector<std::string> types;  // the event types that it keeps to; empty for all
};

// The last fitted last.
std::vector<ModelRow> read_models(Connection& db);
std::vector<std::string> read_part_names(Connection& db, const ModelRow& model);
[[noreturn]] void fail_as_damaged(const ModelRow& model);
// Both throw if a part is damaged or lost.
ServedParts open_model(Store& store, Connection& db, const ModelRow& model);
std::vector<std::uint8_t> read_model_part(Connection& db, const ModelRow& model,
                                          std::string_view name);
std::int64_t model_size(Connection& db, const ModelRow& model);
// The ids behind a model's user numbers, less those forgotten since.
std::map<std::uint32_t, std::string> read_model_users(Connection& db, const ModelRow& model);
bool model_has_user(Connection& db, const ModelRow& model, std::string_view user);

// As the id of a row to publish: it is wanted only while no model is stored.
inline constexpr std::int64_t first_model = -1;

// Writes the model in short stages, then gives it its name in one step. A row with an id is a refit
// of that model, and takes its place in the order. Returns false, and changes nothing, if that
// model is gone, or if an epoch has begun since the events were read.
[[nodiscard]] bool publish_model(Store& store, const ModelRow& model,
                                 std::span<const ModelPart> parts,
                                 std::span<const std::string> users, Progress& progress);
// Those that a killed training left.
void delete_abandoned_models(Store& store);
void drop_model(Connection& db, const ModelRow& model);
// After models were dropped: their caches, and their pages.
void free_room_of_models(Store& store);

}  // namespace footpath::store
