#include "learning.hpp"

#include <algorithm>
#include <array>
#include <footpath/toolkit/item_holdout.hpp>

#include "subspace.hpp"

namespace vectors {
namespace {

constexpr std::size_t kHeldOutQueries = 1000;
constexpr std::size_t kLatestViews = 300'000;
constexpr std::size_t kMostViewedItems = 30'000;
// In units of a direction's mean variance.
constexpr float kWhiteningRidge = 0.05F;
constexpr float kSharingRidge = 0.5F;
constexpr float kAppealRidge = 20;
constexpr double kAppealScale = 6;
// They keep a few vectors from being their own centre, which would leave nothing of them.
constexpr float kImaginedVectors = 2;

enum Part : std::uint8_t { kWhitening, kSharing, kAppeal, kPartCount };
constexpr std::array<const char*, kPartCount> kPartSettings{"whitening", "sharing_weight",
                                                            "appeal_weight"};

// The latest views of items with vectors. Items are numbered anew, and a person has each once.
struct Readership {
  Readership(const fp::View& view, const Subspace& space) : people(view.user_count()) {
    std::vector<std::uint32_t> places(view.item_count(), FP_NONE);
    std::size_t views = 0;
    for (std::uint32_t index = view.sessions().size(); index-- > 0 && views < kLatestViews;) {
      const fp::Session session = view.sessions()[index];
      auto& own = session.user() == FP_NONE ? people.emplace_back() : people[session.user()];
      for (const std::uint32_t item : session.items()) {
        if (space.table[item].high == nullptr) continue;
        if (places[item] == FP_NONE && items.size() < kMostViewedItems) {
          places[item] = static_cast<std::uint32_t>(items.size());
          items.push_back(space.of(item));
        }
        if (places[item] != FP_NONE) own.push_back(places[item]);
        ++views;
      }
    }
    for (std::vector<std::uint32_t>& own : people) {
      std::ranges::sort(own);
      own.erase(std::unique(own.begin(), own.end()), own.end());
    }
  }

  std::vector<std::vector<float>> items;  // their coordinates
  std::vector<std::vector<std::uint32_t>> people;
};

// The covariance of two different items of one person, who weighs the root of their number.
Matrix shared_covariance(const Readership& readership, std::size_t rank) {
  Matrix sum(rank, rank);
  std::vector<float> item_weights(readership.items.size());
  for (const std::vector<std::uint32_t>& own : readership.people) {
    if (own.size() < 2) continue;
    const auto count = static_cast<float>(own.size());
    const float weight = 1 / (count - 1) / std::sqrt(count);
    std::vector<float> total(rank);
    for (const std::uint32_t item : own) {
      add_scaled(total, readership.items[item], 1);
      item_weights[item] += weight;
    }
    sum.add_square(total, weight);
  }
  for (std::size_t item = 0; item < item_weights.size(); ++item) {
    sum.add_square(readership.items[item], -item_weights[item]);
  }
  return sum;
}

// A ridge regression of the root of an item's readers, in standard deviations. It shrinks to
// nothing where chance alone would predict as much.
std::vector<float> regress_appeal(const Readership& readership, const Subspace& space) {
  std::vector<float> targets(readership.items.size());
  for (const std::vector<std::uint32_t>& own : readership.people) {
    for (const std::uint32_t item : own) targets[item] += 1;
  }
  const auto count = static_cast<double>(targets.size());
  for (float& target : targets) target = std::sqrt(target);
  const double mean = std::accumulate(targets.begin(), targets.end(), 0.0) / count;
  for (float& target : targets) target -= static_cast<float>(mean);
  fp::scale_to_unit_length(targets);
  Matrix overlap(1, space.rank());
  for (std::size_t item = 0; item < targets.size(); ++item) {
    add_scaled(overlap[0], readership.items[item],
               targets[item] / static_cast<float>(std::sqrt(count)));
  }
  const Matrix inverse = ridge_inverse(space.covariance, kAppealRidge);
  Matrix weights = overlap * inverse;
  const double variance = dot((weights * space.covariance).cells, weights.cells);
  const double by_chance = square_trace(inverse * space.covariance) / count;
  const double kept = variance > by_chance ? 1 - by_chance / variance : 0;
  for (float& weight : weights.cells) weight *= static_cast<float>(kAppealScale * kept);
  return weights.cells;
}

// What can be learned from one view. Weights then make a Preference of it.
class Parts {
 public:
  Parts(const fp::View& view, const Subspace& space)
      : space_(space), whitening_(ridge_inverse(space.covariance, kWhiteningRidge)) {
    const Readership readership(view, space);
    const Matrix inverse = ridge_inverse(space.covariance, kSharingRidge);
    sharing_ = inverse * shared_covariance(readership, space.rank()) * inverse;
    appeal_ = regress_appeal(readership, space);
  }

