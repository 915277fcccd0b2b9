// How a fitted model answers.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "conformance/checks.hpp"
#include "conformance/hit_rules.hpp"
#include "conformance/subject.hpp"
#include "platform/parallel.hpp"

namespace footpath::conformance {
namespace {

void check_unknown_items(Subject& subject) {
  constexpr std::uint32_t unviewed = site_item_count - 1;
  const auto sessions = std::to_array<Walk>({{.items = {unviewed}},
                                             {.items = {0, unviewed}},
                                             {.items = {unviewed, viewed_item_count, 0}}});
  for (const Walk& session : sessions) {
    ranking_of(subject.model(), Probe("", {&session, 1}, site_item_count).query);
  }
  ranking_of(subject.model(), Probe("", sessions, site_item_count).query);
}

void check_ties(Subject& subject) { expect_ties_in_order(subject.model(), subject.probes()); }

void check_stable_prefixes(Subject& subject) {
  expect_stable_prefixes(subject.model(), subject.probes());
}

void check_mask(Subject& subject) { expect_to_heed_mask(subject.model(), subject.probes()); }

// As a later host may ask: with hits that have grown, and with more room behind them.
void check_room_for_hits(Subject& subject) {
  struct Wider {
    fp_hit hit;
    std::array<std::uint64_t, 2> added;
  };
  const Wider blank{{FP_NONE, 0, FP_NONE, FP_NONE, nullptr}, {UINT64_MAX, UINT64_MAX}};
  const fp_recommender& table = host::recommender_of(subject.plugin());
  for (const auto& probe : subject.probes()) {
    for (const std::uint32_t capacity : {0, 3}) {
      std::vector<Wider> room(site_item_count, blank);
      fp_hits hits{sizeof(fp_hits), sizeof(Wider), capacity, 0, &room.front().hit, 0};
      host::call_plugin(subject.plugin(), [&](fp_error* error) {
        return table.recommend(subject.model().loaded().raw(), &probe->query, &hits, error);
      });
      const auto is_blank = [](const Wider& one) { return one.hit.item == FP_NONE; };
      expect(hits.count <= capacity && std::all_of(room.begin() + capacity, room.end(), is_blank),
             fmt::format("it wrote past a capacity of {}", capacity));
      if (capacity == 0) continue;
      Ranking ranking;
      for (const Wider& one : std::span(room).first(hits.count)) {
        ranking.emplace_back(one.hit.item, one.hit.score);
      }
      expect(ranking == ranking_of(subject.model(), probe->query, capacity),
             "its hits are not hits->stride bytes apart");
    }
  }
}

void check_concurrent_queries(Subject& subject) {
  constexpr std::size_t rounds = 20;
  const Probes& probes = subject.probes();
  const auto alone = rankings_of(subject.model(), probes);
  const auto shared = subject.load(subject.fitted().model, true);
  parallel_for(rounds * probes.size(), many_threads, [&](std::uint64_t index, unsigned) {
    const std::size_t at = index % probes.size();
    expect(ranking_of(*shared, probes[at]->query) == alone[at],
           fmt::format("for {}, the answer changed while other queries ran", probes[at]->about));
  });
}

void check_scores(Subject& subject) {
  const fp_recommender& table = host::recommender_of(subject.plugin());
  if (table.score == nullptr) return subject.note("it has no score function");
  std::vector<std::uint32_t> candidates(site_item_count);
  std::iota(candidates.rbegin(), candidates.rend(), 0);
  for (const auto& probe : subject.probes()) {
    std::vector<float> scores(candidates.size(), NAN);
    host::call_plugin(subject.plugin(), [&](fp_error* error) {
      return table.score(subject.model().loaded().raw(), &probe->query, candidates.data(),
                         candidates.size(), scores.data(), error);
    });
    expect(std::ranges::all_of(scores, [](float score) { return std::isfinite(score); }),
           fmt::format("for {}, a candidate's score is not set, or not finite", probe->about));
    std::ranges::reverse(scores);
    for (const auto& [item, score] : ranking_of(subject.model(), probe->query)) {
      expect(is_near(scores[item], score),
             fmt::format("for {}, score gives item {} {} and recommend gives it {}", probe->about,
                         item, scores[item], score));
    }
  }
}

}  // namespace

std::span<const Check> answering_checks() {
  static constexpr auto checks = std::to_array<Check>({
      {"unknown items", FP_RECOMMENDER, check_unknown_items},
      {"ties", FP_RECOMMENDER, check_ties},
      {"stable prefixes", FP_RECOMMENDER, check_stable_prefixes},
      {"mask", FP_RECOMMENDER, check_mask},
      {"room for hits", FP_RECOMMENDER, check_room_for_hits},
      {"concurrent queries", FP_RECOMMENDER, check_concurrent_queries},
      {"score", FP_RECOMMENDER, check_scores},
  });
  return checks;
}

}  // namespace footpath::conformance
