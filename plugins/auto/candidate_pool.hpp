// Pools the members' answers to one query, and picks the candidates for the ranker.
#pragma once

#include <algorithm>
#include <cstdint>
#include <footpath/clues.hpp>
#include <footpath/top_k.hpp>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "ensemble.hpp"
#include "habits.hpp"
#include "member_failure.hpp"
#include "network.hpp"
#include "statistics.hpp"

namespace footpath::blend {

using MemberModels = std::vector<std::optional<fp::MemberModel>>;  // empty for one that is missing

// All that answers a query.
struct Blend {
  const Ensemble& ensemble;
  const Statistics& statistics;
  const MemberModels& models;
  // Is told of a member that failed. The query goes on without it.
  std::function<void(std::size_t member, const std::string& message)> on_failure;

  // Of the ensemble's candidates. A tail brings in others, and so asks for fewer.
  std::uint32_t percent_ranked = 100;

  // A query has room for one profile, so one member alone gets it: the first that keeps any.
  std::size_t profiler() const {
    const auto keeps_profiles = [](const auto& model) { return model && model->keeps_profiles(); };
    return std::ranges::find_if(models, keeps_profiles) - models.begin();
  }

  fp_query query_for(std::size_t member, const fp::Query& query) const {
    fp_query own = query.copy();
    if (own.profile.size > 0 && member != profiler()) {
      own.profile = {};
      own.profiled_visits = 0;
    }
    return own;
  }
};

// An item that the user has viewed, or that a member offered.
struct Entry {
  std::uint32_t item;
  float strength;  // its score in the fixed blend
};

struct Viewed {
  std::uint32_t age;  // in views since the latest
  std::uint32_t views;
  std::uint32_t live_views;
};

// The member that did most for an item in the fixed blend.
struct Attribution {
  std::uint32_t member = FP_NONE;
  std::uint32_t cause = FP_NONE;
  std::uint32_t group = FP_NONE;
  float share = 0;
  std::uint32_t sources = 0;  // every member that offered it, and kOwnViews
};

// One member's part of the pool. The clues last until the thread next calls that member.
struct MemberCandidates {
  std::span<const fp_clue> clues;
  std::uint64_t work = 0;
  std::vector<fp_hit> hits;            // of a member that only ranks, one for each clue
  std::vector<fp_clue> converted;      // what `clues` then points to
  std::vector<std::uint32_t> entries;  // for each clue
  fp::Signals best{};                  // among the items that the user has not viewed
  float best_viewed = 0;               // signal 0 among the others
};

// It serves one query after another, and keeps its memory between them.
class CandidatePool {
 public:
  void fill(const Blend& blend, const fp::Query& query);

  // The viewed items come first, newest first.
  std::span<const Entry> entries() const { return {entries_.data(), entry_count_}; }
  std::span<const Viewed> viewed() const { return viewed_; }
  // One for each viewed item, if the site has reorders.
  std::span<const Habit> habits() const { return habits_; }
  const Rhythm& rhythm() const { return rhythm_; }
  // FP_NONE if the item is not in the pool.
  std::uint32_t entry_of(std::uint32_t item) const { return places_[item] - 1; }
  // The index of a pooled item among those last attributed.
  std::uint32_t row_of(std::uint32_t item) const { return rows_[entry_of(item)]; }
  const MemberCandidates& output(std::size_t member) const { return outputs_[member]; }
  std::uint64_t work() const;
  // Where the encoder expects the next item, or zeros.
  const fp::Embedding& expected() const { return expected_; }
  // Whether every member answered. The ranker has not learned to do without one.
  bool is_complete() const { return complete_; }
  Objective objective() const { return allowed_viewed_ > 0 ? kNextView : kNewInSession; }

  // The strongest allowed entries, viewed or not, with their strengths; strongest first.
  std::span<const fp::Ranked> candidates() const { return candidates_; }
  // The other allowed entries that have any strength, strongest first.
  std::vector<fp::Ranked> runners_up(const fp::Query& query) const;
  // For each entry in `chosen`: its attribution. Calls visit(index in chosen, member, clue) too.
  template <class Visit>
  void attribute(const Ensemble& ensemble, std::span<const fp::Ranked> chosen,
                 std::vector<Attribution>& attributions, const Visit& visit);

 private:
  void make_room(std::size_t more);
  void note_views(const Blend& blend, const fp::Query& query);
  void note_habits(const Blend& blend, const fp::Query& query);
  void ask(const fp::MemberModel& model, const fp::Query& query, std::uint32_t depth,
           MemberCandidates& output);
  void merge(const MemberSpec& spec, MemberCandidates& output);
  void heed_encoder(const Statistics& statistics, const fp::Query& query, std::uint32_t count);
  void shortlist(const fp::Query& query, std::uint32_t count);
  void pick(const fp::Query& query, std::uint32_t count);
  static float signal_scale(const MemberSpec& spec, const MemberCandidates& output);

  std::vector<std::uint32_t> places_;  // per item: its index in entries_ plus 1, or 0
  std::vector<Entry> entries_;
  std::uint32_t entry_count_ = 0;
  std::vector<Viewed> viewed_;
  std::vector<Habit> habits_;
  Rhythm rhythm_;
  fp::Embedding expected_{};
  std::uint32_t allowed_viewed_ = 0;
  std::vector<MemberCandidates> outputs_;
  bool complete_ = true;
  std::vector<fp::Ranked> candidates_, spare_;
  std::vector<std::uint32_t> rows_, found_;
};

template <class Visit>
void CandidatePool::attribute(const Ensemble& ensemble, std::span<const fp::Ranked> chosen,
                              std::vector<Attribution>& attributions, const Visit& visit) {
  rows_.assign(entry_count_, FP_NONE);
  attributions.assign(chosen.size(), {});
  for (std::uint32_t row = 0; row < chosen.size(); ++row) {
    const std::uint32_t entry = chosen[row].item();
    rows_[entry] = row;
    if (entry < viewed_.size()) {
      attributions[row] = {.cause = entries_[entry].item, .sources = kOwnViews};
    }
  }
  for (std::uint32_t member = 0; member < outputs_.size(); ++member) {
    const MemberCandidates& output = outputs_[member];
    const std::span<const fp_clue> clues = output.clues;
    found_.resize(std::max(found_.size(), clues.size()));
    std::size_t count = 0;
    for (std::uint32_t at = 0; at < clues.size(); ++at) {
      found_[count] = at;
      count += rows_[output.entries[at]] != FP_NONE ? 1 : 0;
    }
    const float factor = signal_scale(ensemble.members[member], output);
    for (const std::uint32_t at : std::span(found_.data(), count)) {
      const std::uint32_t row = rows_[output.entries[at]];
      const fp_clue& clue = clues[at];
      Attribution& attribution = attributions[row];
      attribution.sources |= 1U << member;
      if (const float share = factor * clue.signals[0]; share > attribution.share) {
        attribution.share = share;
        attribution.member = member;
        attribution.group = output.hits.empty() ? FP_NONE : output.hits[at].group;
        if (clue.cause != FP_NONE) attribution.cause = clue.cause;
      } else if (attribution.cause == FP_NONE) {
        attribution.cause = clue.cause;
      }
      visit(row, member, clue);
    }
  }
}

}  // namespace footpath::blend
