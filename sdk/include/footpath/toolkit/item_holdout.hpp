// Chooses the weights of a model's parts by how well they rank items whose views were held out.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <footpath/data.hpp>
#include <footpath/host.hpp>
#include <footpath/portable_math.hpp>
#include <footpath/random.hpp>
#include <footpath/toolkit/wide.hpp>
#include <footpath/wrapper/session_builder.hpp>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

namespace fp {

// A weight keeps its usual value unless a rival is clearly better.
struct Choice {
  float usual;
  std::vector<float> rivals;
};

// It draws no lot from a seed of the user's, so that a model's quality does not hang on one.
class ItemHoldout {
 public:
  enum class Kind : std::uint8_t {
    // Items that training() shows no view of: those first viewed in the last quarter of the events.
    // If these have no times or give too few queries, a quarter of the items by lot.
    kColdStart,
    // A person's last new item, if that is in the last quarter of the events.
    kNextView
  };

  // The view must outlive it.
  ItemHoldout(const View& view, Kind kind, std::size_t most_queries) : view_(view), kind_(kind) {
    if (view.sessions().empty()) return;
    // Each user's sessions, and each session that has no user.
    std::vector<std::vector<std::uint32_t>> people(view.user_count());
    for (const Session session : view.sessions()) {
      (session.user() == FP_NONE ? people.emplace_back() : people[session.user()])
          .push_back(session.index());
    }
    Random(1).shuffle(people);
    cut_ = last_quarter();
    if (kind == Kind::kNextView || cut_ >= FP_FIRST_TIME) ask(people, most_queries);
    if (kind == Kind::kColdStart && size() == 0) {
      cut_ = kNever;
      ask(people, most_queries);
    }
    if (size() > 0) training_.emplace(view, kept_sessions());
  }

  // The number of queries, which is 0 if there would be too few to learn from.
  std::uint32_t size() const { return static_cast<std::uint32_t>(questions_.size()); }
  // To fit on, if there are queries. It has all the items.
  View training() const { return training_->view(); }
  // Those that the queries allow, in ascending order.
  Items items() const { return items_; }
  // Among items(), or FP_NONE.
  std::uint32_t place_of(std::uint32_t item) const { return places_[item]; }
  Query query(std::uint32_t index) const { return Query(&questions_[index].query); }

  // Settles one weight after another. score(query, weights, scores) adds to the score of each of
  // items(), and is called on many threads.
  template <class Score>
  std::vector<float> choose(const Host& host, const Job& job, std::span<const Choice> choices,
                            const Score& score) const {
    std::vector<float> weights(choices.size());
    std::ranges::transform(choices, weights.begin(), &Choice::usual);
    std::vector<double> best = gains(host, job, weights, score);
    for (std::size_t at = 0; at < choices.size(); ++at) {
      const std::vector<double> usual = best;
      std::vector<float> trial = weights;
      double best_lead = 0;
      for (const float rival : choices[at].rivals) {
        trial[at] = rival;
        std::vector<double> found = gains(host, job, trial, score);
        const Lead lead(found, usual);
        if (lead.size <= std::max(best_lead, kClearErrors * lead.error)) continue;
        best_lead = lead.size;
        best = std::move(found);
        weights[at] = rival;
      }
    }
    return weights;
  }

  // The share by which score(query, scores) ranks better than chance. It fades to 0 as the lead
  // falls from three standard errors to one. Each item counts alike, as that is the surest test.
  template <class Score>
  double sure_lift(const Host& host, const Job& job, const Score& score) const {
    std::vector<double> by_chance = gains(host, job, {}, [](auto&&...) {});
    std::vector<double> found =
        gains(host, job, {}, [&](auto query, auto /*weights*/, auto out) { score(query, out); });
    for (std::size_t place = 0; place < found.size(); ++place) {
      by_chance[place] *= damping_[place];
      found[place] *= damping_[place];
    }
    const Lead lead(found, by_chance);
    if (lead.size <= lead.error) return 0;
    return std::min((lead.size / lead.error - 1) / 2, 1.0) * lead.size /
           std::accumulate(by_chance.begin(), by_chance.end(), 0.0);
  }

