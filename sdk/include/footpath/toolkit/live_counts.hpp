// The tail of a plugin that inherits fp::Counting. Each new view is counted by the plugin's own
// description, and the new counts add to the scores that its fitted model gives.
//
// The model's scores are opaque, so the two meet by scale: a new count as large as the largest in
// its fitted row is worth the model's best score. The next fit or update makes it exact.
#pragma once

#include <algorithm>
#include <cstdint>
#include <footpath/plugin.hpp>
#include <footpath/recent.hpp>
#include <footpath/toolkit/count_table.hpp>
#include <footpath/toolkit/event_stream.hpp>
#include <footpath/toolkit/item_table.hpp>
#include <footpath/toolkit/trails.hpp>
#include <footpath/wrapper/plugin_model.hpp>
#include <optional>
#include <unordered_set>
#include <vector>

namespace fp::detail {

// What the views since the fit add to a description's rows or, if it has none, to its totals.
template <class D>
class FreshCounts {
 public:
  static constexpr bool kPairs = requires { &D::prune; };

  struct Counts {
    std::uint32_t item;
    double total = 0;
    std::vector<std::uint32_t> columns;
    std::vector<float> values;
  };

  explicit FreshCounts(const Host& host) : description_(host) {
    if constexpr (requires { description_.selection(); }) selection_ = description_.selection();
  }

  const ItemTable<Counts>& table() const { return table_; }
  // The most that one view has added to one count.
  double unit() const { return unit_; }

  void start(const Checkpoint& checkpoint) {
    table_ = {};
    unit_ = 0;
    if (checkpoint.saved.empty()) return;
    ModelReader reader(checkpoint.saved, kFormat);
    unit_ = reader.value<double>();
    const Items items = reader.indexes(checkpoint.item_count);
    const auto totals = reader.array<double>(items.size());
    const auto rows = RowsView<float>::read(reader, checkpoint.item_count);
    reader.finish();
    for (std::uint32_t at = 0; at < items.size(); ++at) {
      require(table_.find(items[at]) == nullptr);
      const Row<float> row = rows[at];
      table_.insert({items[at],
                     totals[at],
                     {row.columns.begin(), row.columns.end()},
                     {row.values.begin(), row.values.end()}});
    }
  }

  void save(fp_writer saved) const {
    std::vector<std::uint32_t> items;
    std::vector<double> totals;
    Rows<float> rows;
    for (const Counts& counts : table_.entries()) {
      items.push_back(counts.item);
      totals.push_back(counts.total);
      rows.add({counts.columns, counts.values});
      if (kPairs) rows.end_row();
    }
    ModelWriter writer(saved, kFormat);
    writer.value(unit_);
    writer.array(items);
    writer.array(totals);
    rows.write(writer);
  }

  // A description says what a whole trail adds, so a view adds the difference that it makes.
  void add(const fp_event& event) {
    trail_items_.clear();
    trail_weights_.clear();
    if ((event.flags & FP_EVENT_OPENS_SESSION) == 0) {
      const Session live = Query(event.before).live();
      const std::size_t shown = std::min(live.size(), EventStream::kHurriedViews);
      for (std::size_t at = live.size() - shown; at < live.size(); ++at) {
        extend_trail(live[at].item, live[at].weight);
      }
    }
    changes_.clear();
    count_trail(-1);
    extend_trail(event.item, event.weight);
    count_trail(1);
    std::ranges::sort(changes_);
    for (auto change = changes_.begin(); change != changes_.end();) {
      Change sum = *change;
      const auto is_same = [&] { return change->row == sum.row && change->column == sum.column; };
      for (++change; change != changes_.end() && is_same(); ++change) {
        sum.amount += change->amount;
      }
      if (sum.amount > 0) apply(sum);
    }
  }

 private:
  static constexpr const char* kFormat = "fresh counts/1";
  static constexpr std::size_t kMostRows = kPairs ? 16'384 : 262'144;
  static constexpr std::size_t kLongestRow = 64;

  struct Change {
    std::uint32_t row;
    std::uint32_t column;
    double amount;
    auto operator<=>(const Change&) const = default;
  };

