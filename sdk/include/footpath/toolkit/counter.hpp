// The machinery of counting.hpp. Fitting is an update of nothing, and an update is the count of one
// shard that owns every row, so that all of them count by the same code.
#pragma once

#include <algorithm>
#include <cstdint>
#include <footpath/host.hpp>
#include <footpath/toolkit/count_table.hpp>
#include <footpath/toolkit/trails.hpp>
#include <span>
#include <vector>

namespace fp::detail {

template <class D>
class Counter {
 public:
  using Count = typename D::Count;
  using Kept = typename D::Kept;
  static_assert(std::is_unsigned_v<Count>);

  Counter(const Host& host, const Job& job) : host_(host), job_(job), description_(host) {
    if constexpr (requires { description_.selection(); }) selection_ = description_.selection();
  }

  void fit(const View& view) {
    const fp_change everything{sizeof(fp_change), 0, nullptr, view.raw(), &kNoSessions, {}, {}};
    update({}, Change(&everything));
  }

  void update(Bytes state, const Change& change) {
    const Table<Count> old = read_earlier(state, change, Shard{});
    const Step step = apply(old, change, Shard{});
    const Window window(step.totals, selection_.window);
    require_counts_of_window(old.totals, change, window);

    // Each row is pruned as soon as it is counted, while it is still in the cache.
    std::vector<Rows<Kept>> pruned(block_count(step.row_count()));
    std::vector<float> peaks(step.row_count());
    const bool keeps_state = job_.keeps_state();
    std::vector<Rows<Count>> counts =
        count_rows(old, change, step, window, [&](std::uint32_t item, Rows<Count>& out) {
          const Row<Count> row = open_row(out);
          peaks[item] = peak_of(item, row, step.totals);
          prune_row(item, row, step.totals, pruned[item / block_size(step.row_count())]);
          if (!keeps_state) cut_open_row(out, 0);
        });
    if (keeps_state) Table<Count>::write(job_.state(), kCounts, Shard{}, 0, step.totals, counts);
    counts.clear();
    write_peaks(job_, peaks);
    description_.finish(host_, join_rows(std::move(pruned)).view(), step.totals, job_);
  }

  // A shard may hold only some of the sessions, so it cannot tell the window yet.
  void count(Bytes earlier, const Change& change, Shard shard) {
    if (shard.index >= shard.count) throw Failure("the shard must be below the number of shards");
    const Table<Count> old = read_earlier(earlier, change, shard);
    const Step step = apply(old, change, shard);
    Table<Count>::write(job_.model(), kCounts, shard, step.rows_astray, step.totals,
                        count_rows(old, change, step, Window(step.totals, 0),
                                   [&](std::uint32_t item, Rows<Count>& out) {
                                     drop_weak_counts(item, step.totals, out);
                                   }));
  }

  void sum(std::span<const Bytes> parts) {
    const std::vector<Table<Count>> tables = read_all<Count>(parts, kCounts);
    Totals totals = tables.front().totals;
    std::uint64_t rows_astray = tables.front().rows_astray;
    for (const Table<Count>& table : std::span(tables).subspan(1)) {
      if (table.shard != tables.front().shard || table.totals.item_count() != totals.item_count()) {
        throw Failure("counts to be summed must be of the same shard and the same items");
      }
      add_totals(table.totals, totals);
      rows_astray += table.rows_astray;
    }
    std::vector<RowSum<Count>> sums(host_.thread_count());
    const auto sum_row = [&](std::uint32_t row, std::uint32_t worker, Rows<Count>& out) {
      sums[worker].prepare(totals.item_count());
      for (const Table<Count>& table : tables) {
        const Row<Count> part = table.rows[row];
        for (std::size_t at = 0; at < part.size(); ++at) {
          sums[worker].add(part.columns[at], part.values[at]);
        }
      }
      sums[worker].drain([&](std::uint32_t column, Count count) { out.add(column, count); });
      drop_weak_counts(tables.front().shard.item_of(row), totals, out);
    };
    Table<Count>::write(
        job_.model(), kCounts, tables.front().shard, rows_astray, totals,
        build_blocks<Count>(host_, job_, "summing", tables.front().rows.size(), sum_row));
  }

