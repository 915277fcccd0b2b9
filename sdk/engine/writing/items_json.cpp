// Reads the items that an application sends as JSON.
#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "engine/writing/changes.hpp"
#include "error/error.hpp"
#include "ingest/values/times.hpp"
#include "store/attributes.hpp"
#include "store/vectors.hpp"

namespace footpath::engine {
namespace {

// One key of an item, read as one type or another.
struct ItemField {
  const std::string& key;
  const Json& value;

  [[noreturn]] void refuse(std::string_view wanted) const {
    throw Error(Code::invalid_argument,
                fmt::format("\"{}\" must be {}, not {}", key, wanted, store::excerpt_of(value)));
  }

  // Ids are text, but many applications hold them as whole numbers.
  [[nodiscard]] std::string text_of(const Json& one, std::string_view wanted) const {
    if (one.is_number_integer()) return one.dump();
    if (!one.is_string()) refuse(wanted);
    return one.get<std::string>();
  }

  [[nodiscard]] std::string text() const { return text_of(value, "text"); }

  [[nodiscard]] std::vector<std::string> texts() const {
    constexpr std::string_view wanted = "text or a list of text";
    if (!value.is_array()) return {text_of(value, wanted)};
    std::vector<std::string> all;
    for (const Json& one : value) all.push_back(text_of(one, wanted));
    return all;
  }

  [[nodiscard]] bool flag() const {
    if (!value.is_boolean()) refuse("true or false");
    return value.get<bool>();
  }

  [[nodiscard]] std::int64_t date() const {
    const std::string spelled = value.is_string() ? value.get<std::string>() : to_text(value);
    if (spelled.empty() || spelled == "0") return 0;
    const auto time = ingest::TimeReader().read(spelled);
    if (!time) refuse("a time such as 2024-03-05T10:00:00Z, or 0");
    return *time;
  }

  [[nodiscard]] std::vector<float> numbers() const {
    if (!value.is_array()) refuse("a list of numbers");
    std::vector<float> all;
    // JSON has no NaN, and its writers put null or text in its place.
    for (const Json& one : value) all.push_back(one.is_number() ? one.get<float>() : NAN);
    return all;
  }

  [[nodiscard]] const Json& object() const {
    if (!value.is_object()) refuse("an object");
    return value;
  }
};

store::ItemChange change_from(Json item) {
  if (!item.is_object() || !item.contains("item")) {
    throw Error(Code::invalid_argument, R"(it must be an object with its id under "item")");
  }
  const auto take = [&](const std::string& key, const auto& read) {
    const auto found = item.find(key);
    if (found == item.end()) return;
    if (!found->is_null()) read(ItemField{key, *found});
    item.erase(found);
  };
  store::ItemChange change;
  Json attributes = Json::object();
  take("item", [&](ItemField field) { change.item = field.text(); });
  take("title", [&](ItemField field) { change.title = field.text(); });
  take("text", [&](ItemField field) { change.text = field.text(); });
  for (const char* key : {"category", "categories"})
    take(key, [&](ItemField field) { change.categories = field.texts(); });
  take("hidden", [&](ItemField field) { change.hidden = field.flag(); });
  take("published", [&](ItemField field) { change.published = field.date(); });
  take("expires", [&](ItemField field) { change.expires = field.date(); });
  take("vector",
       [&](ItemField field) { change.vector = store::pack_vector(field.numbers(), change.item); });
  take("attributes", [&](ItemField field) { attributes = field.object(); });
  // As in a file of items, what is no field is an attribute.
  attributes.update(item);
  if (!attributes.empty()) change.attributes = to_text(attributes);
  return change;
}

}  // namespace

std::string put_items_json(Engine& engine, std::string_view json) {
  Json items = parse_json(json, "the list of items");
  if (!items.is_array()) {
    throw Error(Code::invalid_argument, R"(items must be a JSON list, as in [{"item": "a"}])");
  }
  std::vector<store::ItemChange> changes;
  try {
    for (Json& item : items) changes.push_back(change_from(std::move(item)));
  } catch (const Error& error) {
    throw Error(error.code(), fmt::format("item {} of {}: {}; none was stored", changes.size() + 1,
                                          items.size(), error.what()));
  }
  put_items(engine, changes);
  return to_text({{"items", changes.size()}});
}

}  // namespace footpath::engine
