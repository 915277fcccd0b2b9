// SQLite scatters a blob over pages, so a large model is also laid out in a file beside the
// database. Every process maps that, and so all share one copy. The file is named after its
// content, never changes, and may be deleted at any time.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "error/progress.hpp"
#include "platform/shared_bytes.hpp"
#include "store/connection.hpp"

namespace footpath::store {

class Store;

using ServedParts = std::map<std::string, SharedBytes>;

// By name: mapped if they can be, and otherwise read. Nothing if one is damaged or lost.
std::optional<ServedParts> open_served_parts(Store& store, Connection& db, std::int64_t model);

// Writes the model's cache, if it is to have one and that can be done.
void try_to_cache_model(Store& store, std::int64_t model);

// Throws if a cache that was verified once has been damaged since.
void check_cache(const Store& store, Connection& db, std::int64_t model);

// Both throw if a file cannot be removed, since it may hold what was erased.
void remove_unused_caches(Store& store);
void remove_all_caches(const std::string& database, Progress& progress);

}  // namespace footpath::store
