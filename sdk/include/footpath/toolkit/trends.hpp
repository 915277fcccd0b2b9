// Views that fade, at several half-lives at once, for a bounded number of items.
//
// A view at time t adds 2^(t / half-life) to a sum, of which the logarithm is kept. So nothing has
// to be faded as time passes, and the order of two items changes only when one is viewed.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <footpath/model_bytes.hpp>
#include <footpath/portable_math.hpp>
#include <footpath/toolkit/item_table.hpp>
#include <numbers>
#include <span>
#include <vector>

namespace fp {

// Shape gives kHalfLives (an array of seconds, ascending), kCapacity (the most items), kKeptBy (the
// half-life, by its index, that decides which stay) and kLeaders (how many are kept in order).
template <class Shape>
class Trends {
 public:
  static constexpr std::size_t kRates = Shape::kHalfLives.size();

  // Times are in seconds; see seconds().
  struct Entry {
    std::uint32_t item;
    std::uint32_t viewers;
    std::uint32_t last_visitor;
    float last_visitors_weight;  // of their views since anyone else's
    double first_view;
    double last_view;
    std::array<double, kRates> keys;
  };

  Trends() = default;

  Trends(ModelReader& reader, std::uint32_t item_count)
      : origin_(reader.value<std::int64_t>()), present_(reader.value<double>()) {
    const auto is_sound = [](double number) { return std::abs(number) < 1e15; };
    require(origin_ >= FP_FIRST_TIME && origin_ <= -FP_FIRST_TIME && is_sound(present_));
    for (const Entry& entry : reader.array<Entry>()) {
      require(entry.item < item_count && entry.last_visitors_weight >= 0 &&
              find(entry.item) == nullptr && is_sound(entry.first_view) &&
              is_sound(entry.last_view) && std::ranges::all_of(entry.keys, is_sound));
      table_.insert(entry);
    }
    for (const Early& view : reader.array<Early>()) {
      require(is_sound(view.time) && is_sound(view.counted_at) && view.weight > 0 &&
              view.weight < 1e15);
      early_.push_back(view);
    }
    find_leaders();
  }

  void write(ModelWriter& writer) const {
    writer.value(origin_);
    writer.value(present_);
    writer.array(entries());
    writer.array(early_);
  }

  std::span<const Entry> entries() const { return table_.entries(); }
  const Entry* find(std::uint32_t item) const { return table_.find(item); }

  // Seconds from the first time that was seen, at which all earlier views without one count too.
  double seconds(std::int64_t time) const {
    const bool is_known = origin_ != 0 && time != 0 && time >= FP_FIRST_TIME;
    return is_known ? static_cast<double>(time - origin_) / 1000 : present_;
  }
  double present(const Query& query) const { return std::max(present_, seconds(query.now())); }

  // The base 2 logarithm of an item's faded views.
  static double log_views(const Entry& entry, std::size_t rate, double present) {
    return entry.keys[rate] - present * (1 / Shape::kHalfLives[rate]);
  }

  // Whether most of an item's faded views are those of its last visitor.
  static bool rests_on_one(const Entry& entry, std::size_t rate) {
    return log_views(entry, rate, entry.last_view) * std::numbers::ln2 <
           portable_log(1.5 * entry.last_visitors_weight + 1e-9);
  }

  // A weight of 0 only tells the time.
  void add(const fp_event& event, double weight) {
    if (origin_ == 0) origin_ = event.now;
    const double before = std::exchange(present_, seconds(event.now));
    if (present_ < before) turn_back();
    redate_early_views();
    if (!(weight > 0)) return;
    const double time = std::min(seconds(event.time), present_);
    if (seconds(event.time) > time) {
      if (early_.size() >= kMostEarly) early_.erase(early_.begin());
      early_.push_back({event.item, static_cast<float>(weight), seconds(event.time), time});
    }
    Entry* entry = table_.find(event.item);
    const bool is_new = entry == nullptr;
    if (is_new) {
      if (table_.size() >= Shape::kCapacity) drop_weakest();
      entry = &table_.insert({.item = event.item, .first_view = time, .last_view = time});
    }
    entry->viewers += event.repeats == 0 && entry->viewers < UINT32_MAX ? 1 : 0;
    if (std::exchange(entry->last_visitor, event.visitor) != event.visitor) {
      entry->last_visitors_weight = 0;
    }
    entry->last_visitors_weight += static_cast<float>(weight);
    entry->first_view = std::min(entry->first_view, time);
    raise(*entry, is_new, weight, time, [](double) { return 1.0; });
  }

  // Calls take(item) for the best `count` items that admit(item) accepts, best first.
  template <class Admit, class Take>
  void best(std::size_t rate, std::size_t count, const Admit& admit, const Take& take) const {
    count -= best_leaders(rate, count, admit, take);
    if (count == 0 || leaders_[rate].size() == table_.size()) return;
    std::vector<Leader> rest;
    // Most items fail this at once, which is far cheaper than admit().
    Leader floor{-HUGE_VAL, 0};
    for (const Entry& entry : entries()) {
      const Leader one{entry.keys[rate], entry.item};
      if (!(one < floor && leaders_[rate].back() < one && admit(entry.item))) continue;
      rest.push_back(one);
      if (rest.size() / 2 < count) continue;
      keep_first(rest, count);
      floor = rest.back();
    }
    keep_first(rest, count);
    for (const Leader& one : rest) {
      if (admit(one.item)) take(one.item);  // what was taken since may have changed that
    }
  }

