// Times as logs, programs and spreadsheets spell them.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "settings/settings.hpp"

namespace footpath::ingest {

class TimeReader {
 public:
  // For times that each stand alone. One that could mean two dates is not read.
  TimeReader() : style_(Style::alone) {}
  // Takes the import options time_format and log_start.
  explicit TimeReader(const Settings& options);

  // Settles from a file's first times what the options left open. Throws if they cannot tell.
  void calibrate(std::span<const std::string> times, bool more_follow, std::string_view file);

  // From now on a small number, such as a year or a count of days, is no second of 1970, unless
  // time_format says so.
  void expect_dates();

  // Milliseconds since 1970. A time without an offset is in UTC.
  [[nodiscard]] std::optional<std::int64_t> read(std::string_view text) const;

 private:
  enum class Style : std::uint8_t {
    usual,
    day_first,
    month_first,
    year_first,
    seconds,
    milliseconds,
    spreadsheet,  // days since 1899-12-30
    digits,       // 20240305 or 20240305103000
    alone,        // digits where they spell a date, else usual
  };

  [[nodiscard]] std::optional<std::int64_t> read_number(std::string_view text) const;
  [[nodiscard]] std::optional<std::int64_t> read_day_of_month(std::string_view text) const;
  void calibrate_numbers(std::span<const std::string> times, std::string_view file);
  void calibrate_order(std::span<const std::string> times, bool more_follow, std::string_view file);

  Style style_ = Style::usual;
  bool expects_dates_ = false;
  std::optional<std::chrono::year_month> start_month_;
  std::int64_t start_offset_ = 0;
  int first_day_ = 0;
};

}  // namespace footpath::ingest
