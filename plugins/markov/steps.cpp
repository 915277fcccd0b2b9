#include "steps.hpp"

#include <algorithm>
#include <numeric>

namespace markov {
namespace {

// Pairs of numbers as one, which halves the comparisons in the sort that fitting spends most on.
std::array<std::uint64_t, 3> key_of(const Step& step) {
  const auto pair = [](std::uint64_t high, std::uint64_t low) { return high << 32U | low; };
  return {pair(step.run[0], step.run[1]), pair(step.run[2], step.run[3]),
          pair(step.cluster, step.next)};
}

constexpr auto kBefore = [](const Step& a, const Step& b) {
  const auto x = key_of(a);
  const auto y = key_of(b);
  if (x[0] != y[0]) return x[0] < y[0];
  return x[1] != y[1] ? x[1] < y[1] : x[2] < y[2];
};

// Moves the sums to the front, and gives their number.
std::size_t join_repeats(std::span<Step> steps) {
  std::size_t kept = 0;
  for (const Step& step : steps) {
    if (kept > 0 && !kBefore(steps[kept - 1], step)) {
      steps[kept - 1].count += step.count;
    } else {
      steps[kept++] = step;
    }
  }
  return kept;
}

}  // namespace

// The steps from each item are laid out together, and then sorted apart from all others.
Steps count_steps(const fp::Host& host, std::uint32_t item_count, fp::Sessions sessions,
                  fp::Items labels, const fp::Job& job) {
  const std::uint32_t order = std::min(host.count("order"), kMaxOrder);
  std::vector<std::uint64_t> ends(std::size_t{item_count} + 2);
  for (const fp::Session session : sessions) {
    for (const std::uint32_t item : session.items().first(session.size() - 1)) ++ends[item + 2];
  }
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  Steps steps(ends.back());
  for (const fp::Session session : sessions) {
    if (session.index() % 65'536 == 0) job.progress("counting", session.index(), sessions.size());
    const fp::Items items = session.items();
    for (std::size_t at = 1; at < items.size(); ++at) {
      Step& step = steps[ends[items[at - 1] + 1]++];
      step = {{FP_NONE, FP_NONE, FP_NONE, FP_NONE}, labels[session.index()], items[at], 1};
      for (std::size_t back = 0; back < order && back < at; ++back) {
        step.run[back] = items[at - 1 - back];
      }
    }
  }
  host.parallel_blocks(job, "adding counts", item_count, fp::block_size(item_count),
                       [&](std::uint32_t begin, std::uint32_t end, std::uint32_t) {
                         for (std::uint32_t item = begin; item < end; ++item) {
                           std::sort(steps.data() + ends[item], steps.data() + ends[item + 1],
                                     kBefore);
                         }
                       });
  steps.resize(join_repeats(steps));
  return steps;
}

Steps sum(std::span<const Step> a, std::span<const Step> b) {
  Steps both(a.size() + b.size());
  std::merge(a.begin(), a.end(), b.begin(), b.end(), both.begin(), kBefore);
  both.resize(join_repeats(both));
  return both;
}

void subtract(Steps& steps, std::span<const Step> removed) {
  for (const Step& step : removed) {
    const auto found = std::lower_bound(steps.begin(), steps.end(), step, kBefore);
    if (found == steps.end() || kBefore(step, *found) || found->count < step.count) {
      fp::refit("a session that changed is not among the stored counts");
    }
    found->count -= step.count;
  }
  std::erase_if(steps, [](const Step& step) { return step.count == 0; });
}

Steps read_steps(fp::ModelReader& reader, fp::Items renumber, std::uint32_t cluster_count) {
  const std::span<const Step> stored = reader.array<Step>();
  const auto renumbered = [&](std::uint32_t item) {
    fp::require(item < renumber.size(), "an item is out of range");
    return renumber[item];
  };
  Steps steps(stored.begin(), stored.end());
  for (Step& step : steps) {
    fp::require(step.cluster < cluster_count && step.count > 0 && step.run[0] != FP_NONE);
    step.next = renumbered(step.next);
    bool ended = false;
    for (std::uint32_t& item : step.run) {
      fp::require(!ended || item == FP_NONE);
      ended = item == FP_NONE;
      if (!ended) item = renumbered(item);
    }
  }
  fp::require(std::is_sorted(steps.begin(), steps.end(), kBefore), "its counts are out of order");
  return steps;
}

}  // namespace markov
