#include "counts.hpp"

#include <algorithm>

namespace footpath::blend {
namespace {

constexpr float kHeaviestView = 2;
constexpr std::uint64_t kEventsInShares = 2000;

std::vector<std::uint32_t> latest_purchases(fp::Session session) {
  constexpr std::size_t kLatestEvents = 32;  // as many as a hurried event shows
  std::vector<std::uint32_t> items;
  for (auto at = session.size() - session.last(kLatestEvents).size(); at < session.size(); ++at) {
    if (session.type(at) == FP_TYPE_PURCHASE) items.push_back(session.items()[at]);
  }
  return items;
}

}  // namespace

TailCounts::TailCounts(fp::ModelReader& reader, std::uint32_t item_count)
    : views(reader, item_count),
      entries(reader, item_count),
      links(reader, item_count),
      orders(reader, item_count),
      traffic(reader.value<Traffic>()) {
  const auto is_share = [](float share) { return share >= 0 && share <= 1; };
  fp::require(is_share(traffic.repeat_share) && is_share(traffic.debut_share));
}

void TailCounts::write(fp::ModelWriter& writer) const {
  views.write(writer);
  entries.write(writer);
  links.write(writer);
  orders.write(writer);
  writer.value(traffic);
}

void TailCounts::add(const fp_event& event) {
  const bool is_repeat = event.repeats > 0;
  const float rate = 1 / static_cast<float>(std::min(traffic.events, kEventsInShares) + 10);
  // A share never quite reaches 0, so that what it stands for is still offered.
  const auto follow = [&](float& share, bool holds) {
    share = std::max(share + rate * ((holds ? 1.0F : 0) - share), 1e-4F);
  };
  follow(traffic.repeat_share, is_repeat);
  follow(traffic.debut_share, views.find(event.item) == nullptr);
  ++traffic.events;
  ++traffic.events_since_fit;

  // Counts that fade quickly are small, so here a person counts for little more than one view. A
  // repeat counts only for what it has beyond a view, as a purchase does.
  const float weight = std::min(event.weight, kHeaviestView);
  const float news = is_repeat ? (weight - 1) / static_cast<float>(1 + event.repeats) : weight;
  views.add(event, news);
  entries.add(event, (event.flags & FP_EVENT_OPENS_SESSION) != 0 ? news : 0);
  const fp::Query before(event.before);
  const auto link = [&](Links& table, fp::Items earlier) {
    table.add(earlier, event.item, std::min(weight, 1.0F),
              views.seconds(std::min(event.time, event.now)), views.seconds(event.now));
  };
  if (!is_repeat) link(links, before.recent(SIZE_MAX));
  if (event.type == FP_TYPE_PURCHASE && (event.flags & FP_EVENT_OPENS_SESSION) == 0) {
    link(orders, latest_purchases(before.live()));
  }
}

}  // namespace footpath::blend
