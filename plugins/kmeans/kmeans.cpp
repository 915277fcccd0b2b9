// k-means over sparse vectors: k-means++ seeds, then Lloyd's iterations. See
// docs/reference/methods/kmeans.md.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <footpath/centroids.hpp>
#include <footpath/plugin.hpp>
#include <footpath/random.hpp>
#include <footpath/segments.hpp>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace {

constexpr std::uint32_t kDefaultClusters = 10;
constexpr std::uint32_t kRowsPerTask = 4096;
// Rows times clusters times starts: about a tenth of a second.
constexpr std::uint64_t kCheapWork = 500000;

struct Points {
  explicit Points(const fp_vectors& vectors)
      : rows(fp::euclidean_rows(vectors)),
        columns(fp::transpose(rows.view(), vectors.column_count)),
        distance(vectors.distance) {
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
      squares.push_back(fp::squared_length(rows[row].values));
    }
  }

  // Sets `after` to each row's squared distance to its nearest seed, if `seed` joined the seeds
  // that gave `before`. Returns their sum.
  double try_seed(std::uint32_t seed, const std::vector<double>& before,
                  std::vector<double>& after) const {
    after.assign(rows.size(), 0);
    const fp::Row<float> vector = rows[seed];
    for (std::size_t at = 0; at < vector.size(); ++at) {
      const fp::Row<float> column = columns[vector.columns[at]];
      for (std::size_t entry = 0; entry < column.size(); ++entry) {
        after[column.columns[entry]] += double{vector.values[at]} * column.values[entry];
      }
    }
    double sum = 0;
    for (std::size_t row = 0; row < after.size(); ++row) {
      after[row] = std::clamp(squares[row] + squares[seed] - 2 * after[row], 0.0, before[row]);
      sum += after[row];
    }
    return sum;
  }

  fp::Rows<float> rows;
  fp::Rows<float> columns;
  std::uint32_t distance;
  std::vector<double> squares;
};

// Each seed is the best of `trials` rows, drawn in proportion to their squared distance from the
// seeds so far. There are fewer than `count` only if there are no more distinct rows.
std::vector<std::uint32_t> choose_seeds(const Points& points, std::uint32_t count,
                                        fp::Random random, const fp::Host& host,
                                        const fp::Job& job) {
  const std::uint32_t trials = host.count("trials");
  std::vector<std::uint32_t> seeds{random.below(points.rows.size())};
  std::vector<double> tried(points.rows.size(), HUGE_VAL);
  std::vector<double> running(tried.size());
  std::vector<double> best;
  std::vector<double> nearest;
  double left = points.try_seed(seeds[0], tried, nearest);
  while (seeds.size() < count && left > 0) {
    job.progress("seeding clusters", seeds.size(), count);
    std::partial_sum(nearest.begin(), nearest.end(), running.begin());
    seeds.emplace_back();
    for (std::uint32_t trial = 0; trial < trials; ++trial) {
      const auto drawn =
          std::upper_bound(running.begin(), running.end() - 1, random.uniform() * running.back());
      const auto row = static_cast<std::uint32_t>(drawn - running.begin());
      if (const double sum = points.try_seed(row, nearest, tried); trial == 0 || sum < left) {
        left = sum;
        seeds.back() = row;
        best.swap(tried);
      }
    }
    nearest.swap(best);
  }
  return seeds;
}

// Moves each row to its nearest centroid, and returns how many moved.
std::uint32_t move_rows(const Points& points, const fp::Centroids& centroids, const fp::Host& host,
                        std::span<std::uint32_t> labels) {
  std::atomic<std::uint32_t> moved = 0;
  const std::uint32_t count = points.rows.size();
  host.parallel_for(count / kRowsPerTask + 1, [&](std::uint64_t task, std::uint32_t) {
    std::vector<double> dots;
    std::uint32_t moved_here = 0;
    const auto end = std::min<std::uint64_t>(count, (task + 1) * kRowsPerTask);
    for (auto row = static_cast<std::uint32_t>(task * kRowsPerTask); row < end; ++row) {
      const std::uint32_t label = centroids.nearest(points.rows[row], dots);
      moved_here += std::exchange(labels[row], label) != label ? 1 : 0;
    }
    moved += moved_here;
  });
  return moved;
}

