// Ranks items by what the members make of their content. The ranker has seldom met an item that no
// one has viewed, and the fixed blend's weights come from viewed ones.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "../candidate_pool.hpp"

namespace footpath::blend {

// A member votes for this many items.
inline constexpr std::uint32_t kVotes = 200;

// A vote is a hit's lead over those that missed a member's list, in units of a spread of scores.
class Ballot {
 public:
  // At most kVotes hits, best first.
  explicit Ballot(std::span<const fp_hit> hits);

  // The standard deviation of the leading scores.
  float spread() const { return spread_; }
  // The member's usual spread lets it say more where it is surer. If that is 0, this list's is
  // used.
  float vote(float score, float usual_spread) const;

 private:
  float floor_ = 0;
  float spread_ = 0;
};

// Asks a member that takes new items. One that fails gives nothing.
std::vector<fp_hit> ask_member(const Blend& blend, std::uint32_t member, const fp::Query& query,
                               std::uint32_t count, std::uint64_t* work = nullptr);

struct Voted {
  std::uint32_t item;
  float votes;
  Attribution attribution;
};

// The items with any votes, best first. Members that have filled the `pool` are not asked again;
// those of them that do not take new items vote only for what no one has viewed.
std::vector<Voted> count_votes(const Blend& blend, const fp::Query& query,
                               const CandidatePool* pool, std::uint64_t& work);

}  // namespace footpath::blend
