// One owner's events from all their blocks, in order of time.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "store/records.hpp"

namespace footpath::store {

// Events belong to a user or, if they have none, to their session.
struct Owner {
  std::string name;
  bool anonymous = false;

  auto operator<=>(const Owner&) const = default;
};

// Later than any time.
inline constexpr std::int64_t never = INT64_MAX;

// Whether the difference of two such stamps is a real duration: true of times, and of the stamps
// that Timeline::set_aside_after gives.
constexpr bool has_spacing(std::int64_t stamp) {
  return has_time(stamp) || stamp < first_untimed_stamp;
}

struct TimelineEvent : Event {
  std::int64_t source_order = 0;
  std::uint32_t session = 0;  // its place, from 1, in the timeline's sessions; 0 if not given
  std::uint32_t from_log = 0;
};

class Timeline {
 public:
  Timeline() = default;
  Timeline(std::vector<TimelineEvent> events, std::vector<std::string> sessions,
           std::vector<std::string> texts);

  // Add blocks in the order in which they were stored, then sort.
  void add(const Block& block);
  void add(const Timeline& later);
  void sort();
  // Turns the times past `horizon` into stamps before all others, as far apart as they were. So
  // those events keep their sessions, and are never the newest. The timeline must be sorted.
  void set_aside_after(std::int64_t horizon);
  void keep_latest(std::size_t count);
  void clear();

  // The earliest time past `horizon` in a sorted timeline, or `never`.
  [[nodiscard]] std::int64_t first_after(std::int64_t horizon) const;
  [[nodiscard]] const std::vector<TimelineEvent>& events() const { return events_; }
  [[nodiscard]] const std::vector<std::string>& sessions() const { return sessions_; }
  [[nodiscard]] const std::vector<std::string>& texts() const { return texts_; }

 private:
  std::uint32_t session_place(const std::string& session);
  void copy_event(const Timeline& from, TimelineEvent event);

  std::vector<TimelineEvent> events_;
  std::vector<std::string> sessions_;
  std::vector<std::string> texts_;
  std::map<std::string, std::uint32_t> session_places_;
};

}  // namespace footpath::store
