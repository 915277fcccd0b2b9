#include "engine/serving/where.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "error/error.hpp"

namespace footpath::engine {
namespace {

using Test = Condition::Test;

std::string spelled(const Scalar& operand) {
  if (const auto* flag = std::get_if<bool>(&operand)) return fmt::format("the boolean {}", *flag);
  if (const auto* number = std::get_if<double>(&operand))
    return fmt::format("the number {}", *number);
  return fmt::format("the text \"{}\"", store::shortened(std::get<std::string>(operand)));
}

void check_types(const Condition& test, const Field& field) {
  const auto wrong = std::ranges::find_if(test.operands, [&](const Scalar& operand) {
    return !field.holds(static_cast<ValueType>(operand.index()));
  });
  if (wrong == test.operands.end()) return;
  std::array<std::string_view, 3> types{"booleans", "numbers", "text"};
  if (test.field == "published") types[1] = "times, such as \"2024-03-05T10:00:00Z\"";
  std::vector<std::string_view> held;
  for (std::size_t type = 0; type < types.size(); ++type) {
    if (field.holds(static_cast<ValueType>(type))) held.push_back(types[type]);
  }
  const auto* number = std::get_if<double>(&*wrong);
  const std::string advice = number != nullptr && field.holds(ValueType::text)
                                 ? fmt::format("; quote it, as in \"{}\"", *number)
                                 : "";
  throw Error(Code::invalid_argument,
              fmt::format(R"("where" compares "{}" with {}, but it holds {}{})", test.field,
                          spelled(*wrong), fmt::join(held, " and "), advice));
}

void keep_in_range(const Condition& test, const NumberColumn& column, ItemMask& mask) {
  const double bound = std::get<double>(test.operands[0]);
  if (test.test == Test::below) column.keep_at_most(std::nextafter(bound, -HUGE_VAL), mask);
  if (test.test == Test::at_most) column.keep_at_most(bound, mask);
  if (test.test == Test::above) column.keep_at_least(std::nextafter(bound, HUGE_VAL), mask);
  if (test.test == Test::at_least) column.keep_at_least(bound, mask);
}

void keep_with_values(const Condition& test, const InvertedIndex& index, ItemMask& mask) {
  const InvertedIndex::Postings& postings = index.postings();
  ItemMask found(mask.size());
  const auto add = [&](const InvertedIndex::Postings::value_type& posting) {
    for (const auto [place, bits] : posting.second) found.add_word(place, bits);
  };
  if (test.test == Test::one_of) {
    for (const Scalar& operand : test.operands) {
      if (const auto posting = postings.find(operand); posting != postings.end()) add(*posting);
    }
  } else {
    const Scalar& bound = test.operands[0];
    const bool parts_after_bound = test.test == Test::at_most || test.test == Test::above;
    const bool takes_lower = test.test == Test::below || test.test == Test::at_most;
    const auto parting =
        parts_after_bound ? postings.upper_bound(bound) : postings.lower_bound(bound);
    std::for_each(takes_lower ? postings.begin() : parting, takes_lower ? parting : postings.end(),
                  [&](const auto& posting) {
                    if (posting.first.index() == bound.index()) add(posting);
                  });
  }
  mask.keep_only(found);
}

// The index knows nothing of order, so it only narrows down the items to look at.
void keep_with_list(const Condition& test, const Field& field, const InvertedIndex& index,
                    const QueryItems& items, ItemMask& mask) {
  mask.keep_only(index.present());
  if (!test.operands.empty()) {
    keep_with_values({.test = Test::one_of, .operands = {test.operands[0]}}, index, mask);
  }
  const auto is_same = [](const ScalarView& value, const Scalar& operand) {
    return std::get<std::string_view>(value) == std::get<std::string>(operand);
  };
  std::vector<ScalarView> values;
  for (auto item = mask.next(0); item != FP_NONE; item = mask.next(item + 1)) {
    const bool is_list = field.read(items[item], values) == Field::Shape::list;
    if (!is_list || !std::ranges::equal(values, test.operands, is_same)) mask.remove(item);
  }
}

void keep_passing(const Condition& test, const QueryItems& items, ItemMask& mask) {
  const Field field = Field::required(items.catalogue(), test.field, "where");
  check_types(test, field);
  const FieldIndexes& indexes = items.served().indexes();
  if (test.test > Test::one_of && std::holds_alternative<double>(test.operands[0])) {
    keep_in_range(test, indexes.column(items.catalogue(), test.field), mask);
    return;
  }
  const InvertedIndex& index = indexes.inverted(items.catalogue(), test.field);
  if (test.test == Test::exists) {
    mask.keep_only(index.present());
  } else if (test.test == Test::is_list) {
    keep_with_list(test, field, index, items, mask);
  } else {
    keep_with_values(test, index, mask);
  }
}

void collect_tests(const Condition& condition, std::vector<const Condition*>& tests) {
  if (condition.test >= Test::exists) tests.push_back(&condition);
  for (const Condition& part : condition.parts) collect_tests(part, tests);
}

// A value that items have in place of one that the test asks for, or null.
const std::string* recased_value(const Condition& test, const QueryItems& items) {
  // An empty answer is no rarity, and must stay quick where each item has a value of its own.
  constexpr std::size_t most_pairs = 10'000;
  if (test.test != Test::one_of) return nullptr;
  const auto& postings =
      items.served().indexes().inverted(items.catalogue(), test.field).postings();
  if (postings.size() * test.operands.size() > most_pairs) return nullptr;
  for (const Scalar& operand : test.operands) {
    const auto* wanted = std::get_if<std::string>(&operand);
    if (wanted == nullptr || postings.contains(operand)) continue;
    for (const auto& [value, words] : postings) {
      const auto* text = std::get_if<std::string>(&value);
      if (text != nullptr && is_other_case(*wanted, *text)) return text;
    }
  }
  return nullptr;
}

}  // namespace

void keep_matching(const Condition& condition, const QueryItems& items, ItemMask& mask) {
  if (condition.test >= Test::exists) {
    keep_passing(condition, items, mask);
  } else if (condition.test == Test::all_of) {
    for (const Condition& part : condition.parts) keep_matching(part, items, mask);
  } else {
    ItemMask unmatched = mask;
    for (const Condition& part : condition.parts) {
      ItemMask matched = unmatched;
      keep_matching(part, items, matched);
      unmatched.remove_all(matched);
    }
    if (condition.test == Test::any_of) {
      mask.remove_all(unmatched);
    } else {
      mask = std::move(unmatched);
    }
  }
}

EmptyCause blame_clause(const Condition& clause, const QueryItems& items) {
  std::vector<const Condition*> tests;
  collect_tests(clause, tests);
  if (tests.empty()) return {.filter = "where", .text = "No item can meet \"where\"."};
  std::vector<std::string_view> fields;
  const std::string* recased = nullptr;
  for (const Condition* test : tests) {
    if (std::ranges::count(fields, test->field) == 0) fields.emplace_back(test->field);
    if (recased == nullptr) recased = recased_value(*test, items);
  }
  return {.filter = "where",
          .attribute = tests[0]->field,
          .text = fmt::format(R"(No item is left after the condition on "{}" in "where"{})",
                              fmt::join(fields, R"(" and ")"), sentence_end(recased))};
}

}  // namespace footpath::engine
