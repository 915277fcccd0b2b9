// The parts of an import's report that show how its files were understood.
#pragma once

#include <span>
#include <string>

#include "settings/settings.hpp"
#include "store/import_writer.hpp"

namespace footpath::engine {

// The first few rows.
Json sample_of(std::span<const store::ItemChange> changes);
Json sample_of(std::span<const store::UserChange> changes);

// Gives each of the report's "types" its weight and meaning, and warns of those that are unknown.
void review_types(Json& report, const Settings& stored);

// Counts the list's vectors. Throws if they could not be stored, so that a dry run says so too.
void review_vectors(Json& report, store::Store& store, std::span<const store::ItemChange> listed);

// A warning if the ids in the catalogue are not those in the events. `writer` has staged `events`,
// or is null.
std::string doubt_about_catalogue(store::Store& store, std::span<const store::ItemChange> listed,
                                  store::ImportWriter* writer, const store::ImportResult& events);

}  // namespace footpath::engine
