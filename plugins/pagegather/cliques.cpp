// Bron and Kerbosch's search with pivots, once from each page over its neighbours alone. A clique
// is found from its lowest page. The neighbours, cliques and steps for one page are all bounded, so
// the whole search is linear in the pages however dense the graph is.
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <footpath/top_k.hpp>
#include <iterator>
#include <optional>

#include "clusters.hpp"

namespace pagegather {
namespace {

constexpr std::uint32_t kMaxNeighbours = 256;
constexpr std::uint64_t kStepsPerClique = 40;

// A set of one page's neighbours, by their places in its row.
class Places {
 public:
  void insert(std::uint32_t place) { words_[place / 64] |= std::uint64_t{1} << (place % 64); }
  void erase(std::uint32_t place) { words_[place / 64] &= ~(std::uint64_t{1} << (place % 64)); }
  bool holds(std::uint32_t place) const { return ((words_[place / 64] >> (place % 64)) & 1U) != 0; }
  bool empty() const { return words_ == Words{}; }

  int size() const {
    int count = 0;
    for (const std::uint64_t word : words_) count += word == 0 ? 0 : std::popcount(word);
    return count;
  }

  Places operator&(Places other) const {
    for (std::size_t at = 0; at < words_.size(); ++at) other.words_[at] &= words_[at];
    return other;
  }

  template <class Sink>
  void each(const Sink& sink) const {
    for (std::uint32_t at = 0; at < words_.size(); ++at) {
      for (std::uint64_t word = words_[at]; word != 0; word &= word - 1) {
        sink(at * 64 + std::countr_zero(word));
      }
    }
  }

 private:
  using Words = std::array<std::uint64_t, kMaxNeighbours / 64>;
  Words words_{};
};

class CliqueSearch {
 public:
  CliqueSearch(Graph graph, CliqueLimits limits)
      : graph_(graph),
        limits_(limits),
        place_of_(graph.size(), FP_NONE),
        similarities_(std::size_t{kMaxNeighbours + 1} * (kMaxNeighbours + 1)) {}

  // Adds the cliques whose lowest page is `seed`. Returns whether it found them all.
  bool run(std::uint32_t seed, std::vector<Cluster>& found) {
    const fp::Items near = nearest(seed).columns;
    Places later;
    Places earlier;
    for (std::uint32_t place = 0; place < near.size(); ++place) {
      (near[place] > seed ? later : earlier).insert(place);
    }
    complete_ = near.size() == graph_[seed].size();
    if (later.empty()) return complete_;

    load_neighbourhood(seed);
    found_ = &found;
    cliques_left_ = limits_.max_per_page;
    steps_left_ = kMaxNeighbours + kStepsPerClique * limits_.max_per_page;
    clique_.assign(1, static_cast<std::uint32_t>(near.size()));
    grow(later, earlier);
    return complete_;
  }

 private:
  fp::Row<float> nearest(std::uint32_t page) const {
    const fp::Row<float> row = graph_[page];
    const std::size_t size = std::min<std::size_t>(row.size(), kMaxNeighbours);
    return {row.columns.first(size), row.values.first(size)};
  }

  float& similarity(std::uint32_t from, std::uint32_t to) {
    return similarities_[from * pages_.size() + to];
  }

  // The seed takes the place after its last neighbour.
  void load_neighbourhood(std::uint32_t seed) {
    const fp::Row<float> near = nearest(seed);
    const auto size = static_cast<std::uint32_t>(near.size());
    pages_.assign(near.columns.begin(), near.columns.end());
    pages_.push_back(seed);
    adjacent_.assign(size, {});
    for (std::uint32_t place = 0; place < size; ++place) place_of_[pages_[place]] = place;
    for (std::uint32_t place = 0; place < size; ++place) {
      similarity(place, size) = similarity(size, place) = near.values[place];
      const fp::Row<float> edges = nearest(pages_[place]);
      for (std::size_t at = 0; at < edges.size(); ++at) {
        const std::uint32_t other = place_of_[edges.columns[at]];
        if (other == FP_NONE || other == place) continue;
        adjacent_[place].insert(other);
        adjacent_[other].insert(place);
        similarity(place, other) = similarity(other, place) = edges.values[at];
      }
    }
    for (const std::uint32_t page : near.columns) place_of_[page] = FP_NONE;
  }

