// The scale that the stored ratings are on, known without reading them.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "store/connection.hpp"

namespace footpath::store {

// Ratings that leave the scale in doubt are taken for stars.
inline constexpr const char* usual_rating_scale = "0..5";

class RatingCounts {
 public:
  RatingCounts() = default;
  explicit RatingCounts(Blob stored);

  // As Event::rating has it. A count below 0 takes ratings out.
  void add(float rating, std::int64_t count = 1);
  void add(const RatingCounts& more);

  [[nodiscard]] bool empty() const { return counts_ == Counts{}; }
  // In the form of the setting rating_scale.
  [[nodiscard]] std::string scale() const;
  [[nodiscard]] Blob blob() const;

 private:
  using Counts = std::array<std::int64_t, 7>;

  Counts counts_{};  // below 0, at 0, and up to each of the usual tops of a scale
};

// If that changes the scale in use, it counts as a change of settings.
void change_ratings(Connection& db, const RatingCounts& change);

}  // namespace footpath::store
