#include "ingest/values/calendar.hpp"

#include <array>
#include <chrono>
#include <string>

#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

constexpr std::array<std::string_view, 12> month_names{
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};
constexpr std::array<std::string_view, 7> weekday_names{
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};

bool abbreviates(std::string_view word, std::string_view name) {
  return word.size() >= 3 && same_letters(word, name.substr(0, word.size()));
}

int digits_value(std::string_view digits) {
  int value = 0;
  for (const char c : digits) value = value * 10 + (c - '0');
  return value;
}

std::optional<std::int64_t> clock_value(int hour, int minute, int second) {
  const bool day_end = hour == 24 && minute == 0 && second == 0;
  if ((hour > 23 && !day_end) || minute > 59 || second > 60) return std::nullopt;
  return ((hour * 60 + minute) * 60 + second) * std::int64_t{1000};
}

// 05/Mar/2024:10:00:00 +0000 is on every line of most logs, so it gets a path without searching.
// The scanner takes 7 times as long over it, which would add a quarter to an import.
FOOTPATH_PER_LINE std::optional<CalendarTime> parse_log_time(std::string_view text) {
  bool valid = text[2] == '/' && text[6] == '/' && text[14] == ':' && text[17] == ':' &&
               (text[21] == '+' || text[21] == '-');
  const auto pair = [&](std::size_t at) {
    valid &= is_digit(text[at]) && is_digit(text[at + 1]);
    return (text[at] - '0') * 10 + (text[at + 1] - '0');
  };
  CalendarTime time{pair(7) * 100 + pair(9), month_number(text.substr(3, 3)), pair(0)};
  const auto clock = clock_value(pair(12), pair(15), pair(18));
  const auto offset = clock_value(pair(22), pair(24), 0);
  if (!valid || !clock || !offset) return std::nullopt;
  time.clock = *clock;
  time.offset = text[21] == '-' ? -*offset : *offset;
  return time;
}

// A date library needs to be told the format, and cannot say that day and month might be swapped.
class CalendarScanner {
 public:
  explicit CalendarScanner(std::string_view text) : rest_(text) {}

  std::optional<CalendarTime> scan() {
    // In ISO 8601, a sign in front makes a year before Christ.
    if (rest_.starts_with('-') || !scan_date()) return std::nullopt;
    skip("日");
    is_iso_ = rest_.starts_with('T') || rest_.starts_with('t');
    skip_any(" ,:_Tt");
    skip("at ");
    if (!has_clock_ && !rest_.empty() && is_digit(rest_[0]) && !scan_clock()) return std::nullopt;
    if (!rest_.empty() && !scan_zone()) return std::nullopt;
    return rest_.empty() ? std::optional(time_) : std::nullopt;
  }

 private:
  bool scan_date() {
    std::array<std::string_view, 3> numbers;
    std::size_t count = 0;
    bool dotted = false;
    while (count + (time_.month != 0 ? 1 : 0) < numbers.size()) {
      dotted = rest_.starts_with('.');
      time_.dashed = rest_.starts_with('-');
      if (!skip("年") && !skip("月")) skip_any(" ,-/.");
      if (!rest_.empty() && is_letter(rest_[0])) {
        if (!scan_word()) return false;
        continue;
      }
      const std::string_view before = rest_;
      const std::string_view number = take(is_digit);
      if (count == 0 && (number.size() == 8 || number.size() == 14)) {
        rest_ = before.substr(8);
        return set_date(number.substr(0, 4), number.substr(4, 2), number.substr(6, 2));
      }
      if (count == 0 && number.size() == 7)
        return set_day_of_year(number.substr(0, 4), number.substr(4));
      if (count == 0 && number.size() == 4 && skip_week_mark()) return scan_week(number);
      if (count == 1 && number.size() == 3 && numbers[0].size() == 4 && time_.dashed)
        return set_day_of_year(numbers[0], number);
      if (number.empty() || number.size() > 4) return false;
      // Tue Mar 5 10:30:00 UTC 2024 has its year last.
      if (number.size() <= 2 && rest_.starts_with(':') && count == 1 && time_.month != 0 &&
          !has_clock_) {
        rest_ = before;
        if (!scan_clock() || !scan_zone()) return false;
        continue;
      }
      numbers[count++] = number;
    }
    const auto [first, second, third] = numbers;
    if (time_.month != 0) {
      return first.size() == 4 ? set_date(first, "", second) : set_date(second, "", first);
    }
    if (first.size() == 4) return set_date(first, second, third);
    time_.order_open = !dotted;
    time_.year_open = first.size() == 2 && third.size() == 2;
    return set_date(third, second, first);
  }

