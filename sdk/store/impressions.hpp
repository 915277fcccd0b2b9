// Answers that were shown, and the clicks and conversions that followed.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/connection.hpp"
#include "store/records.hpp"

namespace footpath::store {

// A request is an impression's id. It rises with each, and holds the time.
inline constexpr std::int64_t requests_per_millisecond = 1024;
constexpr std::int64_t time_of_request(std::int64_t id) { return id / requests_per_millisecond; }
constexpr std::int64_t first_request_at(std::int64_t time) {
  return time * requests_per_millisecond;
}

// 0 if the text is none.
std::int64_t parse_request(std::string_view text);

struct CarriedRequest {
  std::int64_t request;
  Event event;
  std::uint64_t owner = 0;  // of the event
};

// What many impressions share. The last two are empty outside an experiment.
struct Context {
  std::string placement;
  std::string model;
  std::string experiment;
  std::string arm;
};

// For an item of `rank` that the database does not know: a hash past every stored id.
inline ItemId stand_in_for(std::string_view item) { return ItemId{page_mark(item) | 1U << 31U}; }
inline bool is_stand_in(ItemId item) { return static_cast<std::uint32_t>(item) >> 31U != 0; }

struct Impression {
  std::int64_t request = 0;
  std::uint64_t owner = 0;     // visitor_mark(), or 0 for no one
  std::uint32_t skipped = 0;   // the positions before its first
  std::vector<ItemId> items;   // see stand_in_for()
  std::uint32_t explored = 0;  // the position, from 1, of an item that was drawn by lot; or 0
  double chance = 0;           // that this item would be drawn
};

struct Response {
  std::int64_t request = 0;
  std::uint32_t position = 0;  // from 1
  bool is_conversion = false;
  ItemId item = ItemId::none;
  std::int64_t time = 0;
  bool was_carried = false;  // the event named the request
};

// Impressions from here on were stored while the clock was ahead. They wait until their time comes.
std::int64_t request_horizon();
std::int64_t latest_request(Connection& db);  // before that, or 0

// Returns its request.
std::int64_t put_impression(Connection& db, const Context& context, const Impression& impression);
// A position counts one click and one conversion at most. `import` is 0 for a live event.
void put_response(Connection& db, const Response& response, std::int64_t import);

std::optional<Impression> read_impression(Connection& db, std::int64_t request);
std::vector<Response> read_responses(Connection& db, std::int64_t request);
Context read_context(Connection& db, std::int64_t request);

// One owner's, newest first.
struct ImpressionSearch {
  std::uint64_t owner = 0;
  std::int64_t first = 0;  // requests
  std::int64_t last = 0;
  std::int64_t most = -1;      // or no limit
  std::string_view placement;  // or any
};
std::vector<Impression> find_impressions(Connection& db, const ImpressionSearch& search);

// Both go in the order of storing. The second gives each response's number in that order.
void for_each_impression(
    Connection& db, std::int64_t after,
    const std::function<void(std::string_view placement, const Impression&)>& visit);
void for_each_response(Connection& db, std::int64_t after,
                       const std::function<void(std::int64_t number, std::string_view placement,
                                                std::uint64_t owner, const Response&)>& visit);

// The time of the oldest impression, or `never`.
std::int64_t oldest_impression_time(Connection& db);
// Items with higher ids have arrived since a placement's first impression.
ItemId last_item_before(Connection& db, std::string_view placement);

// Adds up to `most` of the impressions before a time to the totals by day and by experiment, and
// drops them. Returns how many.
std::int64_t fold_impressions(Connection& db, std::int64_t before, std::int64_t most);

// All that may be one person: the name, and the sessions that their events are stored under.
std::vector<std::uint64_t> owners_named(Connection& db, std::string_view name);
// Both come before the name's events are moved or erased. The second returns whether it had any.
void merge_impressions(Connection& db, std::string_view name, std::string_view user);
bool erase_impressions(Connection& db, std::string_view name);

}  // namespace footpath::store
