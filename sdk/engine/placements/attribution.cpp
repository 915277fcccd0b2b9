#include "engine/placements/attribution.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "engine/site/rules.hpp"
#include "platform/clock.hpp"
#include "store/arrivals.hpp"
#include "store/imports.hpp"

namespace footpath::engine {
namespace {

constexpr std::int64_t impressions_searched = 200;
// A log gives whole seconds, so a click may seem to come before its impression.
constexpr std::int64_t clock_slack = 1000;

// From 1, or 0 if the item was not shown.
std::uint32_t position_in(store::Connection& db, const store::Impression& impression,
                          store::ItemId item) {
  auto found = std::ranges::find(impression.items, item);
  if (found == impression.items.end() &&
      std::ranges::any_of(impression.items, store::is_stand_in)) {
    found = std::ranges::find(impression.items, store::stand_in_for(store::item_name(db, item)));
  }
  if (found == impression.items.end()) return 0;
  return impression.skipped + static_cast<std::uint32_t>(found - impression.items.begin()) + 1;
}

std::vector<std::uint64_t> owners_of(const store::Block& block) {
  std::vector<std::uint64_t> owners;
  if (!block.user.empty()) owners.push_back(store::visitor_mark(block.user, false));
  if (!block.session.empty()) owners.push_back(store::visitor_mark(block.session, true));
  return owners;
}

bool has_impressions(store::Connection& db, const store::Block& block) {
  return std::ranges::any_of(owners_of(block), [&](std::uint64_t owner) {
    return !store::find_impressions(db, {.owner = owner, .last = store::never, .most = 1}).empty();
  });
}

}  // namespace

struct Attribution::Windows {
  Windows(const store::Revisions& now, const store::Site& site)
      : read_at(now),
        stored(default_settings().with_stored(site.settings)),
        rules(stored, site.event_types),
        conversion_types(rules, stored.list("conversion_types")),
        for_click(std::llround(stored.number("click_minutes") * 60'000)),
        for_conversion(std::llround(stored.number("conversion_hours") * 3'600'000)) {}

  // Nothing if the event shows no interest in an item.
  [[nodiscard]] std::optional<store::Response> response_for(const store::Event& event) const {
    if (event.item == store::ItemId::none || rules.signal(event).interest() <= 0)
      return std::nullopt;
    return store::Response{
        .is_conversion = conversion_types.has(event.type), .item = event.item, .time = event.time};
  }

  store::Revisions read_at;
  Settings stored;
  sessions::Rules rules;
  sessions::TypeChoice conversion_types;
  std::int64_t for_click;
  std::int64_t for_conversion;
};

Attribution::Attribution() = default;
Attribution::~Attribution() = default;

void Attribution::read_windows(store::Connection& db) {
  const store::Revisions now = store::read_revisions(db);
  const auto state = [](const store::Revisions& at) {
    return std::tuple(at.epoch, at.settings, at.types);
  };
  if (!windows_ || state(windows_->read_at) != state(now)) {
    windows_ = std::make_unique<const Windows>(now, store::read_site(db));
  }
}

// The latest impression that has the item. One where it was clicked comes first, so that what
// follows a click is no click on another list.
void Attribution::credit_by_time(store::Connection& db, const store::Block& block,
                                 const store::Event& event, std::int64_t import) {
  auto response = windows_->response_for(event);
  if (!response || event.time < 0) return;
  const std::int64_t window =
      response->is_conversion ? windows_->for_conversion : windows_->for_click;
  if (window == 0) return;
  const std::int64_t slack = event.time % 1000 == 0 ? clock_slack : 1;
  std::pair best(false, std::int64_t{0});
  for (const std::uint64_t owner : owners_of(block)) {
    for (const store::Impression& impression :
         store::find_impressions(db, {.owner = owner,
                                      .first = store::first_request_at(event.time - window),
                                      .last = store::first_request_at(event.time + slack) - 1,
                                      .most = impressions_searched})) {
      const std::uint32_t position = position_in(db, impression, event.item);
      if (position == 0) continue;
      const bool was_clicked = std::ranges::count(store::read_responses(db, impression.request),
                                                  position, &store::Response::position) > 0;
      if (std::pair(was_clicked, impression.request) <= best) continue;
      best = {was_clicked, impression.request};
      response->request = impression.request;
      response->position = position;
    }
  }
  if (response->request != 0) store::put_response(db, *response, import);
}

bool Attribution::credit_request(store::Connection& db, const store::CarriedRequest& carried,
                                 std::int64_t import) {
  const auto impression = store::read_impression(db, carried.request);
  auto response = windows_->response_for(carried.event);
  if (!impression || !response) return impression.has_value();
  response->request = carried.request;
  response->was_carried = true;
  response->position = position_in(db, *impression, carried.event.item);
  if (response->position != 0) store::put_response(db, *response, import);
  return true;
}

bool Attribution::credit_live(store::Connection& db, const store::Block& block,
                              std::span<const std::string_view> requests) {
  if (requests.empty() && !has_impressions(db, block)) return true;
  read_windows(db);
  bool are_all_known = true;
  for (std::size_t at = 0; at < block.events.size(); ++at) {
    if (at < requests.size() && !requests[at].empty()) {
      if (credit_request(db, {store::parse_request(requests[at]), block.events[at]}, 0)) continue;
      are_all_known = false;
    }
    credit_by_time(db, block, block.events[at], 0);
  }
  return are_all_known;
}

void Attribution::credit_import(store::Connection& db, std::int64_t import,
                                std::span<const store::CarriedRequest> requests) {
  const std::int64_t since = store::oldest_impression_time(db);
  if (since == store::never) return;
  read_windows(db);
  std::set<std::tuple<std::uint64_t, std::int64_t, store::ItemId>> credited;
  for (const store::CarriedRequest& carried : requests) {
    if (credit_request(db, carried, import))
      credited.emplace(carried.owner, carried.event.time, carried.event.item);
  }
  store::for_each_block_of(db, import, since - clock_slack, [&](const store::Block& block) {
    if (!has_impressions(db, block)) return;
    for (const store::Event& event : block.events) {
      if (!credited.contains({store::visitor_mark(block), event.time, event.item}))
        credit_by_time(db, block, event, import);
    }
  });
}

}  // namespace footpath::engine
