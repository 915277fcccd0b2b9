#include "engine/training/deferral.hpp"

#include <algorithm>

#include "store/arrivals.hpp"

namespace footpath::engine {

std::optional<std::size_t> events_left_to_tail(const host::Plugin& plugin,
                                               const store::ModelRow& row,
                                               const Snapshot& snapshot) {
  constexpr std::int64_t fitted_per_new = 100;
  constexpr std::int64_t most_events = 4096;            // which a query follows without hurrying
  constexpr std::int64_t least_fitted_events = 50'000;  // fewer are updated in a moment
  const auto* tail = plugin.offer<fp_tail>(FP_TAIL);
  if (tail == nullptr || (tail->flags & FP_TAIL_DEFERS_UPDATES) == 0 || row.stale ||
      row.fitted_at.events < least_fitted_events) {
    return std::nullopt;
  }
  const Catalogue& catalogue = snapshot.catalogue();
  const std::vector<ItemId> items = catalogue.by_id();
  const auto changed = std::ranges::count_if(
      items, [&](ItemId id) { return catalogue[id].content_revision > row.fitted_at.items; });
  if (changed * fitted_per_new > std::ssize(items)) return std::nullopt;

  const auto arrivals =
      store::read_arrivals(snapshot.db(), {row.fitted_at.sequence, snapshot.revisions().sequence},
                           std::min(row.fitted_at.events / fitted_per_new, most_events));
  // A tail cannot take back what was counted.
  const auto takes_back = [&](const store::Arrival& arrival) {
    const sessions::Signal signal = snapshot.rules().sessions.signal(arrival.event);
    return signal.undoes() || signal.weight < 0;
  };
  if (!arrivals || std::ranges::any_of(*arrivals, takes_back)) return std::nullopt;
  return arrivals->size();
}

}  // namespace footpath::engine
