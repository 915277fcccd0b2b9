// Compares users and items in latent factors. An item's are predicted from its text, so unlike
// co-occurrence counts they also serve an item that no one has viewed.
#pragma once

#include <cstdint>
#include <footpath/host.hpp>
#include <footpath/model_bytes.hpp>
#include <numeric>
#include <span>
#include <vector>

#include "catalogue.hpp"
#include "item_factors.hpp"
#include "vectors.hpp"

namespace interest {

class LatentFactors {
 public:
  static void fit(const fp::Host& host, const fp::View& view, const fp::Job& job,
                  const Catalogue& catalogue, bool is_wanted, fp::ModelWriter& writer);

  LatentFactors(fp::ModelReader& reader, std::uint32_t feature_count);

  // If so, every affinity is 0.
  [[nodiscard]] bool empty() const { return by_feature_.columns.empty(); }

  // Predicts an item's factors from its features.
  void put(std::uint32_t item, Row features);

  // The factors of a user, from their latest views, at length 1 or 0.
  [[nodiscard]] Factors of_user(const fp::Query& query) const;

  // Above 0 if users with these factors view such items more than others. The item must have been
  // put.
  [[nodiscard]] float affinity(std::uint32_t item, const Factors& user) const {
    return std::inner_product(user.begin(), user.end(), predicted_[item].begin(), 0.0F);
  }

 private:
  std::span<const float> fitted_;  // kFactorCount for each item that was fitted on, or none
  fp::Rows<float> by_feature_;
  std::vector<Factors> predicted_;
};

}  // namespace interest
