#include "ingest/list_columns.hpp"

#include <fmt/core.h>

#include "ingest/formats/table_search.hpp"
#include "ingest/refusals.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

bool is_key_of(Content content, std::string_view key) {
  return std::ranges::count(names_for(content), key, &FieldNames::key) > 0;
}

bool has_column_for(const Source& source, Content content, const std::string& key,
                    const std::string& name) {
  const Vocabulary vocabulary(content, {{key, name}});
  return std::ranges::any_of(apparent_columns(source, vocabulary), [&](const SeenColumn& column) {
    return vocabulary.chosen().contains(column.field);
  });
}

}  // namespace

ColumnChoices choices_for_list(const Source& source, Content content, const ImportJob& job,
                               FileReport& report) {
  const Settings& options = job.options;
  const bool of_items = content == Content::items;
  ColumnChoices choices = options.map(of_items ? "item_columns" : "user_columns");
  ColumnChoices shared = options.map("columns");
  const bool has_own = !choices.empty();
  // A number for the title, say, shows that the numbers were counted in the list.
  const bool numbers_fit = !has_own && std::ranges::any_of(shared, [&](const auto& choice) {
    return all_digits(choice.second) && is_key_of(content, choice.first) &&
           !is_key_of(Content::events, choice.first);
  });
  if (!has_own && (numbers_fit || !job.has_events)) return shared;

  bool events_are_numbered = false;
  for (const auto& [key, name] : shared) {
    events_are_numbered |= all_digits(name);
    const bool is_of_events = is_key_of(Content::events, key);
    if (all_digits(name) || (is_of_events && !is_key_of(content, key))) continue;
    if (name.empty() || !is_of_events || has_column_for(source, content, key, name))
      choices.try_emplace(key, name);
  }
  const std::string_view start = source.start();
  const std::string_view separator = delimiter_named(options.text("separator"));
  if (has_own || !events_are_numbered || trimmed(start).starts_with('{') ||
      find_table(start, Vocabulary(content, choices, start), separator)) {
    return choices;
  }
  // Like the events, it has no header.
  choices[of_items ? "item" : "user"] = "1";
  if (of_items && choices.try_emplace("title", "2").second &&
      !find_table(start, Vocabulary(content, choices), separator)) {
    choices.erase("title");
  }
  report.warn(fmt::format("no header names its columns, so it is read as with {}",
                          flag_with(content, choices)));
  return choices;
}

}  // namespace footpath::ingest
