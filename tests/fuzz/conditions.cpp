// A query's `where`. It must admit the items that a plain reading of docs/reference/queries.md
// does, and its $not must admit the others.
#include <algorithm>
#include <cmath>
#include <set>

#include "fuzz/database.hpp"
#include "fuzz/mutate_json.hpp"

namespace {

using namespace footpath::fuzz;
using Json = nlohmann::json;
using Names = std::set<std::string>;

// The values of a name are dealt to the items in turn. Null is none.
Json made_up_items(int shift) {
  const Json values = Json::parse(R"({
    "price": [5, 7.5, 0, -1, null, 1e308, -1e308, 1e-320, 9007199254740992, 10, 3],
    "brand": ["acme", "Acme", 3, null, "", "\u00e9", true, ["acme", "b"], "b"],
    "stock": [true, false, null, 1, false],
    "tags": [["x", "y"], ["y", "x"], [], null, "x", ["x"], ["x", "x", "z"]],
    "category": [["news"], ["news", "sport"], null, ["sport"]],
    "title": ["solar power", null, "wind"],
    "published": [1600000000000, null, 1700000000000, 1700000000001, 1000000000000, null]})");
  Json items;
  for (int number = 0; number < 70; ++number) {  // more than one word of a mask
    Json item{{"item", std::to_string(number)}};
    for (const auto& [name, choices] : values.items()) {
      const bool is_attribute = name != "category" && name != "title" && name != "published";
      item[name] = choices[(number + (is_attribute ? shift : 0)) % choices.size()];
    }
    items.push_back(item);
  }
  return items;
}

// The reference. It is given only conditions that the engine has accepted.
class Reading {
 public:
  explicit Reading(const Json& item) : item_(item) {}

  [[nodiscard]] bool meets(const Json& condition) const {
    for (const auto& [key, operand] : condition.items()) {
      if (!meets(key, operand)) return false;
    }
    return true;
  }

 private:
  [[nodiscard]] bool meets(const std::string& key, const Json& operand) const {
    const auto is_met = [&](const Json& one) { return meets(one); };
    if (key == "$not") return !meets(operand);
    if (key == "$and") return std::all_of(operand.begin(), operand.end(), is_met);
    if (key == "$or") return std::any_of(operand.begin(), operand.end(), is_met);
    if (key == "$nor") return std::none_of(operand.begin(), operand.end(), is_met);
    if (!operand.is_object()) return passes(key, "$eq", operand);
    for (const auto& [test, inner] : operand.items()) {
      if (!passes(key, test, inner)) return false;
    }
    return true;
  }

  [[nodiscard]] bool passes(const std::string& name, const std::string& test,
                            const Json& operand) const {
    const Json& value = item_.at(name);
    const auto equals = [&](const Json& one) { return passes(name, "$eq", one); };
    if (test == "$not") return !meets(name, operand);
    if (test == "$ne") return !equals(operand);
    if (test == "$in") return std::any_of(operand.begin(), operand.end(), equals);
    if (test == "$nin") return std::none_of(operand.begin(), operand.end(), equals);
    if (test == "$all")
      return !operand.empty() && std::all_of(operand.begin(), operand.end(), equals);
    if (test == "$exists") return value.is_null() == (operand == false || operand == 0);
    if (operand.is_null() || operand.is_array()) return value == operand;
    const Json bound = comparable(name, operand);
    // To the library, a lone value is a range of one, and null a range of none.
    return std::any_of(value.begin(), value.end(), [&](const Json& element) {
      const Json one = element.is_number() ? Json(element.get<double>()) : element;
      if (one.type() != bound.type()) return false;
      if (one == bound) return test == "$eq" || test.ends_with('e');
      return test.starts_with(one < bound ? "$l" : "$g");
    });
  }

  static Json comparable(const std::string& name, const Json& operand) {
    if (name == "published" && operand.is_string()) throw std::domain_error("a time as text");
    if (!operand.is_number()) return operand;
    const auto number = operand.get<double>();
    return name == "published" && std::abs(number) < 1e11 ? std::round(number * 1000) : number;
  }

  const Json& item_;
};

class Catalogue {
 public:
  // The items change after their indexes are made, so that those have had to follow.
  Catalogue() {
    succeeds(database_.open());
    for (const int shift : {1, 0}) {
      items_ = made_up_items(shift);
      succeeds(footpath_put_items_json(database_.engine(), items_.dump().c_str(), nullptr));
      require(admitted(R"({"price": {"$lt": 1, "$ne": 1}, "brand": {"$lt": 1, "$ne": 1},
                           "stock": true, "tags": "x"})")
                  .has_value(),
              "a sound condition was refused");
    }
  }

  [[nodiscard]] std::optional<Names> admitted(const std::string& condition) const {
    const auto answer =
        database_.recommend(R"({"model": "newest", "k": 100, "where": )" + condition + "}");
    if (!answer) return std::nullopt;
    Names names;
    for (const Json& hit : answer->at("items")) names.insert(hit.at("item").get<std::string>());
    return names;
  }

  // Nothing if the reference cannot tell.
  [[nodiscard]] std::optional<Names> expected(const Json& condition) const try {
    Names names;
    for (const Json& item : items_) {
      if (Reading(item).meets(condition)) names.insert(item.at("item").get<std::string>());
    }
    return names;
  } catch (const std::domain_error&) {
    return std::nullopt;
  }

  [[nodiscard]] std::size_t size() const { return items_.size(); }

 private:
  Database database_;
  Json items_;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Catalogue catalogue;
  const Json condition = Json::parse(data, data + size, nullptr, false);
  if (!condition.is_object()) return -1;
  const std::string text = condition.dump();
  std::optional<Names> admitted = catalogue.admitted(text);
  if (!admitted) return 0;
  require(catalogue.expected(condition).value_or(*admitted) == *admitted,
          "the reference admits other items");
  // One more level may pass the limit on nesting.
  std::optional<Names> others = catalogue.admitted(R"({"$not": )" + text + "}");
  if (!others) return 0;
  admitted->merge(*others);
  require(others->empty() && admitted->size() == catalogue.size(), "$not is no complement");
  return 0;
}
