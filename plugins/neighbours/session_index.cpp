#include "session_index.hpp"

#include <algorithm>
#include <footpath/portable_math.hpp>
#include <footpath/recent.hpp>
#include <utility>
#include <vector>

namespace footpath::neighbours {
namespace {

constexpr const char* kFormat = "neighbours/1";

// Calls sink(session, position, different items in the session) for the last view of each item in
// each session, newest session first.
template <class Sink>
void each_last_view(const fp::View& view, const fp::Job& job, const Sink& sink) {
  const fp::Sessions sessions = view.sessions();
  std::vector<std::uint32_t> met_in(view.item_count(), FP_NONE);
  std::vector<std::size_t> positions;
  for (std::uint32_t index = sessions.size(); index-- > 0;) {
    if (index % 65536 == 0) job.progress("indexing", sessions.size() - index, sessions.size());
    const fp::Session session = sessions[index];
    positions.clear();
    for (std::size_t at = session.size(); at-- > 0;) {
      if (std::exchange(met_in[session.items()[at]], index) != index) positions.push_back(at);
    }
    for (const std::size_t at : positions) sink(session, at, positions.size());
  }
}

}  // namespace

void SessionIndex::write(const fp::View& view, std::uint32_t sample, const fp::Job& job) {
  const fp::Sessions sessions = view.sessions();
  if (sessions.event_count() > UINT32_MAX) throw fp::Failure("more than 2^32 events to index");

  // A session of one view has nothing to say about any other item.
  std::vector<std::uint32_t> holders(view.item_count());
  std::vector<std::uint32_t> listed(view.item_count());
  std::vector<bool> needed(sessions.size());
  each_last_view(view, job, [&](fp::Session session, std::size_t at, std::size_t) {
    const std::uint32_t item = session.items()[at];
    ++holders[item];
    if (session.size() == 1 || listed[item] == sample) return;
    ++listed[item];
    needed[session.index()] = true;
  });

  std::vector<std::uint32_t> items;
  std::vector<float> weights;
  std::vector<std::uint32_t> starts(sessions.size());
  for (const fp::Session session : sessions) {
    if (!needed[session.index()]) continue;
    starts[session.index()] = static_cast<std::uint32_t>(items.size());
    items.insert(items.end(), session.items().begin(), session.items().end());
    for (const float weight : session.weights()) {
      weights.push_back(std::min(weight, fp::kHeaviestEvent));
    }
  }
  if (std::ranges::all_of(weights, [](float weight) { return weight == 1; })) weights.clear();

  fp::Rows<Place> places;
  std::vector<float> rarity(view.item_count());
  for (std::uint32_t item = 0; item < view.item_count(); ++item) {
    places.starts.push_back(places.starts.back() + listed[item]);
    rarity[item] = static_cast<float>(
        fp::portable_log((sessions.size() + 1.0) / std::max<std::uint32_t>(holders[item], 1)));
  }
  places.columns.resize(places.starts.back());
  places.values.resize(places.starts.back());
  each_last_view(view, job, [&](fp::Session session, std::size_t at, std::size_t length) {
    const std::uint32_t item = session.items()[at];
    if (session.size() == 1 || listed[item] == 0) return;
    const std::uint64_t slot = places.starts[item + 1] - listed[item]--;
    places.columns[slot] = session.index();
    places.values[slot] = {
        static_cast<std::uint32_t>(starts[session.index()] + at),
        static_cast<std::uint8_t>(std::min<std::size_t>(at, kReach)),
        static_cast<std::uint8_t>(std::min<std::size_t>(session.size() - 1 - at, kReach)),
        static_cast<std::uint16_t>(std::min<std::size_t>(length, UINT16_MAX))};
  });

  fp::ModelWriter writer(job.model(), kFormat);
  writer.value(sessions.size());
  writer.array(rarity);
  places.write(writer);
  writer.array(items);
  writer.array(weights);
  const auto stored = std::count(needed.begin(), needed.end(), true);
  job.report(fp::Json().begin_object().field("stored_sessions", stored).end_object().text());
}

SessionIndex SessionIndex::read(fp::Bytes model) {
  fp::ModelReader reader(model, kFormat);
  SessionIndex index;
  index.session_count = reader.value<std::uint32_t>();
  index.rarity = reader.array<float>();
  index.places = {reader.array<std::uint64_t>(), reader.array<std::uint32_t>(),
                  reader.array<Place>()};
  index.items = reader.array<std::uint32_t>();
  index.weights = reader.array<float>();
  reader.finish();
  const auto [starts, sessions, places] = index.places;
  fp::require(starts.size() == index.rarity.size() + 1 && std::ranges::is_sorted(starts) &&
              starts.back() == places.size() && sessions.size() == places.size() &&
              (index.weights.empty() || index.weights.size() == index.items.size()));
  return index;
}

fp::Items SessionIndex::items_near(Place place) const {
  fp::require(place.before <= kReach && place.after <= kReach && place.before <= place.event &&
              std::size_t{place.event} + place.after < items.size() && place.length > 0);
  const fp::Items near = items.subspan(place.event - place.before, place.before + place.after + 1);
  fp::require(std::ranges::max(near) < rarity.size(), "an index is out of range");
  return near;
}

}  // namespace footpath::neighbours
