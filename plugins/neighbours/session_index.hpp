// The stored sessions, and for each item the latest of them that hold it.
#pragma once

#include <cstdint>
#include <footpath/plugin.hpp>
#include <span>

namespace footpath::neighbours {

// A neighbour votes for this many views on each side of the shared item, however long it is.
inline constexpr std::uint32_t kReach = 12;

// An item's last view in one session. It holds all that a vote needs, which saves a look-up.
struct Place {
  std::uint32_t event;
  std::uint8_t before;  // views within reach on each side
  std::uint8_t after;
  std::uint16_t length;  // the session's different items
};

struct SessionIndex {
  std::uint32_t session_count = 0;
  fp::RowsView<Place> places;      // per item: its sessions, newest first
  std::span<const float> rarity;   // per item
  fp::Items items;                 // per event
  std::span<const float> weights;  // per event; empty if all are 1

  // Keeps the latest `sample` sessions of each item.
  static void write(const fp::View& view, std::uint32_t sample, const fp::Job& job);
  static SessionIndex read(fp::Bytes model);

  // The views within reach. Places are checked here, so that loading need not read them all.
  fp::Items items_near(Place place) const;
};

}  // namespace footpath::neighbours
