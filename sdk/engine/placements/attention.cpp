#include "engine/placements/attention.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <footpath/random.hpp>

#include "platform/clock.hpp"
#include "store/arrays.hpp"
#include "store/placement_totals.hpp"
#include "store/timeline.hpp"

namespace footpath::engine {
namespace {

constexpr std::int64_t fading_step = 3'600'000;  // an hour
constexpr double appeal_half_life = 7 * 86'400'000.0;
constexpr float negligible_exposure = 0.001F;
// So many expected clicks weigh as much as the belief that an item is ordinary.
constexpr double prior_clicks = 12;
constexpr double least_appeal = 0.05;
constexpr double most_appeal = 4;

constexpr float fatigue_half_life_in_hours = 48;
constexpr std::int64_t hours_of_fatigue = 7 * 24LL;
// At the first position. To pass over an item once says little.
constexpr float loss_at_first_sight = 0.3F;
constexpr float loss_at_later_sight = 0.6F;
constexpr std::size_t sights_per_person = 300;
constexpr std::size_t most_cached_bytes = 16 << 20;
constexpr std::size_t cached_bytes_per_person = 100;

constexpr double explored_share = 0.025;  // of all positions
constexpr float exposure_to_judge = 20;
constexpr std::size_t items_in_draw = 16;
constexpr std::size_t items_examined_for_draw = 1024;

constexpr std::int64_t impressions_per_checkpoint = 1024;
constexpr std::int64_t records_per_impression = 8;

std::uint16_t hour_of(std::int64_t time) { return static_cast<std::uint16_t>(time / fading_step); }

// About the chance that a position, from 1, is looked at, if the first is. It is not learned: in a
// list that never changes, a dull item could not be told from a dull position.
float exposure_at(std::size_t position) {
  const auto curve = [](std::size_t at) { return std::pow(static_cast<float>(at), -0.8F); };
  static const auto usual = [&] {
    std::array<float, 64> first{};
    for (std::size_t at = 0; at < first.size(); ++at) first.at(at) = curve(at + 1);
    return first;
  }();
  return position <= usual.size() ? usual.at(position - 1) : curve(position);
}

}  // namespace

Attention::Placement& Attention::placement_named(std::string_view name) {
  const auto found = placements_.find(name);
  return found != placements_.end() ? found->second : placements_[std::string(name)];
}

void Attention::load(store::Connection& db) {
  static_assert(sizeof(Record) == 16, "it is stored as it is, so a change needs a migration");
  placements_.clear();
  const store::AttentionCheckpoint checkpoint = store::read_attention(db);
  saved_request_ = last_request_ = checkpoint.request;
  last_response_ = checkpoint.response;
  faded_at_ = checkpoint.faded_at;
  unsaved_ = 0;
  for (const auto& [name, bytes] : checkpoint.records) {
    Placement& placement = placement_named(name);
    for (const Record& record : store::as_array<Record>(bytes)) {
      placement.records[record.item] = record;
      placement.exposure += record.exposure;
      placement.clicks += record.clicks;
    }
  }
}

std::int64_t Attention::save_if_due(store::Connection& db) {
  const std::scoped_lock lock(mutex_);
  if (unsaved_ < impressions_per_checkpoint) return 0;
  std::int64_t records = 0;
  for (const auto& [name, placement] : placements_) records += std::ssize(placement.records);
  if (unsaved_ * records_per_impression < records) return 0;
  const std::int64_t stored = store::attention_request(db);
  // Another process may have stored one, or erased someone, meanwhile.
  if (std::exchange(saved_request_, stored) == stored && read_at_ &&
      store::read_revisions(db).epoch == read_at_->epoch) {
    store::AttentionCheckpoint checkpoint{
        .request = last_request_, .response = last_response_, .faded_at = faded_at_};
    for (const auto& [name, placement] : placements_) {
      std::vector<Record> all;
      all.reserve(placement.records.size());
      for (const auto& [item, record] : placement.records) all.push_back(record);
      const store::Blob bytes = store::as_blob(all);
      checkpoint.records.emplace_back(name, std::vector(bytes.begin(), bytes.end()));
    }
    store::put_attention(db, checkpoint);
    saved_request_ = last_request_;
  }
  return std::exchange(unsaved_, 0);
}

void Attention::fade_to(std::int64_t time) {
  time -= time % fading_step;
  if (time <= faded_at_) return;
  const auto kept =
      static_cast<float>(std::exp2(static_cast<double>(faded_at_ - time) / appeal_half_life));
  faded_at_ = time;
  for (auto& [name, placement] : placements_) {
    placement.exposure *= kept;
    placement.clicks *= kept;
    for (auto one = placement.records.begin(); one != placement.records.end();) {
      one.value().exposure *= kept;
      one.value().clicks *= kept;
      one = one->second.exposure < negligible_exposure ? placement.records.erase(one)
                                                       : std::next(one);
    }
  }
}

void Attention::add_sights(std::vector<Sight>& sights, const store::Impression& impression) {
  const std::size_t count = std::min(impression.items.size(), sights_per_person / 3);
  const std::size_t excess = std::max(sights.size() + count, sights_per_person) - sights_per_person;
  cached_bytes_ += (count - excess) * sizeof(Sight);
  sights.erase(sights.begin(), sights.begin() + static_cast<std::ptrdiff_t>(excess));
  for (std::size_t at = 0; at < count; ++at) {
    sights.push_back(
        {impression.items[at],
         static_cast<std::uint16_t>(std::min<std::size_t>(impression.skipped + at + 1, UINT16_MAX)),
         hour_of(store::time_of_request(impression.request))});
  }
}

void Attention::add(Placement& placement, const store::Impression& impression) {
  fade_to(store::time_of_request(impression.request));
  last_request_ = impression.request;
  ++unsaved_;
  for (std::size_t position = impression.skipped; const ItemId item : impression.items) {
    const float exposure = exposure_at(++position);
    Record& record = placement.records.try_emplace(item, Record{item}).first.value();
    record.exposure += exposure;
    record.lifetime_exposure += exposure;
    placement.exposure += exposure;
  }
  if (const auto person = placement.people.find(impression.owner);
      person != placement.people.end()) {
    add_sights(person.value(), impression);
  }
}

void Attention::add(Placement& placement, std::uint64_t owner,
                    const store::Response& response) const {
  // As much as is left of its impression's exposure.
  const auto age = static_cast<double>(
      std::max<std::int64_t>(faded_at_ - store::time_of_request(response.request), 0));
  const auto weight = static_cast<float>(std::exp2(-age / appeal_half_life));
  placement.records.try_emplace(response.item, Record{response.item}).first.value().clicks +=
      weight;
  placement.clicks += weight;
  if (const auto person = placement.people.find(owner); person != placement.people.end()) {
    std::erase_if(person.value(), [&](const Sight& sight) { return sight.item == response.item; });
  }
}

void Attention::add_new_impressions(store::Connection& db) {
  store::for_each_impression(db, last_request_,
                             [&](std::string_view name, const store::Impression& impression) {
                               add(placement_named(name), impression);
                             });
}

void Attention::follow_impressions(store::Connection& db) {
  const std::scoped_lock lock(mutex_);
  add_new_impressions(db);
}

void Attention::catch_up(store::Connection& db, const store::Revisions& now) {
  const std::scoped_lock lock(mutex_);
  const bool is_new = !read_at_ || read_at_->epoch != now.epoch;
  if (is_new || read_at_->rewrites != now.rewrites || cached_bytes_ > most_cached_bytes) {
    for (auto& [name, placement] : placements_) placement.people.clear();
    cached_bytes_ = 0;
  }
  if (is_new) {
    read_at_.reset();
    load(db);
  }
  read_at_ = now;
  // The clock may have been set back.
  if (last_request_ >= store::request_horizon()) last_request_ = store::latest_request(db);
  faded_at_ = std::min(faded_at_, clock_time());
  add_new_impressions(db);
  fade_to(clock_time());
  store::for_each_response(db, last_response_,
                           [&](std::int64_t number, std::string_view name, std::uint64_t owner,
                               const store::Response& response) {
                             add(placement_named(name), owner, response);
                             last_response_ = number;
                           });
}

Fatigue Attention::fatigue_from(std::span<const Sight> sights) {
  Fatigue fatigue;
  fatigue.reserve(std::min<std::size_t>(sights.size(), 64));
  const std::uint16_t now = hour_of(clock_time());
  std::uint16_t hour = now;
  float freshness = 1;
  for (const Sight& sight : sights) {
    if (std::exchange(hour, sight.hour) != sight.hour) {
      const auto age = static_cast<std::int16_t>(now - hour);
      freshness = age > hours_of_fatigue
                      ? 0
                      : std::exp2(-std::max<float>(age, 0) / fatigue_half_life_in_hours);
    }
    if (freshness == 0) continue;
    auto [factor, is_first] = fatigue.try_emplace(sight.item, 1.0F);
    const float loss = is_first ? loss_at_first_sight : loss_at_later_sight;
    factor.value() *= 1 - (loss * exposure_at(sight.position) * freshness);
  }
  return fatigue;
}

std::optional<Fatigue> Attention::fatigue(const std::string& placement, std::uint64_t owner) const {
  const std::scoped_lock lock(mutex_);
  const auto where = placements_.find(placement);
  if (where == placements_.end() || !where->second.last_old_item) return std::nullopt;
  if (owner == 0) return Fatigue();
  const auto person = where->second.people.find(owner);
  return person == where->second.people.end() ? std::nullopt
                                              : std::optional(fatigue_from(person->second));
}

Fatigue Attention::read_fatigue(store::Connection& db, const std::string& placement,
                                std::uint64_t owner) {
  const std::scoped_lock lock(mutex_);
  Placement& where = placement_named(placement);
  if (!where.last_old_item) where.last_old_item = store::last_item_before(db, placement);
  if (owner == 0) return {};
  if (const auto person = where.people.find(owner); person != where.people.end())
    return fatigue_from(person->second);
  constexpr std::int64_t usual_page = 10;
  auto impressions = store::find_impressions(
      db, {.owner = owner,
           .first = store::first_request_at(clock_time() - (hours_of_fatigue * fading_step)),
           .last = store::never,
           .most = sights_per_person / usual_page,
           .placement = placement});
  std::ranges::reverse(impressions);
  std::vector<Sight> sights;
  for (const store::Impression& impression : impressions) {
    add_sights(sights, impression);
    for (const store::Response& response : store::read_responses(db, impression.request)) {
      std::erase_if(sights, [&](const Sight& sight) { return sight.item == response.item; });
    }
  }
  cached_bytes_ += cached_bytes_per_person;
  return fatigue_from(where.people[owner] = std::move(sights));
}

float Attention::appeal(const std::string& placement, ItemId item) const {
  const std::scoped_lock lock(mutex_);
  const auto where = placements_.find(placement);
  if (where == placements_.end() || where->second.exposure <= 0) return 1;
  const auto found = where->second.records.find(item);
  if (found == where->second.records.end()) return 1;
  const double expected = found->second.exposure * where->second.clicks / where->second.exposure;
  return static_cast<float>(
      std::clamp((found->second.clicks + prior_clicks) / (expected + prior_clicks), least_appeal,
                 most_appeal));
}

std::optional<Draw> Attention::draw(const std::string& placement, const Catalogue& catalogue,
                                    std::size_t page_size,
                                    const std::function<bool(ItemId)>& fits) {
  const std::scoped_lock lock(mutex_);
  // With the request, so that forked processes draw differently.
  fp::Random random(static_cast<std::uint64_t>(last_request_), ++draws_);
  const double chance = std::min(1.0, explored_share * static_cast<double>(page_size));
  if (random.uniform() >= chance) return std::nullopt;

  Placement& where = placement_named(placement);
  for (; where.examined_ids < catalogue.pages().size(); ++where.examined_ids) {
    const auto item = static_cast<ItemId>(where.examined_ids);
    if (item > where.last_old_item.value_or(item) ||
        (catalogue.lists(item) && !catalogue[item].has_events)) {
      where.untried.push_back(item);
    }
  }
  const auto is_settled = [&](ItemId item) {
    const auto found = where.records.find(item);
    return (found != where.records.end() && found->second.lifetime_exposure >= exposure_to_judge) ||
           (catalogue.lists(item) && !catalogue[item].eligible && !catalogue[item].declared);
  };
  std::vector<ItemId> pool;
  auto next = where.untried.end();
  for (std::size_t examined = 0; next != where.untried.begin() && pool.size() < items_in_draw &&
                                 examined < items_examined_for_draw;
       ++examined) {
    if (is_settled(*--next)) {
      next = where.untried.erase(next);
    } else if (fits(*next)) {
      pool.push_back(*next);
    }
  }
  if (pool.empty()) return std::nullopt;
  return Draw{pool[random.below(pool.size())], chance / static_cast<double>(pool.size())};
}

}  // namespace footpath::engine