  void prune(Bytes counts) {
    const auto table = Table<Count>::read(counts, kCounts, selection_);
    const Window window(table.totals, selection_.window);
    const auto prune_inside = [&](std::uint32_t row, std::uint32_t, Rows<Kept>& out) {
      if constexpr (kPairs) {
        const std::uint32_t item = table.shard.item_of(row);
        const Row<Count> whole = window.holds(item) ? table.rows[row] : Row<Count>{};
        Rows<Count> inside;
        for (std::size_t at = 0; at < whole.size(); ++at) {
          if (window.holds(whole.columns[at])) inside.add(whole.columns[at], whole.values[at]);
        }
        description_.prune(item, {inside.columns, inside.values}, table.totals, out);
      }
    };
    Table<Kept>::write(job_.model(), kPruned, table.shard, table.rows_astray, table.totals,
                       build_blocks<Kept>(host_, job_, "pruning", table.rows.size(), prune_inside));
  }

  void merge(std::span<const Bytes> parts) {
    const std::vector<Table<Kept>> tables = read_all<Kept>(parts, kPruned);
    const auto count = static_cast<std::uint32_t>(tables.size());
    const Totals& totals = tables.front().totals;
    std::uint64_t rows_astray = 0;
    for (std::uint32_t index = 0; index < count; ++index) {
      rows_astray += tables[index].rows_astray;
      if (tables[index].shard != Shard{index, count} || tables[index].totals != totals) {
        throw Failure("merging needs every shard, in order, each counted over the same sessions");
      }
    }
    if (rows_astray != 0) {
      throw Failure("new items moved rows between shards; give each shard all the earlier ones");
    }
    Rows<Kept> rows;
    for (std::uint32_t item = 0; item < totals.item_count(); ++item) {
      rows.add(tables[item % count].rows[item / count]);
      rows.end_row();
    }
    description_.finish(host_, rows.view(), totals, job_);
  }

 private:
  static constexpr const char* kCounts = "counts/1";
  static constexpr const char* kPruned = "pruned/1";
  static constexpr fp_sessions kNoSessions{};
  static constexpr bool kPairs = requires { &D::prune; };

  // A change, ready to be counted row by row.
  struct Step {
    Shard shard;
    Trails added;
    Trails removed;
    Totals totals;
    std::vector<std::uint32_t> old_row;  // for each row of the shard, or FP_NONE
    std::uint64_t rows_astray;

    std::uint32_t row_count() const { return static_cast<std::uint32_t>(old_row.size()); }
  };

  template <class Value>
  std::vector<Table<Value>> read_all(std::span<const Bytes> parts, const char* format) const {
    if (parts.empty()) throw Failure("there are no counts to join");
    std::vector<Table<Value>> tables;
    for (const Bytes part : parts) tables.push_back(Table<Value>::read(part, format, selection_));
    return tables;
  }

  Table<Count> read_earlier(Bytes bytes, const Change& change, Shard shard) const {
    if (bytes.empty()) return {shard, 0, {}, {}};
    Table<Count> old = Table<Count>::read(bytes, kCounts, selection_);
    if (old.shard.count != shard.count || old.totals.item_count() != change.renumber().size()) {
      throw Failure("the earlier counts are for another number of shards, or for other items");
    }
    return old;
  }

  static void add_totals(const Totals& part, Totals& sum) {
    sum.session_count += part.session_count;
    for (std::uint32_t item = 0; item < sum.item_count(); ++item) sum.of_item[item] += part[item];
    for (std::size_t item = 0; item < sum.first_view.size(); ++item) {
      sum.first_view[item] = std::min(sum.first_view[item], part.first_view[item]);
    }
  }

