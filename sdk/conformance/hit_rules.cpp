#include "conformance/hit_rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "conformance/checks.hpp"
#include "conformance/subject.hpp"

namespace footpath::conformance {

void expect_ties_in_order(const host::Model& model, const Probes& probes) {
  for (const auto& probe : probes) {
    const Ranking ranking = ranking_of(model, probe->query);
    const auto out_of_order = [](auto a, auto b) {
      return a.second == b.second && a.first > b.first;
    };
    expect(std::ranges::adjacent_find(ranking, out_of_order) == ranking.end(),
           fmt::format("for {}, equal scores are not in order of item number", probe->about));
  }
}

void expect_stable_prefixes(const host::Model& model, const Probes& probes) {
  for (const auto& probe : probes) {
    const Ranking all = ranking_of(model, probe->query);
    for (const std::size_t capacity : {1, 2, 5, 20}) {
      const Ranking start(all.begin(), all.begin() + std::min(capacity, all.size()));
      expect(ranking_of(model, probe->query, capacity) == start,
             fmt::format("for {}, room for {} hits did not give the start of the whole list",
                         probe->about, capacity));
    }
  }
}

// The host refuses any hit that is not allowed. What is left is a cut made before the mask.
void expect_to_heed_mask(const host::Model& model, const Probes& probes) {
  for (const auto& probe : probes) {
    engine::ItemMask mask(probe->query.item_count);
    ranking_of(model, probe->under(mask));
    const Ranking all = ranking_of(model, probe->query);
    if (all.empty()) continue;
    mask.add(all.back().first);
    expect(
        ranking_of(model, probe->under(mask), 1).size() == 1,
        fmt::format("for {}, it did not offer the one allowed item, which it offers among others",
                    probe->about));
    mask = probe->everything;
    for (std::size_t at = 0; at < all.size(); at += 2) mask.remove(all[at].first);
    expect(ranking_of(model, probe->under(mask), all.size()).size() >= all.size() / 2,
           fmt::format("for {}, it left out allowed items that it offers without a mask",
                       probe->about));
  }
}

void expect_explanations(const host::Model& model, const Probes& probes) {
  const auto* table = model.plugin().offer<fp_explainer>(FP_EXPLAINER);
  for (const auto& probe : probes) {
    std::vector<fp_hit> page = model.recommend(probe->query, 6);
    if (page.size() > 2) page.erase(page.begin(), page.begin() + 2);
    if (page.empty()) continue;
    const auto count = static_cast<std::uint32_t>(page.size());
    const fp_hits hits{sizeof(fp_hits), sizeof(fp_hit), count, count, page.data(), 0};
    fp::Buffer json;
    host::call_plugin(model.plugin(), [&](fp_error* error) {
      return table->explain(model.loaded().raw(), &probe->query, &hits, json.writer(), error);
    });
    const Json reasons = parse_json(json.text(), "its explanation");
    expect(
        reasons.is_array() && reasons.size() == count &&
            std::all_of(reasons.begin(), reasons.end(), std::mem_fn(&Json::is_object)),
        fmt::format("for {}, it did not write an array with an object for each hit", probe->about));
  }
}

}  // namespace footpath::conformance
