// The values that go into the store and come out of it.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "footpath/plugin.h"

namespace footpath::store {

// Stored ids start at 1 and are never reused.
enum class ItemId : std::uint32_t { none = 0 };
enum class TypeId : std::uint32_t { view = 0 };

// An event without a time is stamped with this plus its position among all such events.
inline constexpr std::int64_t first_untimed_stamp = 2 * FP_FIRST_TIME;

constexpr bool has_time(std::int64_t stamp) { return stamp >= FP_FIRST_TIME; }

// Stand-ins, where the stored 0 already means that none was given.
inline constexpr float zero_weight = 0x1p-100F;
inline constexpr float zero_rating = 0x1p-100F;

struct Event {
  std::int64_t time = 0;
  ItemId item = ItemId::none;  // none for a search
  std::uint32_t bytes = 0;
  std::uint32_t referrer = 0;  // page_mark() of the page of this site that linked here, or 0
  TypeId type = TypeId::view;
  float weight = 0;        // 0 is the type's weight
  std::uint32_t text = 0;  // a search: its place, from 1, in the texts that come with the events
  float quantity = 0;      // 0 is none
  float rating = 0;        // 0 is none

  [[nodiscard]] bool is_finite() const {
    return std::isfinite(weight) && std::isfinite(quantity) && std::isfinite(rating);
  }
  bool operator==(const Event&) const = default;
};

// A short mark for an item's id, never 0. A referrer need not be an item, so it has no ItemId.
std::uint32_t page_mark(std::string_view item);

// Some events of one user in one given session (either may be empty), all from one source.
struct Block {
  std::string user;
  std::string session;
  bool from_log = false;
  // Orders equal times from different sources, whatever the order of import: about the time of
  // the source's first event. Equal ones stay in the order in which they were stored.
  std::int64_t source_order = 0;
  std::vector<Event> events;  // in source order; all with times, or all without
  std::vector<std::string> texts;
};

// An item is served from the one until the other. 0 is none.
struct ItemDates {
  std::int64_t published = 0;
  std::int64_t expires = 0;
};

// What is absent stays as it is stored.
struct ItemChange {
  std::string item;
  std::optional<std::string> title;
  std::optional<std::string> text;
  std::optional<std::vector<std::string>> categories;
  std::optional<bool> hidden;
  std::optional<std::int64_t> published;  // 0 clears it
  std::optional<std::int64_t> expires;
  std::optional<std::string> attributes;  // as footpath_item has them
  bool deleted = false;  // it is not served until the next change, and keeps its fields
  std::optional<std::string> vector;  // from pack_vector(); empty removes it
  // A draft or sold out, by a shop's export. It is kept apart from `hidden`, so that the next
  // export does not show what was hidden by hand. Showing the item clears it.
  std::optional<bool> unavailable;

  [[nodiscard]] bool sets_availability() const { return unavailable || hidden == false; }
  void add_unavailable(bool is_so) { unavailable = unavailable.value_or(false) || is_so; }
  [[nodiscard]] bool describes() const {
    return title || text || categories || published || expires || attributes || vector;
  }
  // Whoever only hides an item does not vouch for its id.
  [[nodiscard]] bool declares() const { return describes() || hidden != true; }
};

struct UserChange {
  std::string user;
  std::string text;
};

}  // namespace footpath::store
