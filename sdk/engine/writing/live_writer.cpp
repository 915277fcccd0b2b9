#include "engine/writing/live_writer.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <limits>
#include <map>
#include <tuple>

#include "platform/clock.hpp"
#include "store/arrivals.hpp"
#include "store/events.hpp"
#include "store/items.hpp"
#include "store/sightings.hpp"

namespace footpath::engine {
namespace {

// By block, those of its events, up to the last that carries one.
using Requests = std::map<std::size_t, std::vector<std::string_view>>;

std::vector<store::Block> blocks_of(store::Connection& db,
                                    std::span<const ingest::FoundEvent> events,
                                    std::int64_t horizon, Requests& requests) {
  // Read under the write lock, so that events are stored in the order of their times.
  const std::int64_t now = clock_time();
  std::vector<store::Block> blocks;
  std::map<std::tuple<std::string_view, std::string_view, bool>, std::size_t> places;
  tsl::robin_map<std::string_view, store::ItemId> named{{"", store::ItemId::none}};
  tsl::robin_map<std::string_view, store::TypeId> types;
  const auto id_of = [&](const ingest::FoundEvent& event) {
    if (const auto found = named.find(event.item); found != named.end()) return found->second;
    // A log's page may be private, so it is listed by its visitors, as in an import.
    if (event.from_log) return store::reserve_item(db, event.item);
    return named[event.item] = store::list_item(db, event.item);
  };
  for (const ingest::FoundEvent& event : events) {
    const auto [place, is_new] =
        places.try_emplace({event.user, event.session, event.from_log}, blocks.size());
    if (is_new) {
      // At equal times, live events come after imported ones.
      blocks.push_back({.user = std::string(event.user),
                        .session = std::string(event.session),
                        .from_log = event.from_log,
                        .source_order = std::numeric_limits<std::int64_t>::max()});
    }
    store::Block& block = blocks[place->second];
    if (!types.contains(event.type)) types.emplace(event.type, store::intern_type(db, event.type));
    store::Event& stored = block.events.emplace_back(event.values);
    if (!event.timed || stored.time > horizon) stored.time = now;
    stored.item = id_of(event);
    stored.type = types.at(event.type);
    if (!event.request.empty()) {
      requests[place->second].resize(block.events.size());
      requests[place->second].back() = event.request;
    }
    if (event.text.empty()) continue;
    block.texts.emplace_back(event.text);
    stored.text = static_cast<std::uint32_t>(block.texts.size());
  }
  return blocks;
}

void list_pages_of_logs(store::Connection& db, std::span<const store::Block> blocks) {
  if (std::ranges::none_of(blocks, &store::Block::from_log)) return;
  store::Sightings sightings;
  for (const store::Block& block : blocks) sightings.add(block);
  store::add_sightings(db, sightings.all(), store::advance_items_revision(db));
}

}  // namespace

void write_live(Engine& engine, std::span<const ingest::FoundEvent> events) {
  if (events.empty()) return;
  const std::int64_t horizon = clock_horizon();
  bool are_requests_known = true;
  engine.store.write_together([&](store::Connection& db) {
    Requests requests;
    const std::vector<store::Block> blocks = blocks_of(db, events, horizon, requests);
    if (!requests.empty() || store::oldest_impression_time(db) != store::never) {
      for (std::size_t at = 0; at < blocks.size(); ++at) {
        are_requests_known &= engine.attribution.credit_live(db, blocks[at], requests[at]);
      }
    }
    list_pages_of_logs(db, blocks);
    std::vector<store::PackedBlock> rows;
    for (const store::Block& block : blocks) store::pack_block(block, rows);
    store::insert_blocks(db, rows, 0, 0);
    std::vector<store::Presence> presences;
    for (const store::Block& block : blocks) {
      const std::uint64_t visitor = store::visitor_mark(block);
      for (const store::Event& event : block.events)
        presences.push_back({event.time, visitor, true});
    }
    store::advance_clock(db, std::move(presences));
  });
  if (!are_requests_known) {
    engine.warnings.add(
        "an event's request is that of no stored impression, so the event was stored without it");
  }
  const auto is_ahead = [&](const ingest::FoundEvent& event) {
    return event.values.time > horizon;
  };
  if (std::ranges::any_of(events, is_ahead)) {
    engine.warnings.add(
        "an event's time was more than a day ahead of the clock, so it was stored with the "
        "present time");
  }
}

}  // namespace footpath::engine
