// What is held on a user beside their events, and moving or erasing all of it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "store/connection.hpp"
#include "store/timeline.hpp"

namespace footpath::store {

struct UserRow {
  std::string text;
  std::vector<std::string> muted_terms;
  std::vector<std::string> muted_classes;
};

// A plugin's bytes, which cover the user's events up to a time.
struct StoredProfile {
  std::int64_t fit = 0;  // the ModelRow::id of the model that wrote it
  std::int64_t covered_until = 0;
  std::int64_t covered_events = 0;
  std::vector<std::uint8_t> bytes;
  std::int64_t retractions = 0;  // a mark of the events that had been taken back when it was made
};

std::optional<UserRow> read_user(Connection& db, std::string_view user);
void put_users(Connection& db, std::span<const UserChange> changes);
void put_mutes(Connection& db, std::string_view user, const UserRow& row);
// Those who are registered, and have no events.
std::int64_t count_silent_users(Connection& db);

// By model name.
std::map<std::string, StoredProfile> read_profiles(Connection& db, std::string_view user);
void put_profile(Connection& db, std::string_view user, std::string_view model,
                 const StoredProfile& profile);

// Drops what was worked out from the user's events.
void drop_derived(Connection& db, std::string_view user);

// A name means a user or, if there is no such user, a session without one.
Owner find_owner(Connection& db, std::string_view name);
void merge_owner(Connection& db, std::string_view name, std::string_view user);
// Returns how many events went, or nothing if nothing was held.
std::optional<std::int64_t> erase_owner(Connection& db, std::string_view name);

}  // namespace footpath::store
