#include "sessions/stretches.hpp"

#include <algorithm>
#include <compare>
#include <footpath/data.hpp>
#include <functional>
#include <numeric>
#include <span>
#include <string_view>
#include <tuple>

namespace footpath::sessions {
namespace {

// By default only an event's type weighs this much. Such an event in another session, as an item
// that is ordered again, keeps its weight: lowering those cost 3% of NDCG on a shop's orders.
constexpr float heavy_type = 2;

// Lowers the weights of one person's repeats, to 0 past the limit. `views` is all 0, and stays so.
void weigh_repeats(const fp_sessions& all, std::span<const std::uint32_t> own,
                   std::size_t max_views, std::span<std::uint64_t> views,
                   std::span<float> weights) {
  const auto each_event = [&](const auto& visit) {
    for (const std::uint32_t session : own) {
      for (auto at = all.starts[session]; at < all.starts[session + 1]; ++at) visit(at);
    }
  };
  const auto session_of = [&](std::uint64_t at) {
    return std::upper_bound(all.starts, all.starts + all.count, at);
  };
  each_event([&](std::uint64_t at) { ++views[all.items[at]]; });
  std::vector<std::uint64_t> repeats;
  each_event([&](std::uint64_t at) {
    if (views[all.items[at]] > 1) repeats.push_back(at);
  });
  std::ranges::sort(repeats, std::greater(), [&](std::uint64_t at) {
    return std::tuple(all.items[at], all.weights[at], all.times[at], at);
  });
  for (std::size_t first = 0; first < repeats.size(); first += views[all.items[repeats[first]]]) {
    const float heaviest = std::max(weights[repeats[first]], 1.0F);
    for (std::size_t rank = 1; rank < views[all.items[repeats[first]]]; ++rank) {
      const std::uint64_t at = repeats[first + rank];
      if (rank >= max_views) {
        weights[at] = 0;
      } else if (weights[at] < heavy_type ||
                 session_of(at) == session_of(repeats[first + rank - 1])) {
        weights[at] = std::min(weights[at], 1 / heaviest);
      }
    }
  }
  each_event([&](std::uint64_t at) { views[all.items[at]] = 0; });
}

std::partial_ordering compare_stretches(const fp_sessions& a_sessions, const Stretch& a,
                                        const fp_sessions& b_sessions, const Stretch& b) {
  const auto head = [](const fp_sessions& all, const Stretch& stretch) {
    return std::pair(all.users[stretch.session], stretch.last - stretch.first);
  };
  std::partial_ordering order = head(a_sessions, a) <=> head(b_sessions, b);
  for (std::uint64_t at = 0; order == 0 && at < a.last - a.first; ++at) {
    order = fp::event_at(a_sessions, a.first + at) <=> fp::event_at(b_sessions, b.first + at);
  }
  if (order != 0) return order;
  const fp::Texts mine = searches_of(a_sessions, a);
  const fp::Texts theirs = searches_of(b_sessions, b);
  return std::lexicographical_compare_three_way(
      mine.begin(), mine.end(), theirs.begin(), theirs.end(),
      [](std::string_view one, std::string_view other) { return one <=> other; });
}

std::vector<Stretch*> by_content(const fp_sessions& sessions, std::vector<Stretch>& stretches) {
  std::vector<Stretch*> sorted;
  sorted.reserve(stretches.size());
  for (Stretch& stretch : stretches) sorted.push_back(&stretch);
  std::ranges::stable_sort(sorted, [&](const Stretch* a, const Stretch* b) {
    return compare_stretches(sessions, *a, sessions, *b) < 0;
  });
  return sorted;
}

}  // namespace

fp::Texts searches_of(const fp_sessions& sessions, const Stretch& stretch) {
  return stretch.is_last ? fp::Session(&sessions, stretch.session).searches() : fp::Texts();
}

std::vector<float> counted_weights(const fp_sessions& sessions, std::uint32_t item_count,
                                   std::size_t max_views) {
  std::vector<float> weights(sessions.weights, sessions.weights + sessions.starts[sessions.count]);
  if (max_views == 0) return weights;
  std::vector<std::uint64_t> views(item_count);
  std::vector<std::uint32_t> order(sessions.count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t at) { return sessions.users[at]; });
  for (std::span rest(order); !rest.empty();) {
    const std::uint32_t user = sessions.users[rest.front()];
    std::size_t count = 1;
    while (user != FP_NONE && count < rest.size() && sessions.users[rest[count]] == user) ++count;
    weigh_repeats(sessions, rest.first(count), max_views, views, weights);
    rest = rest.subspan(count);
  }
  return weights;
}

std::vector<Stretch> counted_stretches(const fp_sessions& sessions) {
  std::vector<Stretch> stretches;
  stretches.reserve(sessions.count);
  for (std::uint32_t session = 0; session < sessions.count; ++session) {
    const std::uint64_t end = sessions.starts[session + 1];
    const std::size_t earlier = stretches.size();
    for (std::uint64_t at = sessions.starts[session]; at < end; ++at) {
      const std::uint64_t first = at;
      while (at < end && sessions.weights[at] > 0) ++at;
      if (at > first) stretches.push_back({.session = session, .first = first, .last = at});
    }
    if (stretches.size() > earlier) stretches.back().is_last = true;
  }
  const auto start = [&](const Stretch& stretch) { return sessions.times[stretch.first]; };
  if (!std::ranges::is_sorted(stretches, {}, start)) std::ranges::stable_sort(stretches, {}, start);
  return stretches;
}

void drop_common(const fp_sessions& sessions, std::vector<Stretch>& stretches,
                 const fp_sessions& other_sessions, std::vector<Stretch>& other_stretches) {
  const auto mine = by_content(sessions, stretches);
  const auto theirs = by_content(other_sessions, other_stretches);
  for (auto a = mine.begin(), b = theirs.begin(); a != mine.end() && b != theirs.end();) {
    const auto order = compare_stretches(sessions, **a, other_sessions, **b);
    if (order == 0) (*a)->session = (*b)->session = FP_NONE;
    if (order <= 0) ++a;
    if (order >= 0) ++b;
  }
  const auto is_common = [](const Stretch& stretch) { return stretch.session == FP_NONE; };
  std::erase_if(stretches, is_common);
  std::erase_if(other_stretches, is_common);
}

}  // namespace footpath::sessions
