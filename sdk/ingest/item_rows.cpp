#include "ingest/item_rows.hpp"

#include <fmt/core.h>
#include <tsl/robin_set.h>

#include "error/error.hpp"
#include "ingest/columns_read.hpp"
#include "ingest/events/event_rows.hpp"
#include "ingest/pages/pages.hpp"
#include "ingest/values/lists.hpp"
#include "ingest/values/vectors.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

std::optional<bool> says_offered(std::string_view cell) {
  cell = trimmed(cell);
  if (cell.empty()) return std::nullopt;
  if (const auto flag = parse_flag(cell)) return flag;
  if (is_among(cell, words_for_offered)) return true;
  if (is_among(cell, words_for_withheld)) return false;
  return std::nullopt;
}

// Of books and films, often only the year or the month is known. pandas writes a year as 1999.0.
std::optional<std::int64_t> start_of_period(std::string_view text) {
  if (text.ends_with(".0")) text.remove_suffix(2);
  const bool is_year = text.size() == 4 && all_digits(text);
  if (!is_year && (text.size() != 7 || text[4] != '-')) return std::nullopt;
  return TimeReader().read(std::string(text) + (is_year ? "-01-01" : "-01"));
}

// WooCommerce writes a line break as \n.
std::string text_of_html(std::string html) {
  for (std::size_t at = html.find("\\n"); at != npos; at = html.find("\\n", at))
    html.replace(at, 2, "  ");
  return read_html(html).text;
}

}  // namespace

void refuse_past_limit(std::string_view text, std::string_view kind, std::string_view id,
                       const std::string& file) {
  if (text.size() <= max_text_bytes) return;
  throw Error(Code::limit, fmt::format("{}: the text of {} {} has {} bytes; the limit is 16 MiB",
                                       file, kind, excerpt(id), text.size()));
}

std::string_view item_of(const Row& row) {
  return row[trimmed(row[Field::item]).empty() ? Field::sku : Field::item];
}

std::optional<bool> is_sold_out(const Row& row) {
  if (const auto offered = says_offered(row[Field::availability])) return !*offered;
  const auto count = parse_number(trimmed(row[Field::stock]), DecimalMark::point);
  // A row that only adds a picture has neither.
  if (!row.has(Field::stock) || (!count && trimmed(row[Field::backorders]).empty()))
    return std::nullopt;
  const std::string_view tracker = trimmed(row[Field::tracked]);
  const bool is_counted =
      !row.has(Field::tracked) || parse_flag(tracker).value_or(!tracker.empty());
  return is_counted && count && *count <= 0 &&
         !says_offered(row[Field::backorders]).value_or(false);
}

std::optional<std::string_view> separators_by_type(std::string_view name) {
  if (untyped_name(name) == name || !name.ends_with("_seq")) return std::nullopt;
  return "|, ";
}

ItemReader::ItemReader(const Source& source, const Format& format, const Settings& options)
    : file_(source.name()),
      layout_(format.vocabulary->layout()),
      dates_(observe_date_habits(source, format, options)),
      between_categories_(layout_.between_categories),
      is_table_(!format.dialect.delimiter.empty()),
      may_hide_(!format.vocabulary->leaves_out("hidden")) {
  for (const SeenColumn& column : first_columns(source, format)) {
    if (column.field == Field::list)
      between_categories_ = separators_by_type(column.name).value_or(between_categories_);
  }
}

std::vector<std::string> ItemReader::categories_of(const Row& row) const {
  std::vector<std::string> categories;
  // The elements of a JSON array are taken whole; the parser leaves the field itself empty then.
  const bool are_whole = row[Field::list].empty() && !is_table_;
  for (const std::string_view cell : row.list) {
    for (std::string& category : split_cell(cell, are_whole ? "" : between_categories_)) {
      if (layout_.is_placeholder(category)) continue;
      if (layout_.has_category_paths && category.find('>') != npos)
        std::ranges::move(split_cell(category, ">"), std::back_inserter(categories));
      categories.push_back(std::move(category));
    }
  }
  if (layout_.has_category_paths) {
    tsl::robin_set<std::string> seen;
    std::erase_if(categories, [&](const std::string& one) { return !seen.insert(one).second; });
  }
  return categories;
}

const char* ItemReader::read_texts(const Row& row, store::ItemChange& change) const {
  for (const Field field : {Field::title, Field::summary, Field::text}) {
    if (!row.has(field)) continue;
    auto& text = field == Field::title ? change.title : change.text;
    if (!text) text.emplace();
    if (!text->empty() && !row[field].empty()) *text += '\n';
    refuse_past_limit(*text += row[field], "item", change.item, file_);
    if (const char* problem = text_problem(row[field])) return problem;
  }
  try {
    if (layout_.has_html && change.text) change.text = text_of_html(std::move(*change.text));
  } catch (const Error&) {
    return "its text is HTML that is nested too deep, or is too large";
  }
  return nullptr;
}

// An empty cell clears the date. Returns whether the cell could be read.
bool ItemReader::read_date(const Row& row, Field field, std::optional<std::int64_t>& date) const {
  if (!row.has(field)) return true;
  const std::string_view text = trimmed(row[field]);
  date = layout_.is_none(text) || text == "0" ? 0 : dates_.times.read(text);
  if (!date && field == Field::published) date = start_of_period(text);
  return date.has_value();
}

const char* ItemReader::read(const Row& row, store::ItemChange& change) const {
  change.item = item_of(row);
  if (trimmed(change.item).empty()) return "it has no item";
  if (const char* problem = id_problem(change.item)) return problem;
  if (is_table_ && row.has(Field::title) && trimmed(row[Field::title]).empty() &&
      is_among(change.item, "total totals subtotal grandtotal sum")) {
    return "it is a spreadsheet's total";
  }
  if (const char* problem = read_texts(row, change)) return problem;
  if (row.has(Field::list)) {
    for (const std::string& category : change.categories.emplace(categories_of(row))) {
      if (const char* problem = id_problem(category)) return problem;
    }
  }
  if (const std::string_view hidden = trimmed(row[Field::hidden]); !is_missing(hidden)) {
    change.hidden = parse_flag(hidden);
    if (!change.hidden) return "hidden is neither true nor false";
  }
  const auto heed = [&](std::optional<bool> offered) {
    if (offered && may_hide_) change.add_unavailable(!*offered);
  };
  heed(says_offered(row[Field::state]));
  // WooCommerce has several numbers for the ways of not being published.
  if (!is_missing(trimmed(row[Field::listed])))
    heed(says_offered(row[Field::listed]).value_or(false));
  if (dates_.published_is_flag) {
    heed(says_offered(row[Field::published]));
  } else if (!read_date(row, Field::published, change.published)) {
    return "published is not a time (--item-columns published= leaves it out)";
  }
  if (!read_date(row, Field::expires, change.expires))
    return "expires is not a time (--item-columns expires= leaves it out)";
  try {
    if (row.has(Field::vector)) change.vector = parse_vector(row[Field::vector], change.item);
  } catch (const Error& error) {
    throw Error(error.code() == Code::limit ? Code::limit : Code::bad_input,
                fmt::format("{}: {}", file_, error.what()));
  }
  return nullptr;
}

}  // namespace footpath::ingest