 private:
  static constexpr std::int64_t kNever = INT64_MAX;
  static constexpr std::size_t kMostItems = 1500;
  static constexpr std::size_t kFewestItems = 10;
  static constexpr std::size_t kFewestQueries = 50;
  static constexpr std::size_t kMostWanted = 20;
  static constexpr std::size_t kLongestHistory = 200;
  static constexpr double kClearErrors = 2;

  struct Question {
    SessionBuilder history;
    std::vector<std::uint32_t> wanted;  // places among items()
    fp_query query{};
  };

  // The error is that over items and not over queries: one story that everyone reads is a single
  // piece of luck.
  struct Lead {
    double size = 0;
    double error = 0;

    Lead(std::span<const double> rival, std::span<const double> usual) {
      for (std::size_t at = 0; at < rival.size(); ++at) {
        size += rival[at] - usual[at];
        error += (rival[at] - usual[at]) * (rival[at] - usual[at]);
      }
      error = std::sqrt(error);
    }
  };

  // A person's events, each with its session.
  using Trail = std::vector<std::pair<std::uint32_t, Event>>;

  std::int64_t last_quarter() const {
    const Sessions sessions = view_.sessions();
    std::vector<std::int64_t> times(sessions.raw()->times,
                                    sessions.raw()->times + sessions.event_count());
    const auto cut = times.begin() + static_cast<std::ptrdiff_t>(times.size() * 3 / 4);
    std::ranges::nth_element(times, cut);
    return *cut;
  }

  void draw_items() {
    std::vector<std::int64_t> first_views(view_.item_count(), kNever);
    for (const Session session : view_.sessions()) {
      for (std::size_t at = 0; at < session.size(); ++at) {
        std::int64_t& first = first_views[session.items()[at]];
        first = std::min(first, session.times()[at]);
      }
    }
    Random random(2);
    is_cold_.assign(view_.item_count(), false);
    items_.clear();
    for (std::uint32_t item = 0; item < view_.item_count(); ++item) {
      if (first_views[item] == kNever) continue;
      is_cold_[item] = cut_ == kNever ? random.below(4) == 0 : first_views[item] >= cut_;
      if (is_cold_[item] || kind_ == Kind::kNextView) items_.push_back(item);
    }
    random.shuffle(items_);
    items_.resize(std::min(items_.size(), kMostItems));
    std::ranges::sort(items_);
    places_.assign(view_.item_count(), FP_NONE);
    allowed_.assign(view_.item_count() / 64 + 1, 0);
    for (std::uint32_t place = 0; place < items_.size(); ++place) {
      places_[items_[place]] = place;
      allowed_[items_[place] / 64] |= std::uint64_t{1} << (items_[place] % 64);
    }
  }

  void ask(std::span<const std::vector<std::uint32_t>> people, std::size_t most) {
    draw_items();
    Trail trail;
    for (std::size_t person = 0; person < people.size() && size() < most; ++person) {
      trail.clear();
      for (const std::uint32_t index : people[person]) {
        const Session session = view_.sessions()[index];
        for (std::size_t at = 0; at < session.size(); ++at) trail.emplace_back(index, session[at]);
      }
      std::vector<std::uint32_t> wanted =
          kind_ == Kind::kColdStart ? take_cold_items(trail) : take_last_item(trail);
      if (wanted.empty() || trail.empty()) continue;
      questions_.push_back({as_sessions(trail), std::move(wanted)});
    }
    if (size() < kFewestQueries || items_.size() < kFewestItems) questions_.clear();
    damping_.assign(items_.size(), 0);
    for (Question& question : questions_) {
      for (const std::uint32_t place : question.wanted) damping_[place] += 1;
      question.query = {.size = sizeof(fp_query),
                        .visits = question.history.raw(),
                        .item_count = view_.item_count(),
                        .allowed = allowed_.data(),
                        .registration = ""};
    }
    for (double& readers : damping_) readers = 1 / std::sqrt(std::max(readers, 1.0));
  }

  // Both leave the history in the trail. With times, it ends at the first cold item.
  std::vector<std::uint32_t> take_cold_items(Trail& trail) const {
    std::vector<std::uint32_t> wanted;
    std::size_t kept = 0;
    for (const auto& step : trail) {
      const std::uint32_t place = places_[step.second.item];
      if (!is_cold_[step.second.item] && (wanted.empty() || cut_ == kNever)) trail[kept++] = step;
      if (place != FP_NONE && wanted.size() < kMostWanted &&
          std::ranges::count(wanted, place) == 0) {
        wanted.push_back(place);
      }
    }
    trail.resize(kept);
    return wanted;
  }

