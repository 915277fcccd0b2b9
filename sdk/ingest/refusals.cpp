#include "ingest/refusals.hpp"

#include <fmt/ranges.h>

#include <array>

#include "ingest/columns_read.hpp"
#include "ingest/formats/table_search.hpp"
#include "ingest/values/calendar.hpp"
#include "text/ascii.hpp"
#include "urls/secrets.hpp"

namespace footpath::ingest {
namespace {

using SeenColumns = std::vector<SeenColumn>;

// A field that a content cannot do without.
struct Need {
  Content content;
  const char* key;
  std::array<Field, 3> met_by;
  const char* phrase;
  std::string_view hints;  // parts of the names that its column may have, the likeliest first
};

constexpr std::string_view user_hints = "user cust visitor member login account buyer client who";
constexpr std::string_view item_hints = "sku product item article isbn asin path url page code id";
constexpr auto needs = std::to_array<Need>({
    {Content::events,
     "user",
     {Field::user, Field::anonymous, Field::session},
     "a user or session column",
     user_hints},
    {Content::events,
     "item",
     {Field::item, Field::item, Field::item},
     "an item column",
     item_hints},
    {Content::items, "item", {Field::item, Field::item, Field::sku}, "an item column", item_hints},
    {Content::users, "user", {Field::user, Field::user, Field::user}, "a user column", user_hints},
    {Content::log,
     "address",
     {Field::address, Field::forwarded_for, Field::cookie},
     "the client's address",
     "addr client ip peer"},
    {Content::log, "time", {Field::time, Field::date, Field::date}, "a time", "time date when"},
    {Content::log,
     "url",
     {Field::url, Field::request, Field::request},
     "a url",
     "url uri path page"},
});

std::vector<std::string> field_keys() {
  std::vector<std::string> known;
  for (const Content content : {Content::log, Content::events, Content::items, Content::users}) {
    for (const FieldNames& names : names_for(content)) {
      if (!names.key.empty()) known.emplace_back(names.key);
    }
  }
  return known;
}

std::string_view flag_for(Content content) {
  if (content == Content::items) return "--item-columns";
  return content == Content::users ? "--user-columns" : "--columns";
}

std::string shown_line(std::string_view line) {
  return excerpt(urls::SecretFilter().line_without(line));
}

std::string names_of(const SeenColumns& columns) {
  constexpr std::size_t most_shown = 20;
  std::vector<std::string> names;
  for (const SeenColumn& column : std::span(columns).first(std::min(columns.size(), most_shown)))
    names.push_back(shown_line(column.name));
  return fmt::format("{}{}", fmt::join(names, ", "),
                     columns.size() > most_shown ? " and more" : "");
}

bool holds_times(const SeenColumn& column) {
  const std::string_view value = trimmed(column.example);
  const auto named = [&](std::string_view word) { return lowered(column.name).find(word) != npos; };
  const bool has_no_name = all_digits(column.name);
  const std::string_view whole = value.substr(0, value.find('.'));
  if (all_digits(whole) && whole.size() >= std::string_view("881250949").size()) {
    // From 1992 to 2033, in seconds or a finer unit. Other long numbers may be orders or barcodes.
    const bool is_epoch =
        whole.size() % 3 == 1 ? whole[0] == '1' : whole.size() % 3 == 0 && whole[0] >= '7';
    return named("time") || (has_no_name && is_epoch);
  }
  const bool may_be_time = named("time") || named("date") || value.find(':') != npos ||
                           (has_no_name && value.find_first_of("-/") != npos);
  return !all_digits(value) && may_be_time && parse_calendar_time(value).has_value();
}

// The two first rows that have as many cells as any two.
std::array<std::vector<std::string>, 2> first_rows(std::string_view start) {
  std::array<std::vector<std::string>, 2> best;
  std::ptrdiff_t most = 0;
  const auto records = first_records(start, {});
  CellSplitter splitter;
  for (const std::string_view delimiter : table_delimiters) {
    const auto cells_of = [&](std::string_view record) {
      if (!splitter.split(record, {delimiter, true})) return std::vector<std::string>();
      return std::vector<std::string>(splitter.cells().begin(), splitter.cells().end());
    };
    for (std::size_t at = 0; at < std::min<std::size_t>(records.size(), 5); ++at) {
      if (at > 0 && at + 1 == records.size()) break;
      std::array rows{cells_of(records[at]),
                      cells_of(records[std::min(at + 1, records.size() - 1)])};
      if (rows[0].size() != rows[1].size()) continue;
      const auto filled = std::ranges::count_if(rows[0], std::not_fn(is_blank_cell));
      if (filled > most) best = std::move(rows);
      most = std::max(most, filled);
      if (filled > 1) break;
    }
  }
  return best;
}

// The place among the hints of the first that the name holds, or npos.
std::size_t hint_rank(std::string_view name, std::string_view hints) {
  const std::string lower_name = lowered(name);
  for (std::size_t rank = 0; !hints.empty(); ++rank) {
    if (lower_name.find(take_until(hints, ' ')) != npos) return rank;
  }
  return npos;
}

bool has_field(const SeenColumns& columns, Field field) {
  return std::ranges::count(columns, field, &SeenColumn::field) > 0;
}

// A small number beside a user, an item and at most a time, in a file without a header.
void guess_rating(const SeenColumns& columns, ColumnChoices& choices) {
  if (columns.size() > 4) return;
  for (const SeenColumn& column : columns) {
    const auto number = plain_number(column.example);
    if (column.field == Field::none && all_digits(column.name) && number && *number <= 5)
      choices.try_emplace("rating", column.name);
  }
}

// Names the fields that are missing, and the likeliest columns for them. "" if none is.
std::string cure_for_missing(Content content, SeenColumns columns, ColumnChoices choices) {
  if (columns.empty()) return "";
  const bool is_numbered = all_digits(columns[0].name);
  std::string lead = is_numbered ? "It has no header" : "It has " + names_of(columns);
  for (const FieldNames& names : names_for(content)) {
    const auto choice = choices.find(std::string(names.key));
    if (choice == choices.end() || choice->second.empty() || has_field(columns, names.field))
      continue;
    if (!is_numbered) lead += ", but no " + excerpt(choice->second);
    choices.erase(choice);
  }
  const auto choose = [&](const char* key, Field field, const auto& rank_of) {
    const auto rank = [&](const SeenColumn& one) {
      return one.field == Field::none || one.field == Field::list ? rank_of(one) : npos;
    };
    SeenColumn& best = *std::ranges::min_element(columns, {}, rank);
    if (rank(best) == npos || has_field(columns, field)) return;
    best.field = field;
    choices[key] = best.name;
  };
  std::vector<Need> unmet;
  std::ranges::copy_if(needs, std::back_inserter(unmet), [&](const Need& need) {
    return need.content == content && std::ranges::none_of(need.met_by, [&](Field field) {
             return has_field(columns, field);
           });
  });
  if (unmet.empty()) return "";
  if (content == Content::events && !choices.contains("time") && !has_field(columns, Field::date))
    choose("time", Field::time, [](const SeenColumn& one) { return holds_times(one) ? 0 : npos; });
  for (const Need& need : unmet) {
    choose(need.key, need.met_by[0],
           [&](const SeenColumn& one) { return hint_rank(one.name, need.hints); });
  }
  std::vector<const char*> phrases;
  bool is_cured = true;
  for (const Need& need : unmet) {
    choose(need.key, need.met_by[0], [](const SeenColumn&) { return std::size_t{0}; });
    phrases.push_back(need.phrase);
    is_cured = is_cured && has_field(columns, need.met_by[0]);
  }
  if (is_numbered && content == Content::events) guess_rating(columns, choices);
  if (is_numbered && content == Content::items) {
    choose("title", Field::title,
           [](const SeenColumn& one) { return plain_number(one.example) ? npos : 0; });
  }
  const std::string lack = fmt::format("{}, and needs {}", lead, fmt::join(phrases, " and "));
  if (!is_cured) return lack + ", for which it has none to spare";
  return fmt::format("{}. {} the columns; if this guess is right, give {}", lack,
                     is_numbered ? "Number" : "Name", flag_with(content, choices));
}

// By the content that knows the most of the file's columns.
std::string cure_for_columns(const Source& source, std::span<const Content> contents,
                             const ColumnChoices& choices) {
  std::string cure;
  std::ptrdiff_t most = -1;
  for (const Content content : contents) {
    const SeenColumns columns =
        apparent_columns(source, Vocabulary(content, choices, source.start()));
    const auto known =
        std::ssize(columns) - std::ranges::count(columns, Field::none, &SeenColumn::field);
    // A time and a URL are usual among events too.
    if (known <= most || (most >= 0 && known < 3)) continue;
    most = known;
    const bool is_numbered = !columns.empty() && all_digits(columns[0].name);
    cure = is_numbered &&
                   (content == Content::log || (content == Content::events && columns.size() < 2))
               ? ""
               : cure_for_missing(content, columns, choices);
  }
  return cure;
}

bool is_catalogue(const Source& source, const ColumnChoices& choices) {
  const SeenColumns columns =
      apparent_columns(source, Vocabulary(Content::items, {}, source.start()));
  const auto may_be_of_events = [](const SeenColumn& column) {
    return hint_rank(column.name, user_hints) != npos || hint_rank(column.name, "session") != npos;
  };
  return choices.empty() && has_field(columns, Field::item) && has_field(columns, Field::title) &&
         std::ranges::none_of(columns, may_be_of_events);
}

std::string general_cure(Content content) {
  if (content == Content::items)
    return "It needs an item column; name one as in --item-columns item=sku";
  if (content == Content::users)
    return "It needs a user column; name one as in --user-columns user=login";
  return "An event file needs a header with an item column and a user or session column; name "
         "others as in --columns user=customer,item=sku. Without a header, number them: --columns "
         "user=1,item=2";
}

bool holds_list_of_objects(std::string_view json) {
  const std::size_t list = json.find('[');
  return list != npos && trimmed(json.substr(list + 1)).starts_with('{');
}

}  // namespace

bool is_field_key(std::string_view key) { return std::ranges::count(field_keys(), key) > 0; }

void check_columns(const ColumnChoices& columns) {
  const std::vector<std::string> known = field_keys();
  for (const auto& [key, column] : columns) {
    if (column.empty() || std::ranges::count(known, key) > 0) continue;
    throw Error(Code::invalid_argument,
                fmt::format("columns takes FIELD=COLUMN, and \"{}\" is not a field{}", key,
                            std::ranges::count(known, column) > 0
                                ? fmt::format("; did you mean {}={}?", column, key)
                                : suggest(key, known)));
  }
}

std::string flag_with(Content content, ColumnChoices choices) {
  std::vector<std::string> pairs;
  for (const FieldNames& names : names_for(content)) {
    if (const auto choice = choices.extract(std::string(names.key)))
      pairs.push_back(choice.key() + "=" + choice.mapped());
  }
  for (const auto& [key, column] : choices) pairs.push_back(fmt::format("{}={}", key, column));
  const std::string text = fmt::format("{}", fmt::join(pairs, ","));
  const char* quote = text.find_first_of(" \t()?*$&;|<>#![]{}") == npos ? "" : "'";
  return fmt::format("{} {}{}{}", flag_for(content), quote, text, quote);
}

SeenColumns apparent_columns(const Source& source, const Vocabulary& vocabulary) {
  if (trimmed(source.start()).starts_with('{')) {
    const auto names = std::make_shared<const Vocabulary>(vocabulary);
    return first_columns(source,
                         {.vocabulary = names, .make_parser = [&] { return json_parser(names); }});
  }
  const auto [first, second] = first_rows(source.start());
  // The commas of a log's lines part no cells.
  if (first.empty() || std::ranges::count(first[0], ' ') > 2) return {};
  const std::vector<Field> fields =
      vocabulary.bind(std::vector<std::string_view>(first.begin(), first.end()));
  const auto begins_with_digit = [](const std::string& cell) {
    return !cell.empty() && is_digit(cell[0]);
  };
  const auto is_hint = [](const std::string& cell) {
    return std::min(hint_rank(cell, user_hints), hint_rank(cell, item_hints)) != npos &&
           std::ranges::none_of(cell, is_digit);
  };
  const bool is_header =
      std::ranges::none_of(first, begins_with_digit) &&
      (std::ranges::any_of(second, begins_with_digit) || std::ranges::any_of(first, is_hint) ||
       std::ranges::any_of(fields, [](Field field) { return field < Field::list; }));
  SeenColumns columns;
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (!is_header) columns.push_back({std::to_string(i + 1), first[i]});
    if (is_header && !first[i].empty()) columns.push_back({first[i], second[i], fields[i]});
  }
  return columns;
}

