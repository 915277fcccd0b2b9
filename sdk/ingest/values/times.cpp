#include "ingest/values/times.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "error/error.hpp"
#include "error/limits.hpp"
#include "ingest/values/calendar.hpp"
#include "ingest/values/numbers.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

bool is_day_of_month(std::string_view text) {
  return text.size() == 11 && text[2] == ':' && text[5] == ':' && text[8] == ':' &&
         all_digits(text.substr(0, 2));
}

int leading_day(std::string_view text) { return (text[0] - '0') * 10 + (text[1] - '0'); }

std::optional<std::int64_t> digits_instant(std::string_view text) {
  const auto time = parse_calendar_time(text);
  // The year 9999 is how many databases spell "never".
  const bool plausible =
      all_digits(text) && time && ((time->year >= 1990 && time->year < 2100) || time->year == 9999);
  return plausible ? time->instant() : std::nullopt;
}

// A spreadsheet shortens 1709634660000 to 1.70963E+12, which has lost its hours.
bool is_rounded(std::string_view number) {
  const std::size_t exponent = number.find_first_of("eE");
  return exponent != npos && std::ranges::count_if(number.substr(0, exponent), is_digit) < 8;
}

}  // namespace

TimeReader::TimeReader(const Settings& options) {
  for (const auto& [name, style] : {std::pair{"day_first", Style::day_first},
                                    {"month_first", Style::month_first},
                                    {"year_first", Style::year_first},
                                    {"seconds", Style::seconds},
                                    {"milliseconds", Style::milliseconds},
                                    {"spreadsheet", Style::spreadsheet}}) {
    if (options.text("time_format") == name) style_ = style;
  }
  const std::string& start = options.text("log_start");
  if (start.empty()) return;
  const auto time = parse_calendar_time(start.size() == 7 ? start + "-01" : start);
  if (!time || time->order_open || !time->instant()) {
    throw Error(
        Code::invalid_argument,
        fmt::format("log_start: \"{}\" is not a time like 1995-08-01T00:00:00-04:00", start));
  }
  start_month_ = std::chrono::year(time->year) / time->month;
  start_offset_ = time->offset;
}

void TimeReader::calibrate(std::span<const std::string> times, bool more_follow,
                           std::string_view file) {
  if (times.empty()) return;
  if (is_day_of_month(times[0])) {
    if (!start_month_) {
      throw Error(Code::bad_input,
                  fmt::format("{}: times such as {} have no month or year; give them with "
                              "log_start, as in --log-start 1995-08-01T00:00:00-04:00",
                              file, times[0]));
    }
    first_day_ = leading_day(times[0]);
  }
  const auto is_date = [](const std::string& text) {
    const auto time = all_digits(text) ? std::nullopt : parse_calendar_time(text);
    return time && time->instant();
  };
  const auto dates = std::ranges::count_if(times, is_date);
  if (dates > 0 && dates >= std::ranges::count_if(times, all_digits)) expect_dates();
  if (style_ == Style::usual) calibrate_numbers(times, file);
  if (style_ == Style::usual) calibrate_order(times, more_follow, file);
}

void TimeReader::expect_dates() {
  expects_dates_ =
      style_ != Style::seconds && style_ != Style::milliseconds && style_ != Style::spreadsheet;
}

void TimeReader::calibrate_numbers(std::span<const std::string> times, std::string_view file) {
  const std::string* example = nullptr;
  bool all_dates = true;
  bool all_serials = true;
  for (const std::string& text : times) {
    const auto number = parse_number(text);
    if (!number) continue;
    example = example != nullptr ? example : &text;
    all_dates = all_dates && digits_instant(text).has_value();
    all_serials = all_serials && *number > 32'874 && *number < 55'000;  // 1990 to 2050
    if (!all_dates && !all_serials) return;
  }
  if (example == nullptr) return;
  if (all_serials) {
    throw Error(Code::bad_input,
                fmt::format("{}: the time {} could be a spreadsheet's day number or seconds; set "
                            "time_format (--time-format) to spreadsheet or seconds",
                            file, *example));
  }
  style_ = Style::digits;
}

