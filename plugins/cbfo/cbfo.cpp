// Cultural bacterial foraging: a search among partitions for a low Davies-Bouldin index.
// See docs/reference/methods/cbfo.md.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <footpath/centroids.hpp>
#include <footpath/plugin.hpp>
#include <footpath/segments.hpp>
#include <optional>
#include <span>
#include <vector>

#include "beliefs.hpp"
#include "dish.hpp"
#include "mutations.hpp"
#include "swim.hpp"

namespace cbfo {
namespace {

// The vectors without their unused columns, so that the dishes' dense tables stay small.
Medium medium_of(const fp_vectors& vectors) {
  Medium medium;
  medium.rows = fp::euclidean_rows(vectors);
  std::vector<std::uint32_t> numbers(vectors.column_count, FP_NONE);
  for (std::uint32_t& column : medium.rows.columns) {
    if (numbers[column] == FP_NONE) numbers[column] = medium.column_count++;
    column = numbers[column];
  }
  for (std::uint32_t row = 0; row < medium.rows.size(); ++row) {
    medium.squares.push_back(fp::squared_length(medium.rows[row].values));
  }
  return medium;
}

// Sets bounds that some partition meets, or returns false if there are too few users for two genes.
bool set_bounds(const fp::Host& host, std::uint32_t wanted, Medium& medium) {
  const double min_share = host.number("min_share");
  const double max_share = host.number("max_share");
  std::uint32_t most = host.count("max_clusters");
  if (min_share > max_share) fp::bad_setting("min_share is above max_share; lower it");
  if (max_share * most < 1) {
    fp::bad_setting("max_clusters clusters of max_share cannot hold everyone; raise one of them");
  }
  const std::uint32_t users = medium.rows.size();
  const auto parts = [&](std::uint32_t size) { return (users + size - 1) / size; };
  // Among few users a share is no bound: a handful that are alike by chance make a perfect gene.
  const double handful = min_share > 0 ? std::clamp(std::sqrt(users) * 0.75, 2.0, 10.0) : 1;
  const double smallest = std::max(handful, std::ceil(min_share * users - 1e-9));
  medium.min_size = static_cast<std::uint32_t>(smallest);
  medium.max_size = std::max(1U, static_cast<std::uint32_t>(max_share * users + 1e-9));
  // One gene more than the fewest that can hold everyone leaves their sizes free.
  if (wanted > 0) most = std::min(most, std::max(wanted, parts(medium.max_size) + 1));
  medium.max_genes = std::min(most, users / medium.min_size);
  if (medium.max_genes < 2) return false;
  medium.max_size = std::max(medium.max_size, parts(medium.max_genes));
  medium.min_genes = std::max(2U, parts(medium.max_size));
  return true;
}

class Colony {
 public:
  Colony(const fp::Host& host, const Medium& medium, const fp::Job& job)
      : host_(host),
        job_(job),
        medium_(medium),
        size_(host.count("population")),
        iterations_(host.count("iterations")),
        dishes_(host.thread_count(), Dish(medium)) {}

  Bacterium evolve() {
    select(breed(size_, [](Mutator& mutator, std::size_t) { return mutator.spawn(); }));
    for (; iteration_ < iterations_; ++iteration_) {
      if (host_.flag("beliefs")) believe();
      mutate();
      transfer();
    }
    return population_.front();
  }

 private:
  using Brood = std::vector<std::optional<Bacterium>>;

  void believe() {
    const auto accepted = static_cast<std::size_t>(
        std::ceil(host_.number("accept") * static_cast<double>(population_.size())));
    beliefs_ = revise_beliefs(beliefs_, std::span(population_).first(accepted), medium_);
  }

  // Each bacterium's fittest clone competes with the parents.
  void mutate() {
    const std::uint32_t clones = host_.count("clones");
    select(breed(size_, [&](Mutator& mutator, std::size_t index) {
      std::optional<Bacterium> best;
      for (std::uint32_t made = 0; made < clones; ++made) {
        std::optional<Bacterium> clone = mutator.mutate(population_[index % population_.size()]);
        if (clone && (!best || clone->fitness < best->fitness)) best = std::move(clone);
      }
      return best;
    }));
  }

  void transfer() {
    const std::size_t half = population_.size() / 2;
    select(breed(half, [&](Mutator& mutator, std::size_t index) {
      return mutator.transfer(population_[index], population_[population_.size() - half + index]);
    }));
  }

