#include "store/ratings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "store/records.hpp"

namespace footpath::store {
namespace {

constexpr std::array scale_tops{1.0F, 5.0F, 10.0F, 20.0F, 100.0F};
constexpr std::size_t first_positive_count = 2;

// Whether so many of the ratings are more than outliers.
bool is_real_share(std::int64_t some, std::int64_t all) {
  return some > 0 && some * (some == 1 ? 2 : 20) >= all;
}

}  // namespace

RatingCounts::RatingCounts(Blob stored) {
  if (stored.size() == sizeof counts_) std::memcpy(counts_.data(), stored.data(), sizeof counts_);
}

Blob RatingCounts::blob() const {
  return {reinterpret_cast<const std::uint8_t*>(counts_.data()), sizeof counts_};
}

void RatingCounts::add(float rating, std::int64_t count) {
  if (rating == 0) return;
  const auto top = std::lower_bound(scale_tops.begin(), scale_tops.end() - 1, rating);
  const std::size_t positive = first_positive_count + (top - scale_tops.begin());
  counts_[rating < 0 ? 0 : (rating == zero_rating ? 1 : positive)] += count;
}

void RatingCounts::add(const RatingCounts& more) {
  for (std::size_t at = 0; at < counts_.size(); ++at) counts_[at] += more.counts_[at];
}

std::string RatingCounts::scale() const {
  const auto from = [&](std::size_t top) {
    return std::reduce(counts_.begin() + first_positive_count + top, counts_.end());
  };
  const std::int64_t negatives = counts_[0];
  const std::int64_t zeros = counts_[1];
  const std::int64_t positives = from(0);
  std::size_t level = scale_tops.size() - 1;
  while (level > 0 && !is_real_share(from(level), positives)) --level;
  const float top = scale_tops[level];

  if (level == 0) {
    if (is_real_share(negatives, negatives + zeros)) return "-1..1";
    // A first 1 is one star, but many with nothing higher are marks of approval.
    const bool are_marks = zeros > 0 || (positives >= 5 && from(1) * 50 < positives);
    return are_marks ? "0..1" : usual_rating_scale;
  }
  if (is_real_share(negatives, negatives + positives)) return fmt::format("-{0}..{0}", top);
  // No crowd gives no stars that often: there, 0 stands for "not rated".
  return fmt::format("{}..{}", zeros >= 20 && 2 * zeros >= positives && top <= 10 ? 1 : 0, top);
}

void change_ratings(Connection& db, const RatingCounts& change) {
  if (change.empty()) return;
  RatingCounts counts;
  if (Rows row = db.query("SELECT ratings FROM site"); row.next())
    counts = RatingCounts(row.blob(0));
  const std::string before = counts.scale();
  counts.add(change);
  db.run("UPDATE site SET ratings = ?", counts.blob());
  if (counts.scale() == before) return;
  db.run(
      "UPDATE revisions SET settings = settings + 1"
      " WHERE (SELECT coalesce(json_extract(site.settings, '$.rating_scale'), '') FROM site) = ''");
}

}  // namespace footpath::store
