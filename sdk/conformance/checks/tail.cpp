// Staying live: what a model makes of the events after its fit.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <footpath/random.hpp>
#include <footpath/toolkit/event_stream.hpp>

#include "conformance/checks.hpp"
#include "conformance/hit_rules.hpp"
#include "conformance/subject.hpp"

namespace footpath::conformance {
namespace {

using Arrivals = std::span<const fp::Arrival>;

constexpr fp::StreamRules usual_rules{.session_gap = 1'800'000, .max_views_per_user = 3};

// The site after the fit.
struct Sequel {
  Sequel() {
    const auto view = view_of(later_walks(), later_item_count);
    arrivals = fp::newest_arrivals(fp::View(view->raw()), SIZE_MAX);
    const std::int64_t now = arrivals.back().view.time;
    const Walk over_new_items{.start = now, .items = {site_item_count, 0, later_item_count - 1}};
    probes.push_back(std::make_unique<Probe>("a session with items from after the fit",
                                             std::span(&over_new_items, 1), later_item_count));
    probes.push_back(std::make_unique<Probe>("a user's next session", std::span(&over_new_items, 1),
                                             later_item_count));
    probes.back()->query.flags = FP_QUERY_NEXT_SESSION;
    for (const auto& probe : probes) probe->query.now = now;
  }

  [[nodiscard]] Arrivals first_half() const {
    return Arrivals(arrivals).first(arrivals.size() / 2);
  }
  [[nodiscard]] Arrivals second_half() const {
    return Arrivals(arrivals).subspan(arrivals.size() / 2);
  }

  std::vector<fp::Arrival> arrivals;
  Probes probes = site_probes(later_item_count);
};

// A model as serving holds it. It has been told of the sequel's items, if it takes any.
class LiveModel {
 public:
  explicit LiveModel(Subject& subject)
      : LiveModel(subject, subject.fitted_in_parts(), site_item_count) {}

  LiveModel(const Subject& subject, const host::Fitted& fitted, std::uint32_t fitted_count)
      : model_(subject.load_live(fitted, fitted_count)),
        fitted_count_(fitted_count),
        stream_(usual_rules, fitted_count) {
    if (!model_->loaded().takes_items()) return;
    for (std::uint32_t item = fitted_count; item < later_item_count; ++item) {
      const auto content = site_item(item);
      fp_item told = *content->raw();
      if (fitted_count == 0) told.title = told.text = "";
      model_->put_item(item, told);
    }
  }

  const host::Model& operator*() const { return *model_; }
  const host::Model* operator->() const { return model_.get(); }

  void follow(Arrivals arrivals, fp::Pace pace = fp::Pace::kCareful) {
    for (const fp::Arrival& arrival : arrivals) {
      stream_.add(arrival, pace, [&](const fp_event& event) { model_->follow(event); });
    }
  }

  void restart() {
    stream_ = fp::EventStream(usual_rules, fitted_count_);
    model_->start_tail(later_item_count, {});
  }

  // Goes on from where `other` is, which saved these bytes.
  void resume(const LiveModel& other, const host::Bytes& saved) {
    stream_ = other.stream_;
    model_->start_tail(later_item_count, saved);
  }