  // The same, among the leaders alone. Gives how many it took.
  template <class Admit, class Take>
  std::size_t best_leaders(std::size_t rate, std::size_t count, const Admit& admit,
                           const Take& take) const {
    std::size_t taken = 0;
    for (const Leader& leader : leaders_[rate]) {
      if (taken == count) break;
      if (!admit(leader.item)) continue;
      take(leader.item);
      ++taken;
    }
    return taken;
  }

 private:
  struct Leader {
    double key;
    std::uint32_t item;

    // The better comes first.
    bool operator<(const Leader& other) const {
      return key != other.key ? key > other.key : item < other.item;
    }
  };

  // A view whose time no one has borne out yet, and which has so far counted at an earlier one.
  struct Early {
    std::uint32_t item;
    float weight;
    double time;
    double counted_at;
  };
  static constexpr std::size_t kMostEarly = 64;

  // share(half-life) is the part of the weight to add.
  template <class Share>
  void raise(Entry& entry, bool is_new, double weight, double time, const Share& share) {
    entry.last_view = std::max(entry.last_view, time);
    for (std::size_t rate = 0; rate < kRates; ++rate) {
      const double half_life = Shape::kHalfLives[rate];
      const Leader old{entry.keys[rate], entry.item};
      const double key =
          portable_log(weight * share(half_life)) * std::numbers::log2e + time / half_life;
      entry.keys[rate] = is_new ? key : log_sum(old.key, key);
      promote(leaders_[rate], is_new ? nullptr : &old, {entry.keys[rate], entry.item});
    }
  }

  void redate_early_views() {
    for (const Early& view : early_) {
      Entry* entry = view.time <= present_ ? table_.find(view.item) : nullptr;
      if (entry == nullptr) continue;
      if (entry->first_view == view.counted_at) entry->first_view = view.time;
      raise(*entry, false, view.weight, view.time, [&](double half_life) {
        const double counted =
            portable_exp((view.counted_at - view.time) / half_life * std::numbers::ln2);
        return std::max(1 - counted, 1e-12);
      });
    }
    std::erase_if(early_, [&](const Early& view) { return view.time <= present_; });
  }

  static double log_sum(double one, double other) {
    const double lesser = portable_exp(-std::abs(one - other) * std::numbers::ln2);
    return std::max(one, other) + portable_log(1 + lesser) * std::numbers::log2e;
  }

  static void keep_first(std::vector<Leader>& leaders, std::size_t count) {
    const auto end = leaders.begin() + static_cast<std::ptrdiff_t>(std::min(count, leaders.size()));
    std::nth_element(leaders.begin(), end, leaders.end());
    leaders.erase(end, leaders.end());
    std::sort(leaders.begin(), leaders.end());
  }

  static void promote(std::vector<Leader>& leaders, const Leader* old, const Leader& now) {
    auto from =
        old == nullptr ? leaders.end() : std::lower_bound(leaders.begin(), leaders.end(), *old);
    if (from == leaders.end()) {
      if (leaders.size() < Shape::kLeaders) {
        leaders.push_back(now);
      } else if (!(now < leaders.back())) {
        return;
      }
      from = leaders.end() - 1;
    }
    const auto to = std::lower_bound(leaders.begin(), from, now);
    std::move_backward(to, from, from + 1);
    *to = now;
  }

  void find_leaders() {
    std::vector<Leader> all;
    for (std::size_t rate = 0; rate < kRates; ++rate) {
      all.clear();
      for (const Entry& entry : entries()) all.push_back({entry.keys[rate], entry.item});
      keep_first(all, Shape::kLeaders);
      leaders_[rate].assign(all.begin(), all.end());
    }
  }

  // What has only just begun to be viewed stays too.
  void drop_weakest() {
    const double fresh = leaders_.front().back().key;
    table_.drop_weakest([&](const Entry& entry) {
      return entry.keys.front() > fresh ? HUGE_VAL : entry.keys[Shape::kKeptBy];
    });
    find_leaders();
  }

  // The clock has given up a wrong time. What was viewed then counts as viewed now.
  void turn_back() {
    for (Entry& entry : table_.entries()) {
      const double ahead = std::max(entry.last_view - present_, 0.0);
      for (std::size_t rate = 0; rate < kRates; ++rate) {
        entry.keys[rate] -= ahead / Shape::kHalfLives[rate];
      }
      entry.last_view -= ahead;
      entry.first_view = std::min(entry.first_view, present_);
    }
    find_leaders();
  }

  std::int64_t origin_ = 0;
  double present_ = 0;
  std::vector<Early> early_;
  ItemTable<Entry> table_;
  std::array<std::vector<Leader>, kRates> leaders_;
};

// In a quiet hour one person's views are all that trends. This lets through only two items that
// rest on the same person.
class OnePersonCap {
 public:
  template <class Table>
  bool admits(const typename Table::Entry& entry, std::size_t rate) const {
    const auto is_theirs = [&](const Taken& one) {
      return one.visitor == entry.last_visitor && one.item != entry.item;
    };
    return std::ranges::count_if(taken_, is_theirs) < 2 || !Table::rests_on_one(entry, rate);
  }

  template <class Table>
  void take(const typename Table::Entry& entry, std::size_t rate) {
    if (std::ranges::count(taken_, entry.item, &Taken::item) > 0) return;
    if (Table::rests_on_one(entry, rate)) taken_.push_back({entry.last_visitor, entry.item});
  }

 private:
  struct Taken {
    std::uint32_t visitor;
    std::uint32_t item;
  };

  std::vector<Taken> taken_;
};

}  // namespace fp
