// Which items go together more often than their popularity alone would have them.
#pragma once

#include <algorithm>
#include <cmath>
#include <footpath/model_bytes.hpp>
#include <footpath/wrapper/session_builder.hpp>

#include "kernels/packed_rows.hpp"

namespace footpath::blend {

// The weight of one pair, that of all the pairs of each of its items, and that of all pairs.
struct PairCounts {
  double pair;
  double one;
  double other;
  double all;
};

// A cosine of what the pair has beyond chance, so it is near 0 for an item that is in every order.
// The first and last constants give little data an answer, and keep one session from deciding.
inline float association(const PairCounts& counts) {
  const double excess = counts.pair - (counts.one * counts.other / (counts.all + 1));
  return static_cast<float>((0.02 * counts.pair + std::max(excess, 0.0)) /
                            std::sqrt((counts.one + 10) * (counts.other + 10)));
}

// How one of the two kinds is fitted, on one machine or in shards.
struct AssociationFitter {
  decltype(fp_recommender::fit) fit;
  fp_sharder sharder;
};

// The first takes the sessions as the members get them, and the second those of orders_in().
extern const AssociationFitter kFitterOfSessions;
extern const AssociationFitter kFitterOfOrders;

// Each session's purchases.
fp::SessionBuilder orders_in(const fp::View& view);

// Each row has an item's strongest associations.
struct Associations {
  kernels::PackedRows in_sessions;
  kernels::PackedRows in_orders;  // without entries if no two items were bought together

  // No bytes give no rows.
  static kernels::PackedRows read(fp::Bytes bytes, std::uint32_t item_count);
};

}  // namespace footpath::blend