  // At a weight of 1, each map spreads the scores as widely as the plain product does.
  Preference weighed(std::span<const float> weights) const {
    const std::size_t rank = space_.rank();
    const auto size = static_cast<double>(space_.centre.size());
    const double outside = space_.variance_outside;
    const auto spread = [&](const Matrix& inside, double factor_outside) {
      const double each = outside * factor_outside;
      return std::sqrt(square_trace(inside * space_.covariance) +
                       (size - static_cast<double>(rank)) * each * each + 1e-20);
    };
    Matrix map(rank, rank);
    for (std::size_t at = 0; at < rank; ++at) map[at][at] = 1;
    const double plain = spread(map, 1);
    const double white_outside = 1 / (outside + kWhiteningRidge);
    const double white = weights[kWhitening] * plain / spread(whitening_, white_outside);
    for (float& cell : map.cells) cell *= static_cast<float>(-white * white_outside);
    add_scaled(map.cells, whitening_.cells, static_cast<float>(white));
    add_scaled(map.cells, sharing_.cells,
               static_cast<float>(weights[kSharing] * plain / spread(sharing_, 0)));

    Preference preference{
        .centre = {space_.centre.begin(), space_.centre.end()},
        .own = static_cast<float>(1 - weights[kWhitening] + white * white_outside),
        .appeal = std::vector<float>(space_.centre.size())};
    if (weights[kWhitening] > 0 || weights[kSharing] > 0) {
      preference.down = space_.down.cells;
      preference.up = (map * space_.basis).cells;
    }
    add_rows(preference.appeal, space_.basis.cells, appeal_);
    for (float& one : preference.appeal)
      one *= static_cast<float>(weights[kAppeal] * plain / std::sqrt(size));
    return preference;
  }

 private:
  const Subspace& space_;
  Matrix whitening_;
  Matrix sharing_{0, 0};
  std::vector<float> appeal_;
};

// A score is linear in the weights, so it is worked out once with none of them and once with each.
std::vector<float> choose_weights(const fp::Host& host, const fp::Job& job, const Subspace& space,
                                  const fp::ItemHoldout& holdout,
                                  std::span<const fp::Choice> choices) {
  const Parts parts(holdout.training(), space);
  std::vector<Preference> trials;
  for (std::size_t part = 0; part <= kPartCount; ++part) {
    std::array<float, kPartCount + 1> weights{};
    weights[part] = 1;
    trials.push_back(parts.weighed(weights));
  }
  const auto decay = static_cast<float>(host.number("decay"));
  const fp::Items items = holdout.items();
  std::vector<Matrix> scores(holdout.size(), Matrix(trials.size(), items.size()));
  const auto score = [&](std::uint32_t begin, std::uint32_t end, std::uint32_t /*worker*/) {
    for (std::uint32_t query = begin; query < end; ++query) {
      const std::vector<float> direction =
          trials[0].direction(space.table, holdout.query(query), decay);
      for (std::size_t trial = 0; trial < trials.size() && !direction.empty(); ++trial) {
        const Probe probe = trials[trial].centred_probe(trials[trial].wanted(direction));
        space.table.rough_products(probe, items, scores[query][trial]);
      }
    }
  };
  host.parallel_blocks(job, "weighing the parts", holdout.size(), 64, score);
  return holdout.choose(host, job, choices, [&](auto query, auto weights, auto sum) {
    add_rows(sum, scores[query].cells, weights);
    add_scaled(sum, scores[query][kPartCount],
               1 - std::accumulate(weights.begin(), weights.end(), 0.0F));
  });
}

}  // namespace

Preference learn_preference(const fp::Host& host, const fp::View& view, const fp::Job& job,
                            const Table& table, fp::Json& report) {
  if (table.size() == 0) return {};
  std::vector<float> centre(table.size());
  const float share = 1 / (static_cast<float>(table.fitted_items().size()) + kImaginedVectors);
  for (const std::uint32_t item : table.fitted_items()) table.add_to(centre, item, share);

  const fp::ItemHoldout holdout(view, fp::ItemHoldout::Kind::kColdStart, kHeldOutQueries);
  std::array<fp::Choice, kPartCount> choices{
      {{0, {0.5F, 0.75F, 0.9F, 1}}, {0.2F, {0, 0.5F, 1, 2, 5}}, {1, {0, 0.3F, 2}}}};
  std::vector<float> weights;
  for (std::size_t part = 0; part < kPartCount; ++part) {
    const auto given = static_cast<float>(host.number(kPartSettings[part]));
    if (given >= 0 || holdout.size() == 0) choices[part] = {std::max(given, 0.0F), {}};
    weights.push_back(choices[part].usual);
  }
  Preference preference{.centre = centre, .appeal = std::vector<float>(centre.size())};
  if (holdout.size() > 0 || std::ranges::max(weights) > 0) {
    const Subspace space(job, table, centre);
    if (holdout.size() > 0) weights = choose_weights(host, job, space, holdout, choices);
    job.progress("learning directions", 0, 0);
    preference = Parts(view, space).weighed(weights);
  }
  for (std::size_t part = 0; part < kPartCount; ++part)
    report.field(kPartSettings[part], weights[part]);
  return preference;
}

}  // namespace vectors
