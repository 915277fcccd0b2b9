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
  }

  std::uint32_t size() const { return sessions_.size(); }

  Trail operator[](std::uint32_t index) const {
    if (selection_.first_views) {
      const Row<float> kept = first_views_[index];
      return {kept.columns, kept.values};
    }
    const Session session = sessions_[index];
    const std::size_t length = std::min<std::size_t>(session.size(), selection_.max_length);
    return {session.items().first(length), session.weights().first(length)};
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
};

}  // namespace fp