  void extend_trail(std::uint32_t item, float weight) {
    const auto earlier = std::ranges::find(trail_items_, item);
    if (selection_.first_views && earlier != trail_items_.end()) {
      float& kept = trail_weights_[earlier - trail_items_.begin()];
      kept = std::max(kept, weight);
    } else if (trail_items_.size() < selection_.max_length) {
      trail_items_.push_back(item);
      trail_weights_.push_back(weight);
    }
  }

  void count_trail(double sign) {
    const Trail trail{trail_items_, trail_weights_};
    for (std::size_t at = 0; at < trail.size(); ++at) {
      const auto add = [&](std::uint32_t column, std::uint64_t amount) {
        changes_.push_back({trail.items[at], column, sign * static_cast<double>(amount)});
      };
      if constexpr (kPairs) {
        description_.count(trail, at, add);
      } else if constexpr (requires { &D::tally; }) {
        add(0, description_.tally(trail, at));
      } else {
        add(0, 1);
      }
    }
  }

  void apply(const Change& change) {
    Counts* counts = table_.find(change.row);
    if (counts == nullptr) {
      if (table_.size() >= kMostRows)
        table_.drop_weakest([](const Counts& one) { return one.total; });
      counts = &table_.insert({change.row});
    }
    unit_ = std::max(unit_, change.amount);
    counts->total += change.amount;
    if (!kPairs) return;
    std::size_t at = std::ranges::find(counts->columns, change.column) - counts->columns.begin();
    if (at == kLongestRow) {
      at = std::ranges::min_element(counts->values) - counts->values.begin();
      counts->columns[at] = change.column;
      counts->values[at] = 0;
    } else if (at == counts->columns.size()) {
      counts->columns.push_back(change.column);
      counts->values.push_back(0);
    }
    counts->values[at] += static_cast<float>(change.amount);
  }

  D description_;
  Selection selection_;
  ItemTable<Counts> table_;
  double unit_ = 0;
  std::vector<std::uint32_t> trail_items_;
  std::vector<float> trail_weights_;
  std::vector<Change> changes_;
};

// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): calls are bound statically
template <class P>
class LiveCounts : public P {
 public:
  LiveCounts(const Host& host, Bytes model)
      : P(host, model), fresh_(host), peaks_(read_peaks(host)) {
    if (peaks_ && !peaks_->empty()) highest_peak_ = std::ranges::max(*peaks_);
  }

  void start_tail(const Checkpoint& checkpoint) {
    if constexpr (!requires { &P::put_item; }) known_count_ = checkpoint.fitted_count;
    fresh_.start(checkpoint);
  }
  void follow_event(const fp_event& event) { fresh_.add(event); }
  void save_tail(fp_writer saved) const { fresh_.save(saved); }

  void recommend(const Query& query, Hits& hits) const {
    const NarrowedQuery known(query, known_count_);
    P::recommend(Query(known.raw()), hits);
    if (fresh_.table().size() == 0) return;
    Scores shares(query.item_count());
    add_shares(query, shares);
    if (!shares.touched().empty()) merge(query, Query(known.raw()), shares, hits);
  }

  // The model is not asked about a hit that it did not give.
  void explain(const Query& query, const Hits& hits, Json& json) const
    requires requires { &P::explain; }
  {
    const NarrowedQuery known(query, known_count_);
    for (std::uint32_t at = 0; at < hits.size(); ++at) {
      fp_hits one = hits_in({&hits[at], 1}, 1);
      if (hits[at].member == kTailName) {
        json.raw("{}");
      } else {
        P::explain(Query(known.raw()), Hits(&one), json);
      }
    }
  }

 private:
  using Fresh = FreshCounts<typename P::CountingDescription>;

  static constexpr const char* kTailName = "tail";
  static constexpr std::size_t kRecentItems = 8;
  static constexpr double kDecay = 0.5;
  static constexpr std::size_t kDepth = 256;  // how far down a fitted score is looked for
  static constexpr double kAssumedPeak = 10;  // in views, for a model that does not say

  double fitted_peak(std::uint32_t item) const {
    if (!peaks_) return item < known_count_ ? kAssumedPeak * fresh_.unit() : 0;
    if (!Fresh::kPairs) return highest_peak_;
    return item < peaks_->size() ? (*peaks_)[item] : 0;
  }

