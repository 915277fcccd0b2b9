#include "evaluate/replay/replay.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "engine/serving/tail.hpp"
#include "evaluate/replay/histories.hpp"

namespace footpath::evaluate {
namespace {

class Replayer {
 public:
  Replayer(const Schedule& schedule, const sessions::Rules& rules, const Examination& examination)
      : examination_(examination),
        training_(examination.training),
        model_(examination.model),
        histories_(training_.whole(), schedule.fitted_views),
        stream_(engine::stream_rules(rules), training_.raw().item_count) {
    for (const fp::Arrival& arrival : schedule.fitted()) {
      if (examination.types.has(arrival.view)) stream_.remember(numbered(arrival));
    }
    for (std::uint32_t item = 0; item < training_.facts().size(); ++item) {
      const std::int64_t published = training_.facts()[item].published;
      if (published != 0 && training_.number(item) == FP_NONE)
        unpublished_.emplace_back(published, item);
    }
    std::ranges::sort(unpublished_, std::greater());
  }

  void publish_before(std::int64_t time) {
    for (; !unpublished_.empty() && unpublished_.back().first < time; unpublished_.pop_back()) {
      introduce(unpublished_.back().second);
    }
  }

  void ask_before(const fp::Arrival& arrival, std::uint32_t index, Outcomes& outcomes) {
    engine::ItemMask allowed = training_.servable();
    if (!examination_.plan.protocol.keep_seen) {
      histories_.remove_seen(session_of(arrival), training_, allowed);
    }
    fp_query query = histories_.query_of(session_of(arrival), training_, stream_.now());
    query.item_count = allowed.size();
    query.allowed = allowed.words();
    ask(examination_, {query, allowed, {&arrival.view.item, 1}}, index, outcomes);
  }

  void follow(const fp::Arrival& arrival) {
    introduce(arrival.view.item);
    histories_.add_next_view(session_of(arrival));
    if (!examination_.types.has(arrival.view)) return;
    const fp_tail* tail = model_.loaded().tail();
    if (tail == nullptr) return stream_.remember(numbered(arrival));
    stream_.add(numbered(arrival), tail->window == 0 ? fp::Pace::kHurried : fp::Pace::kCareful,
                [&](const fp_event& event) { model_.follow(event); });
  }

 private:
  [[nodiscard]] fp::Arrival numbered(fp::Arrival arrival) const {
    arrival.view.item = training_.number(arrival.view.item);
    return arrival;
  }

  void introduce(std::uint32_t whole_item) {
    if (training_.number(whole_item) != FP_NONE) return;
    const std::uint32_t number = training_.add_item(whole_item);
    if (!model_.loaded().takes_items()) return;
    const fp_item* content = training_.whole().item(&training_.whole(), whole_item);
    if (content == nullptr) throw Error(Code::io, "an item's text cannot be read");
    model_.put_item(number, *content);
  }

  const Examination& examination_;
  TrainingView& training_;
  host::Model& model_;
  Histories histories_;
  fp::EventStream stream_;
  std::vector<std::pair<std::int64_t, std::uint32_t>> unpublished_;  // the soonest last
};

}  // namespace

void replay(const Schedule& schedule, const sessions::Rules& rules, const Examination& examination,
            Progress& progress, Outcomes& outcomes) {
  constexpr std::size_t views_per_step = 256;
  const std::vector<std::uint32_t>& asked = schedule.split.asked.front();
  const std::uint32_t first = open_outcomes(examination, asked.size(), outcomes);
  const std::span<const fp::Arrival> arrivals = schedule.replayed();
  Replayer replayer(schedule, rules, examination);
  for (std::size_t at = 0; at < arrivals.size(); ++at) {
    if (at % views_per_step == 0) progress.step("asking", at, arrivals.size());
    replayer.publish_before(arrivals[at].view.time);
    if (schedule.is_asked[at]) {
      const auto place = std::ranges::lower_bound(asked, session_of(arrivals[at])) - asked.begin();
      replayer.ask_before(arrivals[at], first + place, outcomes);
    }
    replayer.follow(arrivals[at]);
  }
  close_outcomes(examination, outcomes);
}

}  // namespace footpath::evaluate