  std::vector<std::uint32_t> take_last_item(Trail& trail) const {
    if (trail.empty()) return {};
    const auto item_of = [](const auto& step) { return step.second.item; };
    const auto first = std::ranges::find(trail, item_of(trail.back()), item_of);
    const Event last = first->second;
    trail.erase(first, trail.end());
    if (last.time < cut_ || places_[last.item] == FP_NONE) return {};
    return {places_[last.item]};
  }

  SessionBuilder as_sessions(const Trail& trail) const {
    SessionBuilder sessions;
    for (auto at = trail.size() - std::min(trail.size(), kLongestHistory); at < trail.size();
         ++at) {
      sessions.add(trail[at].second);
      if (at + 1 == trail.size() || trail[at + 1].first != trail[at].first) {
        sessions.end_session(view_.sessions()[trail[at].first].user());
      }
    }
    return sessions;
  }

  SessionBuilder kept_sessions() const {
    SessionBuilder kept;
    for (const Session session : view_.sessions()) {
      for (std::size_t at = 0; at < session.size(); ++at) {
        if (!is_cold_[session[at].item] && session[at].time < cut_) kept.add(session[at]);
      }
      if (kept.has_open_session()) kept.end_session(session.user());
    }
    return kept;
  }

  // For each of items(): what it adds to the queries' normalized discounted cumulative gains.
  template <class Score>
  std::vector<double> gains(const Host& host, const Job& job, std::span<const float> weights,
                            const Score& score) const {
    std::vector<std::vector<double>> by_query(size());
    const auto rank = [&](std::uint32_t begin, std::uint32_t end, std::uint32_t /*worker*/) {
      std::vector<float> scores(items_.size());
      for (std::uint32_t index = begin; index < end; ++index) {
        std::ranges::fill(scores, 0);
        score(index, weights, std::span(scores));
        for (const std::uint32_t seen : query(index).recent(SIZE_MAX)) {
          if (places_[seen] != FP_NONE) scores[places_[seen]] = -HUGE_VALF;
        }
        for (const std::uint32_t place : questions_[index].wanted) {
          by_query[index].push_back(gain_among(scores, scores[place]));
        }
      }
    };
    host.parallel_blocks(job, "ranking held-out items", size(), 128, rank);
    std::vector<double> by_item(items_.size());
    for (std::uint32_t index = 0; index < size(); ++index) {
      const std::vector<std::uint32_t>& wanted = questions_[index].wanted;
      const double ideal = discounts_[wanted.size()];
      for (std::size_t at = 0; at < wanted.size(); ++at) {
        by_item[wanted[at]] += damping_[wanted[at]] * by_query[index][at] / ideal;
      }
    }
    return by_item;
  }

  // Ties share the discounts of their ranks.
  double gain_among(std::span<const float> scores, float own) const {
    std::uint32_t first = 0;
    std::uint32_t end = 0;
    run_wide([&] {
      first = std::ranges::count_if(scores, [own](float other) { return other > own; });
      end = std::ranges::count_if(scores, [own](float other) { return !(other < own); });
    });
    return (discounts_[end] - discounts_[first]) / (end - first);
  }

  // Of the ranks before each. They fade out about where a list would be cut, since a cut would make
  // the gains noisier.
  static std::vector<double> summed_discounts() {
    std::vector<double> sums(kMostItems + 1);
    for (std::uint32_t rank = 0; rank < kMostItems; ++rank) {
      sums[rank + 1] = sums[rank] + 1 / portable_log(2 + rank) / (1 + rank / 30.0);
    }
    return sums;
  }

  View view_;
  Kind kind_;
  std::int64_t cut_ = kNever;
  std::vector<bool> is_cold_;
  std::vector<std::uint32_t> items_;
  std::vector<std::uint32_t> places_;
  std::vector<std::uint64_t> allowed_;
  // An item weighs the root of its readers, or a few hits would decide everything.
  std::vector<double> damping_;
  std::vector<Question> questions_;
  std::optional<DerivedView> training_;
  std::vector<double> discounts_ = summed_discounts();
};

}  // namespace fp
