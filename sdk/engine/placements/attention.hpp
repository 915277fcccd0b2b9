// What the impressions of each placement have taught, kept in memory by following them.
//
// An item's clicks are set against those expected from the positions at which it was shown, as in
// Zhang and Jones, "Comparing click logs and editorial labels for training query rewriting" (2007).
// What one person ignores is discounted as in Lee and others, "Modeling impression discounting in
// large-scale recommender systems" (2014).
#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "engine/site/catalogue.hpp"
#include "store/impressions.hpp"
#include "store/site.hpp"

namespace footpath::engine {

// By item, the factor on its score for what a person has lately been shown and has not clicked.
using Fatigue = tsl::robin_map<ItemId, float>;

struct Draw {
  ItemId item;
  double chance;
};

// Safe to use from many threads.
class Attention {
 public:
  // Both read what was stored since. The second reads impressions alone.
  void catch_up(store::Connection& db, const store::Revisions& now);
  void follow_impressions(store::Connection& db);

  // The second gives nothing unless the first has been called for the same person. `owner` may be
  // 0.
  Fatigue read_fatigue(store::Connection& db, const std::string& placement, std::uint64_t owner);
  std::optional<Fatigue> fatigue(const std::string& placement, std::uint64_t owner) const;

  // The factor on an item's score: above 1 if it is clicked more than its positions explain.
  [[nodiscard]] float appeal(const std::string& placement, ItemId item) const;

  // Now and then, a new item that has had too little exposure to be judged, for a page of this
  // size.
  std::optional<Draw> draw(const std::string& placement, const Catalogue& catalogue,
                           std::size_t page_size, const std::function<bool(ItemId)>& fits);

  // Stores a checkpoint if one is due, which bounds what the next process must read. Returns for
  // how many impressions it was due.
  std::int64_t save_if_due(store::Connection& db);

 private:
  struct Record {
    ItemId item;
    float exposure = 0;  // these two fade
    float clicks = 0;
    float lifetime_exposure = 0;
  };
  struct Sight {
    ItemId item;
    std::uint16_t position;
    std::uint16_t hour;  // since 1970, less a multiple of 2^16
  };
  struct Placement {
    tsl::robin_map<ItemId, Record> records;
    double exposure = 0;
    double clicks = 0;
    tsl::robin_map<std::uint64_t, std::vector<Sight>> people;  // a cache; oldest first
    std::optional<ItemId> last_old_item;
    std::size_t examined_ids = 0;
    std::vector<ItemId> untried;  // oldest first
  };

  Placement& placement_named(std::string_view name);
  void load(store::Connection& db);
  void fade_to(std::int64_t time);
  void add(Placement& placement, const store::Impression& impression);
  void add(Placement& placement, std::uint64_t owner, const store::Response& response) const;
  void add_sights(std::vector<Sight>& sights, const store::Impression& impression);
  static Fatigue fatigue_from(std::span<const Sight> sights);
  void add_new_impressions(store::Connection& db);

  mutable std::mutex mutex_;
  std::map<std::string, Placement, std::less<>> placements_;
  std::optional<store::Revisions> read_at_;
  std::int64_t last_request_ = 0;
  std::int64_t last_response_ = 0;
  std::int64_t faded_at_ = 0;
  std::int64_t saved_request_ = 0;
  std::int64_t unsaved_ = 0;
  std::uint64_t draws_ = 0;
  std::size_t cached_bytes_ = 0;  // roughly, in all `people`
};

}  // namespace footpath::engine
