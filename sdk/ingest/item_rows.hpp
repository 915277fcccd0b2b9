// From the rows of a list of items to their fields.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ingest/detection/detect.hpp"
#include "store/records.hpp"

namespace footpath::ingest {

// Throws if an item's or a user's text is too long.
void refuse_past_limit(std::string_view text, std::string_view kind, std::string_view id,
                       const std::string& file);

std::string_view item_of(const Row& row);

// Nothing if the row does not say.
std::optional<bool> is_sold_out(const Row& row);

// What parts the values in a column of this name, if RecBole's type says that it is a list.
std::optional<std::string_view> separators_by_type(std::string_view name);

class ItemReader {
 public:
  ItemReader(const Source& source, const Format& format, const Settings& options);

  // Returns why the row is malformed, or null. A draft is unavailable; stock is left to the caller.
  // Throws for a bad vector, which is a fault of whatever made them all.
  const char* read(const Row& row, store::ItemChange& change) const;

 private:
  [[nodiscard]] std::vector<std::string> categories_of(const Row& row) const;
  const char* read_texts(const Row& row, store::ItemChange& change) const;
  bool read_date(const Row& row, Field field, std::optional<std::int64_t>& date) const;

  const std::string& file_;
  const Layout& layout_;
  DateHabits dates_;
  std::string_view between_categories_;
  bool is_table_;
  bool may_hide_;
};

}  // namespace footpath::ingest
