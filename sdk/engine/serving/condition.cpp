#include "engine/serving/condition.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "error/error.hpp"
#include "ingest/values/times.hpp"
#include "settings/settings.hpp"
#include "store/attributes.hpp"
#include "text/ascii.hpp"

namespace footpath::engine {
namespace {

class ConditionParser {
 public:
  Condition clauses(const Json& object, std::string_view owner) {
    if (!object.is_object()) refuse(owner, "an object of conditions", object);
    Condition all;
    for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
      Condition clause = key.starts_with('$') ? logical(key, value) : on_field(key, value);
      if (key == "$and") {
        for (Condition& one : clause.parts) std::ranges::move(one.parts, back_inserter(all.parts));
      } else {
        all.parts.push_back(std::move(clause));
      }
    }
    return all;
  }

 private:
  using Test = Condition::Test;

  [[noreturn]] static void refuse(std::string_view what, std::string_view wanted,
                                  const Json& given) {
    throw Error(Code::invalid_argument,
                fmt::format(R"(in "where", {} takes {}, not {})", store::shortened(what), wanted,
                            store::excerpt_of(given)));
  }

  [[noreturn]] static void refuse_operator(const std::string& name, std::string_view place,
                                           const std::vector<std::string>& known) {
    throw Error(Code::invalid_argument,
                fmt::format(R"(unknown operator "{}" {} "where"{})", store::shortened(name), place,
                            suggest(name, known)));
  }

  static Condition negated(Condition condition) {
    Condition none{.test = Test::none_of};
    none.parts.push_back(std::move(condition));
    return none;
  }

  void count_comparison() {
    if (++comparisons_ <= max_comparisons) return;
    throw Error(Code::limit,
                fmt::format("\"where\" may have at most {} comparisons", max_comparisons));
  }

  Condition leaf(Test test, const std::string& field, std::vector<Scalar> operands = {}) {
    count_comparison();
    return {.test = test, .field = field, .operands = std::move(operands)};
  }

  Condition logical(const std::string& name, const Json& operand) {
    if (name == "$not") return negated(clauses(operand, name));
    Condition joined;
    if (name == "$or") {
      joined.test = Test::any_of;
    } else if (name == "$nor") {
      joined.test = Test::none_of;
    } else if (name != "$and") {
      refuse_operator(name, "outside an attribute in", {"$and", "$or", "$nor", "$not"});
    }
    if (!operand.is_array() || operand.empty()) {
      refuse(name, "a list of one or more conditions", operand);
    }
    for (const Json& one : operand) {
      if (one.empty()) count_comparison();
      joined.parts.push_back(clauses(one, name));
    }
    return joined;
  }

  Condition on_field(const std::string& field, const Json& value) {
    if (!value.is_object()) return equal_to(field, value);
    if (value.empty()) refuse(field, "a value or operators", value);
    Condition all;
    for (const auto& [name, operand] : value.get_ref<const Json::object_t&>()) {
      all.parts.push_back(comparison(field, name, operand));
    }
    return all;
  }

  Condition comparison(const std::string& field, const std::string& name, const Json& operand) {
    constexpr auto orders =
        std::to_array<std::pair<std::string_view, Test>>({{"$lt", Test::below},
                                                          {"$lte", Test::at_most},
                                                          {"$gt", Test::above},
                                                          {"$gte", Test::at_least}});
    const auto require = [&](bool holds, std::string_view wanted) {
      if (!holds) refuse(fmt::format("{} of \"{}\"", name, field), wanted, operand);
    };
    for (const auto& [spelling, test] : orders) {
      if (name != spelling) continue;
      require(operand.is_primitive() && !operand.is_null(), "a number or text");
      return leaf(test, field, {scalar(field, operand)});
    }
    if (name == "$eq") return equal_to(field, operand);
    if (name == "$ne") return negated(equal_to(field, operand));
    if (name == "$in" || name == "$nin" || name == "$all") {
      require(operand.is_array(), "a list");
      if (name == "$all") return equal_to_all(field, operand);
      return name == "$in" ? equal_to_any(field, operand) : negated(equal_to_any(field, operand));
    }
    if (name == "$exists") {
      require(operand.is_boolean() || operand == 0 || operand == 1, "true or false");
      const bool is_wanted = operand == true || operand == 1;
      return is_wanted ? leaf(Test::exists, field) : negated(leaf(Test::exists, field));
    }
    if (name == "$not") {
      require(operand.is_object(), R"(operators, such as {"$eq": 1})");
      return negated(on_field(field, operand));
    }
    // Of equally near ones the first is suggested, and "$le" means "$lte".
    refuse_operator(
        name, fmt::format("for \"{}\" in", store::shortened(field)),
        {"$lte", "$gte", "$lt", "$gt", "$ne", "$eq", "$in", "$nin", "$all", "$exists", "$not"});
  }

  Condition equal_to(const std::string& field, const Json& value) {
    if (value.is_null()) return negated(leaf(Test::exists, field));
    if (!value.is_array()) return leaf(Test::one_of, field, {scalar(field, value)});
    Condition list = leaf(Test::is_list, field);
    for (const Json& element : value) {
      if (!element.is_string()) refuse(field, "one value, a list of text, or \"$in\"", value);
      list.operands.emplace_back(element.get<std::string>());
    }
    return list;
  }

  Condition equal_to_any(const std::string& field, const Json& values) {
    Condition scalars = leaf(Test::one_of, field);
    Condition any{.test = Test::any_of};
    for (const Json& value : values) {
      if (value.is_null() || value.is_array()) {
        any.parts.push_back(equal_to(field, value));
      } else {
        scalars.operands.push_back(scalar(field, value));
      }
    }
    std::ranges::sort(scalars.operands);
    scalars.operands.erase(std::unique(scalars.operands.begin(), scalars.operands.end()),
                           scalars.operands.end());
    if (any.parts.empty()) return scalars;
    any.parts.push_back(std::move(scalars));
    return any;
  }

  // In MongoDB, an empty $all matches nothing.
  Condition equal_to_all(const std::string& field, const Json& values) {
    if (values.empty()) return leaf(Test::one_of, field);
    Condition all;
    for (const Json& value : values) all.parts.push_back(equal_to(field, value));
    return all;
  }

  static Scalar scalar(const std::string& field, const Json& value) {
    const bool is_time = field == "published";
    if (value.is_boolean()) return value.get<bool>();
    if (value.is_number()) {
      // As in a file. This is the year 5138 in seconds, and 1973 in milliseconds.
      constexpr double most_seconds = 1e11;
      const auto number = value.get<double>();
      return is_time && std::abs(number) < most_seconds ? std::round(number * 1000) : number;
    }
    if (!value.is_string()) refuse(field, "numbers, booleans, text or null", value);
    const auto& text = value.get_ref<const std::string&>();
    if (const auto time = is_time ? ingest::TimeReader().read(trimmed(text)) : std::nullopt) {
      return static_cast<double>(*time);
    }
    return text;
  }

  std::size_t comparisons_ = 0;
};

}  // namespace

Condition parse_condition(const Json& where) { return ConditionParser().clauses(where, "the top"); }

}  // namespace footpath::engine
