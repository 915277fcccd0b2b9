// Fitting on any data, and what becomes of the bytes.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "conformance/checks.hpp"
#include "conformance/subject.hpp"

namespace footpath::conformance {
namespace {

void fit_and_ask(Subject& subject, std::vector<Walk> walks, std::uint32_t item_count) {
  const auto model = subject.load(subject.fit(*view_of(std::move(walks), item_count)->raw()).model);
  rankings_of(*model, site_probes(item_count));
}

void check_ordinary_data(Subject& subject) {
  if (std::ranges::all_of(rankings_of(subject.model(), subject.probes()), &Ranking::empty)) {
    subject.note("it offered nothing for any query, so the checks of its answers prove little");
  }
}

void check_empty_data(Subject& subject) {
  fit_and_ask(subject, {}, 0);
  fit_and_ask(subject, {}, site_item_count);
}

void check_one_session(Subject& subject) {
  fit_and_ask(subject, {{.user = 0, .items = {0}}}, 1);
  fit_and_ask(subject, {{.items = {0, 0, 0}}}, 2);
  fit_and_ask(subject, {{.user = 0, .items = {0, 5, 0, 12}}}, site_item_count);
}

void check_bare_events(Subject& subject) {
  std::vector<Walk> walks = site_walks();
  walks.resize(walks.size() / 4);
  std::int64_t stamp = 2 * FP_FIRST_TIME;
  for (Walk& walk : walks) {
    walk = {.start = stamp, .items = walk.items};
    stamp += std::ssize(walk.items);
  }
  fit_and_ask(subject, walks, site_item_count);
}

void check_long_session(Subject& subject) {
  constexpr std::uint32_t views = 5000;
  constexpr std::uint32_t views_in_a_query = 1000;
  Walk walk{.user = 0};
  for (std::uint32_t at = 0; at < views; ++at) walk.items.push_back(at * at % viewed_item_count);
  fit_and_ask(subject, {walk}, site_item_count);
  walk = {.items = {walk.items.begin(), walk.items.begin() + views_in_a_query}};
  ranking_of(subject.model(), Probe("", {&walk, 1}, site_item_count).query);
}

void check_save_and_load(Subject& subject) {
  const auto before = rankings_of(subject.model(), subject.probes());
  std::vector<Walk> walks = site_walks(1);
  walks.resize(walks.size() / 4);
  const host::Bytes other_bytes = subject.fit(*view_of(walks)->raw()).model;
  expect(rankings_of(*subject.load(subject.fitted().model), subject.probes()) == before,
         "the same bytes gave other answers when loaded again after another fit");
  const auto other = subject.load(other_bytes);
  rankings_of(*other, subject.probes());
  expect(rankings_of(subject.model(), subject.probes()) == before,
         "a model's answers changed when another model was loaded");
  expect(std::ranges::equal(subject.model().bytes(), subject.fitted().model),
         "it wrote to the bytes that it loaded");
}

// On a larger site, as a plugin may not share out small work. Each fit has its own copy of it.
void check_any_thread_count(Subject& subject) {
  constexpr std::uint32_t scale = 4;
  const std::array views{view_of(site_walks(0, scale), site_item_count * scale),
                         view_of(site_walks(0, scale), site_item_count * scale)};
  const host::Fitted first = subject.fit(*views[0]->raw());
  const auto is_same = [&](bool threaded) {
    const host::Fitted again = subject.fit(*views[1]->raw(), threaded);
    return again.model == first.model && again.state == first.state;
  };
  if (is_same(true)) return;
  expect(false, is_same(false)
                    ? fmt::format("1 thread and {} threads gave different bytes", many_threads)
                    : "two fits on the same data gave different bytes; look for padding, pointers "
                      "and clocks");
}

void check_cancelled_fit(Subject& subject) {
  const auto view = view_of(site_walks());
  expect_to_cancel(subject, [&](const fp_host* services, const fp_job* job, fp_error* error) {
    return host::recommender_of(subject.plugin()).fit(services, view->raw(), job, error);
  });
}

// Damage that goes unnoticed may give wrong answers, which the host checks. It may not crash.
void check_damaged_bytes(Subject& subject) {
  constexpr std::size_t places = 64;
  with_damaged_copies(subject.fitted().model, places, [&](host::Bytes bytes) {
    const auto model = subject.load(std::move(bytes));
    rankings_of(*model, subject.probes());
    static_cast<void>(model->groups(site_item_count));
  });
}

}  // namespace

std::span<const Check> fitting_checks() {
  static constexpr auto checks = std::to_array<Check>({
      {"ordinary data", FP_RECOMMENDER, check_ordinary_data},
      {"empty data", FP_RECOMMENDER, check_empty_data},
      {"one session", FP_RECOMMENDER, check_one_session},
      {"no times or users", FP_RECOMMENDER, check_bare_events},
      {"long session", FP_RECOMMENDER, check_long_session},
      {"save and load", FP_RECOMMENDER, check_save_and_load},
      {"any thread count", FP_RECOMMENDER, check_any_thread_count},
      {"cancel", FP_RECOMMENDER, check_cancelled_fit},
      {"damaged bytes", FP_RECOMMENDER, check_damaged_bytes},
  });
  return checks;
}

}  // namespace footpath::conformance
