// What a query may name of an item: an attribute, "category", "published" or "title".
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/site/catalogue.hpp"

namespace footpath::engine {

// The alternatives are in the order of ValueType.
using ScalarView = std::variant<bool, double, std::string_view>;

// Valid until the catalogue is refreshed.
class Field {
 public:
  enum class Shape : std::uint8_t { missing, single, list };

  Field(const Catalogue& catalogue, std::string_view name);
  // Throws if it is not known. `key` is the part of the query that names it.
  static Field required(const Catalogue& catalogue, std::string_view name, std::string_view key);

  [[nodiscard]] bool is_known() const { return attribute_ != nullptr || own_ != Own::none; }
  [[nodiscard]] bool holds(ValueType type) const;
  // Replaces `values` by the item's value, or by the elements of its list.
  Shape read(const Catalogue::Item& item, std::vector<ScalarView>& values) const;

 private:
  // An attribute with one of these names counts for the items that lack their own.
  enum class Own : std::uint8_t { none, category, published, title };

  Own own_ = Own::none;
  const Catalogue::Attribute* attribute_;
};

// Whether they differ in nothing but letter case.
bool is_other_case(std::string_view one, std::string_view other);

}  // namespace footpath::engine