Error unreadable(const Source& source, std::span<const Content> contents,
                 const ColumnChoices& choices) {
  const std::string_view start = trimmed(source.start());
  const std::string_view line = start.substr(0, start.find('\n'));
  const Vocabulary table(contents[0] == Content::log ? Content::events : contents[0], choices);
  std::string cure;
  if (line.size() > max_listed_record_bytes) {
    cure = "That line has a text past the limit of 16 MiB";
  } else if (line.size() > table.max_record_bytes()) {
    cure = "That line is longer than 1 MiB";
  } else if (line.starts_with('{') && holds_list_of_objects(line) && line.size() == start.size()) {
    cure = "It is one object around a list; take the list out, as jq .items does";
  } else if (line.find_first_of("`/#") == 0 && holds_list_of_objects(start)) {
    cure = "It is a JSON list inside a code fence or after a comment; remove those lines";
  } else if (line.find('\0') != npos) {
    cure = "It is not text, or its encoding (--encoding) must be given";
  } else if (start.starts_with("<?xml") || start.starts_with("<rss") ||
             start.starts_with("<feed")) {
    cure = "It is XML, which is not read; export it as CSV, TSV or JSON";
  } else if (!table.numbered().empty()) {
    Row chosen;
    for (const Field field : table.numbered()) chosen.set(field, "");
    if (!table.suffices(chosen)) cure = cure_for_columns(source, contents, {});
    if (cure.empty()) {
      cure = fmt::format(
          "It lacks column {}, or it is not clear what parts its cells; say that with separator, "
          "as in --separator comma or --separator spaces",
          table.numbered().size());
    }
  } else if (is_aligned_header(line, table)) {
    cure =
        "If spaces part its cells, give --separator spaces; a cell that is empty or holds a "
        "space needs quotes. " +
        general_cure(contents[0]);
  } else if (contents[0] == Content::events && is_catalogue(source, choices)) {
    cure =
        "It has titles and no user or session column, so it seems to list items; give it after "
        "--items, or else name the column as in --columns user=NAME";
  } else {
    cure = cure_for_columns(source, contents, choices);
    if (cure.empty()) cure = general_cure(contents[0]);
    if (table.content() == Content::events) {
      cure +=
          " (text=NAME reads searches without items). A log of another layout needs log_format "
          "(--log-format)";
    }
  }
  return {Code::bad_input, fmt::format("{}: no line could be read; it begins {}. {}", source.name(),
                                       shown_line(line), cure)};
}