  // `candidates` could join the clique; so could `tried`, whose cliques are known already.
  // NOLINTNEXTLINE(misc-no-recursion): no deeper than kMaxNeighbours
  void grow(Places candidates, Places tried) {
    if (candidates.empty() && !tried.empty()) return;
    if (cliques_left_ == 0 || steps_left_ == 0) {
      complete_ = false;
      return;
    }
    --steps_left_;
    if (candidates.empty()) {
      --cliques_left_;
      keep_clique();
      return;
    }
    const Places covered = adjacent_[pivot(candidates, tried)];
    for (std::uint32_t place = 0; place < adjacent_.size(); ++place) {
      if (!candidates.holds(place) || covered.holds(place)) continue;
      clique_.push_back(place);
      grow(candidates & adjacent_[place], tried & adjacent_[place]);
      clique_.pop_back();
      candidates.erase(place);
      tried.insert(place);
    }
  }

  std::uint32_t pivot(const Places& candidates, const Places& tried) const {
    std::uint32_t best = 0;
    int most = -1;
    const auto consider = [&](std::uint32_t place) {
      if (const int covered = (candidates & adjacent_[place]).size(); covered > most) {
        most = covered;
        best = place;
      }
    };
    tried.each(consider);
    candidates.each(consider);
    return best;
  }

  // One that is too large is cut into the fewest parts of about one size, the tightest pages first.
  void keep_clique() {
    const Cluster whole = cluster_of(clique_);
    const std::size_t size = clique_.size();
    if (size <= limits_.max_size) {
      found_->push_back(whole);
      return;
    }
    std::vector<std::uint32_t> order = by_page(clique_);
    std::vector<fp::Ranked> tightest;
    tightest.reserve(size);
    for (std::uint32_t at = 0; at < size; ++at) tightest.emplace_back(at, whole.closeness[at]);
    fp::keep_best(tightest, size);
    const std::size_t parts = (size + limits_.max_size - 1) / limits_.max_size;
    std::vector<std::vector<std::uint32_t>> places(parts);
    for (std::size_t at = 0; at < size; ++at) {
      places[at * parts / size].push_back(order[tightest[at].item()]);
    }
    for (const std::vector<std::uint32_t>& part : places) {
      if (part.size() > 1) found_->push_back(cluster_of(part));
    }
  }

  std::vector<std::uint32_t> by_page(std::vector<std::uint32_t> places) const {
    std::sort(places.begin(), places.end(), [&](std::uint32_t left, std::uint32_t right) {
      return pages_[left] < pages_[right];
    });
    return places;
  }

  Cluster cluster_of(const std::vector<std::uint32_t>& places) {
    const auto size = static_cast<double>(places.size());
    Cluster cluster;
    for (const std::uint32_t place : by_page(places)) {
      double sum = 0;
      for (const std::uint32_t other : places) sum += other == place ? 0 : similarity(place, other);
      cluster.pages.push_back(pages_[place]);
      cluster.closeness.push_back(static_cast<float>(sum / (size - 1)));
      cluster.similarity += sum;
    }
    cluster.similarity /= size * (size - 1);
    return cluster;
  }

  Graph graph_;
  CliqueLimits limits_;
  std::vector<std::uint32_t> place_of_;
  std::vector<std::uint32_t> pages_;  // by place
  std::vector<Places> adjacent_;
  std::vector<float> similarities_;  // set only for adjacent places
  std::vector<std::uint32_t> clique_;
  std::vector<Cluster>* found_ = nullptr;
  std::uint64_t cliques_left_ = 0;
  std::uint64_t steps_left_ = 0;
  bool complete_ = true;
};

}  // namespace

Clustering find_cliques(const fp::Host& host, const fp::Job& job, Graph graph,
                        CliqueLimits limits) {
  constexpr std::uint32_t kBlock = 32;
  std::vector<std::vector<Cluster>> blocks(graph.size() / kBlock + 1);
  std::vector<std::optional<CliqueSearch>> searches(host.thread_count());
  std::atomic<std::uint32_t> cut_short = 0;
  host.parallel_blocks(job, "finding cliques", graph.size(), kBlock,
                       [&](std::uint32_t begin, std::uint32_t end, std::uint32_t worker) {
                         std::optional<CliqueSearch>& search = searches[worker];
                         if (!search) search.emplace(graph, limits);
                         for (std::uint32_t page = begin; page < end; ++page) {
                           if (!search->run(page, blocks[begin / kBlock])) ++cut_short;
                         }
                       });
  std::vector<Cluster> cliques;
  for (std::vector<Cluster>& block : blocks) {
    std::move(block.begin(), block.end(), std::back_inserter(cliques));
  }
  return {std::move(cliques), cut_short};
}

}  // namespace pagegather