  // Another shard's counts give only the rows that renumbering moves here.
  Step apply(const Table<Count>& old, const Change& change, Shard shard) const {
    const std::uint32_t item_count = change.item_count();
    const bool own = old.shard == shard;
    Step step{
        shard,
        Trails(own ? change.added().sessions() : Sessions(&kNoSessions), item_count, selection_),
        Trails(own ? change.removed() : Sessions(&kNoSessions), item_count, selection_),
        {},
        std::vector<std::uint32_t>(shard.row_count(item_count), FP_NONE),
        own ? old.rows_astray : 0};
    for (std::uint32_t row = 0; row < old.rows.size(); ++row) {
      if (old.rows[row].empty()) continue;
      const std::uint32_t item = change.renumber()[old.shard.item_of(row)];
      if (shard.owns(item)) step.old_row[shard.row_of(item)] = row;
      if (own != shard.owns(item)) step.rows_astray += own ? 1 : UINT64_MAX;
    }
    Totals& totals = step.totals;
    totals.of_item.resize(item_count);
    totals.first_view.resize(selection_.window > 0 ? item_count : 0, Totals::kNever);
    if (!own) return step;

    totals.session_count = old.totals.session_count + step.added.size() - step.removed.size();
    for (std::uint32_t item = 0; item < old.totals.item_count(); ++item) {
      totals.of_item[change.renumber()[item]] = old.totals[item];
    }
    tally(step.added, 1, totals);
    tally(step.removed, UINT64_MAX, totals);
    if (selection_.window > 0) totals.first_view = first_views(old.totals, change);
    return step;
  }

  void tally(const Trails& trails, std::uint64_t sign, Totals& totals) const {
    for (std::uint32_t index = 0; index < trails.size(); ++index) {
      if (index % 65536 == 0) job_.progress("tallying", index, trails.size());
      const Trail trail = trails[index];
      for (std::size_t at = 0; at < trail.size(); ++at) {
        std::uint64_t amount = 1;
        if constexpr (requires { &D::tally; }) amount = description_.tally(trail, at);
        totals.of_item[trail.items[at]] += sign * amount;
      }
    }
  }

  static std::vector<std::int64_t> first_views_in(Sessions sessions, std::uint32_t item_count) {
    std::vector<std::int64_t> first(item_count, Totals::kNever);
    for (const Session session : sessions) {
      for (std::size_t at = 0; at < session.size(); ++at) {
        first[session.items()[at]] = std::min(first[session.items()[at]], session.times()[at]);
      }
    }
    return first;
  }

  static std::vector<std::int64_t> first_views(const Totals& old, const Change& change) {
    auto first = first_views_in(change.added().sessions(), change.item_count());
    const auto removed = first_views_in(change.removed(), change.item_count());
    for (std::uint32_t before = 0; before < old.item_count(); ++before) {
      const std::uint32_t item = change.renumber()[before];
      if (first[item] <= old.first_view[before]) continue;
      if (removed[item] <= old.first_view[before]) refit("a page's first view no longer counts");
      first[item] = old.first_view[before];
    }
    return first;
  }

  // The state has no counts for an item that has left the window, so none can come back.
  void require_counts_of_window(const Totals& old, const Change& change, const Window& now) const {
    const Window before(old, selection_.window);
    for (std::uint32_t item = 0; before.limited() && item < old.item_count(); ++item) {
      if (!before.holds(item) && now.holds(change.renumber()[item])) {
        refit("older events have brought a page back into the window");
      }
    }
  }

  static float peak_of(std::uint32_t item, Row<Count> row, const Totals& totals) {
    if constexpr (!kPairs) return static_cast<float>(totals[item]);
    return row.empty() ? 0 : static_cast<float>(std::ranges::max(row.values));
  }

