// The latent factors of the items that have been viewed, from which of them share users.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <footpath/data.hpp>
#include <vector>

namespace interest {

inline constexpr std::size_t kFactorCount = 32;
using Factors = std::array<float, kFactorCount>;

struct ItemFactors {
  std::vector<std::uint32_t> embedded;  // the items that share a user with another, ascending
  // For every item. Over `embedded` each factor has mean 0, and variance 1 or 0; the rest are 0.
  std::vector<Factors> factors;
};

ItemFactors fit_item_factors(const fp::View& view);

}  // namespace interest
