#include "associations.hpp"

#include <footpath/counting.hpp>
#include <footpath/orders.hpp>
#include <map>
#include <mutex>
#include <numeric>

namespace footpath::blend {
namespace {

constexpr const char* kAssociationsFormat = "auto associations/1";

// Items further apart than kReach in a session are no pair. Each keeps kKept of its pairs.
template <std::size_t kReach, std::size_t kKept>
class PairsNearby {
 public:
  using Count = std::uint64_t;
  using Kept = float;

  // A wholesaler's order of a hundred lines says less of each pair than an order of two.
  explicit PairsNearby(const fp::Host& /*host*/) {
    for (std::size_t size = 1; size < weights_.size(); ++size) {
      weights_[size] = fp::to_fixed(1 / std::sqrt(static_cast<double>(size)));
    }
  }

  static fp::Selection selection() { return {.first_views = true}; }

  void count(fp::Trail trail, std::size_t at, const auto& add) const {
    for (const std::uint32_t other : near(trail, at)) {
      if (other != trail.items[at]) add(other, weight_in(trail));
    }
  }

  std::uint64_t tally(fp::Trail trail, std::size_t at) const {
    return weight_in(trail) * (near(trail, at).size() - 1);
  }

  void prune(std::uint32_t item, fp::Row<Count> row, const fp::Totals& totals,
             fp::Rows<Kept>& out) const {
    std::call_once(summed_, [&] {
      all_ =
          fp::from_fixed(std::accumulate(totals.of_item.begin(), totals.of_item.end(), Count{0}));
    });
    fp::keep_strongest(row, kKept, out, [&](std::uint32_t other, Count pair) {
      return association({fp::from_fixed(pair), fp::from_fixed(totals[item]),
                          fp::from_fixed(totals[other]), all_});
    });
  }

  static void finish(const fp::Host& /*host*/, fp::RowsView<Kept> rows, const fp::Totals& totals,
                     const fp::Job& job) {
    fp::ModelWriter writer(job.model(), kAssociationsFormat);
    kernels::PackedRows(rows, totals.item_count()).write(writer);
  }

 private:
  static fp::Items near(fp::Trail trail, std::size_t at) {
    const std::size_t first = at - std::min(at, kReach);
    return trail.items.subspan(first, std::min(trail.size(), at + kReach + 1) - first);
  }
  Count weight_in(fp::Trail trail) const { return weights_[std::min(trail.size(), 2 * kReach)]; }

  std::array<Count, 2 * kReach + 1> weights_{};
  mutable std::once_flag summed_;
  mutable double all_ = 0;
};

template <class Description>
constexpr AssociationFitter fitter_of() {
  using Calls = fp::detail::Adapter<fp::Counting<Description>>;
  return {Calls::fit, {sizeof(fp_sharder), Calls::count, Calls::sum, Calls::prune, Calls::merge}};
}

}  // namespace

constexpr AssociationFitter kFitterOfSessions = fitter_of<PairsNearby<10, 20>>();
constexpr AssociationFitter kFitterOfOrders = fitter_of<PairsNearby<100, 50>>();

// The view cuts a session where a repeat does not count, so its pieces are joined again.
fp::SessionBuilder orders_in(const fp::View& view) {
  const std::span starts(view.whole().raw()->starts, view.whole().size());
  std::map<std::ptrdiff_t, std::vector<fp::Event>> by_session;
  for (const fp::Session piece : view.sessions()) {
    if (fp::purchase_count(piece) == 0) continue;
    auto& lines =
        by_session[std::ranges::upper_bound(starts, view.origin(piece.index())) - starts.begin()];
    for (std::size_t at = 0; at < piece.size(); ++at) {
      if (piece.type(at) == FP_TYPE_PURCHASE) lines.push_back(piece[at]);
    }
  }
  fp::SessionBuilder orders;
  for (const auto& [session, lines] : by_session) {
    for (const fp::Event& line : lines) orders.add(line);
    orders.end_session();
  }
  return orders;
}

kernels::PackedRows Associations::read(fp::Bytes bytes, std::uint32_t item_count) {
  if (bytes.empty()) return {};
  fp::ModelReader reader(bytes, kAssociationsFormat);
  kernels::PackedRows rows = kernels::PackedRows::read(reader, item_count);
  reader.finish();
  return rows;
}

}  // namespace footpath::blend
