#include "statistics.hpp"

#include <algorithm>
#include <footpath/portable_math.hpp>
#include <map>
#include <string_view>

#include "encoder/fit.hpp"

namespace footpath::blend {
namespace {

std::uint8_t log_byte(double value, double scale) {
  return to_byte(static_cast<float>(scale * fp::portable_log(1 + value)));
}

// As it would look in a sample of this share of the events, but never as less than one view.
decltype(ItemStatistics::features) features_from(const ItemTally& tally, double return_rate,
                                                 double share) {
  constexpr double kPriorViews = 5;
  const double scale = std::max(share, 1 / std::max(tally.views, 1.0));
  const std::uint8_t reorder_rate = to_byte(
      static_cast<float>(12 * (scale * tally.reorders + 2) / (scale * tally.user_events + 10)));
  decltype(ItemStatistics::features) unviewed{};
  unviewed[kReorderRate] = reorder_rate;
  if (tally.views == 0) return unviewed;
  const double views = scale * tally.views;
  const auto rate = [&](double count, double prior) {
    return log_byte(16 * (scale * count + kPriorViews * prior) / (views + kPriorViews), 1.5);
  };
  return {log_byte(views, 0.5),
          log_byte(2 * scale * tally.recent[0], 0.5),
          log_byte(4 * scale * tally.recent[1], 0.5),
          log_byte(8 * scale * tally.recent[2], 0.5),
          log_byte(200 * tally.first_age, 0.7),
          log_byte(500 * tally.last_age, 0.6),
          rate(tally.returns, return_rate),
          rate(tally.entries, 0.2),
          rate(tally.exits, 0.2),
          to_byte(static_cast<float>(4 + 8 * scale * tally.position / (views + 2))),
          to_byte(static_cast<float>(tally.log_length / tally.views)),
          reorder_rate};
}

}  // namespace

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

void OwnedStatistics::describe(const Tallies& tallies, std::uint64_t sampled_events) {
  const SiteTally& all = tallies.site;
  const auto steps = static_cast<float>(all.events - all.sessions + 1);
  site = {.newest_time = all.newest_time,
          .newest_stamp = all.newest_stamp,
          .events = all.events,
          .stay_rate = static_cast<float>(all.stays) / steps,
          .return_rate = static_cast<float>(all.repeats - all.stays) / steps};
  const double share = sampled_events >= all.events
                           ? 1
                           : static_cast<double>(sampled_events) / static_cast<double>(all.events);
  for (std::size_t item = 0; item < items.size(); ++item) {
    items[item].features =
        features_from(tallies.items[item], site.stay_rate + site.return_rate, share);
  }
}

OwnedStatistics StatisticsCounter::count(fp::Sessions visits, fp::Sessions sequences,
                                         bool learns_encoder, const fp::Job& job) const {
  const Tallies tallies = Tallies::of(visits, sequences, static_cast<std::uint32_t>(items_.size()));
  OwnedStatistics counted{.items = items_};
  counted.describe(tallies, kMostTrialEvents);
  std::vector<std::uint32_t> rows(items_.size());
  std::uint32_t embedding_count = 1;
  for (std::size_t item = 0; item < items_.size(); ++item) {
    // Items seen once can be most of a site, and their embeddings would say little.
    counted.items[item].embedding = rows[item] =
        tallies.items[item].views > 1 ? embedding_count++ : 0;
  }
  counted.embeddings = fp::fit_embeddings(sequences, rows, embedding_count);
  if (learns_encoder) counted.encoder = fit_encoder(sequences, rows, counted.embeddings, job);
  return counted;
}

}  // namespace footpath::blend