  bool scan_word() {
    const std::string_view word = take(is_letter);
    if (const int month = month_number(word); month != 0 && time_.month == 0) {
      time_.month = month;
      return true;
    }
    return word == "st" || word == "nd" || word == "rd" || word == "th" ||
           std::ranges::any_of(weekday_names, [&](auto name) { return abbreviates(word, name); });
  }

  bool set_date(std::string_view year, std::string_view month, std::string_view day) {
    time_.year = digits_value(year);
    if (year.size() == 2) time_.year = full_year(time_.year);
    if (!month.empty()) time_.month = digits_value(month);
    time_.day = digits_value(day);
    return (year.size() == 2 || year.size() == 4) && month.size() <= 2 && day.size() <= 2;
  }

  bool skip_week_mark() {
    const std::size_t at = rest_.starts_with('-') ? 1 : 0;
    if (rest_.size() <= at || rest_[at] != 'W') return false;
    rest_.remove_prefix(at + 1);
    return true;
  }

  // 2024-W10-2 or 2024W102. A week belongs to the year that has its Thursday.
  bool scan_week(std::string_view year_digits) {
    using namespace std::chrono;
    std::string digits(take(is_digit));
    if (digits.size() == 2 && skip("-")) digits += take(is_digit);
    if (digits.size() != 3 || digits[2] < '1' || digits[2] > '7') return false;
    const year its_year(digits_value(year_digits));
    const sys_days thursday =
        sys_days(its_year / January / Thursday[1]) + weeks(digits_value(digits) / 10 - 1);
    set_day(thursday + days(digits[2] - '4'));
    return year_month_day(thursday).year() == its_year;
  }

  // 2024-065 or 2024065.
  bool set_day_of_year(std::string_view year_digits, std::string_view day_digits) {
    using namespace std::chrono;
    const year its_year(digits_value(year_digits));
    set_day(sys_days(its_year / January / 1) + days(digits_value(day_digits) - 1));
    return year(time_.year) == its_year && !rest_.starts_with(',');  // else it is a number
  }

  void set_day(std::chrono::year_month_day date) {
    time_.year = static_cast<int>(date.year());
    time_.month = static_cast<int>(static_cast<unsigned>(date.month()));
    time_.day = static_cast<int>(static_cast<unsigned>(date.day()));
  }

  // What follows a decimal mark, as a part of `unit` milliseconds.
  std::int64_t scan_fraction(std::int64_t unit) {
    const std::string_view digits = take(is_digit).substr(0, 9);
    std::int64_t scale = 1;
    for (std::size_t i = 0; i < digits.size(); ++i) scale *= 10;
    return digits_value(digits) * unit / scale;
  }

