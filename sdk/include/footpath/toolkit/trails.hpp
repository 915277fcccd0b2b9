// The part of each session that is counted, and where each item occurs in those parts.
#pragma once

#include <algorithm>
#include <cstdint>
#include <footpath/data.hpp>
#include <footpath/sparse_rows.hpp>
#include <span>
#include <vector>

namespace fp {

struct Selection {
  // Keeps each item once, at its first view, with the greatest weight of its views.
  bool first_views = false;
  // Keeps only this many views, from the start. A plugin that pairs each view with all the others
  // must set it, or one long session costs its length squared.
  std::uint32_t max_length = UINT32_MAX;
  // Counts pairs only among this many items, the newest by first view. 0 is no limit.
  std::uint32_t window = 0;
};

struct Trail {
  Items items;
  std::span<const float> weights;

  std::size_t size() const { return items.size(); }
};

// Of `count` shards, number `index` owns the rows i with i mod count = index.
struct Shard {
  std::uint32_t index = 0;
  std::uint32_t count = 1;

  bool owns(std::uint32_t item) const { return count == 1 || item % count == index; }
  std::uint32_t row_of(std::uint32_t item) const { return count == 1 ? item : item / count; }
  std::uint32_t item_of(std::uint32_t row) const { return row * count + index; }
  std::uint32_t row_count(std::uint32_t item_count) const {
    return item_count / count + (index < item_count % count ? 1 : 0);
  }
  bool operator==(const Shard&) const = default;
};

class Trails {
 public:
  Trails(Sessions sessions, std::uint32_t item_count, const Selection& selection)
      : sessions_(sessions), selection_(selection), item_count_(item_count) {
    if (selection.first_views && !sessions.empty()) keep_first_views();
    const fp_sessions& all = *sessions.raw();
    starts_ = selection.first_views ? first_views_.starts.data() : all.starts;
    items_ = selection.first_views ? first_views_.columns.data() : all.items;
    weights_ = selection.first_views ? first_views_.values.data() : all.weights;
  }
  Trails(const Trails&) = delete;
  Trails(Trails&&) = default;

  std::uint32_t size() const { return sessions_.size(); }

  Trail operator[](std::uint32_t index) const {
    const std::uint64_t start = starts_[index];
    const auto length = std::min<std::size_t>(starts_[index + 1] - start, selection_.max_length);
    return {{items_ + start, length}, {weights_ + start, length}};
  }

  // Calls visit(trail, place) for each occurrence in one row. They lie far apart, so it fetches
  // those to come meanwhile.
  template <class Visit>
  void for_each(const Rows<std::uint32_t>& occurrences, std::uint32_t row,
                const Visit& visit) const {
    constexpr std::size_t kAhead = 8;
    const std::uint32_t* const trails = occurrences.columns.data();
    const std::uint32_t* const places = occurrences.values.data();
    for (std::size_t at = occurrences.starts[row]; at < occurrences.starts[row + 1]; ++at) {
      if (at + 2 * kAhead < occurrences.columns.size()) {
        __builtin_prefetch(starts_ + trails[at + 2 * kAhead]);
        const std::uint64_t event = starts_[trails[at + kAhead]] + places[at + kAhead];
        __builtin_prefetch(items_ + event);
        __builtin_prefetch(weights_ + event);
      }
      visit((*this)[trails[at]], places[at]);
    }
  }

  // For each row that the shard owns: the trails that hold its item, and the place in each.
  Rows<std::uint32_t> occurrences(Shard shard) const {
    Rows<std::uint32_t> found;
    found.starts.assign(std::size_t{shard.row_count(item_count_)} + 1, 0);
    each_owned(shard,
               [&](std::uint32_t row, std::uint32_t, std::uint32_t) { ++found.starts[row + 1]; });
    for (std::uint32_t row = 0; row < found.size(); ++row) {
      found.starts[row + 1] += found.starts[row];
    }
    found.columns.resize(found.starts.back());
    found.values.resize(found.starts.back());
    std::vector<std::uint64_t> next = found.starts;
    each_owned(shard, [&](std::uint32_t row, std::uint32_t trail, std::uint32_t at) {
      found.columns[next[row]] = trail;
      found.values[next[row]++] = at;
    });
    return found;
  }

 private:
  template <class Sink>
  void each_owned(Shard shard, const Sink& sink) const {
    for (std::uint32_t trail = 0; trail < size(); ++trail) {
      const Items items = (*this)[trail].items;
      for (std::uint32_t at = 0; at < items.size(); ++at) {
        if (shard.owns(items[at])) sink(shard.row_of(items[at]), trail, at);
      }
    }
  }

  void keep_first_views() {
    Rows<float>& kept = first_views_;
    kept.starts.reserve(std::size_t{size()} + 1);
    kept.columns.reserve(sessions_.event_count());
    kept.values.reserve(sessions_.event_count());
    // One past each item's latest entry, so it is in this trail if that is past the trail's start.
    std::vector<std::uint64_t> past(item_count_, 0);
    for (const Session session : sessions_) {
      const std::uint64_t start = kept.columns.size();
      const Items items = session.items();
      const std::span<const float> weights = session.weights();
      for (std::size_t at = 0; at < items.size(); ++at) {
        std::uint64_t& place = past[items[at]];
        if (place > start) {
          kept.values[place - 1] = std::max(kept.values[place - 1], weights[at]);
        } else if (kept.columns.size() - start < selection_.max_length) {
          kept.add(items[at], weights[at]);
          place = kept.columns.size();
        }
      }
      kept.end_row();
    }
  }

  Sessions sessions_;
  Selection selection_;
  std::uint32_t item_count_;
  Rows<float> first_views_;
  const std::uint64_t* starts_;
  const std::uint32_t* items_;
  const float* weights_;
};

}  // namespace fp
