// Builds an answer from one ranking after another, under the query's boosts, caps and pins.
#pragma once

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "engine/serving/dislikes.hpp"
#include "engine/serving/filters.hpp"

namespace footpath::engine {

// A factor above 1 raises a score, on either side of 0.
double scaled_score(double score, double factor);

class Shortlist {
 public:
  enum class Source : std::uint8_t { model, popular, unviewed, listed, pinned, explored };

  struct Entry {
    fp_hit hit;
    Source source;
    double score = 0;
    double boost = 1;
  };

  // The factor on the score of an item that is as like a disliked one as can be. Against an
  // interest of the same person a dislike is one voice, and against mere popularity it decides.
  static constexpr double dislike_against_interest = 0.25;
  static constexpr double dislike_against_popularity = 1e-6;

  // Gives the best hits up to a capacity.
  using Ranking = std::function<std::vector<fp_hit>(std::uint32_t capacity)>;

  // A factor on an item's score, from how it has done where the list is shown.
  using Appeal = std::function<double(std::uint32_t item)>;

  static Entry entry_for(std::uint32_t item, Source source, double score = 0) {
    return {{item, 0, FP_NONE, FP_NONE, nullptr}, source, score};
  }

  // `earlier` mark the items before the query's offset, if they are known. They are then no
  // entries.
  Shortlist(const Query& query, const QueryItems& items, std::span<const Pin> pins,
            std::span<const ItemId> earlier, Likeness disliked, Appeal appeal);

  // Goes as far down the ranking as it takes to be sure of the best, and gives the hits that it
  // saw. Unless the list is then full, those are all of them.
  std::vector<fp_hit> fill_from(const Ranking& ranking, Source source, double dislike_factor);
  // The same for a ranking that is at hand in whole.
  void fill_from(std::vector<Entry> entries);
  // For items without scores, in their order but with those that are like a disliked one, or were
  // ignored, last. `walk` offers them to a function for as long as that returns true.
  using Offer = std::function<bool(std::uint32_t item)>;
  void fill_in_order(const std::function<void(const Offer&)>& walk, Source source);
  // From now on entries only fill the list: they share one score, which is at most 0.
  void end_scoring() { filler_score_ = std::min(0.0, last_score_); }
  // Comes after all filling.
  void place_pins();

  // Whether the page is full, and has more than pins.
  [[nodiscard]] bool can_explore() const;
  // Whether an item could join the list without a repeat, a broken cap or likeness to a dislike.
  bool has_room_for(std::uint32_t item);
  // Puts it in the middle of the page, whose last entry then goes. Pins stay where they are.
  // Returns its place in the page.
  std::uint32_t explore(std::uint32_t item);

  [[nodiscard]] bool full() const { return entries_.size() >= wanted_; }
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
  [[nodiscard]] std::span<const Entry> page() const {
    return entries().subspan(std::min(skipped_, entries_.size()));
  }

 private:
  struct Cap {
    Field field;
    std::uint32_t most;
  };
  using CappedValue = std::pair<const Cap*, ScalarView>;

  [[nodiscard]] double boost_of(std::uint32_t item) const;
  void adjust(std::vector<Entry>& entries, double dislike_factor) const;
  // Passes over an earlier item, and one with a value that is at its cap.
  void offer(Entry entry);
  // Valid until the next call.
  std::span<const CappedValue> capped_values(std::uint32_t item);
  void count_in(std::uint32_t item);

  const QueryItems& items_;
  std::vector<Pin> pins_;  // those still to come
  Likeness disliked_;
  Appeal appeal_;
  tsl::robin_set<std::uint32_t> earlier_;
  std::size_t before_;   // how many positions come before the first entry
  std::size_t skipped_;  // how many entries come before the page
  std::size_t wanted_;
  std::vector<Cap> caps_;
  tsl::robin_map<const Catalogue::Category*, double> boosts_;
  double highest_boost_ = 1;
  std::map<CappedValue, std::uint32_t> taken_;
  // Kept between calls, since a cap that cannot be met has every item looked at.
  std::vector<ScalarView> values_;
  std::vector<CappedValue> capped_;
  std::vector<Entry> entries_;
  double last_score_ = 0;  // of the last entry or earlier item that was offered
  std::optional<double> filler_score_;
};

}  // namespace footpath::engine
