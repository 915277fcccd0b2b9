#include "item_factors.hpp"

#include <algorithm>
#include <cmath>
#include <footpath/random.hpp>
#include <footpath/toolkit/embedding.hpp>
#include <numeric>

namespace interest {
namespace {

static_assert(kFactorCount <= fp::kEmbeddingSize);

constexpr std::size_t kLatestViews = 1'000'000;
constexpr std::size_t kViewsPerUser = 1000;

// A factor with less than this share of its length left repeats the earlier ones. What is left is
// mostly the embedding's rounding, which must not be scaled up.
constexpr double kMinResidual = 0.1;

struct ItemLists {
  std::vector<std::uint64_t> starts{0};
  std::vector<std::uint32_t> items;
};

// The items lately viewed by each user, or in each session without one, if there are several. They
// are shuffled, so that the embedding's windows pair items that were viewed at any distance.
ItemLists latest_items(const fp::View& view) {
  std::vector<std::vector<std::uint32_t>> views(view.user_count());
  std::size_t total = 0;
  for (std::uint32_t index = view.sessions().size(); index-- > 0 && total < kLatestViews;) {
    const fp::Session session = view.sessions()[index];
    auto& own = session.user() == FP_NONE ? views.emplace_back() : views[session.user()];
    const fp::Items items = session.last(kViewsPerUser - own.size());
    own.insert(own.end(), items.begin(), items.end());
    total += items.size();
  }
  ItemLists lists;
  fp::Random random(1);
  for (std::vector<std::uint32_t>& items : views) {
    std::ranges::sort(items);
    items.erase(std::unique(items.begin(), items.end()), items.end());
    if (items.size() < 2) continue;
    random.shuffle(items);
    lists.items.insert(lists.items.end(), items.begin(), items.end());
    lists.starts.push_back(lists.items.size());
  }
  return lists;
}

// Gram and Schmidt's process over these items, without which the broadest subjects would fill every
// factor. The first direction is the constant one, which takes out each factor's mean.
void whiten(std::vector<Factors>& factors, fp::Items items) {
  const auto count = static_cast<double>(items.size());
  const auto mean_product = [&](const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0) / count;
  };
  std::vector<std::vector<double>> directions{std::vector<double>(items.size(), 1)};
  for (std::size_t factor = 0; factor < kFactorCount; ++factor) {
    std::vector<double> own(items.size());
    for (std::size_t at = 0; at < items.size(); ++at) own[at] = factors[items[at]][factor];
    const double before = std::sqrt(mean_product(own, own));
    for (const std::vector<double>& earlier : directions) {
      const double overlap = mean_product(own, earlier);
      for (std::size_t at = 0; at < items.size(); ++at) own[at] -= overlap * earlier[at];
    }
    const double left = std::sqrt(mean_product(own, own));
    const double scale = left > kMinResidual * before ? 1 / left : 0;
    for (std::size_t at = 0; at < items.size(); ++at) {
      factors[items[at]][factor] = static_cast<float>(own[at] *= scale);
    }
    directions.push_back(std::move(own));
  }
}

}  // namespace

ItemFactors fit_item_factors(const fp::View& view) {
  const ItemLists lists = latest_items(view);
  ItemFactors fitted{.factors = std::vector<Factors>(view.item_count())};
  if (lists.items.empty()) return fitted;
  std::vector<std::uint32_t> rows(view.item_count());
  for (const std::uint32_t item : lists.items) rows[item] = 1;
  std::uint32_t row_count = 1;
  for (std::uint32_t item = 0; item < rows.size(); ++item) {
    if (rows[item] == 0) continue;
    fitted.embedded.push_back(item);
    rows[item] = row_count++;
  }
  // The embedding reads no other column.
  const fp_sessions sessions{.size = sizeof(fp_sessions),
                             .count = static_cast<std::uint32_t>(lists.starts.size() - 1),
                             .starts = lists.starts.data(),
                             .items = lists.items.data()};
  const auto embeddings = fp::fit_embeddings(fp::Sessions(&sessions), rows, row_count);
  // Each dimension is a random projection, so the first are as good as any.
  for (const std::uint32_t item : fitted.embedded) {
    std::copy_n(embeddings[rows[item]].begin(), kFactorCount, fitted.factors[item].begin());
  }
  whiten(fitted.factors, fitted.embedded);
  return fitted;
}

}  // namespace interest
