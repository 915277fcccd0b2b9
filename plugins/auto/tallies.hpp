// Sums over the views of each item, from which the blend's statistics are worked out.
#pragma once

#include <array>
#include <cstdint>
#include <footpath/data.hpp>
#include <span>
#include <vector>

namespace footpath::blend {

// Users' events on one item, and those of them that repeat one from an earlier session.
struct Reorders {
  double events = 0;
  double repeats = 0;
  double purchases = 0;
  double repeat_purchases = 0;
};

// By item. If given, `homes` has the whole session that each is a piece of.
std::vector<Reorders> count_reorders(fp::Sessions sessions, std::size_t item_count,
                                     std::span<const std::uint32_t> homes = {});

// Recent views fade by a factor of e over these shares of all the events.
inline constexpr std::array<double, 3> kHorizons{0.3, 0.06, 0.01};

// Both tallies can take in those of other users.
struct ItemTally {
  double views = 0;
  std::array<double, kHorizons.size()> recent{};
  double returns = 0;
  double entries = 0;
  double exits = 0;
  double position = 0;  // summed over its views, each from -1/2 to 1/2
  double log_length = 0;
  double first_age = 0;  // as a share of all the events
  double last_age = 1;
  double user_events = 0;
  double reorders = 0;

  void add(const ItemTally& other);
};

struct SiteTally {
  std::int64_t newest_time = INT64_MIN;
  std::int64_t newest_stamp = INT64_MIN;
  std::uint64_t events = 0;
  std::uint64_t sessions = 0;
  std::uint64_t repeats = 0;  // of an item within a session
  std::uint64_t stays = 0;    // those that come right after it

  void add(const SiteTally& other);
};

struct Tallies {
  SiteTally site;
  std::vector<ItemTally> items;

  // `sequences` are the sessions as the members get them: single, or joined by user.
  static Tallies of(fp::Sessions visits, fp::Sessions sequences, std::uint32_t item_count);
};

}  // namespace footpath::blend
