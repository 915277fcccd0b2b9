// The imports that were made, and taking one back.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "store/list_journal.hpp"
#include "store/store.hpp"

namespace footpath::store {

struct ImportRow {
  std::int64_t id = 0;
  std::int64_t time = 0;  // 0 if it is not known
  std::string report;
};

// Those that are published and not undone, oldest first.
std::vector<ImportRow> read_imports(Connection& db);

// An import that no reader sees until it is published.
std::int64_t begin_import(Connection& db);
void publish_import(Connection& db, std::int64_t import, std::string_view report);

// Those with an event from this time on.
void for_each_block_of(Connection& db, std::int64_t import, std::int64_t since,
                       const std::function<void(const Block&)>& visit);

struct UndoneImport {
  std::string report;
  std::int64_t events = 0;
  RestoredLists lists;
  std::set<std::int64_t> shared_with;  // the imports for whose sake something stays
};

// Waits for a running import. It leaves the sweep, the stale models and the scrub as due.
UndoneImport undo_import(Store& store, std::int64_t import, Progress& progress);

// Drops, in short stages, the events that only undone imports brought, and returns how many. After
// a kill it goes on where it was. The caller holds the lock on imports.
std::int64_t drop_undone_events(Store& store);

}  // namespace footpath::store
