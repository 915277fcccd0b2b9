// Clustered all-order Markov prediction. See docs/reference/methods/markov.md.
#include <algorithm>
#include <cstdint>
#include <footpath/centroids.hpp>
#include <footpath/plugin.hpp>
#include <span>
#include <vector>

#include "session_clusters.hpp"
#include "steps.hpp"
#include "tables.hpp"

namespace markov {
namespace {

constexpr const char* kModelFormat = "markov/2";
constexpr const char* kPlainFormat = "markov/1";
constexpr const char* kStateFormat = "markov-counts/1";
// A session's cluster is judged by this many of its newest views.
constexpr std::size_t kQueryViews = 100;

enum class Combine : std::uint8_t { kShrunk, kSum, kBackoff };

Combine combine_of(const fp::Host& host) {
  if (host.text("combine") == "sum") return Combine::kSum;
  return host.text("combine") == "backoff" ? Combine::kBackoff : Combine::kShrunk;
}

// All that is known of the sessions so far.
struct Counts {
  Scale scale;
  fp::Centroids centroids;
  std::vector<std::uint32_t> sizes;  // sessions per cluster
  Steps steps;

  // Counts the sessions under their nearest clusters, and changes the sizes by `sign`.
  Steps place(const fp::Host& host, fp::Sessions sessions, int sign, const fp::Job& job) {
    const auto labels = nearest_clusters(host, sessions, scale, centroids, job);
    for (const std::uint32_t label : labels) sizes[label] += static_cast<std::uint32_t>(sign);
    return count_steps(host, centroids.column_count(), sessions, labels, job);
  }

  void write(const fp::Host& host, const fp::Job& job) const {
    const bool shrunk = combine_of(host) == Combine::kShrunk;
    const TableRules rules{.candidates = host.count("candidates"),
                           .shrink = shrunk ? host.number("shrink") : 0,
                           .min_count = shrunk ? host.count("min_count") : 1,
                           .whole_site = shrunk};
    fp::ModelWriter model(job.model(), kModelFormat);
    centroids.write(model);
    model.array(sizes);
    const std::uint64_t runs = Tables::write(steps, centroids.column_count(), rules, model, job);

    fp::ModelWriter state(job.state(), kStateFormat);
    state.value(scale);
    state.array(steps);

    fp::Json report;
    report.begin_object().field("clusters", centroids.size()).field("runs", runs);
    job.report(report.end_object().text());
  }
};

class Markov {
 public:
  static constexpr const char* kName = "markov";
  static constexpr const char* kDescription =
      "What followed the last one to four pages in sessions like this one";
  static constexpr std::uint32_t kGroupKind = FP_GROUPS_OF_ITEMS;
  static constexpr const char* kSettings = R"json([
  {"name": "combine", "type": "text", "default": "shrunk", "choices": ["shrunk", "sum", "backoff"],
   "help": "Add damped site and cluster tables, add the cluster's alone, or take the longest match"},
  {"name": "order", "type": "integer", "default": 4, "min": 1, "max": 4,
   "help": "The longest run of pages to learn from"},
  {"name": "candidates", "type": "integer", "default": 20, "min": 1, "max": 10000,
   "help": "How many of its likeliest pages each table offers"},
  {"name": "shrink", "type": "number", "default": 10, "min": 0, "max": 1000000,
   "help": "With combine=shrunk: added to each table's total, so that rare runs count for less"},
  {"name": "min_count", "type": "integer", "default": 2, "min": 1, "max": 4294967295,
   "help": "With combine=shrunk: a longer run, or a cluster's table, is kept if seen this often"},
  {"name": "cluster_weight", "type": "number", "default": 0.1, "min": 0, "max": 100,
   "help": "With combine=shrunk: what the cluster's tables weigh, the whole site's weighing 1"},
  {"name": "clusters", "type": "integer", "default": 0, "min": 0, "max": 1000,
   "help": "How many clusters to ask for; 0 is one for each 5,000 sessions, up to 50"},
  {"name": "clusterer", "type": "text", "default": "kmeans",
   "help": "The plugin that clusters the sessions"},
  {"name": "clusterer_settings", "type": "map", "default": {},
   "help": "That plugin's settings, such as its seed"},
  {"name": "sample", "type": "integer", "default": 50000, "min": 1, "max": 4294967295,
   "help": "The most sessions, evenly spread, to find clusters on; all are counted"}])json";

  static void fit(const fp::Host& host, const fp::View& view, const fp::Job& job) {
    Counts counts;
    counts.scale = Scale::of(view.sessions());
    counts.centroids = find_clusters(host, view, counts.scale, job);
    counts.sizes.resize(counts.centroids.size());
    counts.steps = counts.place(host, view.sessions(), 1, job);
    counts.write(host, job);
  }