 private:
  std::unique_ptr<host::Model> model_;
  std::uint32_t fitted_count_;
  fp::EventStream stream_;
};

const fp_tail& tail_of(const Subject& subject) { return *subject.plugin().offer<fp_tail>(FP_TAIL); }

void expect_sound_hits(const host::Model& model, const Probes& probes) {
  expect_ties_in_order(model, probes);
  expect_to_heed_mask(model, probes);
  if (model.loaded().explains()) expect_explanations(model, probes);
}

void check_tail(Subject& subject) {
  const Sequel sequel;
  LiveModel live(subject);
  expect_sound_hits(*live, sequel.probes);
  const auto before = rankings_of(*live, sequel.probes);
  live.follow(sequel.arrivals);
  expect_sound_hits(*live, sequel.probes);
  if (rankings_of(*live, sequel.probes) == before) {
    subject.note("the events changed no answer, so the checks of its tail prove little");
  }
}

void check_prefixes_with_tail(Subject& subject) {
  const Sequel sequel;
  LiveModel live(subject);
  for (const Arrivals arrivals : {Arrivals(), sequel.first_half(), sequel.second_half()}) {
    live.follow(arrivals);
    expect_stable_prefixes(*live, sequel.probes);
  }
}

void check_saved_tail(Subject& subject) {
  const Sequel sequel;
  LiveModel original(subject);
  original.follow(sequel.first_half());
  LiveModel resumed(subject);
  resumed.follow(sequel.second_half());  // a start must leave nothing of this
  resumed.resume(original, original->save_tail());
  const auto agree = [&] {
    return rankings_of(*original, sequel.probes) == rankings_of(*resumed, sequel.probes);
  };
  expect(agree(), "a tail that was saved and started again gave other answers");
  original.follow(sequel.second_half());
  resumed.follow(sequel.second_half());
  expect(agree(), "a tail that was saved and started again learned otherwise from later events");
}

void check_restarted_tail(Subject& subject) {
  const Sequel sequel;
  LiveModel live(subject);
  const auto of_fit = rankings_of(*live, sequel.probes);
  live.follow(sequel.arrivals);
  const auto of_tail = rankings_of(*live, sequel.probes);
  live.restart();
  expect(rankings_of(*live, sequel.probes) == of_fit,
         "a start with no bytes did not bring back the answers of the fit");
  live.follow(sequel.arrivals);
  expect(rankings_of(*live, sequel.probes) == of_tail,
         "after a start with no bytes, the same events gave other answers");
}

// Damage that goes unnoticed may give wrong answers, which the host checks. It may not crash.
void check_damaged_tail(Subject& subject) {
  constexpr std::size_t places = 32;
  constexpr std::size_t further_events = 8;
  const Sequel sequel;
  LiveModel original(subject);
  original.follow(sequel.first_half());
  LiveModel live(subject);
  const auto of_fit = rankings_of(*live, sequel.probes);
  with_damaged_copies(original->save_tail(), places, [&](const host::Bytes& damaged) {
    live.resume(original, damaged);
    live.follow(sequel.second_half().first(further_events));
    static_cast<void>(live->save_tail());
    rankings_of(*live, sequel.probes);
  });
  live.restart();
  expect(rankings_of(*live, sequel.probes) == of_fit,
         "after a damaged tail, a start with no bytes did not bring back the fit");
}

void check_hurried_events(Subject& subject) {
  const Sequel sequel;
  LiveModel hurried(subject);
  hurried.follow(sequel.arrivals, fp::Pace::kHurried);
  const auto rankings = rankings_of(*hurried, sequel.probes);
  if (tail_of(subject).window != 0) return;
  LiveModel careful(subject);
  careful.follow(sequel.arrivals);
  expect(rankings_of(*careful, sequel.probes) == rankings,
         "its window is 0, yet hurried events gave other answers");
}

void check_standing_alone(Subject& subject) {
  if (!subject.plugin().stands_alone()) return subject.note("it needs training");
  const Sequel sequel;
  const host::Fitted of_nothing =
      subject.fit(*view_of({}, 0)->raw(), false, host::Layout::in_parts);
  rankings_of(*subject.load_live(of_nothing, 0), site_probes(0));
  LiveModel live(subject, of_nothing, 0);
  rankings_of(*live, sequel.probes);
  live.follow(sequel.arrivals);
  expect(!std::ranges::all_of(rankings_of(*live, sequel.probes), &Ranking::empty),
         "fitted on nothing, it offered nothing after the events");
  expect_sound_hits(*live, sequel.probes);
  expect_stable_prefixes(*live, sequel.probes);
}

// The stream doubles until that adds under a bit for each event. So a large bound passes too.
void check_tail_size(Subject& subject) {
  constexpr std::size_t fewest_events = 1024;
  constexpr std::size_t most_events = 262'144;
  constexpr std::uint32_t items = 12;
  constexpr std::size_t views_per_visitor = 4;
  constexpr std::int64_t pause = 10'000;
  const std::int64_t start = later_walks().front().start;
  LiveModel live(subject);
  fp::Random random(0);
  std::size_t events = 0;
  const auto size_after = [&](std::size_t total) {
    for (; events < total; ++events) {
      const fp::Event view{start + (pause * static_cast<std::int64_t>(events)),
                           static_cast<std::uint32_t>(random.below(items))};
      live.follow(std::array{fp::Arrival{view, 1 + (events / views_per_visitor)}});
    }
    return live->save_tail().size();
  };
  std::size_t size = size_after(fewest_events);
  while (events < most_events) {
    const std::size_t slack = events / 8;
    const std::size_t before = std::exchange(size, size_after(2 * events));
    if (size <= before + slack) return;
  }
  expect(false,
         fmt::format("after {} events on {} items, its saved tail has {} bytes and still grows",
                     events, items, size));
}

}  // namespace

std::span<const Check> tail_checks() {
  static constexpr auto checks = std::to_array<Check>({
      {"tail", FP_TAIL, check_tail},
      {"stable prefixes with a tail", FP_TAIL, check_prefixes_with_tail},
      {"saved tail", FP_TAIL, check_saved_tail},
      {"restarted tail", FP_TAIL, check_restarted_tail},
      {"damaged tail", FP_TAIL, check_damaged_tail},
      {"hurried events", FP_TAIL, check_hurried_events},
      {"standing alone", FP_TAIL, check_standing_alone},
      {"tail size", FP_TAIL, check_tail_size},
  });
  return checks;
}

}  // namespace footpath::conformance
