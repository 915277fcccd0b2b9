// Gives a plugin that counts pairs of items its fit, updater/1 and sharder/1. All three give the
// same bytes, for any number of threads or shards. It also makes the plugin live, unless that has
// a follow_event of its own; see toolkit/live_counts.hpp. Describe the counting, and inherit:
//
//   struct Follows {
//     using Count = std::uint32_t;  // or std::uint64_t, for amounts from to_fixed()
//     using Kept = float;           // what a pruned row holds
//     explicit Follows(const fp::Host&);  // reads the settings
//
//     // What the view at `at` adds to the row of its own item. The work must be bounded.
//     void count(fp::Trail trail, std::size_t at, const auto& add) const {
//       if (at + 1 < trail.size()) add(trail.items[at + 1], 1);
//     }
//     // Adds what the model needs of one row, which is in order of column, to `out`.
//     void prune(std::uint32_t item, fp::Row<Count> row, const fp::Totals& totals,
//                fp::Rows<Kept>& out) const {
//       fp::keep_strongest(row, 100, out, [&](std::uint32_t, Count n) { return ...; });
//     }
//     // Writes the model, from one pruned row per item.
//     void finish(const fp::Host&, fp::RowsView<Kept>, const fp::Totals&, const fp::Job&) const;
//
//     // Optional. Which views count (by default all), and what each adds to totals[its item]
//     // (by default 1).
//     fp::Selection selection() const;
//     std::uint64_t tally(fp::Trail, std::size_t at) const;
//   };
//   class Mine : public fp::Counting<Follows> { kName, kDescription, constructor, recommend };
//
// A plugin that needs only the totals leaves out count and prune.
#pragma once

#include <algorithm>
#include <cstdint>
#include <footpath/plugin.hpp>
#include <footpath/toolkit/counter.hpp>
#include <footpath/toolkit/live_counts.hpp>
#include <footpath/toolkit/trails.hpp>
#include <span>
#include <vector>

namespace fp {

// Fractions are counted in fixed point, because sums of floats depend on their order.
constexpr double kFixedOne = 1 << 20;

// Amounts are held between one step and a million, so that none vanishes and no sum overflows.
inline std::uint64_t to_fixed(double amount) {
  if (!(amount > 0)) return 0;
  return static_cast<std::uint64_t>(std::clamp(amount * kFixedOne + 0.5, 1.0, 1e6 * kFixedOne));
}

inline double from_fixed(std::uint64_t sum) { return static_cast<double>(sum) / kFixedOne; }

// Adds the `limit` entries of highest score(column, count) to `out`, best first, with their scores.
// Entries that score 0 or less are left out.
template <class Count, class Score>
void keep_strongest(Row<Count> row, std::size_t limit, Rows<float>& out, const Score& score) {
  const Scratch<std::vector<Ranked>> ranked;
  ranked->clear();
  for (std::size_t at = 0; at < row.size(); ++at) {
    const auto value = static_cast<float>(score(row.columns[at], row.values[at]));
    if (value > 0) ranked->emplace_back(row.columns[at], value);
  }
  keep_best(*ranked, limit);
  for (const Ranked entry : *ranked) out.add(entry.item(), entry.score());
}

template <class Description>
struct Counting {
  using CountingDescription = Description;

  static void fit(const Host& host, const View& view, const Job& job) {
    detail::Counter<Description>(host, job).fit(view);
  }

  static void update(const Host& host, Bytes /*model*/, Bytes state, const Change& change,
                     const Job& job) {
    if (state.empty()) refit("the model has no stored counts");
    detail::Counter<Description>(host, job).update(state, change);
  }

  static void count_shard(const Host& host, Bytes earlier, const Change& change,
                          std::uint32_t shard, std::uint32_t shard_count, const Job& job) {
    detail::Counter<Description>(host, job).count(earlier, change, {shard, shard_count});
  }

  static void sum_counts(const Host& host, std::span<const Bytes> counts, const Job& job) {
    detail::Counter<Description>(host, job).sum(counts);
  }

  static void prune_shard(const Host& host, Bytes counts, const Job& job) {
    detail::Counter<Description>(host, job).prune(counts);
  }

  static void merge_shards(const Host& host, std::span<const Bytes> shards, const Job& job) {
    detail::Counter<Description>(host, job).merge(shards);
  }
};

template <class P>
  requires(
      requires { typename P::CountingDescription; } && !requires { &P::follow_event; })
struct detail::Live<P> {
  using Type = LiveCounts<P>;
};

}  // namespace fp
