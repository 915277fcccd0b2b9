// What queries need of each user, and of each session that they name, in a cache of bounded size.
#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sessions/sessions.hpp"
#include "store/digests.hpp"
#include "store/store.hpp"
#include "store/users.hpp"

namespace footpath::engine {

// A query shows a plugin no more of a history or a session than this.
inline constexpr std::size_t max_query_events = 1000;

struct History {
  // Works out the next four from the digest's feedback, and these events.
  void derive(const store::Timeline& events, const sessions::Rules& rules,
              std::span<const sessions::PageFacts> pages, const sessions::TypeChoice& types = {});

  store::Digest digest;
  std::vector<store::ItemId> refused;  // sorted
  std::vector<store::ItemId> latest_refused;
  std::vector<store::ItemId> returned;      // as sessions::returned_items()
  std::int64_t retractions = 0;             // see sessions::retraction_mark
  std::vector<sessions::Session> sessions;  // of the digest's recent events
  std::int64_t unsaved = 0;                 // events that no stored digest covers
  // The earliest time that was ahead of the clock. Once the clock nears it, this is out of date.
  std::int64_t earliest_ahead = store::never;
};

// Immutable once made, so queries use it without a lock.
struct UserState {
  std::int64_t sequence = 0;  // it is complete up to here
  std::shared_ptr<const History> history;
  store::UserRow row;
  std::map<std::string, store::StoredProfile> profiles;
};

// Safe to use from many threads.
class UserCache {
 public:
  // A read transaction, and what holds in it.
  struct Source {
    store::Connection& db;
    const store::Revisions& revisions;
    const sessions::Rules& rules;
    std::span<const sessions::PageFacts> pages;
  };

  UserCache(store::Store& store, std::size_t max_bytes) : store_(store), max_bytes_(max_bytes) {}

  // Stands in for a user below, to get a state with the session's events and nothing else.
  static std::string session_key(std::string_view session);

  // Reads only what is newer than the cache. An unknown user has an empty history.
  std::shared_ptr<const UserState> get(const Source& source, const std::string& user);
  // Null if the user is not in the cache, or the clock has outdated what is there.
  std::shared_ptr<const UserState> cached(std::string_view user);
  // For when events were rewritten, or the rules changed.
  void clear();

 private:
  struct Entry {
    std::string user;
    std::shared_ptr<const UserState> state;
    std::size_t bytes;
  };

  void remember(const std::string& user, std::shared_ptr<const UserState> state);
  void drop(std::list<Entry>::iterator entry);
  std::shared_ptr<const History> read_history(const Source& source, const std::string& user,
                                              const UserState* earlier);

  store::Store& store_;
  std::size_t max_bytes_;
  std::mutex mutex_;
  std::list<Entry> entries_;  // the last used first
  tsl::robin_map<std::string_view, std::list<Entry>::iterator> places_;
  std::size_t bytes_ = 0;
};

}  // namespace footpath::engine
