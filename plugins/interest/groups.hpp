// Groups of users with like profiles, and what they read.
#pragma once

#include <cstdint>
#include <footpath/plugin.hpp>
#include <vector>

#include "catalogue.hpp"
#include "features.hpp"
#include "vectors.hpp"

namespace interest {

struct Membership {
  std::uint32_t group = FP_NONE;
  float similarity = 0;
};

struct FittedGroups {
  std::uint32_t user_count = 0;
  fp::Rows<float> centres;
  fp::Rows<float> top_items;
  fp::Rows<float> members;

  void write(fp::ModelWriter& writer) const;
};

FittedGroups group_users(const fp::Host& host, const fp::View& view, const fp::Job& job,
                         const Catalogue& catalogue);

// It points into what it was made from.
class Groups {
 public:
  Groups(const FittedGroups& fitted, std::uint32_t feature_count);
  Groups(fp::ModelReader& reader, std::uint32_t feature_count, std::uint32_t item_count);

  [[nodiscard]] std::uint32_t size() const { return centres_.size(); }
  // The group whose centre is nearest to a user's term features.
  [[nodiscard]] Membership nearest(const Vector& features) const;
  // The share of the members who read each item, best first.
  [[nodiscard]] Row top_items(std::uint32_t group) const { return top_items_[group]; }
  // The same for every group, counted in another view of the same users.
  [[nodiscard]] fp::Rows<float> top_items_in(const fp::View& view, const fp::Job& job,
                                             const Catalogue& catalogue) const;
  [[nodiscard]] fp::Items members(std::uint32_t group) const { return members_[group].columns; }
  // Each member's similarity to the centre.
  [[nodiscard]] std::span<const float> similarities(std::uint32_t group) const {
    return members_[group].values;
  }

 private:
  fp::RowsView<float> centres_;
  fp::RowsView<float> top_items_;
  fp::RowsView<float> members_;
  fp::Rows<float> by_feature_;
};

}  // namespace interest
