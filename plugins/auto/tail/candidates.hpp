// The items that the base and the tail's counts put forward for one query.
#pragma once

#include <array>
#include <cstdint>
#include <footpath/clues.hpp>
#include <span>
#include <vector>

#include "../candidate_pool.hpp"
#include "counts.hpp"
#include "debuts.hpp"

namespace footpath::blend {

// Each source gives every item a probability of being viewed next.
enum Source : std::uint8_t {
  kViewSources = 0,
  kEntrySources = kViewSources + ViewTrends::kRates,
  kLinkSources = kEntrySources + EntryTrends::kRates,
  kBaseSource = kLinkSources + FP_SIGNAL_COUNT,
  kDebutSource,  // for the newest declared items that no one has viewed
  kSourceCount
};

using BySource = std::array<float, kSourceCount>;

// Each has a mixture of sources of its own.
enum Situation : std::uint8_t { kStranger, kInSession, kReturning, kSituationCount };

struct Candidate {
  enum class Kind : std::uint8_t { kOrdinary, kSeen, kUnviewedByAll };

  BySource shares;
  std::uint32_t item;
  std::uint32_t base_place;  // among the base's hits, or FP_NONE
  const ViewTrends::Entry* trend;
  float prior;
  Kind kind;
};

// It serves one query after another, and keeps its memory between them.
class Candidates {
 public:
  // `base` may be null. It is shown the items below `base_count` alone.
  void fill(const TailCounts& counts, const Blend* base, std::uint32_t base_count,
            const Debuts& debuts, const fp::Query& query);
  // Sets each one's prior, and puts the ordinary ones with the highest first.
  void weigh(const BySource& mixture);

  std::span<const Candidate> all() const { return candidates_; }
  // Those that the network is to score, as indexes into all().
  std::span<const fp::Ranked> ranked() const { return ranked_; }
  std::span<const fp_hit> base_hits() const { return base_hits_; }
  const fp_clue& links_of(std::uint32_t item) const { return clues_.of(item); }
  const fp::Signals& link_evidence() const { return link_evidence_; }
  // What each source's shares were divided by.
  const BySource& totals() const { return totals_; }
  std::size_t seen_count() const { return seen_shares_.size(); }
  Situation situation() const { return situation_; }
  double present() const { return present_; }
  std::uint64_t work() const { return work_ + clues_.work(); }

 private:
  void weigh_seen(const fp::Query& query);
  void ask_base(const Blend& base, std::uint32_t base_count, const fp::Query& query);
  void add_trending(const TailCounts& counts, const fp::Query& query);
  void add_debuts(const TailCounts& counts, const Blend* base, const Debuts& debuts,
                  const fp::Query& query);
  void describe(const TailCounts& counts, const Blend* base, const fp::Query& query);
  void normalize();
  Candidate& candidate_for(std::uint32_t item);

  fp::Clues clues_;
  std::vector<std::uint32_t> items_;  // to be added to the clues
  std::vector<float> seen_shares_;    // of the first clues, whose items the person has seen
  std::vector<fp_hit> base_hits_;
  std::vector<Candidate> candidates_;
  std::vector<std::uint32_t> places_;  // for each clue, in candidates_
  std::vector<fp::Ranked> ranked_;
  std::vector<fp::Ranked> debuts_;
  fp::Signals link_evidence_{};
  BySource totals_{};
  Situation situation_ = kStranger;
  double present_ = 0;
  std::uint64_t work_ = 0;
};

}  // namespace footpath::blend
