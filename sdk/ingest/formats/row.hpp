// What every format makes of a line: its fields, still as text.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "text/ascii.hpp"

namespace footpath::ingest {

enum class Field : std::uint8_t {
  // In logs and event files.
  user,
  time,
  date,
  bytes,
  log,  // in a log, the line that a wrapper holds; in an export, whether the event came from a log
  // In logs.
  address,
  forwarded_for,
  host,
  request,
  method,
  url,
  path,   // a URL without its query, which most servers log decoded
  query,  // in an export, the search that led to an item
  status,
  agent,
  referrer,
  cookie,
  edge,  // any that only CloudFront logs
  // In event files.
  anonymous,  // stands for the user where there is none
  session,
  item,
  type,
  weight,
  rating,
  value,  // its meaning depends on the type
  quantity,
  text,
  inferred,
  untimed,
  record,
  // In lists of items and users.
  title,
  summary,
  hidden,
  listed,
  published,
  expires,
  vector,
  list,  // categories, or the columns of a user's text
  // These are an item's attributes too.
  state,
  availability,
  stock,
  tracked,
  backorders,
  parent,
  sku,
  none,
};
constexpr bool is_attribute(Field field) { return field >= Field::state; }
static_assert(static_cast<unsigned>(Field::none) < 64, "a Row has one bit for each");

// The log's own layer of escaping, which is undone only on the lines that are kept.
enum class Escapes : std::uint8_t { none, backslash, plus_for_space, percent };

class Row {
 public:
  // A table's cell, or a JSON member whose value is still JSON, under its name as it is spelled.
  struct Extra {
    std::string_view name;
    std::string_view value;
  };

  [[nodiscard]] bool has(Field field) const { return (present_ & bit(field)) != 0; }
  [[nodiscard]] std::string_view operator[](Field field) const {
    return has(field) ? values_[static_cast<std::size_t>(field)] : std::string_view("");
  }

  void set(Field field, std::string_view value) {
    values_[static_cast<std::size_t>(field)] = value;
    present_ |= bit(field);
  }

  void clear() {
    present_ = 0;
    list.clear();
    basket.clear();
    extras.clear();
    escapes = Escapes::none;
    path_is_decoded = false;
    line_format = nullptr;
    width = 0;
  }

  // The time, joined in `buffer` to the date if that has a column of its own.
  std::string_view time_text(std::string& buffer) const {
    const std::string_view time = trimmed((*this)[Field::time]);
    return has(Field::date) ? with_date(time, buffer) : time;
  }

  std::vector<std::string_view> list;
  // The fields of each object in a list that names items. Field::none ends an object.
  std::vector<std::pair<Field, std::string_view>> basket;
  std::vector<Extra> extras;  // in a list of items: the attributes
  Escapes escapes = Escapes::none;
  bool path_is_decoded = false;       // for certain, since a format string says so
  const char* line_format = nullptr;  // its name, if one of the listed line formats read the row
  std::size_t width = 0;  // how many fields the line has, where one that was cut has fewer
  // If set, it is shown each value that has a name, or its column's number for one.
  std::function<void(std::string_view name, std::string_view value, Field field)> on_value;

 private:
  std::string_view with_date(std::string_view time, std::string& buffer) const;
  static std::uint64_t bit(Field field) { return 1ULL << static_cast<unsigned>(field); }

  std::array<std::string_view, static_cast<std::size_t>(Field::none) + 1> values_;
  std::uint64_t present_ = 0;
};

enum class Parsed : std::uint8_t { row, not_data, malformed };

// Serves one thread. A row's fields last until the next call, or the end of the line.
class LineParser {
 public:
  LineParser() = default;
  LineParser(const LineParser&) = delete;
  LineParser& operator=(const LineParser&) = delete;
  virtual ~LineParser() = default;

  virtual Parsed parse(std::string_view line, Row& row) = 0;
};

// The text itself if it has no escapes, else a copy in `buffer`.
std::string_view unescaped(std::string_view text, Escapes escapes, std::string& buffer);

// The first quote from `at` on that no backslash escapes, or npos.
std::size_t closing_quote(std::string_view line, std::size_t at);

}  // namespace footpath::ingest
