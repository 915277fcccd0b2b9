#include "ingest/attributes.hpp"

#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "footpath/json_writer.hpp"
#include "ingest/item_rows.hpp"
#include "ingest/refusals.hpp"
#include "ingest/values/lists.hpp"
#include "settings/json.hpp"
#include "store/attributes.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

// Of one row's names and values. It leaves room for escapes, and for what is stored already.
constexpr std::size_t max_extra_bytes = store::max_attributes_bytes / 8;

const char* attribute_name_problem(std::string_view name, std::string_view plain) {
  if (name.empty()) return "it has no name";
  if (name.size() > store::max_attribute_name_bytes || !is_text(name))
    return "its name is too long, or not UTF-8";
  if (plain == "vector" || name == "title" || name == "category" || name == "published" ||
      name.starts_with('$')) {
    return "its name is reserved";
  }
  return nullptr;
}

// Nothing if it is not a value that an attribute can have. Else `json` is left in a form that it
// can.
std::optional<ValueType> type_of_json(std::string& json) {
  if (json.starts_with('[')) {
    const auto list = list_in_cell(json);
    if (!list) return std::nullopt;
    json = list->empty() ? "[]" : strings_to_text(*list);
    return ValueType::list;
  }
  const Json value = Json::parse(json, nullptr, false);
  if (value.is_number()) return ValueType::number;
  if (value.is_boolean()) return ValueType::boolean;
  if (value.is_string() && is_text(value.get_ref<const std::string&>())) return ValueType::text;
  return std::nullopt;
}

}  // namespace

KnownTypes usual_types(const store::AttributeCounts& stored) {
  constexpr std::array types{ValueType::boolean, ValueType::number, ValueType::text,
                             ValueType::list};
  KnownTypes known;
  for (const auto& [name, counts] : stored) {
    const auto* most = std::ranges::max_element(counts);
    known[name] = {types.at(static_cast<std::size_t>(most - counts.data())), *most};
  }
  return known;
}

Cell* AttributeColumns::Column::cell_of(std::size_t change) {
  if (changes.empty() || changes.back() < change) return nullptr;
  const auto found = std::ranges::lower_bound(changes, change);
  return *found == change ? &cells[static_cast<std::size_t>(found - changes.begin())] : nullptr;
}

// Takes in a variant's value.
void AttributeColumns::Column::merge(Cell& cell, std::string_view value) const {
  if (value.empty() || cell.text.size() + value.size() > max_id_bytes) return;
  const auto amount = [](std::string_view text) {
    return parse_number(split_currency(text).number).value_or(HUGE_VAL);
  };
  if (cell.text.empty() || (is_price && amount(value) < amount(cell.text))) {
    cell.text = value;
  } else if (!separators.empty()) {
    (cell.text += separators[0]) += value;
  }
}

AttributeColumns::Column& AttributeColumns::column_named(std::string_view spelled) {
  const std::string_view name = is_table() ? untyped_name(spelled) : spelled;
  if (const auto found = columns_.find(name); found != columns_.end()) return found->second;
  std::string plain;
  append_plain_name(plain, name);
  Column column;
  if (!format_.vocabulary->leaves_out(plain)) {
    column.problem = columns_.size() < store::max_attributes
                         ? attribute_name_problem(name, plain)
                         : "the file has more than 1,000 attributes";
    column.is_read = column.problem == nullptr;
  }
  const Layout& layout = format_.vocabulary->layout();
  const bool is_listed = layout.lists == "*" || is_among(name, layout.lists);
  if (is_table())
    column.separators =
        separators_by_type(spelled).value_or(is_listed ? layout.between_values : "");
  column.is_price = is_among(name, layout.prices);
  return columns_.emplace(name, std::move(column)).first->second;
}

void AttributeColumns::add(const Row& row, std::uint64_t line, std::size_t change) {
  std::size_t bytes = 0;
  for (const Row::Extra& extra : row.extras) {
    Column& column = column_named(trimmed(extra.name));
    const std::string_view name =
        is_table() ? untyped_name(trimmed(extra.name)) : trimmed(extra.name);
    std::string_view value = trimmed(extra.value);
    if (is_table() ? is_missing(value) : value == "null" || value == "NaN") value = {};
    const auto warn_once = [&](std::string_view what, std::string_view why) {
      if (!value.empty() && !std::exchange(column.has_warned, true))
        warn(name, fmt::format("is passed over{}: {}", what, why));
    };
    if (column.problem != nullptr) warn_once("", column.problem);
    if (!column.is_read) continue;
    if (std::exchange(column.last_line, line) == line) {
      warn_once(" the second time", "two columns have that name");
      continue;
    }
    if (!column.changes.empty() && column.changes.back() >= change) {
      Cell* cell = column.cell_of(change);
      // JSON is checked as it comes, so there a product's first row stands.
      if (cell != nullptr && is_table() && is_text(value)) column.merge(*cell, value);
      continue;
    }
    column.changes.push_back(change);
    std::string& text = column.cells.emplace_back(Cell{line}).text;
    const char* problem = nullptr;
    if (value.size() <= max_id_bytes) bytes += name.size() + value.size();
    if (value.size() > max_id_bytes) {
      problem = "its value is longer than 8 KiB";
    } else if (bytes > max_extra_bytes) {
      problem = "the row's attributes are longer than 128 KiB";
    } else if (!is_text(value)) {
      problem = "its value is not UTF-8; see the option encoding (--encoding)";
    } else if (text = value; !is_table() && !text.empty()) {
      const auto type = type_of_json(text);
      if (type) report_.attributes[std::string(name)].insert(name_of(*type));
      if (!type) problem = "its value is not a number, a boolean, text or a list of text";
    }
    if (problem == nullptr) continue;
    text.clear();
    warn_once(fmt::format(" on line {}, and wherever else this holds", line), problem);
  }
}

