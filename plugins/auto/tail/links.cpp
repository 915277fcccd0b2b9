#include "links.hpp"

#include <algorithm>
#include <cmath>

#include "rough_math.hpp"

namespace footpath::blend {
namespace {

constexpr std::size_t kMostRows = 8192;
constexpr std::size_t kLinksPerRow = 48;
constexpr std::size_t kReach = 8;  // views this far apart are co-visits
constexpr std::size_t kQueryItems = 6;
constexpr float kCovisitDecay = 0.65F;  // for each later item of the query
constexpr float kImaginedViews = 1;     // so that one person's step is no certainty
constexpr float kMostCount = 1e15F;
constexpr double kSecondsPerDay = 86'400;

// What a count is multiplied by over this many seconds.
fp::Signals fading_over(double seconds) {
  fp::Signals factors;
  for (std::size_t rate = 0; rate < kLinkRates; ++rate) {
    factors[rate] = factors[kLinkRates + rate] =
        rough_exp2(static_cast<float>(-seconds / kLinkHalfLives[rate]));
  }
  return factors;
}

// Counts that have faded to nothing become 0, as tiny floats are slow.
void fade(fp::Signals& counts, const fp::Signals& factors) {
  for (std::size_t at = 0; at < counts.size(); ++at) {
    const float faded = counts[at] * factors[at];
    counts[at] = faded > 1e-9F ? faded : 0;
  }
}

// A new link counts at every rate, so it displaces one that is old and was never strong.
float link_strength(const fp::Signals& counts) {
  return counts[2] + counts[5] + 4 * (counts[1] + counts[4]);
}

bool are_sound(const fp::Signals& counts) {
  return std::ranges::all_of(counts, [](float count) { return count >= 0 && count < kMostCount; });
}

}  // namespace

Links::Links(fp::ModelReader& reader, std::uint32_t item_count) : all_(reader.value<Total>()) {
  fp::require(all_.covisits >= 0 && all_.covisits < kMostCount && std::abs(all_.origin) < 1e15);
  for (const std::uint32_t item : reader.indexes(item_count)) {
    fp::require(rows_.find(item) == nullptr);
    Row& row = rows_.insert({item, reader.value<double>(), reader.value<fp::Signals>()});
    const fp::Items items = reader.indexes(item_count);
    const auto counts = reader.array<fp::Signals>(items.size());
    fp::require(items.size() <= kLinksPerRow && std::abs(row.origin) < 1e15 &&
                are_sound(row.totals) && std::ranges::all_of(counts, are_sound));
    row.items.assign(items.begin(), items.end());
    row.counts.assign(counts.begin(), counts.end());
  }
}

void Links::write(fp::ModelWriter& writer) const {
  std::vector<std::uint32_t> items;
  items.reserve(rows_.size());
  for (const Row& row : rows_.entries()) items.push_back(row.item);
  writer.value(all_);
  writer.array(items);
  for (const Row& row : rows_.entries()) {
    writer.value(row.origin);
    writer.value(row.totals);
    writer.array(row.items);
    writer.array(row.counts);
  }
}

double Links::slow_fading(const Row& row) const {
  return rough_exp2(static_cast<float>((row.origin - all_.origin) / kLinkHalfLives.back()));
}

Links::Row& Links::row_for(std::uint32_t item, double present) {
  Row* row = rows_.find(item);
  if (row == nullptr) {
    if (rows_.size() >= kMostRows) {
      rows_.drop_weakest([&](const Row& one) {
        fp::Signals totals = one.totals;
        fade(totals, fading_over(std::max(present - one.origin, 0.0)));
        return link_strength(totals);
      });
    }
    return rows_.insert({item, present});
  }
  // The present goes back only if the clock gives up a wrong time.
  if (present - row->origin > 4 * kLinkHalfLives.front() || present < row->origin) {
    const fp::Signals factors = fading_over(std::max(present - row->origin, 0.0));
    fade(row->totals, factors);
    for (fp::Signals& counts : row->counts) fade(counts, factors);
    row->origin = present;
  }
  return *row;
}

void Links::add_link(Row& row, std::uint32_t item, const fp::Signals& amounts) {
  std::size_t place = std::ranges::find(row.items, item) - row.items.begin();
  if (place == kLinksPerRow) {
    place = std::ranges::min_element(row.counts, {}, link_strength) - row.counts.begin();
    row.items[place] = item;
    row.counts[place] = {};
  } else if (place == row.items.size()) {
    row.items.push_back(item);
    row.counts.emplace_back();
  }
  for (std::size_t at = 0; at < amounts.size(); ++at) {
    row.counts[place][at] += amounts[at];
    row.totals[at] += amounts[at];
  }
}

void Links::add(fp::Items earlier, std::uint32_t item, float weight, double time, double present) {
  const auto link = [&](std::uint32_t from, std::uint32_t to, float step, float covisit) {
    Row& row = row_for(from, present);
    fp::Signals amounts = fading_over(row.origin - time);
    for (std::size_t at = 0; at < amounts.size(); ++at)
      amounts[at] *= at < kLinkRates ? step : covisit;
    add_link(row, to, amounts);
    all_.covisits += covisit;
  };
  // In steps of a day, since the rough power is not exact for small ones.
  if (std::abs(present - all_.origin) > kSecondsPerDay) {
    const double elapsed = std::max(present - all_.origin, 0.0);
    all_ = {all_.covisits * rough_exp2(static_cast<float>(-elapsed / kLinkHalfLives.back())),
            present};
  }
  const fp::Items near = earlier.last(std::min(earlier.size(), kReach));
  for (auto other = near.rbegin(); other != near.rend(); ++other) {
    if (*other == item || std::find(near.rbegin(), other, *other) != other) continue;
    const auto distance = static_cast<float>(other - near.rbegin() + 1);
    const float covisit = weight / std::sqrt(distance);
    link(*other, item, other == near.rbegin() ? weight : 0, covisit);
    link(item, *other, 0, covisit);
  }
}

fp::Signals Links::collect(const fp::Query& query, double present, fp::Clues& clues) const {
  const fp::Items recent = query.recent(2 * kQueryItems);
  fp::Signals evidence{};
  float step_weight = 1;
  float covisit_weight = 1;
  std::size_t taken = 0;
  for (auto item = recent.rbegin(); item != recent.rend() && taken < kQueryItems; ++item) {
    if (std::find(recent.rbegin(), item, *item) != item) continue;
    if (const Row* row = rows_.find(*item)) {
      fp::Signals factors = fading_over(std::max(present - row->origin, 0.0));
      for (std::size_t at = 0; at < factors.size(); ++at) {
        const float weight = at < kLinkRates ? step_weight : covisit_weight;
        const float total = factors[at] * row->totals[at];
        evidence[at] += weight * total;
        factors[at] = factors[at] > 1e-12F ? factors[at] * weight / (total + kImaginedViews) : 0;
      }
      clues.add_each(row->items, *item, [&](std::size_t link) {
        fp::Signals shares;
        for (std::size_t at = 0; at < shares.size(); ++at)
          shares[at] = factors[at] * row->counts[link][at];
        return shares;
      });
    }
    ++taken;
    step_weight = 0;
    covisit_weight *= kCovisitDecay;
  }
  return evidence;
}

}  // namespace footpath::blend
