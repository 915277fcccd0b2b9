#include "store/claims.hpp"

#include <algorithm>
#include <numeric>

namespace footpath::store {

std::vector<std::uint32_t> newest_first(std::span<const Event> events) {
  std::vector<std::uint32_t> places(events.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::sort(places, std::greater(),
                    [&](std::uint32_t place) { return std::pair(events[place].time, place); });
  return places;
}

void Claim::add(std::size_t rank) {
  bits_.resize(std::max(bits_.size(), rank / 8 + 1));
  bits_[rank / 8] |= 1U << (rank % 8);
}

void Claim::add(const Claim& more) {
  bits_.resize(std::max(bits_.size(), more.bits_.size()));
  for (std::size_t at = 0; at < more.bits_.size(); ++at) bits_[at] |= more.bits_[at];
}

std::vector<SourceClaim> read_claims(Connection& db, std::int64_t block) {
  std::vector<SourceClaim> claims;
  for (Rows rows = db.query("SELECT source, events FROM claims WHERE block = ?", block);
       rows.next();) {
    claims.push_back({rows.integer(0), Claim(rows.blob(1))});
  }
  return claims;
}

void put_claim(Connection& db, std::int64_t block, std::int64_t source, const Claim& claim) {
  db.run("REPLACE INTO claims VALUES (?, ?, ?)", block, source, claim.blob());
}

}  // namespace footpath::store
