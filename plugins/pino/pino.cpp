// Pino: pages are joined by how often one follows the other, and a page recommends those nearest to
// it in that graph. See docs/reference/methods/pino.md.
#include <footpath/counting.hpp>
#include <optional>

#include "path_search.hpp"

namespace pino {
namespace {

constexpr const char* kFormat = "pino/1";

// Ranking by mean reads every edge from every page. This many reads take some minutes.
constexpr double kMaxEdgeReads = 1e11;

class Follows {
 public:
  using Count = std::uint32_t;
  using Kept = double;

  explicit Follows(const fp::Host& host)
      : max_dist_(host.number("max_dist")),
        max_session_pages_(host.count("max_session_pages")),
        ranking_{host.text("rank") == "mean", host.count("max_cluster_size"),
                 host.number("max_cluster_dist")} {
    if (ranking_.max_distance == 0) ranking_.max_distance = std::numeric_limits<double>::infinity();
  }

  fp::Selection selection() const {
    return {.first_views = true, .max_length = max_session_pages_};
  }

  static void count(fp::Trail trail, std::size_t at, const auto& add) {
    for (const std::uint32_t later : trail.items.subspan(at + 1)) add(later, 1);
  }

  // Keeps the edges, lightest first. An edge weighs 1 / P(later | page).
  void prune(std::uint32_t page, fp::Row<Count> row, const fp::Totals& sessions,
             fp::Rows<Kept>& out) const {
    const auto holding = static_cast<double>(sessions[page]);
    const fp::Scratch<std::vector<std::pair<double, std::uint32_t>>> edges;
    edges->clear();
    for (std::size_t at = 0; at < row.size(); ++at) {
      const double weight = holding / row.values[at];
      if (weight <= max_dist_ + kTolerance) edges->emplace_back(weight, row.columns[at]);
    }
    std::sort(edges->begin(), edges->end());
    // By whole weight, an edge behind a cluster's worth of lighter ones leads into no cluster.
    if (!ranking_.by_mean && edges->size() > ranking_.max_cluster_size) {
      edges->resize(ranking_.max_cluster_size + 1);
    }
    for (const auto& [weight, later] : *edges) out.add(later, weight);
  }

  void finish(const fp::Host& host, fp::RowsView<Kept> edges, const fp::Totals& /*sessions*/,
              const fp::Job& job) const {
    for (const double weight : edges.values) {
      fp::require(weight >= 1 && weight <= max_dist_ + kTolerance, "an edge's weight is wrong");
    }
    std::uint32_t linked = 0;
    for (std::uint32_t page = 0; page < edges.size(); ++page) linked += edges[page].empty() ? 0 : 1;
    if (ranking_.by_mean && static_cast<double>(edges.values.size()) * linked > kMaxEdgeReads) {
      throw fp::Failure("rank=mean takes at most 10^11 pages times edges, and there are " +
                        std::to_string(linked) + " pages and " +
                        std::to_string(edges.values.size()) +
                        " edges; use rank=total, or a lower max_dist");
    }

    std::vector<std::optional<PathSearch>> searches(host.thread_count());
    const auto find_cluster = [&](std::uint32_t page, std::uint32_t worker, fp::Rows<float>& out) {
      if (edges[page].empty()) return;
      if (ranking_.by_mean) job.progress("finding paths", page, edges.size());
      std::optional<PathSearch>& search = searches[worker];
      if (!search) search.emplace(edges, max_dist_, ranking_);
      for (const fp::Ranked near : search->cluster_of(page)) out.add(near.item(), near.score());
    };
    fp::ModelWriter writer(job.model(), kFormat);
    writer.value(edges.size());
    fp::build_rows(host, job, "finding paths", edges.size(), find_cluster).write(writer);

    fp::Json report;
    report.begin_object().field("linked_pages", linked).field("edges", edges.values.size());
    job.report(report.end_object().text());
  }

 private:
  double max_dist_;
  std::uint32_t max_session_pages_;
  Ranking ranking_;
};

class Pino : public fp::Counting<Follows> {
 public:
  static constexpr const char* kName = "pino";
  static constexpr const char* kDescription =
      "The pages nearest to the current one, by shortest paths through what follows what";
  static constexpr const char* kSettings = R"([
    {"name": "rank", "type": "text", "default": "total", "choices": ["total", "mean"],
     "help": "A path's distance: its whole weight, or its weight per edge as published"},
    {"name": "max_dist", "type": "number", "default": 20, "min": 1, "max": 1000,
     "help": "The heaviest edge kept; 20 keeps what follows a page in one session out of 20"},
    {"name": "max_cluster_size", "type": "integer", "default": 60, "min": 1, "max": 10000,
     "help": "The most pages that one page can recommend"},
    {"name": "max_cluster_dist", "type": "number", "default": 0, "min": 0,
     "help": "Leaves pages farther than this out of a cluster; 0 is no limit"},
    {"name": "max_session_pages", "type": "integer", "default": 200, "min": 2, "max": 10000,
     "help": "Only this many different pages of a session count, from its start"}])";
  static constexpr std::uint32_t kGroupKind = FP_GROUPS_OF_ITEMS;

  Pino(const fp::Host& /*host*/, fp::Bytes model) {
    fp::ModelReader reader(model, kFormat);
    const auto page_count = reader.value<std::uint32_t>();
    clusters_ = fp::RowsView<float>::read(reader, page_count);
    fp::require(clusters_.size() == page_count, "pages are missing");
    reader.finish();
    group_of_.resize(page_count);
    std::uint32_t next = 0;
    for (std::uint32_t page = 0; page < page_count; ++page) {
      group_of_[page] = clusters_[page].empty() ? FP_NONE : next++;
    }
  }

  void recommend(const fp::Query& query, fp::Hits& hits) const {
    const std::uint32_t page = current_page(query);
    const fp::Row<float> cluster = clusters_[page];
    std::size_t at = 0;
    for (; at < cluster.size() && !hits.full(); ++at) {
      if (query.allows(cluster.columns[at])) {
        hits.push(cluster.columns[at], cluster.values[at], page, group_of_[page]);
      }
    }
    hits.add_work(at);
  }

  void score(const fp::Query& query, fp::Items candidates, std::span<float> scores) const {
    fp::Scores near(clusters_.size());
    near.add(clusters_[current_page(query)], 1);
    near.answer(candidates, scores);
  }

  // One group for each page that leads anywhere: the page itself, then its cluster.
  void list_groups(const fp::Groups& groups, fp::Json& /*quality*/) const {
    std::vector<std::uint32_t> members;
    for (std::uint32_t page = 0; page < clusters_.size(); ++page) {
      const fp::Items cluster = clusters_[page].columns;
      if (cluster.empty()) continue;
      members.assign(1, page);
      members.insert(members.end(), cluster.begin(), cluster.end());
      groups.add(members, fp::Items(members).first(1));
    }
  }

  std::uint32_t assign(const fp::Query& query) const {
    const std::uint32_t page = current_page(query);
    return page < group_of_.size() ? group_of_[page] : FP_NONE;
  }

 private:
  static std::uint32_t current_page(const fp::Query& query) {
    const fp::Items last = query.current(1);
    return last.empty() ? FP_NONE : last.front();
  }

  fp::RowsView<float> clusters_;
  std::vector<std::uint32_t> group_of_;
};

}  // namespace
}  // namespace pino

FP_PLUGIN(pino::Pino)
