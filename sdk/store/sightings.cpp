#include "store/sightings.hpp"

#include <algorithm>

#include "error/limits.hpp"
#include "platform/clock.hpp"
#include "store/arrays.hpp"

namespace footpath::store {

void Visitors::add(std::uint32_t mark) {
  if (marks_.size() >= capacity || (!marks_.empty() && marks_.back() == mark)) return;
  if (std::ranges::count(marks_, mark) == 0) marks_.push_back(mark);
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
  remote = remote || more.remote;
  visitors.add(more.visitors);
}

Sightings::Sightings() : horizon_(clock_horizon()) {}

void Sightings::add(const Block& block) {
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
      "SELECT last_served IS NULL, last_served, named, remote, visitors FROM items WHERE id = ?",
      item);
  if (!row.next()) return {.item = item};
  return {.item = item,
          .last_served = row.integer(0) != 0 ? std::nullopt : std::optional(row.integer(1)),
          .named = row.integer(2) != 0,
          .remote = row.integer(3) != 0,
          .visitors = Visitors(as_array<std::uint32_t>(row.blob(4)))};
}

void put_sighting(Connection& db, const ItemSighting& sighting, std::int64_t revision) {
  db.run(
      "UPDATE items SET revision = ?, last_served = iif(?, ?, NULL), named = ?, remote = ?,"
      " visitors = ? WHERE id = ?",
      revision, sighting.last_served.has_value(), sighting.last_served.value_or(0), sighting.named,
      sighting.remote, as_blob(sighting.visitors.marks()), sighting.item);
}

void add_sightings(Connection& db, std::span<const ItemSighting> sightings, std::int64_t revision) {
  for (const ItemSighting& seen : sightings) {
    ItemSighting stored = read_sighting(db, seen.item);
    stored.add(seen);
    put_sighting(db, stored, revision);
  }
}

}  // namespace footpath::store
