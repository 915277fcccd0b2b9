#include "tallies.hpp"

#include <algorithm>
#include <footpath/portable_math.hpp>
#include <utility>

namespace footpath::blend {
namespace {

void tally_positions(fp::Sessions sequences, std::span<ItemTally> tallies) {
  for (const fp::Session sequence : sequences) {
    const auto length = static_cast<double>(sequence.size());
    const double log_length = fp::portable_log(length);
    double place = 0.5;
    for (const std::uint32_t item : sequence.items()) {
      tallies[item].position += place / length - 0.5;
      tallies[item].log_length += log_length;
      place += 1;
    }
    tallies[sequence.items().back()].exits += 1;
  }
}

}  // namespace

std::vector<Reorders> count_reorders(fp::Sessions sessions, std::size_t item_count,
                                     std::span<const std::uint32_t> homes) {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> by_user;
  for (const fp::Session session : sessions) {
    if (session.user() != FP_NONE) by_user.emplace_back(session.user(), session.index());
  }
  std::ranges::sort(by_user);
  struct Last {
    std::uint32_t user = FP_NONE;
    std::uint32_t home = FP_NONE;
  };
  std::vector<Last> last_events(item_count);
  std::vector<Last> last_purchases(item_count);
  std::vector<Reorders> counts(item_count);
  for (const auto& [user, index] : by_user) {
    const fp::Session session = sessions[index];
    const Last now{user, homes.empty() ? index : homes[index]};
    const auto repeats = [&](Last& last) {
      const Last before = std::exchange(last, now);
      return before.user == now.user && before.home != now.home ? 1 : 0;
    };
    for (std::size_t at = 0; at < session.size(); ++at) {
      const std::uint32_t item = session.items()[at];
      counts[item].events += 1;
      counts[item].repeats += repeats(last_events[item]);
      if (session.type(at) != FP_TYPE_PURCHASE) continue;
      counts[item].purchases += 1;
      counts[item].repeat_purchases += repeats(last_purchases[item]);
    }
  }
  return counts;
}

void ItemTally::add(const ItemTally& other) {
  views += other.views;
  for (std::size_t at = 0; at < recent.size(); ++at) recent[at] += other.recent[at];
  returns += other.returns;
  entries += other.entries;
  exits += other.exits;
  position += other.position;
  log_length += other.log_length;
  first_age = std::max(first_age, other.first_age);
  last_age = std::min(last_age, other.last_age);
  user_events += other.user_events;
  reorders += other.reorders;
}

void SiteTally::add(const SiteTally& other) {
  newest_time = std::max(newest_time, other.newest_time);
  newest_stamp = std::max(newest_stamp, other.newest_stamp);
  events += other.events;
  sessions += other.sessions;
  repeats += other.repeats;
  stays += other.stays;
}

Tallies Tallies::of(fp::Sessions visits, fp::Sessions sequences, std::uint32_t item_count) {
  SiteTally site{.events = visits.event_count(), .sessions = visits.size()};
  std::vector<ItemTally> tallies(item_count);
  std::vector<std::uint32_t> last_met_in(item_count, FP_NONE);
  std::uint64_t later_events = site.events;
  for (const fp::Session session : visits) {
    later_events -= session.size();
    const double age = static_cast<double>(later_events) / static_cast<double>(site.events);
    std::array<double, kHorizons.size()> fades{};
    for (std::size_t at = 0; at < fades.size(); ++at) {
      fades[at] = fp::portable_exp(-age / kHorizons[at]);
    }
    std::int64_t& newest = session.timed() ? site.newest_time : site.newest_stamp;
    newest = std::max(newest, session.times().back());
    tallies[session.items().front()].entries += 1;

    std::uint32_t before = FP_NONE;
    for (const std::uint32_t item : session.items()) {
      ItemTally& tally = tallies[item];
      if (tally.views == 0) tally.first_age = age;
      tally.last_age = age;
      tally.views += 1;
      if (std::exchange(last_met_in[item], session.index()) == session.index()) {
        tally.returns += 1;
        ++site.repeats;
        if (item == before) ++site.stays;
      } else {
        for (std::size_t at = 0; at < fades.size(); ++at) tally.recent[at] += fades[at];
      }
      before = item;
    }
  }
  tally_positions(sequences, tallies);
  const std::vector<Reorders> reorders = count_reorders(visits, item_count);
  for (std::uint32_t item = 0; item < item_count; ++item) {
    tallies[item].user_events = reorders[item].events;
    tallies[item].reorders = reorders[item].repeats;
  }
  return {site, std::move(tallies)};
}

}  // namespace footpath::blend