  // Each new count, as a share of the largest that it is to be compared with.
  void add_shares(const Query& query, Scores& shares) const {
    if constexpr (Fresh::kPairs) {
      const Recent recent(query, kRecentItems);
      for (const Step& step : recent.steps()) {
        const auto* counts = fresh_.table().find(step.item);
        if (counts == nullptr || counts->values.empty()) continue;
        const double fitted = fitted_peak(step.item);
        const double peak = fitted > 0 ? fitted : std::ranges::max(counts->values);
        shares.add({counts->columns, counts->values}, static_cast<float>(step.faded(kDecay) / peak),
                   step.item);
      }
    } else {
      double peak = fitted_peak(0);
      if (peak == 0)
        peak = std::ranges::max(fresh_.table().entries(), {}, &Fresh::Counts::total).total;
      for (const auto& counts : fresh_.table().entries()) {
        shares.add(counts.item, static_cast<float>(counts.total / peak));
      }
    }
  }

  // The model's first hits, whether they are allowed or not.
  std::vector<fp_hit> fitted_best(const Query& known, std::size_t count) const {
    std::vector<std::uint64_t> all((known.item_count() / 64) + 1, ~std::uint64_t{0});
    all.back() = (std::uint64_t{1} << (known.item_count() % 64)) - 1;
    fp_query open = known.copy();
    open.allowed = all.data();
    std::vector<fp_hit> best(count, {FP_NONE, 0, FP_NONE, FP_NONE, nullptr});
    fp_hits raw = hits_in(best, 0);
    Hits hits(&raw);
    P::recommend(Query(&open), hits);
    best.resize(hits.size());
    return best;
  }

  // An item's sum does not depend on the capacity, so a shorter list is the start of a longer one.
  void merge(const Query& query, const Query& known, const Scores& shares, Hits& hits) const {
    const std::vector<fp_hit> best = fitted_best(known, kDepth);
    const float worth = best.empty() || !(best.front().score > 0) ? 1 : best.front().score;
    Scores fitted(query.item_count());
    if constexpr (requires { &P::score; }) {
      std::vector<std::uint32_t> items;
      std::ranges::copy_if(shares.touched(), std::back_inserter(items),
                           [&](std::uint32_t item) { return known.allows(item); });
      std::vector<float> scores(items.size());
      P::score(known, items, scores);
      fitted.add({items, scores}, 1);
    } else {
      for (const fp_hit& hit : best) fitted.add(hit.item, hit.score);
    }

    std::vector<fp_hit> all;
    const auto live_score = [&](std::uint32_t item) { return fitted[item] + worth * shares[item]; };
    for (std::uint32_t at = 0; at < hits.size(); ++at) {
      fp_hit& hit = all.emplace_back(hits[at]);
      if (shares[hit.item] > 0) hit.score = std::max(hit.score, live_score(hit.item));
    }
    std::unordered_set<std::uint32_t> given;
    for (const fp_hit& hit : all) given.insert(hit.item);
    std::vector<Ranked> fresh;
    pick_best(
        shares.touched(), [&](std::uint32_t item) { return Ranked(item, live_score(item)); },
        [&](std::uint32_t item) {
          return query.allows(item) && !given.contains(item) && std::isfinite(live_score(item));
        },
        hits.capacity(), fresh);
    for (const Ranked one : fresh) {
      all.push_back({one.item(), one.score(), shares.cause(one.item()), FP_NONE, kTailName});
    }
    std::sort(all.begin(), all.end(), [](const fp_hit& one, const fp_hit& other) {
      return Ranked(one.item, one.score) > Ranked(other.item, other.score);
    });
    hits.raw()->count = 0;
    for (const fp_hit& hit : all) hits.push(hit.item, hit.score, hit.cause, hit.group, hit.member);
    hits.add_work(shares.work());
  }

  Fresh fresh_;
  std::optional<std::span<const float>> peaks_;
  float highest_peak_ = 0;
  std::uint32_t known_count_ = FP_NONE;
};
// NOLINTEND(bugprone-derived-method-shadowing-base-method)

}  // namespace fp::detail
