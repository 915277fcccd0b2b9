// Works out a source's format from its beginning.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "ingest/bytes/source.hpp"
#include "ingest/events/log_habits.hpp"
#include "ingest/formats/formats.hpp"
#include "ingest/ingest.hpp"
#include "ingest/values/numbers.hpp"
#include "ingest/values/times.hpp"

namespace footpath::ingest {

// Nothing if the source has no data: it is empty, or only a header. Throws, with the likely cause,
// if it has data that no format for these contents reads.
std::optional<Format> detect_format(const Source& source, const ImportJob& job,
                                    std::span<const Content> contents,
                                    const ColumnChoices& columns);

// Why a record that the format's parser refused is malformed.
const char* syntax_problem(const Format& format, std::string_view record);

// A warning if the first ids look padded, like mangled numbers or like NULL, else "".
std::string doubt_about_ids(const Source& source, const Format& format);

// What the first rows of a log or an event file show about all of them.
struct Habits {
  TimeReader times;
  Layout layout;
  bool timed = false;
  bool items_are_urls = false;  // by the name of their column
  std::int64_t first_time = 0;
  std::string unread_time;  // the first, if none of them can be read
  DecimalMark decimal_mark = DecimalMark::unknown;
  // False for a column of that name that holds only words, such as PG-13.
  bool reads_ratings = true;
  bool reads_quantities = true;
  // An unended last line that is less than this was cut short.
  std::size_t min_width = 0;
  std::size_t min_time_size = 0;
  LogHabits log;
};

Habits observe_habits(const Source& source, const Format& format, const Settings& options);

// The same for the dates in a list of items.
struct DateHabits {
  TimeReader times;
  bool published_is_flag = false;  // it says whether, not when, as in many shops' exports
};

DateHabits observe_date_habits(const Source& source, const Format& format, const Settings& options);

}  // namespace footpath::ingest
