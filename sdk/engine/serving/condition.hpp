// A query's `where`, reduced from MongoDB's operators to a few tests.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "settings/json.hpp"

namespace footpath::engine {

// Each may cost a pass over the items. The values in one `$in` count as one.
inline constexpr std::size_t max_comparisons = 1000;

// The alternatives are in the order of ValueType.
using Scalar = std::variant<bool, double, std::string>;

struct Condition {
  enum class Test : std::uint8_t {
    // Of `parts`.
    all_of,
    any_of,
    none_of,
    // Of `field`.
    exists,
    is_list,  // it is the list `operands`, in that order
    // Of `field`, or of any element if it is a list.
    one_of,
    below,
    at_most,
    above,
    at_least,
  };

  Test test = Test::all_of;
  std::vector<Condition> parts;
  std::string field;
  std::vector<Scalar> operands;
};

// Gives an all_of with one part for each clause. Throws if it is malformed. Names and types are
// checked only when it meets the items.
Condition parse_condition(const Json& where);

}  // namespace footpath::engine
