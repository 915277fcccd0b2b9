// A few products, which the probe ranks in the order of their ids: a at 1, b at 1/2, c at 1/3...
#pragma once

#include "support/probe.hpp"

namespace test {

inline void put_attributes(const Engine& engine, const std::string& item,
                           const std::string& attributes, const Names& categories = {}) {
  engine.put_item({.item = item.c_str(), .attributes = attributes.c_str()}, categories);
}

struct Shelf : WithProbe {
  Shelf() {
    put("a", R"({"price": 10, "brand": "Acme", "stock": true, "tags": ["red", "big"]})", {"Tea"});
    put("b", R"({"price": 20, "brand": "Acme", "stock": false, "tags": ["red"]})", {"Tea", "Pots"});
    put("c", R"({"price": 5.5, "brand": "Bolt", "stock": true, "tags": []})", {"Pots"});
    put("d", R"({"price": 100000, "brand": "Acme", "stock": true, "tags": ["big", "red"]})");
    put("e", R"({"brand": "Bolt"})");
    put("f", "{}");
    engine.view("ann", {"a"});
    engine.train("probe");
  }

  void put(const std::string& item, const std::string& attributes,
           const Names& categories = {}) const {
    put_attributes(engine, item, attributes, categories);
  }

  [[nodiscard]] Json answer(const std::string& query) const {
    return call(footpath_recommend_json, engine.get(), query.c_str(), nullptr);
  }
  // The items, joined.
  [[nodiscard]] std::string ask(const std::string& query) const {
    std::string items;
    for (const std::string& item : items_of(answer(query))) items += item;
    return items;
  }
  [[nodiscard]] std::string where(const std::string& condition) const {
    return ask(R"({"where": )" + condition + "}");
  }
  [[nodiscard]] std::string refusal(const std::string& query) const {
    return failure_of([&] { static_cast<void>(answer(query)); });
  }
};

using Cases = std::vector<std::pair<std::string, std::string>>;

}  // namespace test
