#include "tables.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace markov {
namespace {

std::uint32_t place(std::size_t size) {
  if (size >= FP_NONE) {
    throw fp::Failure("markov's tables would pass 2^32 entries; lower `order` or `candidates`");
  }
  return static_cast<std::uint32_t>(size);
}

std::uint64_t total_of(std::span<const Step> steps) {
  std::uint64_t total = 0;
  for (const Step& step : steps) total += step.count;
  return total;
}

class TableBuilder {
 public:
  TableBuilder(std::uint32_t item_count, const TableRules& rules)
      : rules_(rules), counts_(item_count) {}

  // Adds the tables of the run that these steps share. The whole site's comes last, and is left
  // out where it would repeat the only cluster's.
  void add_tables(std::span<const Step> steps) {
    const auto in_first = [&](const Step& step) { return step.cluster == steps.front().cluster; };
    if (std::ranges::all_of(steps, in_first)) {
      if (!steps.empty()) add_table(steps.front().cluster, steps);
      return;
    }
    by_cluster_.assign(steps.begin(), steps.end());
    std::ranges::sort(by_cluster_, {}, &Step::cluster);
    for (auto first = by_cluster_.begin(); first != by_cluster_.end();) {
      const auto end =
          std::ranges::upper_bound(first, by_cluster_.end(), first->cluster, {}, &Step::cluster);
      if (total_of({first, end}) >= rules_.min_count) add_table(first->cluster, {first, end});
      first = end;
    }
    if (rules_.whole_site) add_table(FP_NONE, steps);
  }

  std::uint32_t table_count() const { return place(clusters_.size()); }

  void write(fp::ModelWriter& writer) const {
    writer.array(clusters_);
    kernels::PackedRows(chances_.view(), static_cast<std::uint32_t>(counts_.size())).write(writer);
  }

 private:
  void add_table(std::uint32_t cluster, std::span<const Step> steps) {
    clusters_.push_back(cluster);
    double total = rules_.shrink;
    pages_.clear();
    for (const Step& step : steps) {
      if (counts_[step.next] == 0) pages_.emplace_back(step.next, 0);
      counts_[step.next] += step.count;
      total += step.count;
    }
    for (fp::Ranked& page : pages_) {
      const auto count = static_cast<double>(std::exchange(counts_[page.item()], 0));
      page = {page.item(), static_cast<float>(count / total)};
    }
    fp::keep_best(pages_, rules_.candidates);
    for (const fp::Ranked page : pages_) chances_.add(page.item(), page.score());
    chances_.end_row();
  }

  TableRules rules_;
  std::vector<std::uint64_t> counts_;
  Steps by_cluster_;
  std::vector<fp::Ranked> pages_;
  std::vector<std::uint32_t> clusters_;
  fp::Rows<float> chances_;
};

// Takes from the front of `steps` those with `item` at this depth of their run.
std::span<const Step> take_steps(std::span<const Step>& steps, std::uint32_t depth,
                                 std::uint32_t item) {
  std::size_t count = 0;
  while (count < steps.size() && steps[count].run[depth] == item) ++count;
  return std::exchange(steps, steps.subspan(count)).first(count);
}

}  // namespace

std::uint64_t Tables::write(std::span<const Step> steps, std::uint32_t item_count,
                            const TableRules& rules, fp::ModelWriter& writer, const fp::Job& job) {
  // Runs are numbered order by order, so run i of the first order is item i.
  std::vector<Run> runs;
  std::vector<std::span<const Step>> level;
  for (std::uint32_t item = 0; item < item_count; ++item) {
    runs.push_back({item, 0, 0});
    level.push_back(take_steps(steps, 0, item));
  }
  TableBuilder builder(item_count, rules);
  std::uint32_t run = 0;
  std::uint64_t seen = 0;
  for (std::uint32_t order = 1; order <= kMaxOrder; ++order) {
    for (std::span<const Step> shared : std::exchange(level, {})) {
      if (run % 16384 == 0) job.progress("building tables", order - 1, kMaxOrder);
      seen += shared.empty() ? 0 : 1;
      runs[run].first_longer = place(runs.size());
      runs[run++].first_table = builder.table_count();
      builder.add_tables(shared);
      while (order < kMaxOrder && !shared.empty() && shared.front().run[order] != FP_NONE) {
        const std::uint32_t oldest = shared.front().run[order];
        const std::span<const Step> longer = take_steps(shared, order, oldest);
        if (total_of(longer) < rules.min_count) continue;
        runs.push_back({oldest, 0, 0});
        level.push_back(longer);
      }
    }
  }
  runs.push_back({FP_NONE, place(runs.size()), builder.table_count()});
  writer.array(runs);
  builder.write(writer);
  return seen;
}

Tables::Tables(fp::ModelReader& reader, std::uint32_t item_count, bool is_plain)
    : item_count_(item_count), runs_(reader.array<Run>()) {
  if (is_plain) {
    read_plain_tables(reader);
  } else {
    clusters_ = reader.array<std::uint32_t>();
    pages_ = kernels::PackedRows::read(reader, item_count);
  }
  fp::require(runs_.size() > item_count);
}

void Tables::read_plain_tables(fp::ModelReader& reader) {
  struct Table {
    std::uint32_t cluster;
    std::uint32_t first_page;
  };
  std::vector<std::uint64_t> starts;
  for (const Table& table : reader.array<Table>()) {
    plain_clusters_.push_back(table.cluster);
    starts.push_back(table.first_page);
  }
  clusters_ = plain_clusters_;
  const fp::Items pages = reader.indexes(item_count_);
  fp::require(std::ranges::is_sorted(starts) && !starts.empty() && starts.back() <= pages.size(),
              "its tables overlap");
  pages_ = {{starts, pages, reader.array<float>(pages.size())}, item_count_};
}

std::uint32_t Tables::longer(std::uint32_t run, std::uint32_t earlier_item) const {
  // The last of runs_ only ends the one before.
  const auto runs = kernels::bounded_range(runs_.first(runs_.size() - 1), runs_[run].first_longer,
                                           runs_[run + 1].first_longer);
  const auto found = std::ranges::lower_bound(runs, earlier_item, {}, &Run::oldest_item);
  const bool seen = found != runs.end() && found->oldest_item == earlier_item;
  return seen ? static_cast<std::uint32_t>(&*found - runs_.data()) : FP_NONE;
}

fp::Row<float> Tables::in_cluster(std::uint32_t run, std::uint32_t cluster) const {
  const fp::Items clusters =
      kernels::bounded_range(clusters_, runs_[run].first_table, runs_[run + 1].first_table);
  const auto found = std::ranges::lower_bound(clusters, cluster);
  if (found == clusters.end() || *found != cluster) return {};
  return pages_[static_cast<std::uint32_t>(&*found - clusters_.data())];
}

fp::Row<float> Tables::in_whole_site(std::uint32_t run) const {
  const std::uint32_t end = runs_[run + 1].first_table;
  return end == runs_[run].first_table ? fp::Row<float>{} : pages_[end - 1];
}

}  // namespace markov