Error absent_column(const Source& source, const Format& format, std::string_view name) {
  const Content content = format.vocabulary->content();
  return {Code::bad_input,
          fmt::format(
              "{}: there is no column \"{}\", which {} names; it has {}{}", source.name(), name,
              content == Content::items || content == Content::users ? "an option" : "columns",
              names_of(first_columns(source, format)),
              content == Content::events ? ". The columns of --items go in --item-columns" : "")};
}

void require_no_other_times(const Source& source, const Format& format, ColumnChoices choices) {
  const SeenColumns columns = first_columns(source, format);
  for (const SeenColumn& column : columns) {
    if (column.field != Field::none || !holds_times(column)) continue;
    choices["time"] = column.name;
    guess_rating(columns, choices);
    throw Error(
        Code::bad_input,
        fmt::format("{}: it has no column named time, but column {} holds {}; give {} to read "
                    "them, or time= for none",
                    source.name(), excerpt(column.name), shown_line(column.example),
                    flag_with(Content::events, choices)));
  }
}

void require_some_item(FileReport& report, const Source& source, const Format& format,
                       const ImportJob& job) {
  const std::uint64_t skipped = report.tally.skipped.at(static_cast<std::size_t>(Skip::no_item));
  if (skipped == 0 || report.tally.kept > 0 || report.already_imported > 0) return;
  const std::string cure =
      cure_for_missing(Content::events, first_columns(source, format), job.options.map("columns"));
  const std::string text = "no event names an item" + (cure.empty() ? "" : ". " + cure);
  if (job.paths.size() == 1 && source.name() == shown_name(job.paths[0], job.options))
    throw Error(Code::bad_input, fmt::format("{}: {}", source.name(), text));
  report.warn(text);
}

}  // namespace footpath::ingest
