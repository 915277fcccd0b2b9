// JSON Lines: events, items and users, and the logs of Caddy, Traefik and nginx.
#include <simdjson.h>

#include "ingest/formats/formats.hpp"
#include "text/ascii.hpp"

namespace footpath::ingest {
namespace {

namespace ondemand = simdjson::ondemand;

class JsonLineParser final : public LineParser {
 public:
  explicit JsonLineParser(std::shared_ptr<const Vocabulary> vocabulary)
      : vocabulary_(std::move(vocabulary)) {}

  Parsed parse(std::string_view line, Row& row) override {
    line = trimmed(line);
    if (line.ends_with(',')) line.remove_suffix(1);
    if (!line.starts_with('{') || !line.ends_with('}')) return Parsed::malformed;
    padded_.assign(line).append(simdjson::SIMDJSON_PADDING, ' ');
    ondemand::document document;
    ondemand::object object;
    row.clear();
    path_.clear();
    spelled_path_.clear();
    element_ = npos;
    members_.clear();
    const bool has_extras = vocabulary_->content() == Content::items;
    const bool valid =
        ok(parser_.iterate(padded_.data(), line.size(), padded_.size()).get(document)) &&
        ok(document.get_object().get(object)) && read_object(object, 1, row, has_extras) &&
        !ok(document.current_location().error());
    if (!valid) return Parsed::malformed;
    for (const auto& [extra, meaning] : members_) {
      const bool is_outranked = meaning.field != Field::list && row.has(meaning.field) &&
                                meaning.rank > ranks_.at(static_cast<std::size_t>(meaning.field));
      if (is_attribute(meaning.field) || is_outranked) row.extras.push_back(extra);
    }
    return row.has(Field::record) && !vocabulary_->suffices(row) ? Parsed::not_data : Parsed::row;
  }

 private:
  static bool ok(simdjson::error_code error) { return error == simdjson::SUCCESS; }

  [[nodiscard]] bool is_blank(std::string_view text) const {
    return text.empty() || (text == "-" && vocabulary_->content() == Content::log);
  }

  // NOLINTBEGIN(misc-no-recursion): no deeper than max_json_depth
  bool read_object(ondemand::object& object, int depth, Row& row, bool has_extras = false) {
    constexpr std::size_t longest_path = 256;
    const std::size_t parent = path_.size();
    const std::size_t spelled_parent = spelled_path_.size();
    for (auto member : object) {
      std::string_view key;
      ondemand::value value;
      if (!ok(member.unescaped_key().get(key)) || !ok(member.value().get(value))) return false;
      append_plain_name(path_, key.substr(0, longest_path - std::min(parent, longest_path)));
      if (row.on_value && spelled_parent < longest_path) {
        spelled_path_.resize(spelled_parent);
        spelled_path_.append(depth > 1 ? "." : "").append(key.substr(0, longest_path));
      }
      const bool valid = has_extras ? read_member(key, value, depth, row)
                                    : read_value(value, vocabulary_->find(path_), depth, row);
      if (!valid) return false;
      path_.resize(parent);
    }
    if (row.on_value) spelled_path_.resize(spelled_parent);
    return true;
  }

  // Reads a member of an item, and notes it unless a field is nested in it.
  bool read_member(std::string_view key, ondemand::value& value, int depth, Row& row) {
    std::string_view json = trimmed(value.raw_json_token());
    if (depth == 1 && key == "attributes" && json == "{") {
      ondemand::object object;
      return ok(value.get_object().get(object)) && read_object(object, 2, row, true);
    }
    const Vocabulary::Meaning meaning = vocabulary_->find(path_);
    if (meaning.field == Field::vector && (json == "[" || json == "{")) {
      // It is read as a table's cell is, so that a NaN in it can be blamed on its item.
      if (!ok(simdjson::to_json_string(value).get(json))) return false;
      take(json, meaning, row);
      return true;
    }
    const std::size_t fields_before = fields_read_;
    if (!read_value(value, meaning, depth, row)) return false;
    if (json == "[" || json == "{") {
      const char* end = nullptr;
      if (!ok(value.current_location().get(end))) return false;
      if (fields_read_ > fields_before) return true;
      json = std::string_view(json.begin(), end);
    }
    members_.push_back({{key, json}, meaning});
    return true;
  }

