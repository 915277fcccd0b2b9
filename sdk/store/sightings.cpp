#include "store/sightings.hpp"

#include <algorithm>

#include "error/limits.hpp"
#include "platform/clock.hpp"
#include "store/arrays.hpp"
#include "store/feed.hpp"

namespace footpath::store {
namespace {

// From a row that begins with the columns of read_sighting's query.
ItemSighting sighting_in(const Rows& row, ItemId item) {
  const auto time_at = [&](int column) {
    return row.integer(column) != 0 ? std::nullopt : std::optional(row.integer(column + 1));
  };
  return {.item = item,
          .last_served = time_at(0),
          .named = row.integer(2) != 0,
          .last_remote = time_at(3),
          .visitors = Visitors(as_array<std::uint32_t>(row.blob(5)))};
}

Feed feed_of(std::span<const ItemSighting> sightings) {
  return {sightings.size(), [sightings](std::size_t place) -> Feed::Row {
            const ItemSighting& one = sightings[place];
            return {static_cast<std::int64_t>(one.item),
                    one.last_served ? *one.last_served : Feed::Value(), one.named,
                    one.last_remote ? *one.last_remote : Feed::Value(),
                    as_blob(one.visitors.marks())};
          }};
}

void add_stored(Connection& db, std::span<ItemSighting> sightings) {
  const Feed feed = feed_of(sightings);
  Rows rows = db.query(
      "SELECT last_served IS NULL, last_served, named, last_remote IS NULL, last_remote, visitors,"
      " feed.rowid FROM feed(?) CROSS JOIN items ON id = c0"
      " WHERE last_served NOT NULL OR named OR last_remote NOT NULL OR length(visitors)",
      feed);
  while (rows.next()) {
    ItemSighting& more = sightings[rows.integer(6)];
    ItemSighting sum = sighting_in(rows, more.item);
    sum.add(more);
    more = std::move(sum);
  }
}

void put_sightings(Connection& db, std::span<const ItemSighting> sightings, std::int64_t revision) {
  db.run(
      "UPDATE OR FAIL items SET revision = ?, last_served = c1, named = c2, last_remote = c3,"
      " visitors = c4 FROM feed(?) WHERE id = c0",
      revision, feed_of(sightings));
}

}  // namespace

void Visitors::add(std::uint32_t mark) {
  if (marks_.size() >= capacity || (!marks_.empty() && marks_.back() == mark)) return;
  // With no early exit, and no wider than the marks, the loop is vectorized.
  std::uint32_t matches = 0;
  for (const std::uint32_t known : marks_) matches += known == mark ? 1 : 0;
  if (matches == 0) marks_.push_back(mark);
}

void Visitors::add(const Visitors& others) {
  for (const std::uint32_t mark : others.marks_) add(mark);
}

bool Visitors::remove(std::span<const std::uint32_t> sorted_marks) {
  constexpr std::uint32_t those_left_out = 0;  // no visitor's mark
  const bool was_full = marks_.size() >= capacity;
  const auto removed = std::erase_if(
      marks_, [&](std::uint32_t mark) { return std::ranges::binary_search(sorted_marks, mark); });
  if (was_full) add(those_left_out);
  return removed > 0;
}

void ItemSighting::add(const ItemSighting& more) {
  last_served = std::max(last_served, more.last_served);
  named = named || more.named;
  last_remote = std::max(last_remote, more.last_remote);
  visitors.add(more.visitors);
}

Sightings::Sightings() : horizon_(clock_horizon()) {}

[[gnu::flatten]] void Sightings::add(const Block& block) {
  const std::uint32_t visitor = Visitors::mark_of(block.user.empty() ? block.session : block.user);
  for (const Event& event : block.events) {
    if (event.item == ItemId::none) continue;
    ItemSighting& sighting = at(event.item);
    sighting.visitors.add(visitor);
    if (block.from_log) {
      // A time ahead of the clock would outrank every later 404.
      const std::int64_t time = event.time > horizon_ ? min_time : event.time;
      sighting.last_served = std::max(sighting.last_served.value_or(time), time);
    } else {
      sighting.named = true;
    }
  }
}

const ItemSighting* Sightings::find(ItemId item) const {
  const auto index = static_cast<std::size_t>(item);
  return index < places_.size() && places_[index] != 0 ? &sightings_[places_[index] - 1] : nullptr;
}

ItemSighting& Sightings::at(ItemId item) {
  const auto index = static_cast<std::size_t>(item);
  if (index >= places_.size()) places_.resize(index + 1);
  if (places_[index] == 0) {
    sightings_.push_back({.item = item});
    places_[index] = static_cast<std::uint32_t>(sightings_.size());
  }
  return sightings_[places_[index] - 1];
}

ItemSighting read_sighting(Connection& db, ItemId item) {
  Rows row = db.query(
      "SELECT last_served IS NULL, last_served, named, last_remote IS NULL, last_remote, visitors"
      " FROM items WHERE id = ?",
      item);
  return row.next() ? sighting_in(row, item) : ItemSighting{.item = item};
}

void put_sighting(Connection& db, const ItemSighting& sighting, std::int64_t revision) {
  put_sightings(db, {&sighting, 1}, revision);
}

void add_sightings(Connection& db, std::span<const ItemSighting> sightings, std::int64_t revision) {
  // So few that SQLite keeps its list of the changes in memory.
  constexpr std::size_t per_statement = 1024;
  // In order of id, each page of the table is visited once.
  std::vector<std::pair<ItemId, std::uint32_t>> order(sightings.size());
  for (std::uint32_t at = 0; at < order.size(); ++at) order[at] = {sightings[at].item, at};
  std::ranges::sort(order);
  std::vector<ItemSighting> some;
  for (std::span rest(order); !rest.empty(); rest = rest.subspan(some.size())) {
    some.resize(std::min(rest.size(), per_statement));
    for (std::size_t at = 0; at < some.size(); ++at) some[at] = sightings[rest[at].second];
    add_stored(db, some);
    put_sightings(db, some, revision);
  }
}

}  // namespace footpath::store
