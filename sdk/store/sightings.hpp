// What events say of their items: when a log last served each, and who opened it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "store/connection.hpp"
#include "store/records.hpp"

namespace footpath::store {

// The first different visitors of an item, as short hashes of their names. That is enough to tell
// a private page from a public one, without reading any events.
class Visitors {
 public:
  static constexpr std::size_t capacity = 100;

  Visitors() = default;
  explicit Visitors(std::vector<std::uint32_t> marks) : marks_(std::move(marks)) {}

  static std::uint32_t mark_of(std::string_view visitor) { return page_mark(visitor); }

  void add(std::uint32_t mark);
  void add(const Visitors& others);
  // Returns whether any was there. A set that was full never becomes empty, as it left some out.
  bool remove(std::span<const std::uint32_t> sorted_marks);

  [[nodiscard]] const std::vector<std::uint32_t>& marks() const { return marks_; }

 private:
  std::vector<std::uint32_t> marks_;
};

struct ItemSighting {
  ItemId item = ItemId::none;
  std::optional<std::int64_t> last_served;  // the newest 2xx or 304, if a log has it
  bool named = false;                       // by something other than a log
  std::optional<std::int64_t> last_remote;  // of its events in other databases; `never` if untimed
  Visitors visitors;

  void add(const ItemSighting& more);
};

class Sightings {
 public:
  Sightings();

  void add(const Block& block);
  void add(const ItemSighting& sighting) { at(sighting.item).add(sighting); }

  // Null if nothing was seen of the item.
  [[nodiscard]] const ItemSighting* find(ItemId item) const;
  [[nodiscard]] const std::vector<ItemSighting>& all() const { return sightings_; }

 private:
  ItemSighting& at(ItemId item);

  std::int64_t horizon_;
  std::vector<ItemSighting> sightings_;
  std::vector<std::uint32_t> places_;  // by ItemId, from 1
};

ItemSighting read_sighting(Connection& db, ItemId item);
// Replaces what is stored, and lists the item as changed at this revision.
void put_sighting(Connection& db, const ItemSighting& sighting, std::int64_t revision);
// The same, but adds to what is stored. No item may come twice.
void add_sightings(Connection& db, std::span<const ItemSighting> sightings, std::int64_t revision);

}  // namespace footpath::store
