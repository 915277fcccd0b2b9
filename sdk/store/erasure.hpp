// Erasing people, and what their events leave behind: the ids of items, and free space.
//
// Each step leaves a note in the file for the next, so a later call finishes what a kill or a
// failure cut short.
#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>

#include "store/store.hpp"

namespace footpath::store {

struct Erased {
  std::set<std::string> users;  // one may be in several databases
  std::int64_t events = 0;
  std::set<std::string, std::less<>> remote_items;  // those that no one else had opened
};

// Erases users (or sessions without one) in one step, and marks the models that may have learned
// from them as stale. It adds to `erased`, whose remote items it erases here too: the databases of
// one fit in shards must list the same items.
void erase_users(Store& store, std::span<const std::string> names, Erased& erased);

// The earliest time at which some item had its last event in another database, or `never`.
std::int64_t oldest_remote_time(Connection& db);
// After expire_events: leaves to the sweep the items whose events elsewhere are all older than
// `cutoff`, and the older 404s of pages that are no items.
void expire_traces(Store& store, std::int64_t cutoff);

// Whether either of the two steps below has anything to do.
bool has_traces(Connection& db);

// After events were dropped: counts each item's visitors again, erases the undeclared items that no
// event names, and marks the models as stale if there were any. Waits for an import to end.
void sweep_items(Store& store);

// Rewrites the file if anything erased may still be in its free space or its log.
void scrub_if_due(Store& store);

}  // namespace footpath::store
