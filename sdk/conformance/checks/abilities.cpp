// What a loaded model may offer besides its hits.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "conformance/checks.hpp"
#include "conformance/hit_rules.hpp"
#include "conformance/subject.hpp"

namespace footpath::conformance {
namespace {

void check_explanations(Subject& subject) {
  expect_explanations(subject.model(), subject.probes());
}

// Each clue's signal 0, by item.
std::map<std::uint32_t, float> gather_scores(Subject& subject, const fp_query& query) {
  fp_clues clues{.size = sizeof(fp_clues)};
  host::call_plugin(subject.plugin(), [&](fp_error* error) {
    const auto* table = subject.plugin().offer<fp_signals>(FP_SIGNALS);
    return table->gather(subject.model().loaded().raw(), &query, &clues, error);
  });
  std::map<std::uint32_t, float> scores;
  for (const fp_clue& clue : std::span(clues.clues, clues.count)) {
    expect(clue.item < query.item_count && (clue.cause == FP_NONE || clue.cause < query.item_count),
           "a clue has an item number out of range");
    expect(
        std::ranges::all_of(clue.signals, [](float one) { return std::isfinite(one) && one >= 0; }),
        "a signal is below 0, or not finite");
    expect(scores.emplace(clue.item, clue.signals[0]).second, "an item has two clues");
  }
  return scores;
}

void check_signals(Subject& subject) {
  for (const auto& probe : subject.probes()) {
    auto gathered = gather_scores(subject, probe->query);
    const Ranking ranking = ranking_of(subject.model(), probe->query);
    for (const auto& [item, score] : ranking) {
      expect(is_near(gathered[item], score),
             fmt::format("for {}, signal 0 of item {} is {} and its score is {}", probe->about,
                         item, gathered[item], score));
      gathered.erase(item);
    }
    for (const auto& [item, signal] : gathered) {
      expect(signal == 0, fmt::format("for {}, item {} is not offered, yet its signal 0 is {}",
                                      probe->about, item, signal));
    }
  }
}

void check_new_items(Subject& subject) {
  constexpr std::uint32_t added = 70;  // past the end of the masks that it has seen
  const host::Bytes of_nothing = subject.fit(*view_of({}, 0)->raw()).model;
  for (std::uint32_t count : {site_item_count, 0U}) {
    const auto model = subject.load(count == 0 ? of_nothing : subject.fitted().model);
    for (const std::uint32_t end = count + added; count < end; ++count) {
      model->put_item(count, *site_item(count)->raw());
    }
    model->put_item(1, *site_item(2)->raw());
    model->put_item(count - 2, *host::ItemContent("", "", {}).raw());
    rankings_of(*model, site_probes(count));
    const Walk session{.items = {0, count - 2, count - 1}};
    ranking_of(*model, Probe("", {&session, 1}, count).query);
    // As when the application has changed the model that makes its vectors.
    for (std::uint32_t item = 0; item < count; ++item)
      model->put_item(item, *site_item(item, 45)->raw());
    rankings_of(*model, site_probes(count));
  }
}

void check_groups(Subject& subject) {
  const host::Model& model = subject.model();
  const std::uint32_t kind = subject.plugin().offer<fp_groups>(FP_GROUPS)->kind;
  expect(kind <= FP_GROUPS_AS_INDEX_PAGES, "its kind of group is unknown");
  const host::Groups listed = model.groups(site_item_count).value();
  host::plugin_object(subject.plugin(), listed.quality);
  const std::uint32_t user_count = view_of(site_walks())->raw()->user_count;
  for (host::Group group : listed.groups) {
    host::plugin_object(subject.plugin(), group.details);
    std::ranges::sort(group.members);
    expect(std::ranges::adjacent_find(group.members) == group.members.end(),
           "a group has the same member twice");
    expect(!listed.of_users || group.members.empty() || group.members.back() < user_count,
           "a group has a user number out of range");
  }
  const auto is_listed = [&](auto group) {
    return group == FP_NONE || group < listed.groups.size();
  };
  for (const auto& probe : subject.probes()) {
    for (const fp_hit& hit : model.recommend(probe->query, site_item_count)) {
      expect(is_listed(hit.group), "a hit names a group that is not listed");
    }
    expect(!model.loaded().can_assign() || is_listed(model.assign(probe->query)),
           "it assigned a person to a group that is not listed");
  }
}

void expect_profile_form(const Json& description) {
  const auto is_interest = [](const Json& one, const char* key) {
    return one.is_object() && one.value(key, Json()).is_string() &&
           one.value("interest", Json()).is_number();
  };
  const Json classes = description.value("classes", Json());
  expect(classes.is_array(), R"(its description has no list "classes")");
  for (const Json& one : classes) {
    expect(is_interest(one, "name") && one.value("terms", Json()).is_array(),
           R"(a class lacks its "name", "interest" or "terms")");
    for (const Json& term : one.at("terms")) {
      expect(is_interest(term, "term"), R"(a term lacks its "term" or "interest")");
    }
  }
}

void check_profiles(Subject& subject) {
  const host::Model& model = subject.model();
  constexpr std::uint32_t skipped = 3;
  const auto refitted =
      subject.load(subject.fit(*view_of({}, site_item_count, skipped)->raw()).model);
  for (const auto& probe : subject.probes()) {
    expect_profile_form(model.describe(probe->query));
    const host::Bytes profile = model.fold(probe->query);
    if (profile.empty()) continue;
    fp_query query = probe->query;
    query.profile = fp::to_raw(profile);
    query.profiled_visits = query.visits->count - 1;
    const Ranking from_visits = ranking_of(model, probe->query);
    const Ranking from_profile = ranking_of(model, query);
    const auto same_score = [](auto a, auto b) { return is_near(a.second, b.second); };
    expect(
        std::ranges::equal(from_visits, from_profile, same_score),
        fmt::format("for {}, the stored profile gave other scores than the visits that it covers",
                    probe->about));

    const Walk nothing;
    Probe later("", {&nothing, 1}, site_item_count - skipped);
    later.query.profile = query.profile;
    expect_profile_form(refitted->describe(later.query));
    constexpr std::size_t places = 8;
    with_damaged_copies(profile, places, [&](const host::Bytes& damaged) {
      query.profile = fp::to_raw(damaged);
      ranking_of(model, query);
    });
  }
}

}  // namespace

std::span<const Check> ability_checks() {
  static constexpr auto checks = std::to_array<Check>({
      {"explanations", FP_EXPLAINER, check_explanations},
      {"signals", FP_SIGNALS, check_signals},
      {"new items", FP_CATALOGUE, check_new_items},
      {"groups", FP_GROUPS, check_groups},
      {"profiles", FP_PROFILER, check_profiles},
  });
  return checks;
}

}  // namespace footpath::conformance
