// Moves events, items and the ledger between databases, as parcels.
#pragma once

#include <string>

#include "engine/engine.hpp"
#include "engine/sharding/parcel.hpp"
#include "error/progress.hpp"

namespace footpath::engine {

// `options` are those of "pack".
void pack(Engine& engine, const Settings& options, const ParcelSink& sink, Progress& progress);

// Returns the report.
std::string unpack(Engine& engine, store::Blob parcels, Progress& progress);

}  // namespace footpath::engine
