// The names that columns, JSON keys and nginx variables go by.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "error/limits.hpp"
#include "ingest/detection/layouts.hpp"

namespace footpath::ingest {

// A field's name, such as "user", to the name or the number (from 1) of its column.
using ColumnChoices = std::map<std::string, std::string>;

// Without RecBole's type, as in age:token.
std::string_view untyped_name(std::string_view name);
// Whether one of the names, which spaces part, is the same but for case and punctuation.
bool is_among(std::string_view name, std::string_view names);

// Whether a column of quantities was chosen for the weights. It is read as what it is.
bool has_quantity_as_weight(const ColumnChoices& columns);

class Vocabulary {
 public:
  struct Meaning {
    Field field = Field::none;
    std::uint8_t rank = 0;  // of two names for a field, the lower wins
  };

  // The start of the file shows its layout.
  explicit Vocabulary(Content content, ColumnChoices columns = {}, std::string_view start = {});

  [[nodiscard]] Content content() const { return content_; }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] bool has_variants() const {
    return layout_.has_variants || chosen_.contains(Field::parent);
  }
  [[nodiscard]] std::size_t max_record_bytes() const {
    const bool is_list = content_ == Content::items || content_ == Content::users;
    return is_list ? max_listed_record_bytes : max_line_bytes;
  }
  [[nodiscard]] Meaning find(const std::string& plain_name) const;
  // The field of each column.
  [[nodiscard]] std::vector<Field> bind(std::span<const std::string_view> header) const;
  // The same for a file without a header, if every column was chosen by number; else empty.
  [[nodiscard]] const std::vector<Field>& numbered() const { return numbered_; }
  // The fields that the caller named a column for.
  [[nodiscard]] const std::map<Field, std::string>& chosen() const { return chosen_; }

  // Whether the caller wants a column of this name not to be read at all.
  [[nodiscard]] bool leaves_out(const std::string& plain_name) const {
    return left_out_.contains(plain_name);
  }

  // Whether the row has the fields that this content cannot do without.
  [[nodiscard]] bool suffices(const Row& row) const;

 private:
  Content content_;
  Layout layout_;
  std::unordered_map<std::string, Meaning> meanings_;
  std::map<Field, std::string> chosen_;
  std::vector<Field> numbered_;
  std::set<std::string> left_out_;
};

}  // namespace footpath::ingest
