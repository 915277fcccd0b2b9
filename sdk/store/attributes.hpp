// An item's attributes, which are stored as one JSON object.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "settings/json.hpp"

namespace footpath::store {

inline constexpr std::size_t max_attributes = 1000;  // of one item, as are the bytes
inline constexpr std::size_t max_attributes_bytes = 1 << 20;
inline constexpr std::size_t max_attribute_name_bytes = 256;

using AttributeValue = std::variant<bool, double, std::string, std::vector<std::string>>;
using Attributes = std::vector<std::pair<std::string, AttributeValue>>;  // in order of name

// By name: how many items have each alternative of AttributeValue.
using AttributeCounts =
    std::map<std::string, std::array<std::size_t, std::variant_size_v<AttributeValue>>>;

// The stored form, which is empty for no attributes, after a change as in footpath_item. Throws an
// Error that names the item if the change is wrong.
std::string changed_attributes(std::string_view stored, std::string_view change,
                               std::string_view item);

// A list holds text, so a number in one is spelled out. Nothing for any other value.
std::optional<std::string> list_element(const Json& value);

// Those that a change sets or removes. None if it is no JSON object.
std::vector<std::string> attribute_names(std::string_view change);

Attributes parse_attributes(std::string_view stored);

// The start of a text or of a value's JSON, for a message. It is cut between characters.
std::string shortened(std::string_view text);
std::string excerpt_of(const Json& value);

}  // namespace footpath::store
