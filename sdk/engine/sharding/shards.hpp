// Fits a model in shards, from many databases that each hold some of the visitors.
#pragma once

#include <string>

#include "engine/engine.hpp"
#include "engine/sharding/parcel.hpp"
#include "error/progress.hpp"

namespace footpath::engine {

// In each, `options` are those of the call of the same name. The text returned is a report.

// Fits a pilot on the database's events, and sends its plan and then itself.
void pack_pilot(Engine& engine, const Settings& options, const ParcelSink& sink,
                Progress& progress);

std::string count_shards(Engine& engine, const Settings& options, store::Blob earlier,
                         const ParcelSink& sink, Progress& progress);

void sum_shard(const Engine& engine, const Settings& options, store::Blob counts,
               const ParcelSink& sink, Progress& progress);

std::string merge_shards(Engine& engine, const Settings& options, store::Blob shards,
                         Progress& progress);

}  // namespace footpath::engine
