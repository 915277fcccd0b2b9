#include "associations.hpp"

#include <footpath/counting.hpp>
#include <footpath/orders.hpp>
#include <footpath/toolkit/trails.hpp>
#include <map>
#include <numeric>

namespace footpath::blend {
namespace {

constexpr const char* kAssociationsFormat = "auto associations/1";

struct PairShape {
  std::size_t reach;  // items further apart in a session are no pair
  std::size_t kept;   // for each item
};
constexpr PairShape kOfSessions{10, 20};
constexpr PairShape kOfOrders{100, 50};

// The view cuts a session where a repeat does not count, so its pieces are joined again.
fp::SessionBuilder counted_orders(const fp::View& view) {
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

fp::Rows<float> associate(const fp::Host& host, const fp::Job& job, fp::Sessions sessions,
                          std::uint32_t item_count, PairShape shape) {
  const fp::Trails trails(sessions, item_count, {.first_views = true});
  const auto near = [&](fp::Items items, std::size_t at) {
    const std::size_t first = at - std::min(at, shape.reach);
    return items.subspan(first, std::min(items.size(), at + shape.reach + 1) - first);
  };
  // A wholesaler's order of a hundred lines says less of each pair than an order of two.
  const auto pair_weight = [&](fp::Items items) {
    return 1 / std::sqrt(static_cast<float>(std::min(items.size(), 2 * shape.reach)));
  };
  std::vector<double> totals(item_count);
  for (std::uint32_t trail = 0; trail < trails.size(); ++trail) {
    const fp::Items items = trails[trail].items;
    for (std::size_t at = 0; at < items.size(); ++at) {
      totals[items[at]] += pair_weight(items) * static_cast<float>(near(items, at).size() - 1);
    }
  }
  const double all = std::accumulate(totals.begin(), totals.end(), 0.0);
  const fp::Rows<std::uint32_t> occurrences = trails.occurrences({});
  const auto fill = [&](std::uint32_t item, std::uint32_t, fp::Rows<float>& out) {
    fp::Scores pairs(item_count);
    const fp::Row<std::uint32_t> places = occurrences[item];
    for (std::size_t at = 0; at < places.size(); ++at) {
      const fp::Items items = trails[places.columns[at]].items;
      const float weight = pair_weight(items);
      for (const std::uint32_t other : near(items, places.values[at])) {
        if (other != item) pairs.add(other, weight);
      }
    }
    const fp::Scratch<std::vector<fp::Ranked>> best;
    fp::pick_best(
        pairs.touched(),
        [&](std::uint32_t other) {
          return fp::Ranked(other, association({pairs[other], totals[item], totals[other], all}));
        },
        [](std::uint32_t) { return true; }, shape.kept, *best);
    for (const fp::Ranked other : *best) out.add(other.item(), other.score());
  };
  return fp::build_rows(host, job, "relating items", item_count, fill);
}

}  // namespace

void Associations::fit(const fp::Host& host, const fp::View& view, fp::Sessions sequences,
                       const fp::Job& job, fp_writer out) {
  fp::ModelWriter writer(out, kAssociationsFormat);
  associate(host, job, sequences, view.item_count(), kOfSessions).write(writer);
  fp::SessionBuilder orders = counted_orders(view);
  const std::uint32_t rows = orders.size() == 0 ? 0 : view.item_count();
  associate(host, job, fp::Sessions(orders.raw()), rows, kOfOrders).write(writer);
}

Associations Associations::read(fp::Bytes bytes, std::uint32_t item_count) {
  if (bytes.empty()) return {};
  fp::ModelReader reader(bytes, kAssociationsFormat);
  const Associations read{fp::RowsView<float>::read(reader, item_count),
                          fp::RowsView<float>::read(reader, item_count)};
  reader.finish();
  const auto is_sound = [](float value) { return value > 0 && value <= 2; };
  fp::require(std::ranges::all_of(read.in_sessions.values, is_sound) &&
              std::ranges::all_of(read.in_orders.values, is_sound));
  return read;
}

}  // namespace footpath::blend
