// The names in event files and lists, and the ways of the programs that write them, as data.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string_view>

#include "ingest/detection/names.hpp"
#include "ingest/values/numbers.hpp"

namespace footpath::ingest {

enum class Content : std::uint8_t { log, events, items, users };

// The fields of a content, with the names that they have in any file.
std::span<const FieldNames> names_for(Content content);

// What holds only in one program's files. Spaces part the names of a list.
struct Layout {
  Content content = Content::events;
  std::string_view signs;  // lists parted by commas; one line of the file has all the names of one
  std::map<Field, std::string_view> names;  // they come before the usual ones
  std::string_view nothing;                 // a value that begins with this is none

  std::string_view basket;        // a list of objects, whose keys may also stand beside it
  bool has_other_events = false;  // one that names no item is no fault

  bool has_variants = false;
  bool has_html = false;
  bool has_category_paths = false;  // Kitchen > Mugs
  std::string_view between_categories = "|";
  std::string_view lists;  // attributes with several values; * is any that has the separator
  std::string_view between_values = ",";
  std::string_view prices;  // a product takes the lowest of its variants'

  [[nodiscard]] bool is_placeholder(std::string_view value) const {
    return !nothing.empty() && value.starts_with(nothing);
  }
  [[nodiscard]] bool is_none(std::string_view value) const {
    return is_missing(value) || is_placeholder(value);
  }
};

std::span<const Layout> layouts();

// What ends the name of a RecBole column. Those that end in _seq are lists.
inline constexpr std::array<std::string_view, 4> column_types{":token", ":token_seq", ":float",
                                                              ":float_seq"};

// What shops write, besides true and false, for whether a product is on offer.
inline constexpr std::string_view words_for_offered =
    "active publish published visible catalog in_stock limited_availability preorder backorder "
    "on_backorder build_to_order continue";
inline constexpr std::string_view words_for_withheld =
    "draft archived unlisted private pending hidden search out_of_stock sold_out discontinued";

}  // namespace footpath::ingest