  bool read_value(ondemand::value& value, Vocabulary::Meaning meaning, int depth, Row& row) {
    auto type = ondemand::json_type::null;
    // JSON has no NaN, but Python writes it for a missing number.
    if (!ok(value.type().get(type))) return trimmed(value.raw_json_token()) == "NaN";
    if (type == ondemand::json_type::object) {
      ondemand::object object;
      return depth < max_json_depth && ok(value.get_object().get(object)) &&
             read_object(object, depth + 1, row);
    }
    if (type != ondemand::json_type::array) return read_scalar(value, type, meaning, row);
    ondemand::array array;
    if (depth >= max_json_depth || !ok(value.get_array().get(array))) return false;
    if (meaning.field == Field::list) {
      row.set(Field::list, "");
    } else if (vocabulary_->content() != Content::log) {
      meaning = {};  // a log's headers are lists, but an id is not
    }
    const bool may_be_basket = element_ == npos && vocabulary_->content() == Content::events;
    for (auto element : array) {
      ondemand::value inner;
      if (may_be_basket) element_ = row.basket.size();
      if (!ok(element.get(inner)) || !read_value(inner, meaning, depth + 1, row)) return false;
      if (may_be_basket) end_element(row);
    }
    return true;
  }
  // NOLINTEND(misc-no-recursion)

  void end_element(Row& row) {
    const auto fields = std::span(row.basket).subspan(element_);
    if (std::ranges::any_of(fields, [](const auto& one) { return one.first == Field::item; })) {
      row.basket.emplace_back(Field::none, "");
    } else {
      row.basket.resize(element_);
    }
    element_ = npos;
  }

  void add_to_element(Vocabulary::Meaning meaning, std::string_view text, Row& row) {
    const auto fields = std::span(row.basket).subspan(element_);
    const auto earlier =
        std::ranges::find(fields, meaning.field, [](const auto& one) { return one.first; });
    std::uint8_t& rank = element_ranks_.at(static_cast<std::size_t>(meaning.field));
    if (earlier == fields.end()) {
      row.basket.emplace_back(meaning.field, text);
    } else if (meaning.rank < rank) {
      earlier->second = text;
    } else {
      return;
    }
    rank = meaning.rank;
  }

  bool read_scalar(ondemand::value& value, ondemand::json_type type, Vocabulary::Meaning meaning,
                   Row& row) {
    std::string_view text;
    if (type == ondemand::json_type::string) {
      const bool wanted = meaning.field != Field::none || row.on_value;
      if (wanted && !ok(value.get_string().get(text))) return false;
    } else {
      // A number keeps its own spelling: as an id it may have any number of digits.
      text = trimmed(value.raw_json_token());
      if (text == "null") return true;
      const bool is_number = text.find_first_not_of("0123456789+-.eE") == npos;
      if (!is_number && text != "true" && text != "false") return false;
    }
    take(text, meaning, row);
    return true;
  }

  void take(std::string_view text, Vocabulary::Meaning meaning, Row& row) {
    if (row.on_value) row.on_value(spelled_path_, text, meaning.field);
    if (meaning.field == Field::none) return;
    ++fields_read_;
    if (element_ != npos && !text.empty()) add_to_element(meaning, text, row);
    std::uint8_t& rank = ranks_.at(static_cast<std::size_t>(meaning.field));
    if (meaning.field == Field::list) {
      row.list.push_back(text);
      if (!row.has(Field::list)) row.set(Field::list, text);
    } else if (is_blank(row[meaning.field]) || (meaning.rank < rank && !is_blank(text))) {
      row.set(meaning.field, text);
      rank = meaning.rank;
    }
  }

  std::shared_ptr<const Vocabulary> vocabulary_;
  ondemand::parser parser_;
  std::string padded_;
  std::string path_;
  std::string spelled_path_;    // kept only for Row::on_value
  std::size_t element_ = npos;  // where in the basket the list's present object begins
  std::vector<std::pair<Row::Extra, Vocabulary::Meaning>> members_;
  std::size_t fields_read_ = 0;
  std::array<std::uint8_t, static_cast<std::size_t>(Field::none) + 1> ranks_{};
  decltype(ranks_) element_ranks_{};
};

}  // namespace

std::unique_ptr<LineParser> json_parser(std::shared_ptr<const Vocabulary> vocabulary) {
  return std::make_unique<JsonLineParser>(std::move(vocabulary));
}

// A log in JSON is read with the line formats, since it may be mixed with them or wrapped.
void add_json_lines(std::vector<Format>& formats, const FileStart& start) {
  if (start.vocabulary->content() == Content::log) return;
  formats.push_back({.name = "JSON Lines",
                     .vocabulary = start.vocabulary,
                     .make_parser = [names = start.vocabulary] { return json_parser(names); },
                     .dialect = {.max_record_bytes = start.vocabulary->max_record_bytes()}});
}

}  // namespace footpath::ingest
