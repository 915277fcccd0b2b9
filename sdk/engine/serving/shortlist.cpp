#include "engine/serving/shortlist.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "error/limits.hpp"

namespace footpath::engine {
namespace {

// Boosts multiply, but no further than one alone could go.
double bounded_boost(double boost) { return std::min(boost, max_weight); }

}  // namespace

double scaled_score(double score, double factor) {
  constexpr double most = std::numeric_limits<float>::max();
  return std::clamp(score >= 0 ? score * factor : score / factor, -most, most);
}

Shortlist::Shortlist(const Query& query, const QueryItems& items, std::span<const Pin> pins,
                     std::span<const ItemId> earlier, Likeness disliked, Appeal appeal)
    : items_(items),
      disliked_(std::move(disliked)),
      appeal_(std::move(appeal)),
      before_(earlier.size()),
      skipped_(earlier.empty() ? query.offset : 0),
      wanted_(std::min<std::size_t>(skipped_ + page_size(query), items.size())) {
  for (const auto& [name, factor] : query.boosts) {
    if (const auto* category = items.catalogue().find_category(name)) {
      boosts_[category] = factor;
      highest_boost_ = bounded_boost(highest_boost_ * std::max(factor, 1.0));
    }
  }
  if (query.max_per_category > 0) {
    caps_.push_back({Field(items.catalogue(), "category"), query.max_per_category});
  }
  for (const auto& [name, most] : query.max_per) {
    caps_.push_back({Field::required(items.catalogue(), name, "max_per"), most});
  }
  entries_.reserve(wanted_);
  for (const ItemId mark : earlier) {
    const std::uint32_t item = items.number(mark);
    if (item != FP_NONE && earlier_.insert(item).second) count_in(item);
  }
  // A pin counts from the first page on, or a later one would break its cap.
  for (const Pin pin : pins) {
    if (earlier_.contains(pin.item)) continue;
    pins_.push_back(pin);
    count_in(pin.item);
  }
}

double Shortlist::boost_of(std::uint32_t item) const {
  double boost = 1;
  for (const Catalogue::Category* category : items_[item].categories) {
    if (const auto found = boosts_.find(category); found != boosts_.end()) boost *= found->second;
  }
  return bounded_boost(boost);
}

void Shortlist::adjust(std::vector<Entry>& entries, double dislike_factor) const {
  if (boosts_.empty() && disliked_.empty() && !appeal_) return;
  for (Entry& entry : entries) {
    if (!boosts_.empty()) entry.boost = boost_of(entry.hit.item);
    const auto alike = disliked_.find(entry.hit.item);
    const double lowering = alike == disliked_.end() ? 1 : std::pow(dislike_factor, alike->second);
    entry.score = scaled_score(scaled_score(entry.score, entry.boost),
                               appeal_ ? lowering * appeal_(entry.hit.item) : lowering);
  }
  std::ranges::stable_sort(entries, std::greater(), &Entry::score);
}

std::vector<fp_hit> Shortlist::fill_from(const Ranking& ranking, Source source,
                                         double dislike_factor) {
  if (full()) return {};
  constexpr std::size_t growth = 8;
  const std::size_t size_before = entries_.size();
  const auto taken_before = taken_;
  const bool reorders = !caps_.empty() || !boosts_.empty() || !disliked_.empty();
  // Earlier items stay allowed, since a model's order may depend on what is.
  const std::size_t needed = earlier_.size() + wanted_ - size_before;
  const std::size_t depth = appeal_ ? 3 : 1;
  for (std::size_t asked = needed * (reorders ? growth : depth);; asked *= growth) {
    std::vector<fp_hit> hits =
        ranking(std::min<std::size_t>(asked, items_.served().numbering().size()));
    const bool is_all = hits.size() < asked;
    std::vector<Entry> entries(hits.size());
    std::ranges::transform(hits, entries.begin(),
                           [&](const fp_hit& hit) { return Entry{hit, source, hit.score}; });
    adjust(entries, dislike_factor);
    for (const Entry& entry : entries) {
      // A hit further down could be boosted past this one.
      if (full() || (!is_all && entry.score < scaled_score(hits.back().score, highest_boost_)))
        break;
      offer(entry);
    }
    if (full() || is_all) return hits;
    entries_.resize(size_before);
    taken_ = taken_before;
  }
}

void Shortlist::fill_from(std::vector<Entry> entries) {
  adjust(entries, dislike_against_interest);
  for (std::size_t at = 0; at < entries.size() && !full(); ++at) offer(entries[at]);
}

void Shortlist::fill_in_order(const std::function<void(const Offer&)>& walk, Source source) {
  if (full()) return;
  std::vector<std::uint32_t> alike;
  walk([&](std::uint32_t item) {
    constexpr double lost_appeal = 0.5;
    if (disliked_.contains(item) || (appeal_ && appeal_(item) < lost_appeal)) {
      alike.push_back(item);
    } else {
      offer(entry_for(item, source));
    }
    return !full();
  });
  for (std::size_t at = 0; at < alike.size() && !full(); ++at) offer(entry_for(alike[at], source));
}

void Shortlist::offer(Entry entry) {
  entry.score = filler_score_.value_or(entry.score);
  if (earlier_.contains(entry.hit.item)) {
    last_score_ = entry.score;
    return;
  }
  if (!caps_.empty()) {
    const std::span<const CappedValue> values = capped_values(entry.hit.item);
    const auto is_at_cap = [&](const CappedValue& one) { return taken_[one] >= one.first->most; };
    if (std::ranges::any_of(values, is_at_cap)) return;
    for (const CappedValue& value : values) ++taken_[value];
  }
  entries_.push_back(entry);
  last_score_ = entry.score;
}

// A list that repeats a value has it once.
std::span<const Shortlist::CappedValue> Shortlist::capped_values(std::uint32_t item) {
  capped_.clear();
  for (const Cap& cap : caps_) {
    cap.field.read(items_[item], values_);
    for (const ScalarView& value : values_) capped_.emplace_back(&cap, value);
  }
  std::ranges::sort(capped_);
  capped_.erase(std::unique(capped_.begin(), capped_.end()), capped_.end());
  return capped_;
}

void Shortlist::count_in(std::uint32_t item) {
  for (const CappedValue& value : capped_values(item)) ++taken_[value];
}

bool Shortlist::can_explore() const {
  return full() && std::ranges::any_of(
                       page(), [](const Entry& entry) { return entry.source != Source::pinned; });
}

bool Shortlist::has_room_for(std::uint32_t item) {
  return !earlier_.contains(item) && !disliked_.contains(item) &&
         std::ranges::none_of(entries_,
                              [&](const Entry& entry) { return entry.hit.item == item; }) &&
         std::ranges::none_of(capped_values(item), [&](const CappedValue& one) {
           return taken_[one] >= one.first->most;
         });
}

std::uint32_t Shortlist::explore(std::uint32_t item) {
  std::vector<std::size_t> free;
  for (std::size_t at = skipped_; at < entries_.size(); ++at) {
    if (entries_[at].source != Source::pinned) free.push_back(at);
  }
  const std::size_t middle = free.size() / 2;
  Entry carried = entry_for(item, Source::explored);
  for (const std::size_t at : std::span(free).subspan(middle)) {
    // Each takes the score of its new place, so that scores still fall.
    carried.score = entries_[at].score;
    std::swap(carried, entries_[at]);
  }
  return static_cast<std::uint32_t>(free.at(middle) - skipped_);
}

// A pin takes the score of the entry that it moves down, so that scores still fall.
void Shortlist::place_pins() {
  std::size_t next_free = 0;
  for (const Pin pin : pins_) {
    const std::size_t own_place = std::max<std::size_t>(pin.position - 1, before_) - before_;
    const std::size_t at = std::min(std::max(own_place, next_free), entries_.size());
    if (at >= wanted_) break;
    const double score = at < entries_.size() ? entries_[at].score : last_score_;
    entries_.insert(entries_.begin() + static_cast<std::ptrdiff_t>(at),
                    entry_for(pin.item, Source::pinned, score));
    next_free = at + 1;
  }
  entries_.resize(std::min(entries_.size(), wanted_));
}

}  // namespace footpath::engine
