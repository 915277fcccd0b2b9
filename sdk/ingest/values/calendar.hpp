// Dates and times written out in figures and words.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace footpath::ingest {

inline constexpr std::int64_t day_milliseconds = 86'400'000;

struct CalendarTime {
  int year = 0;
  int month = 0;
  int day = 0;
  std::int64_t clock = 0;   // milliseconds since midnight
  std::int64_t offset = 0;  // milliseconds ahead of UTC
  bool order_open = false;  // as in 01/02/2024: day and month may be the other way round
  bool year_open = false;   // as in 24-03-15: day and year may be the other way round
  bool dashed = false;

  // Nothing if there is no such day.
  [[nodiscard]] std::optional<std::int64_t> instant() const;
};

constexpr int full_year(int two_digits) { return two_digits + (two_digits < 69 ? 2000 : 1900); }

// 1 to 12 for an English name or its abbreviation, else 0.
int month_number(std::string_view name);

std::optional<CalendarTime> parse_calendar_time(std::string_view text);

}  // namespace footpath::ingest
