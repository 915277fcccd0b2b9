// What the blend has learned from the latest events, and how that joins its base in an answer.
#pragma once

#include <cstdint>
#include <footpath/data.hpp>
#include <footpath/wrapper/session_builder.hpp>

#include "counts.hpp"
#include "ranker.hpp"

namespace footpath::blend {

// In all of these, `base` is null for a model that was fitted on nothing.
class Tail {
 public:
  explicit Tail(TailRanker ranker) : ranker_(std::move(ranker)) {}
  // No bytes give a tail that knows nothing.
  Tail(fp::Bytes bytes, std::uint32_t item_count);
  void write(fp_writer out) const;

  const TailCounts& counts() const { return counts_; }
  const TailRanker& ranker() const { return ranker_; }
  TailRanker& ranker() { return ranker_; }
  std::uint64_t events_since_fit() const { return counts_.traffic.events_since_fit; }
  void note_fit() { counts_.traffic.events_since_fit = 0; }

  // Learns from the event if its turn has come, and counts it.
  void follow(const Blend* base, const fp_event& event);
  // The two halves of that. The example is null if the view was no candidate, and lasts until the
  // next call.
  const TailExample* learn(const Blend* base, const fp_event& event);
  void count(const fp_event& event);

  void answer(const Blend* base, const Debuts& debuts, const fp::Query& query,
              fp::Hits& hits) const;

 private:
  // An item's text may be stored just after its first view, and one process may look in between. So
  // learning shows the base only the items that were there some events ago.
  struct Settling {
    std::uint32_t settled_count = 0;
    std::uint32_t next_count = 0;
  };

  bool is_turn_to_learn(const Blend* base) const;
  fp_query asked_before(const fp_event& event);

  TailCounts counts_;
  TailRanker ranker_;
  Settling settling_;
  Candidates candidates_;
  TailExample example_;
  fp::SessionBuilder cart_;
};

}  // namespace footpath::blend