// Closes the gap that a cluster leaves when it loses its last row.
void close_gaps(std::span<std::uint32_t> labels, std::uint32_t count) {
  std::vector<bool> used(count);
  for (const std::uint32_t label : labels) used[label] = true;
  if (std::find(used.begin(), used.end(), false) != used.end()) fp::number_by_size(labels);
}

// Lloyd's iterations from the seeds. The result rises as the rows' summed squared distances, or
// their cosine distances, to their centroids fall.
double settle(const Points& points, fp::Items seeds, const fp::Host& host, const fp::Job& job,
              std::span<std::uint32_t> labels) {
  fp::Centroids centroids =
      fp::Centroids::at_rows(points.rows.view(), seeds, points.columns.size(), points.distance);
  std::ranges::fill(labels, FP_NONE);
  const std::uint32_t rounds = host.count("iterations");
  const double settled = host.number("tolerance") * points.rows.size();
  for (std::uint32_t round = 0; round < rounds; ++round) {
    job.progress("clustering", round, rounds);
    const std::uint32_t moved = move_rows(points, centroids, host, labels);
    close_gaps(labels, centroids.size());
    centroids = fp::Centroids::means(points.columns.view(), labels, points.distance);
    if (moved <= settled) break;
  }
  double fit = 0;
  for (const std::uint32_t label : labels) {
    const double square = centroids.square(label);
    fit += points.distance == FP_COSINE ? std::sqrt(square) : square;
  }
  return fit;
}

class KMeans : public fp::Segments<KMeans> {
 public:
  using Segments::Segments;

  static constexpr const char* kName = "kmeans";
  static constexpr const char* kDescription = "Visitor segments, or any clusters, by k-means";
  static constexpr const char* kSettings = R"json([
  {"name": "clusters", "type": "integer", "default": 0, "min": 0, "max": 1000,
   "help": "How many clusters; 0 is 10, or as many as the calling plugin wants"},
  {"name": "distance", "type": "text", "default": "euclidean", "choices": ["euclidean", "cosine"],
   "help": "The distance between visitors; a calling plugin names its own"},
  {"name": "trials", "type": "integer", "default": 5, "min": 1, "max": 100,
   "help": "Rows drawn for each seed, of which the best is kept; 1 is plain k-means++"},
  {"name": "starts", "type": "integer", "default": 0, "min": 0, "max": 1000,
   "help": "Runs from fresh seeds, of which the tightest is kept; 0 is up to 5 on small data"},
  {"name": "iterations", "type": "integer", "default": 100, "min": 1, "max": 10000,
   "help": "The most rounds of moving rows to their nearest centroid"},
  {"name": "tolerance", "type": "number", "default": 0.001, "min": 0, "max": 1,
   "help": "Stop once no more than this share of the rows moves in a round"},
  {"name": "seed", "type": "integer", "default": 1, "min": 0, "max": 4294967295,
   "help": "Seeds the random choices"},)json" FP_SEGMENT_SETTINGS "]";

  static void cluster(const fp::Host& host, const fp_vectors& vectors, const fp::Job& job,
                      std::span<std::uint32_t> labels) {
    if (labels.empty()) return;
    std::uint32_t count = host.count("clusters");
    if (count == 0) count = vectors.wanted_clusters;
    if (count == 0) count = kDefaultClusters;

    std::uint64_t starts = host.count("starts");
    if (starts == 0) starts = std::clamp<std::uint64_t>(kCheapWork / count / labels.size(), 1, 5);

    const Points points(vectors);
    std::vector<std::uint32_t> tried(labels.size());
    double best = 0;
    for (std::uint64_t start = 0; start < starts; ++start) {
      const auto seeds =
          choose_seeds(points, count, fp::Random(host.count("seed"), start), host, job);
      const double fit = settle(points, seeds, host, job, tried);
      if (start > 0 && fit <= best) continue;
      best = fit;
      std::ranges::copy(tried, labels.begin());
    }
    fp::number_by_size(labels);
  }
};

}  // namespace

FP_PLUGIN(KMeans)
