#include "statistics.hpp"

#include <algorithm>
#include <footpath/portable_math.hpp>
#include <map>
#include <string_view>
#include <utility>

#include "encoder/fit.hpp"

namespace footpath::blend {
namespace {

// Recent views fade by a factor of e over these shares of all the events.
constexpr std::array<double, 3> kHorizons{0.3, 0.06, 0.01};

struct Tally {
  double views = 0;
  std::array<double, kHorizons.size()> recent{};
  double returns = 0;
  double entries = 0;
  double exits = 0;
  double position = 0;  // summed over its views, each from -1/2 to 1/2
  double log_length = 0;
  double first_age = 0;  // as a share of all the events
  double last_age = 0;
  std::uint32_t last_session = FP_NONE;
};

std::uint8_t log_byte(double value, double scale) {
  return to_byte(static_cast<float>(scale * fp::portable_log(1 + value)));
}

decltype(ItemStatistics::features) features_from(const Tally& tally, double return_rate) {
  if (tally.views == 0) return {};
  constexpr double kPriorViews = 5;
  const auto rate = [&](double count, double prior) {
    return log_byte(16 * (count + kPriorViews * prior) / (tally.views + kPriorViews), 1.5);
  };
  return {log_byte(tally.views, 0.5),
          log_byte(2 * tally.recent[0], 0.5),
          log_byte(4 * tally.recent[1], 0.5),
          log_byte(8 * tally.recent[2], 0.5),
          log_byte(200 * tally.first_age, 0.7),
          log_byte(500 * tally.last_age, 0.6),
          rate(tally.returns, return_rate),
          rate(tally.entries, 0.2),
          rate(tally.exits, 0.2),
          to_byte(static_cast<float>(4 + 8 * tally.position / (tally.views + 2))),
          to_byte(static_cast<float>(tally.log_length / tally.views))};
}

void tally_positions(fp::Sessions sequences, std::span<Tally> tallies) {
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

Statistics Statistics::read(fp::ModelReader& reader, bool may_have_encoder) {
  const auto site = reader.value<SiteStatistics>();
  fp::require(site.stay_rate >= 0 && site.return_rate >= 0 &&
              site.stay_rate + site.return_rate <= 2);
  const auto items = reader.array<ItemStatistics>();
  const auto embeddings = reader.array<fp::Embedding>();
  fp::require(!embeddings.empty() && std::ranges::all_of(items, [&](const ItemStatistics& item) {
    return item.embedding < embeddings.size();
  }));
  const auto encoder = may_have_encoder ? reader.array<float>() : std::span<const float>();
  fp::require((encoder.empty() || encoder.size() == kEncoderSize) &&
              std::ranges::all_of(encoder, [](float weight) { return std::abs(weight) < 1e3F; }));
  return {site, items, embeddings, encoder};
}

void Statistics::write(fp::ModelWriter& writer) const {
  writer.value(site);
  writer.array(items);
  writer.array(embeddings);
  writer.array(encoder);
}

StatisticsCounter::StatisticsCounter(const fp::View& view) : items_(view.item_count()) {
  std::map<std::string_view, std::vector<std::uint32_t>> items_by_category;
  for (std::uint32_t item = 0; item < view.item_count(); ++item) {
    for (const char* name : fp::categories(view.item(item)))
      items_by_category[name].push_back(item);
  }
  std::uint64_t number = 0;
  for (const auto& [name, items] : items_by_category) {
    for (const std::uint32_t item : items) items_[item].categories |= std::uint64_t{1} << number;
    number = (number + 1) % 64;
  }
}

Statistics StatisticsCounter::count(fp::Sessions visits, fp::Sessions sequences,
                                    bool learns_encoder, const fp::Job& job) {
  SiteStatistics site{INT64_MIN, INT64_MIN, visits.event_count(), 0, 0};
  std::vector<Tally> tallies(items_.size());
  std::uint64_t stays = 0;
  std::uint64_t repeats = 0;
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
      Tally& tally = tallies[item];
      if (tally.views == 0) tally.first_age = age;
      tally.last_age = age;
      tally.views += 1;
      if (tally.last_session == session.index()) {
        tally.returns += 1;
        ++repeats;
        if (item == before) ++stays;
      } else {
        for (std::size_t at = 0; at < fades.size(); ++at) tally.recent[at] += fades[at];
      }
      tally.last_session = session.index();
      before = item;
    }
  }
  const auto steps = static_cast<float>(site.events - visits.size() + 1);
  site.stay_rate = static_cast<float>(stays) / steps;
  site.return_rate = static_cast<float>(repeats - stays) / steps;
  tally_positions(sequences, tallies);
  std::vector<std::uint32_t> rows(items_.size());
  std::uint32_t embedding_count = 1;
  const std::vector<Reorders> reorders = count_reorders(visits, items_.size());
  for (std::size_t item = 0; item < items_.size(); ++item) {
    // Items seen once can be most of a site, and their embeddings would say little.
    items_[item].embedding = rows[item] = tallies[item].views > 1 ? embedding_count++ : 0;
    items_[item].features = features_from(tallies[item], site.stay_rate + site.return_rate);
    items_[item].features[kReorderRate] = to_byte(
        static_cast<float>(12 * (reorders[item].repeats + 2) / (reorders[item].events + 10)));
  }
  embeddings_ = fp::fit_embeddings(sequences, rows, embedding_count);
  encoder_ = learns_encoder ? fit_encoder(sequences, rows, embeddings_, job) : std::vector<float>();
  return {site, items_, embeddings_, encoder_};
}

}  // namespace footpath::blend
