// What queries need of a user's events. Stored for long histories, so that they load quickly.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "store/connection.hpp"
#include "store/site.hpp"
#include "store/timeline.hpp"

namespace footpath::store {

// A person's events of one type on one item, less those that were cancelled.
struct Action {
  ItemId item = ItemId::none;
  TypeId type = TypeId::view;
  float weight = 0;  // of the heaviest; 0 if none shows interest

  [[nodiscard]] auto key() const { return std::pair(item, type); }
  [[nodiscard]] float rank() const { return weight; }
};

// A person's latest word for or against an item.
struct Verdict {
  std::int64_t time = 0;
  std::int64_t source_order = 0;
  std::int64_t place = 0;  // orders events that are equal in both
  ItemId item = ItemId::none;
  std::uint32_t is_against = 0;

  [[nodiscard]] ItemId key() const { return item; }
  [[nodiscard]] auto rank() const { return std::tuple(time, source_order, place); }
};

// What a person's events come to; see sessions/feedback.hpp.
struct Feedback {
  std::vector<Action> actions;  // both are sorted by key
  std::vector<Verdict> verdicts;
  std::int64_t cancelled = 0;             // events
  std::int64_t last_undoing = INT64_MIN;  // the time of the last return or removal from the cart

  [[nodiscard]] bool has_undoing() const { return last_undoing != INT64_MIN; }
};

struct Digest {
  std::int64_t events = 0;
  Feedback feedback;
  Timeline recent;

  [[nodiscard]] bool is_whole() const { return events == std::ssize(recent.events()); }
};

struct StoredDigest {
  std::int64_t sequence = 0;  // it covers the events published up to here
  Digest digest;
};

// Nothing if there is none that fits these revisions.
std::optional<StoredDigest> read_digest(Connection& db, std::string_view user,
                                        const Revisions& revisions);

// `revisions` are those at which the digest was made. It is not stored if events have been
// rewritten since, as the user may be forgotten by now.
void put_digest(Connection& db, std::string_view user, const Digest& digest,
                const Revisions& revisions);

}  // namespace footpath::store