void TimeReader::calibrate_order(std::span<const std::string> times, bool more_follow,
                                 std::string_view file) {
  const std::string* doubtful = nullptr;
  bool day_first = false;
  bool month_first = false;
  for (const std::string& text : times) {
    const auto time = parse_calendar_time(text);
    if (time && time->year_open && time->dashed) {
      throw Error(
          Code::bad_input,
          fmt::format("{}: dates such as {} could have the year first or last; set time_format "
                      "(--time-format) to year_first, day_first or month_first",
                      file, text));
    }
    if (!time || !time->order_open || (time->day > 12 && time->month > 12)) continue;
    day_first = day_first || time->day > 12;
    month_first = month_first || time->month > 12;
    // 01/01/2024 reads the same either way, but the dates that follow it will not.
    if (doubtful == nullptr && (more_follow || time->day != time->month)) doubtful = &text;
  }
  if (day_first != month_first) {
    style_ = day_first ? Style::day_first : Style::month_first;
  } else if (doubtful != nullptr) {
    throw Error(Code::bad_input,
                fmt::format("{}: dates such as {} could have the day or the month first; set "
                            "time_format (--time-format) to day_first or month_first",
                            file, *doubtful));
  }
}

std::optional<std::int64_t> TimeReader::read(std::string_view text) const {
  std::optional<std::int64_t> instant;
  if (is_day_of_month(text)) {
    instant = read_day_of_month(text);
  } else if (auto time = all_digits(text) ? std::nullopt : parse_calendar_time(text)) {
    if (time->year_open && time->dashed && style_ == Style::alone) return std::nullopt;
    if (time->year_open && style_ == Style::year_first) {
      time->day = std::exchange(time->year, full_year(time->day)) % 100;
      time->order_open = false;
    }
    if (time->order_open && style_ == Style::month_first) std::swap(time->day, time->month);
    const bool settled = !time->order_open || time->day == time->month ||
                         style_ == Style::day_first || style_ == Style::month_first;
    if (settled) instant = time->instant();
  } else {
    instant = read_number(text);
  }
  return instant && *instant >= min_time && *instant <= max_time ? instant : std::nullopt;
}

std::optional<std::int64_t> TimeReader::read_number(std::string_view text) const {
  if (style_ == Style::digits) return digits_instant(text);
  if (style_ == Style::alone || expects_dates_) {
    if (const auto instant = digits_instant(text)) return instant;
  }
  const auto number = parse_number(text);
  if (!number || (!all_digits(text) && is_rounded(text))) return std::nullopt;
  // 2024 or 202403 is then a date that lacks its day, and no second of 1970.
  if (expects_dates_ && *number != 0 && std::abs(*number) < 1e8) return std::nullopt;
  double milliseconds = *number;
  const double size = std::abs(*number);
  if (style_ == Style::spreadsheet) {
    constexpr double epoch_day = 25'569;
    milliseconds = std::round((*number - epoch_day) * 86'400) * 1000;
  } else if (style_ == Style::seconds || (style_ != Style::milliseconds && size < 1e11)) {
    milliseconds *= 1000;
  } else if (style_ != Style::milliseconds && size >= 1e14) {
    milliseconds /= size < 1e17 ? 1e3 : 1e6;
  }
  if (std::abs(milliseconds) > 1e15) return std::nullopt;
  // Finer parts are cut off. The nudge makes up for a decimal fraction that is held a little low.
  return static_cast<std::int64_t>(std::floor(milliseconds + 5e-4));
}

std::optional<std::int64_t> TimeReader::read_day_of_month(std::string_view text) const {
  if (!start_month_) return std::nullopt;
  // Lines are a little out of order at most, so a much earlier day is in the next month.
  const auto month =
      *start_month_ + std::chrono::months(leading_day(text) < first_day_ - 1 ? 1 : 0);
  const auto time = parse_calendar_time(fmt::format("{:04}-{}-{}", static_cast<int>(month.year()),
                                                    static_cast<unsigned>(month.month()), text));
  const auto local = time ? time->instant() : std::nullopt;
  return local ? std::optional(*local - start_offset_) : std::nullopt;
}

}  // namespace footpath::ingest