  bool scan_clock() {
    has_clock_ = true;
    std::array<int, 3> parts{};
    const std::string_view first = take(is_digit);
    std::size_t count = 0;
    if (first.size() == 4 || first.size() == 6) {
      for (; count * 2 < first.size(); ++count)
        parts[count] = digits_value(first.substr(count * 2, 2));
    } else {
      if (first.size() > 2) return false;
      parts[count++] = digits_value(first);
      // 10.50 is ten to eleven, but in ISO 8601 half past ten. 10.50.00 is a clock anywhere.
      const bool dotted =
          rest_.starts_with('.') && (!is_iso_ || (rest_.size() > 3 && rest_[3] == '.'));
      while (count < parts.size() && skip(dotted ? "." : ":")) {
        const std::string_view part = take(is_digit);
        if (part.size() != 2) return false;
        parts[count++] = digits_value(part);
      }
    }
    constexpr std::array<std::int64_t, 3> units{3'600'000, 60'000, 1000};
    const bool has_fraction = (is_iso_ || count == parts.size()) && (skip(".") || skip(","));
    const std::int64_t milliseconds = has_fraction ? scan_fraction(units[count - 1]) : 0;
    if (!skip("\u202F") && !skip("\u00A0")) skip_any(" ");
    const bool afternoon = skip("pm") || skip("p.m.");
    if (afternoon || skip("am") || skip("a.m.")) {
      if (parts[0] > 12) return false;
      parts[0] = parts[0] % 12 + (afternoon ? 12 : 0);
    } else if (count == 1 && (!is_iso_ || first.size() != 2)) {
      return false;
    }
    const auto clock = clock_value(parts[0], parts[1], parts[2]);
    time_.clock = clock.value_or(0) + milliseconds;
    return clock.has_value() && (parts[0] < 24 || milliseconds == 0);
  }

  // A zone's name alone is not read: CST and IST each stand for several.
  bool scan_zone() {
    skip_any(" ");
    if (skip("z[")) {
      rest_ = {};
    } else if (!skip("z") && !skip("utc")) {
      skip("gmt");
    }
    if (rest_.empty()) return true;
    const bool behind = skip("-") || skip("\u2212");
    if (!behind && !skip("+")) return true;
    std::string_view hours = take(is_digit);
    if (hours.size() > 2 && rest_.starts_with(':')) return false;
    const std::string_view minutes =
        skip(":") ? take(is_digit) : hours.substr(std::min<std::size_t>(2, hours.size()));
    hours = hours.substr(0, 2);
    if (hours.empty() || (!minutes.empty() && minutes.size() != 2)) return false;
    const auto offset = clock_value(digits_value(hours), digits_value(minutes), 0);
    time_.offset = (behind ? -1 : 1) * offset.value_or(0);
    skip_any(" ");
    take(is_letter);
    if (rest_.starts_with('(') || rest_.starts_with('[')) rest_ = {};
    return offset.has_value();
  }

  std::string_view take(bool (*wanted)(char)) {
    std::size_t size = 0;
    while (size < rest_.size() && wanted(rest_[size])) ++size;
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  bool skip(std::string_view word) {
    const bool found = same_letters(rest_.substr(0, word.size()), word);
    if (found) rest_.remove_prefix(word.size());
    return found;
  }

  void skip_any(std::string_view characters) {
    while (!rest_.empty() && std::ranges::count(characters, rest_[0]) > 0) rest_.remove_prefix(1);
  }

  std::string_view rest_;
  CalendarTime time_;
  bool has_clock_ = false;
  bool is_iso_ = false;  // a T follows the date
};

}  // namespace

int month_number(std::string_view name) {
  if (name.size() < 3) return 0;
  const std::array<char, 3> start{lower(name[0]), lower(name[1]), lower(name[2])};
  for (std::size_t i = 0; i < month_names.size(); ++i) {
    const std::string_view full = month_names[i];
    if (start[2] == full[2] && start[1] == full[1] && start[0] == full[0]) {
      return name.size() == 3 || abbreviates(name, full) ? static_cast<int>(i) + 1 : 0;
    }
  }
  return 0;
}

std::optional<std::int64_t> CalendarTime::instant() const {
  const std::chrono::year_month_day date{std::chrono::year(year),
                                         std::chrono::month(static_cast<unsigned>(month)),
                                         std::chrono::day(static_cast<unsigned>(day))};
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count() * day_milliseconds + clock - offset;
}

std::optional<CalendarTime> parse_calendar_time(std::string_view text) {
  if (text.size() == 26 && text[11] == ':' && text[20] == ' ') {
    if (const auto time = parse_log_time(text)) return time;
  }
  return CalendarScanner(text).scan();
}

}  // namespace footpath::ingest
