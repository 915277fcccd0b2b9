#include "ingest/detection/vocabulary.hpp"

#include <fmt/core.h>

#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

std::string plain_name(std::string_view name) {
  std::string plain;
  append_plain_name(plain, untyped_name(name));
  return plain;
}

std::vector<std::string> plain_names(std::string_view names) {
  std::vector<std::string> plain;
  while (!names.empty()) plain.push_back(plain_name(take_until(names, ' ')));
  return plain;
}

// A table shows its layout in its header, and JSON on any of its first lines.
Layout layout_of(Content content, std::string_view start) {
  std::vector<std::pair<const Layout*, std::vector<std::string>>> signs;
  for (const Layout& layout : layouts()) {
    for (std::string_view rest = layout.signs; layout.content == content && !rest.empty();)
      signs.emplace_back(&layout, plain_names(trimmed(take_until(rest, ','))));
  }
  start = start.substr(0, signs.empty() ? 0 : 256 << 10);
  for (int line = 0; line < 20 && !start.empty(); ++line) {
    std::string_view rest = trimmed(take_until(start, '\n'));
    const char* marks = rest.starts_with('{') ? "\"" : ",;\t|:";
    std::vector<std::string> names;
    while (!rest.empty()) {
      const std::size_t end = std::min(rest.find_first_of(marks), rest.size());
      append_plain_name(names.emplace_back(), rest.substr(0, end));
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
    const auto is_named = [&](const auto& name) { return std::ranges::count(names, name) > 0; };
    for (const auto& [layout, sign] : signs) {
      if (std::ranges::all_of(sign, is_named)) return *layout;
    }
    if (*marks != '"' && std::ranges::any_of(plain_names(names_for(content)[0].names), is_named))
      break;
  }
  return {};
}

}  // namespace

std::string_view untyped_name(std::string_view name) {
  for (const std::string_view type : column_types) {
    if (trimmed(name).ends_with(type)) return name.substr(0, name.rfind(':'));
  }
  return name;
}

bool is_among(std::string_view name, std::string_view names) {
  return std::ranges::count(plain_names(names), plain_name(name)) > 0;
}

bool has_quantity_as_weight(const ColumnChoices& columns) {
  const auto weight = columns.find("weight");
  return weight != columns.end() && !columns.contains("quantity") &&
         Vocabulary(Content::events).find(plain_name(weight->second)).field == Field::quantity;
}

Vocabulary::Vocabulary(Content content, ColumnChoices columns, std::string_view start)
    : content_(content), layout_(layout_of(content, start)) {
  if (has_quantity_as_weight(columns)) columns["quantity"] = columns.extract("weight").mapped();
  for (const auto& [key, column] : columns) {
    if (column.empty()) left_out_.insert(plain_name(key));
  }
  bool all_numbered = true;
  for (const FieldNames& names : names_for(content)) {
    const auto usual =
        plain_names(trimmed(fmt::format("{} {}", layout_.names[names.field], names.names)));
    const auto choice = columns.find(std::string(names.key));
    if (choice == columns.end()) {
      std::uint8_t rank = 1;
      for (const std::string& name : usual) {
        if (content != Content::items || !leaves_out(name))
          meanings_.try_emplace(name, Meaning{names.field, rank++});
      }
      continue;
    }
    const std::string& column = choice->second;
    if (column.empty()) {
      left_out_.insert(usual.begin(), usual.end());
      continue;
    }
    meanings_[plain_name(column)] = {names.field, 0};
    chosen_[names.field] = column;
    const std::size_t number = column.size() <= 4 && all_digits(column) ? std::stoul(column) : 0;
    all_numbered = all_numbered && number > 0;
    if (!all_numbered) continue;
    numbered_.resize(std::max(numbered_.size(), number), Field::none);
    numbered_[number - 1] = names.field;
  }
  if (!all_numbered) numbered_.clear();
  // An item's keys mean the same in the basket and beside it.
  const std::string basket = plain_name(layout_.basket);
  const std::string beside = plain_name(layout_.basket.substr(0, layout_.basket.rfind('.') + 1));
  for (const auto& [name, meaning] : std::unordered_map(meanings_)) {
    if (meaning.field != Field::item && meaning.field != Field::quantity) continue;
    if (name.starts_with(beside)) meanings_.insert({basket + name.substr(beside.size()), meaning});
    if (name.starts_with(basket)) meanings_.insert({beside + name.substr(basket.size()), meaning});
  }
}

Vocabulary::Meaning Vocabulary::find(const std::string& plain_name) const {
  if (const auto found = meanings_.find(plain_name); found != meanings_.end()) return found->second;
  const bool is_text = content_ == Content::users && !chosen_.contains(Field::list);
  return {is_text && !plain_name.empty() ? Field::list : Field::none};
}

std::vector<Field> Vocabulary::bind(std::span<const std::string_view> header) const {
  std::vector<Field> fields(header.size(), Field::none);
  std::map<Field, std::pair<std::uint8_t, std::size_t>> best;
  for (std::size_t column = 0; column < header.size(); ++column) {
    const auto [field, rank] = find(plain_name(header[column]));
    if (field == Field::list) {
      fields[column] = field;
    } else if (!best.contains(field) || rank < best[field].first) {
      best[field] = {rank, column};
    }
  }
  for (const auto& [field, place] : best) {
    // Common Log Format calls the client "host", and so do tables that were made from it.
    const bool is_client = field == Field::host && !best.contains(Field::address) &&
                           plain_name(header[place.second]) == "host";
    // These keys mean something in an export alone, and exports have no header.
    const bool is_mark = field == Field::record || field == Field::log ||
                         field == Field::inferred || field == Field::untimed;
    if (!is_mark) fields[place.second] = is_client ? Field::address : field;
  }
  return fields;
}

bool Vocabulary::suffices(const Row& row) const {
  const bool timed = row.has(Field::time) || row.has(Field::date);
  switch (content_) {
    case Content::log:
      return timed && (row.has(Field::url) || row.has(Field::path) || row.has(Field::request)) &&
             (row.has(Field::address) || row.has(Field::forwarded_for) ||
              ((row.has(Field::user) || row.has(Field::cookie)) && row.has(Field::status)));
    case Content::events:
      // A text alone is no sign of a search: logs have a query, and reviews a text.
      return (row.has(Field::user) || row.has(Field::anonymous) || row.has(Field::session)) &&
             (row.has(Field::item) || (layout_.has_other_events && row.has(Field::type)) ||
              (row.has(Field::text) &&
               (chosen_.contains(Field::text) || row[Field::type] == "search")));
    case Content::items:
      return row.has(Field::item) || row.has(Field::sku);
    case Content::users:
      return row.has(Field::user);
  }
  return false;
}

}  // namespace footpath::ingest
