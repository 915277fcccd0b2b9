// PageGather: pages that are read in the same sessions form clusters, each a proposed index page.
// See docs/reference/methods/pagegather.md.
#include <footpath/counting.hpp>

#include "clusters.hpp"

namespace pagegather {
namespace {

constexpr const char* kFormat = "pagegather/1";
constexpr std::size_t kQueryViews = 50;
constexpr std::size_t kTypicalPages = 3;

class SeenTogether {
 public:
  using Count = std::uint32_t;
  using Kept = float;

  explicit SeenTogether(const fp::Host& host)
      : threshold_(host.number("threshold")),
        min_sessions_(host.count("min_sessions")),
        selection_{.first_views = true,
                   .max_length = host.count("max_session_pages"),
                   .window = host.count("window")} {
    if (host.count("min_cluster_size") > host.count("max_cluster_size") &&
        host.text("grouping") == "cliques") {
      fp::bad_setting("min_cluster_size must not be above max_cluster_size");
    }
  }

  fp::Selection selection() const { return selection_; }

  static void count(fp::Trail trail, std::size_t at, const auto& add) {
    for (const std::uint32_t other : trail.items.first(at)) add(other, 1);
    for (const std::uint32_t other : trail.items.subspan(at + 1)) add(other, 1);
  }

  void prune(std::uint32_t page, fp::Row<Count> row, const fp::Totals& sessions,
             fp::Rows<Kept>& out) const {
    if (sessions[page] < min_sessions_) return;
    fp::keep_strongest(row, row.size(), out, [&](std::uint32_t other, Count both) {
      const double similarity =
          both / static_cast<double>(std::max(sessions[page], sessions[other]));
      return sessions[other] >= min_sessions_ && similarity >= threshold_ ? similarity : 0;
    });
  }

  static void finish(const fp::Host& host, Graph graph, const fp::Totals& /*sessions*/,
                     const fp::Job& job) {
    auto [clusters, pages_cut_short] = find_clusters(host, graph, job);
    const std::uint32_t min_size = host.count("min_cluster_size");
    std::erase_if(clusters,
                  [&](const Cluster& cluster) { return cluster.pages.size() < min_size; });
    rank(clusters);

    fp::Rows<float> members;
    std::vector<float> similarities;
    for (const Cluster& cluster : clusters) {
      members.add({cluster.pages, cluster.closeness});
      members.end_row();
      similarities.push_back(static_cast<float>(cluster.similarity));
    }
    fp::ModelWriter writer(job.model(), kFormat);
    writer.value(graph.size());
    graph.write(writer);
    members.write(writer);
    fp::transpose(members.view(), graph.size()).write(writer);
    writer.array(similarities);

    fp::Json report;
    report.begin_object().field("edges", graph.columns.size() / 2);
    report.field("clusters", clusters.size()).field("pages_cut_short", pages_cut_short);
    job.report(report.end_object().text());
  }

 private:
  static Clustering find_clusters(const fp::Host& host, Graph graph, const fp::Job& job) {
    if (host.text("grouping") == "components") return {find_components(graph)};
    const CliqueLimits limits{host.count("max_cluster_size"), host.count("max_cliques_per_page")};
    auto [clusters, pages_cut_short] = find_cliques(host, job, graph, limits);
    // Clusters that have grown may now be near-duplicates themselves.
    for (std::size_t before = 0; before != clusters.size();) {
      before = clusters.size();
      clusters = merge_near_duplicates(job, graph, std::move(clusters),
                                       host.number("merge_overlap"), limits.max_size);
    }
    return {std::move(clusters), pages_cut_short};
  }

  double threshold_;
  std::uint32_t min_sessions_;
  fp::Selection selection_;
};

class PageGather : public fp::Counting<SeenTogether> {
 public:
  static constexpr const char* kName = "pagegather";
  static constexpr const char* kDescription =
      "Index pages: clusters of pages that are read in the same sessions";
  static constexpr const char* kSettings = R"([
    {"name": "threshold", "type": "number", "default": 0.15, "min": 0.001, "max": 1,
     "help": "Joins two pages if this share of the busier one's sessions holds both"},
    {"name": "min_sessions", "type": "integer", "default": 10, "min": 1,
     "help": "Leaves out pages that fewer sessions hold"},
    {"name": "grouping", "type": "text", "default": "cliques", "choices": ["cliques", "components"],
     "help": "Whether a cluster's pages are all joined to each other, or just connected"},
    {"name": "min_cluster_size", "type": "integer", "default": 2, "min": 2,
     "help": "Leaves out clusters of fewer pages"},
    {"name": "max_cluster_size", "type": "integer", "default": 30, "min": 2, "max": 1000,
     "help": "The most pages in a cluster of cliques"},
    {"name": "merge_overlap", "type": "number", "default": 0.6, "min": 0.01, "max": 1,
     "help": "Merges cliques that share this much of the smaller one; 1 keeps them apart"},
    {"name": "window", "type": "integer", "default": 0, "min": 0,
     "help": "Keeps counts for this many pages, the newest by first view; 0 is no limit"},
    {"name": "max_cliques_per_page", "type": "integer", "default": 50, "min": 1, "max": 100000,
     "help": "Bounds the search for cliques in dense graphs"},
    {"name": "max_session_pages", "type": "integer", "default": 200, "min": 2, "max": 10000,
     "help": "Only this many different pages of a session count, from its start"}])";
  static constexpr std::uint32_t kGroupKind = FP_GROUPS_AS_INDEX_PAGES;