bool AttributeColumns::reads(std::string_view name) const {
  constexpr std::string_view nest = "attributes.";
  if (!is_table() && name.starts_with(nest)) name.remove_prefix(nest.size());
  const auto found = columns_.find(is_table() ? untyped_name(name) : name);
  return found != columns_.end() && found->second.is_read;
}

void AttributeColumns::split_lists(Column& column) const {
  const auto has_several = [&](const Cell& cell) {
    return cell.text.find_first_of(column.separators) != npos;
  };
  if (format_.vocabulary->layout().lists == "*" && std::ranges::none_of(column.cells, has_several))
    return;
  for (Cell& cell : column.cells) {
    if (cell.text.empty()) continue;
    std::vector<std::string> values = split_cell(cell.text, column.separators);
    std::set<std::string> seen;
    std::erase_if(values, [&](const std::string& value) { return !seen.insert(value).second; });
    cell.text = values.empty() ? "" : strings_to_text(values);
  }
}

// Turns each cell of a table into JSON.
void AttributeColumns::type_columns() {
  std::vector<ColumnType> types;
  DecimalMark files_mark = DecimalMark::unknown;
  for (const auto& [name, column] : columns_) {
    const auto known = known_.find(name);
    types.push_back(known == known_.end() ? infer_type(column.cells)
                                          : infer_type(column.cells, known->second));
    if (files_mark == DecimalMark::unknown) files_mark = types.back().mark;
  }
  for (auto next = types.begin(); auto& [name, column] : columns_) {
    auto& [type, mark, doubts] = *next++;
    if (mark == DecimalMark::unknown) mark = files_mark;
    if (mark == DecimalMark::unknown && type == ValueType::number)
      doubts.push_back(doubt_about_mark(column.cells, format_.dialect.delimiter));
    for (const std::string& doubt : doubts) warn(name, doubt);
    const auto values =
        std::ranges::count_if(column.cells, [](const Cell& cell) { return !cell.text.empty(); });
    if (values > 0) {
      report_.attributes[name].insert(name_of(type));
      known_.try_emplace(name, KnownColumn{type, static_cast<std::size_t>(values)});
    }
    for (Cell& cell : column.cells) cell.text = cell_as_json(cell.text, type, mark);
  }
}

void AttributeColumns::finish(std::span<store::ItemChange> changes,
                              std::span<const Variation> variations) {
  for (auto& [name, column] : columns_) {
    if (!column.separators.empty()) split_lists(column);
    if (!column.is_price) continue;
    for (const Variation& variation : variations) {
      const Cell* own = column.cell_of(variation.place);
      Cell* products = column.cell_of(variation.product);
      if (own != nullptr && products != nullptr) column.merge(*products, own->text);
    }
  }
  if (is_table()) type_columns();
  for (const auto& [name, types] : report_.attributes) {
    if (types.size() > 1) warn(name, fmt::format("has the types {}", fmt::join(types, " and ")));
  }
  for (auto& [name, column] : columns_) {
    const std::string key = fp::Json().key(name).take();
    for (std::size_t at = 0; at < column.cells.size(); ++at) {
      auto& object = changes[column.changes[at]].attributes;
      if (object) {
        object->back() = ',';
      } else {
        object = "{";
      }
      const std::string& value = column.cells[at].text;
      object->append(key).append(value.empty() ? "null" : value).push_back('}');
    }
    column.cells = std::vector<Cell>();
  }
}

void AttributeColumns::warn_of_unmet(const ColumnChoices& choices) {
  std::vector<std::string> names;
  for (const auto& [name, column] : columns_) append_plain_name(names.emplace_back(), name);
  for (const auto& [key, choice] : choices) {
    std::string plain;
    append_plain_name(plain, key);
    if (is_field_key(key) || std::ranges::count(names, plain) > 0) continue;
    report_.warn(fmt::format("it has no column {} to leave out", excerpt(key)));
  }
}

void AttributeColumns::warn(std::string_view name, std::string_view text) {
  constexpr std::size_t most_warnings = 20;
  if (text.empty() || ++warnings_ > most_warnings + 1) return;
  report_.warn(warnings_ > most_warnings ? "there are more warnings of this kind"
                                         : fmt::format("the column {} {}", excerpt(name), text));
}

}  // namespace footpath::ingest