  void prune_row(std::uint32_t item, Row<Count> row, const Totals& totals, Rows<Kept>& out) const {
    if constexpr (kPairs) description_.prune(item, row, totals, out);
    out.end_row();
  }

  // The entries since the last row ended.
  static Row<Count> open_row(const Rows<Count>& rows) {
    return {Items(rows.columns).subspan(rows.starts.back()),
            std::span(rows.values).subspan(rows.starts.back())};
  }

  static void cut_open_row(Rows<Count>& rows, std::size_t size) {
    rows.columns.resize(rows.starts.back() + size);
    rows.values.resize(rows.columns.size());
  }

  // If the job allows, the open row keeps only the counts that would be kept if there were no more.
  void drop_weak_counts(std::uint32_t item, const Totals& totals, Rows<Count>& rows) const {
    if (!job_.may_drop_counts()) return;
    const Row<Count> row = open_row(rows);
    Rows<Kept> kept;
    prune_row(item, row, totals, kept);
    std::ranges::sort(kept.columns);
    std::size_t size = 0;
    for (std::size_t at = 0; at < row.size(); ++at) {
      if (!std::ranges::binary_search(kept.columns, row.columns[at])) continue;
      rows.columns[rows.starts.back() + size] = row.columns[at];
      rows.values[rows.starts.back() + size++] = row.values[at];
    }
    cut_open_row(rows, size);
  }

  template <bool kRemove>
  void add_trails(const Trails& trails, const Rows<std::uint32_t>& occurrences, std::uint32_t row,
                  RowSum<Count>& sum) const {
    if constexpr (kPairs) {
      const auto add = [&sum](std::uint32_t column, Count amount) {
        sum.add(column, kRemove ? Count{0} - amount : amount);
      };
      trails.for_each(occurrences, row,
                      [&](Trail trail, std::size_t at) { description_.count(trail, at, add); });
    }
  }

  // Calls counted(item, rows) while each row is open, in order within a block.
  template <class Counted>
  std::vector<Rows<Count>> count_rows(const Table<Count>& old, const Change& change,
                                      const Step& step, const Window& window,
                                      const Counted& counted) const {
    const Shard shard = step.shard;
    const auto added = kPairs ? step.added.occurrences(shard) : Rows<std::uint32_t>();
    const auto removed = kPairs ? step.removed.occurrences(shard) : Rows<std::uint32_t>();
    std::vector<RowSum<Count>> sums(host_.thread_count());
    const auto count_row = [&](std::uint32_t row, std::uint32_t worker, Rows<Count>& out) {
      if (window.holds(shard.item_of(row))) {
        sums[worker].prepare(change.item_count());
        add_trails<false>(step.added, added, row, sums[worker]);
        add_trails<true>(step.removed, removed, row, sums[worker]);
        merge_row(old.rows[step.old_row[row]], change.renumber(), sums[worker], window, out);
      }
      counted(shard.item_of(row), out);
    };
    return build_blocks<Count>(host_, job_, "counting", step.row_count(), count_row);
  }

  // Renumbering keeps the order of columns, so the old row and the change merge in one pass.
  static void merge_row(Row<Count> old, Items renumber, RowSum<Count>& change, const Window& window,
                        Rows<Count>& out) {
    std::size_t at = 0;
    const auto keep = [&](std::uint32_t column, Count count) {
      if (count != 0 && window.holds(column)) out.add(column, count);
    };
    const auto keep_old_below = [&](std::uint32_t column) {
      for (; at < old.size() && renumber[old.columns[at]] < column; ++at) {
        keep(renumber[old.columns[at]], old.values[at]);
      }
    };
    change.drain([&](std::uint32_t column, Count count) {
      keep_old_below(column);
      if (at < old.size() && renumber[old.columns[at]] == column) count += old.values[at++];
      keep(column, count);
    });
    keep_old_below(FP_NONE);
  }

  Host host_;
  Job job_;
  D description_;
  Selection selection_;
};

}  // namespace fp::detail
