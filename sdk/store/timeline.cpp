#include "store/timeline.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "error/limits.hpp"

namespace footpath::store {

Timeline::Timeline(std::vector<TimelineEvent> events, std::vector<std::string> sessions,
                   std::vector<std::string> texts)
    : events_(std::move(events)), sessions_(std::move(sessions)), texts_(std::move(texts)) {
  std::uint32_t place = 0;
  for (const auto& session : sessions_) session_places_[session] = ++place;
}

std::uint32_t Timeline::session_place(const std::string& session) {
  if (session.empty()) return 0;
  const auto [entry, added] = session_places_.try_emplace(session, sessions_.size() + 1);
  if (added) sessions_.push_back(session);
  return entry->second;
}

void Timeline::add(const Block& block) {
  const std::uint32_t session = session_place(block.session);
  for (Event event : block.events) {
    if (event.text != 0) event.text += texts_.size();
    events_.push_back({event, block.source_order, session, block.from_log ? 1U : 0U});
  }
  texts_.insert(texts_.end(), block.texts.begin(), block.texts.end());
}

void Timeline::add(const Timeline& later) {
  events_.reserve(events_.size() + later.events_.size());
  for (const TimelineEvent& event : later.events_) copy_event(later, event);
}

void Timeline::copy_event(const Timeline& from, TimelineEvent event) {
  if (event.session != 0) event.session = session_place(from.sessions_[event.session - 1]);
  if (event.text != 0) {
    texts_.push_back(from.texts_[event.text - 1]);
    event.text = texts_.size();
  }
  events_.push_back(event);
}

void Timeline::sort() {
  const auto order = [](const TimelineEvent& event) {
    return std::pair(event.time, event.source_order);
  };
  if (!std::ranges::is_sorted(events_, {}, order)) std::ranges::stable_sort(events_, {}, order);
}

std::int64_t Timeline::first_after(std::int64_t horizon) const {
  const auto ahead = std::ranges::upper_bound(events_, horizon, {}, &Event::time);
  return ahead == events_.end() ? never : ahead->time;
}

void Timeline::set_aside_after(std::int64_t horizon) {
  const auto ahead = std::ranges::upper_bound(events_, horizon, {}, &Event::time);
  for (Event& event : std::span(ahead, events_.end())) {
    event.time += first_untimed_stamp - max_time - 1;
  }
  std::ranges::rotate(events_, ahead);
}

void Timeline::keep_latest(std::size_t count) {
  if (events_.size() <= count) return;
  Timeline kept;
  kept.events_.reserve(count);
  for (const TimelineEvent& event : std::span(events_).last(count)) kept.copy_event(*this, event);
  *this = std::move(kept);
}

void Timeline::clear() {
  events_.clear();
  sessions_.clear();
  texts_.clear();
  session_places_.clear();
}

}  // namespace footpath::store