  PageGather(const fp::Host& /*host*/, fp::Bytes model) {
    fp::ModelReader reader(model, kFormat);
    const auto page_count = reader.value<std::uint32_t>();
    graph_ = Graph::read(reader, page_count);
    members_ = fp::RowsView<float>::read(reader, page_count);
    clusters_of_ = fp::RowsView<float>::read(reader, members_.size());
    similarities_ = reader.array<float>(members_.size());
    fp::require(graph_.size() == page_count, "pages are missing");
    reader.finish();
  }

  void recommend(const fp::Query& query, fp::Hits& hits) const {
    Reading reading(*this, query);
    // A member with no edge to the session scores 0, so each cluster's first few are enough.
    for (const std::uint32_t cluster : reading.clusters.touched()) {
      std::uint32_t wanted = hits.capacity();
      for (const std::uint32_t page : members_[cluster].columns) {
        if (wanted == 0) break;
        if (!query.allows(page) || reading.viewed[page] > 0) continue;
        reading.near.add(page, 0, reading.clusters.cause(cluster));
        --wanted;
      }
    }
    const auto offered = [&](std::uint32_t page) {
      return query.allows(page) && cluster_offering(page, reading) != FP_NONE;
    };
    for (const fp::Ranked hit : reading.near.best(hits.capacity(), offered)) {
      hits.push(hit.item(), hit.score(), reading.near.cause(hit.item()),
                cluster_offering(hit.item(), reading));
    }
    hits.add_work(reading.near.work() + reading.clusters.work());
  }

  void score(const fp::Query& query, fp::Items candidates, std::span<float> scores) const {
    const Reading reading(*this, query);
    reading.near.answer(candidates, scores);
    for (std::size_t at = 0; at < candidates.size(); ++at) {
      if (cluster_offering(candidates[at], reading) == FP_NONE) scores[at] = 0;
    }
  }

  // A cluster's pages are listed closest first, as an index page would show them.
  void list_groups(const fp::Groups& groups, fp::Json& quality) const {
    double sum = 0;
    for (std::uint32_t cluster = 0; cluster < members_.size(); ++cluster) {
      fp::Scores closeness(graph_.size());
      closeness.add(members_[cluster], 1);
      std::vector<std::uint32_t> pages;
      for (const fp::Ranked page : closeness.best(members_[cluster].size())) {
        pages.push_back(page.item());
      }
      fp::Json details;
      details.begin_object().field("similarity", similarities_[cluster]).end_object();
      groups.add(pages, fp::Items(pages).first(std::min(pages.size(), kTypicalPages)),
                 details.text());
      sum += similarities_[cluster];
    }
    quality.begin_object().field("mean_similarity", sum / std::max(members_.size(), 1U));
    quality.end_object();
  }

  // The cluster that holds most of the session's pages.
  std::uint32_t assign(const fp::Query& query) const {
    Reading reading(*this, query);
    const auto best = reading.clusters.best(1);
    return best.empty() ? FP_NONE : best.front().item();
  }

 private:
  // What a session touches.
  struct Reading {
    Reading(const PageGather& model, const fp::Query& query)
        : viewed(model.graph_.size()), near(model.graph_.size()), clusters(model.members_.size()) {
      for (const std::uint32_t page : query.current(kQueryViews)) {
        if (page >= model.graph_.size() || viewed[page] > 0) continue;
        viewed.add(page, 1);
        near.add(model.graph_[page], 1, page);
        for (const std::uint32_t cluster : model.clusters_of_[page].columns) {
          clusters.add(cluster, 1, page);
        }
      }
    }

    fp::Scores viewed;
    fp::Scores near;      // summed similarity to the viewed pages
    fp::Scores clusters;  // how many viewed pages each holds
  };

  // Of the clusters that hold this unviewed page, the one that holds most of the session.
  std::uint32_t cluster_offering(std::uint32_t page, const Reading& reading) const {
    std::uint32_t best = FP_NONE;
    if (reading.viewed[page] > 0) return best;
    for (const std::uint32_t cluster : clusters_of_[page].columns) {
      if (reading.clusters[cluster] > reading.clusters[best]) best = cluster;
    }
    return best;
  }

  Graph graph_;
  fp::RowsView<float> members_;
  fp::RowsView<float> clusters_of_;
  std::span<const float> similarities_;
};

}  // namespace
}  // namespace pagegather

FP_PLUGIN(pagegather::PageGather)
