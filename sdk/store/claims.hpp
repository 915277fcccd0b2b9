// A source that repeats stored events does not store them again, but claims them. An event stays
// for as long as the source that stored it, or any that claims it, is not undone.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "store/connection.hpp"
#include "store/records.hpp"

namespace footpath::store {

// The places of a block's events, newest first. An event's rank in this outlasts retention, which
// drops the oldest.
std::vector<std::uint32_t> newest_first(std::span<const Event> events);

// Some of a block's events, by rank.
class Claim {
 public:
  Claim() = default;
  explicit Claim(Blob stored) : bits_(stored.begin(), stored.end()) {}

  [[nodiscard]] bool has(std::size_t rank) const {
    return rank / 8 < bits_.size() && (bits_[rank / 8] >> (rank % 8) & 1) != 0;
  }
  void add(std::size_t rank);
  void add(const Claim& more);

  [[nodiscard]] bool empty() const { return bits_.empty(); }
  [[nodiscard]] Blob blob() const { return bits_; }

 private:
  std::vector<std::uint8_t> bits_;
};

struct SourceClaim {
  std::int64_t source;
  Claim claim;
};

std::vector<SourceClaim> read_claims(Connection& db, std::int64_t block);
void put_claim(Connection& db, std::int64_t block, std::int64_t source, const Claim& claim);

}  // namespace footpath::store
