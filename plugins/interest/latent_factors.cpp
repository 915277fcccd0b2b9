#include "latent_factors.hpp"

#include <algorithm>
#include <cmath>
#include <footpath/random.hpp>
#include <numeric>

#include "features.hpp"

namespace interest {
namespace {

constexpr std::size_t kExampleEntries = 400'000;
constexpr std::size_t kFeaturesPerFactor = 4096;
constexpr std::size_t kViewsInFactors = 200;
constexpr double kRidge = 4;
constexpr int kSolverSteps = 8;

using Dense = std::vector<double>;

// Embedded items, with their features. The others may never have been on show.
struct Examples {
  std::vector<std::uint32_t> items;
  fp::Rows<float> features;
};

Examples sample_examples(const Catalogue& catalogue, const Features& features,
                         std::vector<std::uint32_t> items) {
  fp::Random(1).shuffle(items);
  const Lexicon lexicon(catalogue.analyzer, catalogue.vocabulary);
  Examples examples;
  for (const std::uint32_t item : items) {
    if (examples.features.columns.size() >= kExampleEntries) break;
    const Vector row = features.of_document(catalogue.documents[item], lexicon);
    if (row.empty()) continue;
    examples.items.push_back(item);
    examples.features.add(row.row());
    examples.features.end_row();
  }
  return examples;
}

double product(const Dense& a, const Dense& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// One factor of each example, less the mean.
Dense targets_of(const ItemFactors& fitted, std::size_t factor, fp::Items examples) {
  Dense targets;
  targets.reserve(examples.size());
  for (const std::uint32_t item : examples) targets.push_back(fitted.factors[item][factor]);
  const double sum = std::accumulate(targets.begin(), targets.end(), 0.0);
  for (double& target : targets) target -= sum / static_cast<double>(targets.size());
  return targets;
}

// The sum of the rows, each times its factor.
void combine(const fp::Rows<float>& rows, const Dense& factors, std::vector<float>& sums) {
  std::ranges::fill(sums, 0);
  for (std::uint32_t at = 0; at < rows.size(); ++at) {
    const Row row = rows[at];
    const auto factor = static_cast<float>(factors[at]);
    for (std::size_t entry = 0; entry < row.size(); ++entry) {
      sums[row.columns[entry]] += factor * row.values[entry];
    }
  }
}

// Ridge regression: conjugate gradients solve (X Xᵀ + ridge) a = targets, and the weights are Xᵀ a.
std::vector<float> regress(const fp::Rows<float>& rows, Dense residual,
                           std::uint32_t feature_count) {
  std::vector<float> weights(feature_count);
  Dense solution(rows.size());
  Dense direction = residual;
  Dense image(rows.size());
  double error = product(residual, residual);
  for (int step = 0; step < kSolverSteps && error > 1e-9; ++step) {
    combine(rows, direction, weights);
    for (std::uint32_t at = 0; at < rows.size(); ++at) {
      const Row row = rows[at];
      float sum = 0;
      for (std::size_t entry = 0; entry < row.size(); ++entry) {
        sum += row.values[entry] * weights[row.columns[entry]];
      }
      image[at] = sum + kRidge * direction[at];
    }
    const double stride = error / product(direction, image);
    for (std::uint32_t at = 0; at < rows.size(); ++at) {
      solution[at] += stride * direction[at];
      residual[at] -= stride * image[at];
    }
    const double before = std::exchange(error, product(residual, residual));
    for (std::uint32_t at = 0; at < rows.size(); ++at) {
      direction[at] = residual[at] + error / before * direction[at];
    }
  }
  combine(rows, solution, weights);
  return weights;
}

// A row of features for each factor, whose product with an item's features predicts it.
fp::Rows<float> learn_weights(const fp::Host& host, const fp::Job& job, const Catalogue& catalogue,
                              const ItemFactors& fitted) {
  const Features features(catalogue);
  const Examples examples = sample_examples(catalogue, features, fitted.embedded);
  std::vector<fp::Rows<float>> rows(kFactorCount);
  host.parallel_for(kFactorCount, [&](std::uint64_t factor, std::uint32_t /*worker*/) {
    job.progress("learning latent factors", factor, kFactorCount);
    const std::vector<float> weights =
        regress(examples.features, targets_of(fitted, factor, examples.items), features.count());
    Vector sizes;
    for (std::uint32_t feature = 0; feature < weights.size(); ++feature) {
      if (weights[feature] != 0) sizes.add(feature, std::abs(weights[feature]));
    }
    keep_heaviest(sizes, kFeaturesPerFactor);
    for (const std::uint32_t feature : sizes.columns) rows[factor].add(feature, weights[feature]);
    rows[factor].end_row();
  });
  return fp::join_rows(std::move(rows));
}

}  // namespace

void LatentFactors::fit(const fp::Host& host, const fp::View& view, const fp::Job& job,
                        const Catalogue& catalogue, bool is_wanted, fp::ModelWriter& writer) {
  const bool wanted = is_wanted && catalogue.vocabulary.document_count() > 0;
  const ItemFactors fitted = wanted ? fit_item_factors(view) : ItemFactors{};
  writer.joined_array(fitted.factors, [](const Factors& item) { return std::span(item); });
  (wanted ? learn_weights(host, job, catalogue, fitted) : fp::Rows<float>{}).write(writer);
}

LatentFactors::LatentFactors(fp::ModelReader& reader, std::uint32_t feature_count)
    : fitted_(reader.array<float>()) {
  const auto weights = fp::RowsView<float>::read(reader, feature_count);
  fp::require(weights.size() <= kFactorCount, "it has too many factors");
  by_feature_ = fp::transpose(weights, feature_count);
}

void LatentFactors::put(std::uint32_t item, Row features) {
  if (empty()) return;
  if (predicted_.size() <= item) predicted_.resize(std::size_t{item} + 1);
  Factors& factors = predicted_[item] = {};
  for (std::size_t at = 0; at < features.size(); ++at) {
    const Row weights = by_feature_[features.columns[at]];
    for (std::size_t entry = 0; entry < weights.size(); ++entry) {
      factors[weights.columns[entry]] += features.values[at] * weights.values[entry];
    }
  }
  // The few items of a narrow subject have factors so large that they would drown the text's
  // match, so their length is held under 1.
  const auto shrink = static_cast<float>(1 / std::sqrt(1 + fp::squared_length(factors)));
  for (float& amount : factors) amount *= shrink;
}

Factors LatentFactors::of_user(const fp::Query& query) const {
  Factors user{};
  for (const std::uint32_t item : query.recent(kViewsInFactors)) {
    if (item >= fitted_.size() / kFactorCount) continue;
    for (std::size_t at = 0; at < kFactorCount; ++at) user[at] += fitted_[item * kFactorCount + at];
  }
  fp::scale_to_unit_length(user);
  return user;
}

}  // namespace interest
