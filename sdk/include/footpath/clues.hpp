// Adds up several signals per item at once, for a recommender that offers signals/1.
//
//   class Mine : public fp::ClueRecommender<Mine> {
//    public:
//     std::uint32_t item_count() const;
//     void collect(const fp::Query&, fp::Clues&) const;
//   };
#pragma once

#include <footpath/plugin.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <footpath/data.hpp>
#include <footpath/sparse_rows.hpp>
#include <footpath/top_k.hpp>
#include <limits>
#include <span>
#include <vector>

namespace fp {

using Signals = std::array<float, FP_SIGNAL_COUNT>;

// The clues lie side by side in the order of their first addition, so they are handed over as is.
class Clues {
 public:
  // Forgets the last query. Every item added must be below `item_count`.
  void reset(std::uint32_t item_count) {
    for (const fp_clue& clue : all()) places_[clue.item] = 0;
    std::memset(clues_.data(), 0, (std::size_t{count_} + 1) * sizeof(fp_clue));
    std::fill_n(strongest_.begin(), std::size_t{count_} + 1, kNoAddition);
    if (places_.size() < item_count) places_.resize(item_count);
    count_ = 0;
    work_ = 0;
  }

  // Adds each entry's value times `factors`. The largest addition to signal 0 names the cause.
  void add(Row<float> row, Signals factors, std::uint32_t cause) {
    add_each(row.columns, cause, [&](std::size_t at) {
      Signals amounts;
      const float value = row.values[at];
#pragma GCC unroll 6
      for (std::size_t signal = 0; signal < amounts.size(); ++signal) {
        amounts[signal] = factors[signal] * value;
      }
      return amounts;
    });
  }

  // Adds amounts_at(i) to items[i].
  template <class AmountsAt>
  void add_each(Items items, std::uint32_t cause, const AmountsAt& amounts_at) {
    const auto [clues, strongest, found] = places_for(items);
    for (std::size_t at = 0; at < items.size(); ++at) {
      const std::uint32_t place = found[at];
      const Signals amounts = amounts_at(at);
      fp_clue& clue = clues[place];
      Signals sums;
#pragma GCC unroll 6
      for (std::size_t signal = 0; signal < sums.size(); ++signal) {
        sums[signal] = clue.signals[signal] + amounts[signal];
      }
      const float before = strongest[place];
      const std::uint32_t stronger = amounts[0] > before ? ~0U : 0;
      clue.item = items[at];
      clue.cause ^= (clue.cause ^ cause) & stronger;
      std::memcpy(clue.signals, sums.data(), sizeof sums);
      strongest[place] = std::max(before, amounts[0]);
    }
  }

  std::span<const fp_clue> all() const { return {clues_.data() + 1, count_}; }
  // All zeros for an item that has none.
  const fp_clue& of(std::uint32_t item) const {
    return clues_[item < places_.size() ? places_[item] : 0];
  }

  void add_work(std::uint64_t entries) { work_ += entries; }
  std::uint64_t work() const { return work_; }

  // For an adder of your own: clues[found[i]] is that of the i-th item, and strongest[found[i]]
  // the largest addition to its signal 0 so far.
  struct Places {
    fp_clue* clues;
    float* strongest;
    const std::uint32_t* found;
  };

  // Gives each item a clue. Apart from the adding, it lets many look-ups be under way at once.
  Places places_for(Items items) {
    if (clues_.size() <= count_ + items.size()) {
      strongest_.resize(2 * (count_ + items.size()), kNoAddition);
      found_.resize(2 * (count_ + items.size()));
      clues_.resize(2 * (count_ + items.size()));
    }
    std::uint32_t count = count_;
    std::uint32_t* const places = places_.data();
    std::uint32_t* const found = found_.data();
    // Whether an item is new cannot be predicted, so there is no branch on it.
    for (std::size_t at = 0; at < items.size(); ++at) {
      const std::uint32_t place = places[items[at]];
      const std::uint32_t fresh = place == 0 ? 1 : 0;
      count += fresh;
      found[at] = places[items[at]] = place + count * fresh;
    }
    count_ = count;
    work_ += items.size();
    return {clues_.data(), strongest_.data(), found};
  }

 private:
  static constexpr float kNoAddition = -1;

  std::vector<std::uint32_t> places_;  // per item: its index in clues_, where 0 is no clue
  std::vector<fp_clue> clues_{1};
  std::vector<float> strongest_{kNoAddition};
  std::vector<std::uint32_t> found_;
  std::uint32_t count_ = 0;
  std::uint64_t work_ = 0;
};

// Supplies recommend, score and gather to a model that collects clues.
template <class Model>
class ClueRecommender {  // NOLINT(bugprone-crtp-constructor-accessibility)
 public:
  void recommend(const Query& query, Hits& hits) const {
    const Clues& clues = collected(query);
    const Scratch<std::vector<Ranked>> ranked;
    pick_best(
        clues.all(), [](const fp_clue& clue) { return Ranked(clue.item, clue.signals[0]); },
        [&](const fp_clue& clue) { return offers(clue) && query.allows(clue.item); },
        hits.capacity(), *ranked);
    for (const Ranked hit : *ranked) hits.push(hit.item(), hit.score(), clues.of(hit.item()).cause);
    hits.add_work(clues.work());
  }

  void score(const Query& query, Items candidates, std::span<float> scores) const {
    const Clues& clues = collected(query);
    for (std::size_t at = 0; at < candidates.size(); ++at) {
      const fp_clue& clue = clues.of(candidates[at]);
      scores[at] = offers(clue) ? clue.signals[0] : 0;
    }
  }

  void gather(const Query& query, fp_clues& out) const {
    const Clues& clues = collected(query);
    out.count = static_cast<std::uint32_t>(clues.all().size());
    out.clues = clues.all().data();
    out.work = clues.work();
  }

 private:
  static bool offers(const fp_clue& clue) {
    return clue.signals[0] > 0 && clue.signals[0] <= std::numeric_limits<float>::max();
  }

  const Clues& collected(const Query& query) const {
    thread_local Clues clues;
    const auto& model = static_cast<const Model&>(*this);
    clues.reset(model.item_count());
    model.collect(query, clues);
    return clues;
  }
};

}  // namespace fp