  static void update(const fp::Host& host, fp::Bytes model, fp::Bytes state,
                     const fp::Change& change, const fp::Job& job) {
    const Markov old(host, model);
    if (old.centroids_.size() == 0) fp::refit("the model was fitted on no sessions");
    fp::ModelReader reader(state, kStateFormat);
    Counts counts;
    counts.scale = Scale::read(reader);
    counts.centroids = renumbered(old.centroids_, change);
    counts.sizes.assign(old.sizes_.begin(), old.sizes_.end());
    counts.steps = read_steps(reader, change.renumber(), counts.centroids.size());
    reader.finish();
    subtract(counts.steps, counts.place(host, change.removed(), -1, job));
    counts.steps = sum(counts.steps, counts.place(host, change.added().sessions(), 1, job));
    counts.write(host, job);
  }

  Markov(const fp::Host& host, fp::Bytes model) : combine_(combine_of(host)) {
    if (combine_ == Combine::kShrunk) {
      cluster_weight_ = static_cast<float>(host.number("cluster_weight"));
    }
    const bool is_plain = fp::ModelReader::has_format(model, kPlainFormat);
    fp::ModelReader reader(model, is_plain ? kPlainFormat : kModelFormat);
    centroids_ = fp::Centroids::read(reader);
    sizes_ = reader.array<std::uint32_t>(centroids_.size());
    tables_ = Tables(reader, centroids_.column_count(), is_plain);
    reader.finish();
  }

  void recommend(const fp::Query& query, fp::Hits& hits) const {
    fp::Scores scores(centroids_.column_count());
    add_chances(query, scores);
    scores.answer(query, hits);
    hits.add_work(query.current(kQueryViews).size() * centroids_.size());
  }

  void score(const fp::Query& query, fp::Items candidates, std::span<float> result) const {
    fp::Scores scores(centroids_.column_count());
    add_chances(query, scores);
    scores.answer(candidates, result);
  }

  std::uint32_t assign(const fp::Query& query) const {
    const fp::Items views = query.current(kQueryViews);
    const auto known = [&](std::uint32_t item) { return !centroids_.by_column()[item].empty(); };
    return std::ranges::any_of(views, known) ? nearest_cluster(query, views) : FP_NONE;
  }

  // A page is listed under the cluster that a session of that page alone would fall in.
  void list_groups(const fp::Groups& groups, fp::Json& /*quality*/) const {
    std::vector<std::uint32_t> homes(centroids_.column_count(), FP_NONE);
    const float one = 1;
    for (std::uint32_t item = 0; item < homes.size(); ++item) {
      if (centroids_.by_column()[item].empty()) continue;
      homes[item] = centroids_.nearest({{&item, 1}, {&one, 1}});
    }
    const fp::Rows<float> pages = fp::members_by_label(homes, centroids_.size());
    const fp::Rows<float> centroids = centroids_.by_cluster();
    for (std::uint32_t cluster = 0; cluster < centroids_.size(); ++cluster) {
      groups.add(pages[cluster].columns, fp::typical_columns(centroids[cluster]),
                 fp::Json().begin_object().field("sessions", sizes_[cluster]).end_object().text());
    }
  }

 private:
  // A query's vector is each page's share of the views, and the cosine ignores its length.
  std::uint32_t nearest_cluster(const fp::Query& query, fp::Items views) const {
    if (centroids_.size() == 1) return 0;
    const fp_sessions& sessions = *query.visits().raw();
    return centroids_.nearest(
        {views, {sessions.weights + (views.data() - sessions.items), views.size()}});
  }

  void add_chances(const fp::Query& query, fp::Scores& scores) const {
    const fp::Items views = query.current(kQueryViews);
    if (views.empty()) return;
    const std::uint32_t cause = views.back();
    const std::uint32_t cluster = nearest_cluster(query, views);
    std::uint32_t run = tables_.run_of(cause);
    for (std::size_t order = 1; run != FP_NONE; ++order) {
      const fp::Row<float> pages = tables_.in_cluster(run, cluster);
      if (combine_ == Combine::kBackoff && !pages.empty()) scores.clear();
      if (cluster_weight_ > 0) scores.add(pages, cluster_weight_, cause, cluster);
      if (combine_ == Combine::kShrunk) scores.add(tables_.in_whole_site(run), 1, cause, cluster);
      if (order == std::min<std::size_t>(views.size(), kMaxOrder)) break;
      run = tables_.longer(run, views[views.size() - 1 - order]);
    }
  }

  Combine combine_;
  float cluster_weight_ = 1;
  fp::Centroids centroids_;
  fp::Items sizes_;
  Tables tables_;
};

}  // namespace
}  // namespace markov

FP_PLUGIN(markov::Markov)
