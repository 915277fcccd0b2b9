#include "ingest/detection/detect.hpp"

#include <fmt/core.h>

#include <limits>
#include <nlohmann/json.hpp>

#include "error/error.hpp"
#include "ingest/events/findings.hpp"
#include "ingest/formats/formats.hpp"
#include "ingest/formats/table_search.hpp"
#include "ingest/refusals.hpp"
#include "ingest/report.hpp"
#include "ingest/values/numbers.hpp"
#include "text/ascii.hpp"
#include "urls/secrets.hpp"

namespace footpath::ingest {
namespace {

constexpr std::size_t every_line = std::numeric_limits<std::size_t>::max();

// Visits the rows with the fields needed among the first `limit` lines of data, until `visit`
// returns false. Returns how many lines of data there were.
std::size_t sample_rows(const Source& source, const Format& format, std::size_t limit,
                        const std::function<bool(const Row& row, bool ended)>& visit) {
  const auto parser = format.make_parser();
  const bool all_ended = source.start().ends_with('\n');
  Row row;
  std::size_t lines = 0;
  for (std::string_view rest = source.start().substr(format.body);
       !rest.empty() && lines < limit;) {
    const std::string_view line = take_record(rest, format.dialect);
    Parsed parsed = trimmed(line).empty() ? Parsed::not_data : Parsed::malformed;
    if (parsed != Parsed::not_data && line.size() <= format.dialect.max_record_bytes) {
      parsed = parser->parse(line, row);
    }
    if (parsed != Parsed::not_data) ++lines;
    if (parsed != Parsed::row || !format.vocabulary->suffices(row)) continue;
    if (!visit(row, all_ended || !rest.empty())) break;
  }
  return lines;
}

std::size_t readable_rows(const Source& source, const Format& format, std::size_t limit) {
  std::size_t count = 0;
  sample_rows(source, format, limit, [&](const Row& row, bool /*ended*/) {
    if (!row.has(Field::status) || parse_status(trimmed(row[Field::status]))) ++count;
    return true;
  });
  return count;
}

void require_chosen_columns(const Source& source, const Format& format) {
  auto absent = format.vocabulary->chosen();
  if (absent.empty()) return;
  sample_rows(source, format, every_line, [&](const Row& row, bool /*ended*/) {
    std::erase_if(absent, [&](const auto& choice) { return row.has(choice.first); });
    return !absent.empty();
  });
  if (!absent.empty()) throw absent_column(source, format, absent.begin()->second);
}

// That of the first line that can be read, or null if that is JSON.
const char* first_line_format(const Source& source, const Format& format) {
  const char* name = nullptr;
  sample_rows(source, format, every_line, [&](const Row& row, bool /*ended*/) {
    name = row.line_format;
    return false;
  });
  return name;
}

// The earliest of those that read most of the first lines.
std::optional<Format> best_format(const Source& source, const std::vector<Format>& formats) {
  for (const std::size_t limit : {std::size_t{100}, every_line}) {
    const Format* best = nullptr;
    std::size_t most = 0;
    for (const Format& format : formats) {
      const std::size_t count = readable_rows(source, format, limit);
      if (count > most) best = &format;
      most = std::max(most, count);
    }
    if (best != nullptr) return *best;
  }
  return std::nullopt;
}

std::optional<Format> given_log_format(const Source& source, const ImportJob& job) {
  const std::string& layout = job.stored.text("log_format");
  if (!is_format_string(layout)) return std::nullopt;
  const auto make_parser = [layout, cookie = job.stored.text("visitor_cookie")] {
    return format_string_parser(layout, cookie);
  };
  std::vector<Format> formats;
  add_wrapped_lines(formats, {source.start(), std::make_shared<const Vocabulary>(Content::log)},
                    "log_format", make_parser);
  return best_format(source, formats);
}

// 1,234 and 1.234 are settled by the file's other numbers.
void observe_numbers(const Source& source, const Format& format, Habits& habits) {
  struct Column {
    Field field;
    bool has_numbers = false;
    bool has_words = false;
  };
  std::array<Column, 3> columns{{{Field::weight}, {Field::rating}, {Field::quantity}}};
  sample_rows(source, format, every_line, [&](const Row& row, bool /*ended*/) {
    for (Column& column : columns) {
      const std::string_view text = trimmed(row[column.field]);
      if (is_missing(text)) continue;
      if (habits.decimal_mark == DecimalMark::unknown) habits.decimal_mark = decimal_mark_of(text);
      if (!column.has_numbers)
        (parse_amount(text, DecimalMark::point) ? column.has_numbers : column.has_words) = true;
    }
    return habits.decimal_mark == DecimalMark::unknown ||
           std::ranges::any_of(columns, [&](const Column& column) {
             return row.has(column.field) && !column.has_numbers;
           });
  });
  const auto& [weights, ratings, quantities] = columns;
  habits.reads_ratings = ratings.has_numbers || !ratings.has_words;
  habits.reads_quantities = quantities.has_numbers || !quantities.has_words;
}

// Ids are kept exactly, but some spellings show that they were not meant so.
std::string doubt_about_id(std::string_view id) {
  if (is_placeholder(id)) {
    return fmt::format("{} is kept as an id; if it means none, leave such cells empty", id);
  }
  if (!trimmed(id).empty() && (id.starts_with(' ') || id.ends_with(' '))) {
    return fmt::format("ids such as {} are kept with their spaces, and match no id without them",
                       excerpt(urls::SecretFilter().line_without(id)));
  }
  constexpr std::size_t longest_number = 40;
  if (id.size() > longest_number) return "";
  std::string_view rest = id;
  if (!all_digits(take_until(rest, '.'))) return "";
  if (rest == "0") {
    return fmt::format("ids such as {} are kept with their .0, and match no id without it", id);
  }
  if (id.find('.') != 1 || !all_digits(take_until(rest, 'E')) || !rest.starts_with('+') ||
      !all_digits(rest.substr(1))) {
    return "";
  }
  return fmt::format("ids such as {} look rounded by a spreadsheet; format the column as text", id);
}

bool names_urls(const ColumnChoices& columns) {
  constexpr std::array<std::string_view, 7> endings{"url",      "uri",      "page", "path",
                                                    "pathname", "location", "href"};
  const auto column = columns.find("item");
  std::string name;
  if (column != columns.end()) append_plain_name(name, column->second);
  return std::ranges::any_of(endings, [&](auto ending) { return name.ends_with(ending); });
}

}  // namespace

const char* syntax_problem(const Format& format, std::string_view record) {
  const bool is_json = format.name.starts_with("JSON") && format.dialect.delimiter.empty();
  return is_json && trimmed(record).starts_with('{')
             ? "it is not valid JSON, or is nested more than 64 deep"
             : format.why_malformed;
}

std::string doubt_about_ids(const Source& source, const Format& format) {
  constexpr std::size_t lines = 1000;
  std::string doubt;
  if (format.vocabulary->content() == Content::log) return doubt;
  sample_rows(source, format, lines, [&](const Row& row, bool /*ended*/) {
    for (const Field field : {Field::user, Field::anonymous, Field::session, Field::item}) {
      if (doubt.empty() && !format.vocabulary->layout().is_placeholder(row[field]))
        doubt = doubt_about_id(row[field]);
    }
    return doubt.empty();
  });
  return doubt;
}

std::optional<Format> detect_format(const Source& source, const ImportJob& job,
                                    std::span<const Content> contents,
                                    const ColumnChoices& columns) {
  const bool may_be_log = std::ranges::count(contents, Content::log) > 0;
  if (auto given = may_be_log ? given_log_format(source, job) : std::nullopt) return given;

  std::vector<Format> formats;
  for (const Content content : contents) {
    add_candidates(formats, {.text = source.start(),
                             .vocabulary = std::make_shared<const Vocabulary>(content, columns,
                                                                              source.start()),
                             .delimiter = delimiter_named(job.options.text("separator"))});
  }
  std::optional<Format> format = best_format(source, formats);
  if (!format) {
    const auto has_no_data = [&](const Format& candidate) {
      return sample_rows(source, candidate, 1, [](const Row&, bool) { return true; }) == 0;
    };
    if (source.start_is_all() && std::ranges::any_of(formats, has_no_data)) return std::nullopt;
    // Under a header that names the fields, the trouble with the rows is told as they are read.
    const auto first =
        std::ranges::find_if(formats, [](const Format& one) { return !one.name.empty(); });
    if (first != formats.end() && first->body > 0) return *first;
  }
  // A stored log_format may be meant for other files, but not one that is given with this file.
  if ((!format || format->vocabulary->content() == Content::log) && may_be_log &&
      job.options.value("settings").contains("log_format") &&
      is_format_string(job.stored.text("log_format"))) {
    const std::string_view start = trimmed(source.start());
    throw Error(
        Code::bad_input,
        fmt::format("{}: no line matches log_format; it begins {}", source.name(),
                    excerpt(urls::SecretFilter().line_without(start.substr(0, start.find('\n'))))));
  }
  if (!format) throw unreadable(source, contents, columns);
  if (format->name.empty()) {
    const char* name = first_line_format(source, *format);
    format->name = name != nullptr ? name : "JSON log";
    if (name != nullptr) return format;  // its fields have no names to choose by
  }
  require_chosen_columns(source, *format);
  return format;
}

Habits observe_habits(const Source& source, const Format& format, const Settings& options) {
  Habits habits{TimeReader(options)};
  std::optional<std::size_t> min_width;
  std::optional<std::size_t> min_time_size;
  std::vector<std::string> times;
  std::string buffer;

  sample_rows(source, format, every_line, [&](const Row& row, bool ended) {
    const std::string_view time = row.time_text(buffer);
    if (ended) min_width = std::min(min_width.value_or(row.width), row.width);
    if (format.vocabulary->layout().is_none(time) || (!times.empty() && times.back() == time))
      return true;
    if (ended) min_time_size = std::min(min_time_size.value_or(time.size()), time.size());
    times.emplace_back(time);
    // Dates in figures may take many rows to show a day past the 12th.
    const bool year_first = time.size() >= 4 && all_digits(time.substr(0, 4));
    const bool has_month_name = time.size() > 3 && is_letter(time[3]);
    return times.size() < 200 || !(year_first || has_month_name);
  });
  habits.times.calibrate(times, !source.start_is_all(), source.name());
  if (format.vocabulary->content() == Content::events) {
    if (times.empty() && !options.map("columns").contains("time")) {
      require_no_other_times(source, format, options.map("columns"));
    }
    habits.layout = format.vocabulary->layout();
    habits.items_are_urls = names_urls(options.map("columns"));
    observe_numbers(source, format, habits);
  }
  habits.timed = !times.empty();
  if (format.vocabulary->content() == Content::log) {
    sample_rows(source, format, LogHabits::sample_lines,
                [&](const Row& row, bool /*ended*/) { return habits.log.note(row); });
  }
  habits.min_width = min_width.value_or(0);
  habits.min_time_size = min_time_size.value_or(0);
  for (const std::string& text : times) {
    if (const auto time = habits.times.read(text)) {
      habits.first_time = *time;
      return habits;
    }
  }
  if (habits.timed) habits.unread_time = times[0];
  return habits;
}

DateHabits observe_date_habits(const Source& source, const Format& format,
                               const Settings& options) {
  std::vector<std::string> times;
  bool has_flags = false;
  bool has_times = false;
  sample_rows(source, format, every_line, [&](const Row& row, bool /*ended*/) {
    for (const Field field : {Field::published, Field::expires}) {
      const std::string_view text = trimmed(row[field]);
      if (format.vocabulary->layout().is_none(text) || text == "0") continue;
      const bool is_flag = parse_flag(text).has_value();
      if (field == Field::published) (is_flag ? has_flags : has_times) = true;
      if (!is_flag) times.emplace_back(text);
    }
    return true;
  });
  DateHabits habits{TimeReader(options), has_flags && !has_times};
  habits.times.calibrate(times, !source.start_is_all(), source.name());
  habits.times.expect_dates();
  return habits;
}

}  // namespace footpath::ingest