  // Each task has random numbers of its own, so the number of threads changes nothing.
  template <class Make>
  Brood breed(std::size_t count, const Make& make) {
    Brood brood(count);
    host_.parallel_for(count, [&](std::uint64_t index, std::uint32_t worker) {
      job_.progress("foraging", iteration_, iterations_);
      Mutator mutator(dishes_[worker], beliefs_, host_.number("focus"),
                      fp::Random(host_.count("seed"), streams_used_ + index));
      brood[index] = make(mutator, index);
      if (brood[index]) swim(*brood[index], host_.count("swims"), dishes_[worker]);
    });
    streams_used_ += count;
    return brood;
  }

  // Keeps the fittest. Equal fitness marks a copy, which would only crowd others out.
  void select(Brood brood) {
    for (std::optional<Bacterium>& bacterium : brood) {
      if (bacterium) population_.push_back(*std::move(bacterium));
    }
    std::ranges::stable_sort(population_, {}, &Bacterium::fitness);
    const auto copies = std::ranges::unique(population_, {}, &Bacterium::fitness);
    population_.erase(copies.begin(), copies.end());
    population_.resize(std::min(population_.size(), size_));
  }

  fp::Host host_;
  fp::Job job_;
  const Medium& medium_;
  std::size_t size_;
  std::uint32_t iterations_;
  std::vector<Dish> dishes_;
  std::vector<Bacterium> population_;  // fittest first
  Genes beliefs_;
  std::uint32_t iteration_ = 0;
  std::uint64_t streams_used_ = 0;
};

class Cbfo : public fp::Segments<Cbfo> {
 public:
  using Segments::Segments;

  static constexpr const char* kName = "cbfo";
  static constexpr const char* kDescription =
      "Visitor segments, and how many there are, by cultural bacterial foraging";
  static constexpr const char* kSettings = R"json([
  {"name": "population", "type": "integer", "default": 10, "min": 1, "max": 10000,
   "help": "How many partitions are searched side by side"},
  {"name": "iterations", "type": "integer", "default": 30, "min": 0, "max": 1000000,
   "help": "Rounds of belief, mutation, transfer and selection"},
  {"name": "clones", "type": "integer", "default": 4, "min": 1, "max": 100,
   "help": "Mutated copies of each partition in a round"},
  {"name": "accept", "type": "number", "default": 0.35, "min": 0, "max": 1,
   "help": "The share of the population whose tightest clusters enter the belief space"},
  {"name": "beliefs", "type": "boolean", "default": true,
   "help": "Guide mutation by the belief space; false mutates blindly"},
  {"name": "focus", "type": "number", "default": 0.25, "min": 0, "max": 1,
   "help": "The chance that a mutation takes the worst cluster and the best belief, not random ones"},
  {"name": "swims", "type": "integer", "default": 4, "min": 0, "max": 1000,
   "help": "Steps down the index's slope that each new partition takes, moving single visitors"},
  {"name": "max_clusters", "type": "integer", "default": 30, "min": 2, "max": 200,
   "help": "The most clusters"},
  {"name": "min_share", "type": "number", "default": 0.01, "min": 0, "max": 0.5,
   "help": "The smallest cluster's share of the visitors; 0 is no bound"},
  {"name": "max_share", "type": "number", "default": 0.5, "min": 0.005, "max": 1,
   "help": "The largest cluster's share of the visitors; 1 is no bound"},
  {"name": "seed", "type": "integer", "default": 1, "min": 0, "max": 4294967295,
   "help": "Seeds the random choices"},)json" FP_SEGMENT_SETTINGS "]";

  static void cluster(const fp::Host& host, const fp_vectors& vectors, const fp::Job& job,
                      std::span<std::uint32_t> labels) {
    std::ranges::fill(labels, 0);
    Medium medium = medium_of(vectors);
    if (!set_bounds(host, vectors.wanted_clusters, medium)) return;
    const Bacterium fittest = Colony(host, medium, job).evolve();
    for (std::uint32_t gene = 0; gene < fittest.genes.size(); ++gene) {
      for (const std::uint32_t user : fittest.genes[gene]->members) labels[user] = gene;
    }
    fp::number_by_size(labels);
  }
};

}  // namespace
}  // namespace cbfo

FP_PLUGIN(cbfo::Cbfo)
