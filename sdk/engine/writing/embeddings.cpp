#include "engine/writing/embeddings.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "error/error.hpp"
#include "error/limits.hpp"
#include "store/embeddings.hpp"
#include "store/vectors.hpp"

namespace footpath::engine {

std::string texts_to_embed(Engine& engine, const Settings& options) {
  const store::Store::Reader reader(engine.store);
  const store::Transaction snapshot(*reader, store::Transaction::Kind::read);
  const store::VectorSpace space = store::read_vector_space(*reader);
  if (options.was_set("model")) store::check_vector_model(space, options.text("model"));
  const std::int64_t after = options.integer("after");
  // Counting in every call would take quadratic time.
  Json batch{{"items", Json::array()},
             {"remaining", after == 0 ? Json(store::count_texts_to_embed(*reader)) : Json()},
             {"next", after},
             {"model", space.model.empty() ? Json() : Json(space.model)}};
  for (const auto& [id, item, text, revision] :
       store::texts_to_embed(*reader, after, options.integer("limit"))) {
    batch["items"].push_back({{"item", item}, {"text", text}, {"revision", revision}});
    batch["next"] = static_cast<std::int64_t>(id);
  }
  return to_text(batch);
}

std::string put_embeddings(Engine& engine, std::string_view json) {
  const Json batch = parse_json(json, "the embeddings");
  std::string model;
  std::vector<store::ItemChange> changes;
  std::vector<std::int64_t> revisions;
  try {
    model = batch.at("model");
    for (const Json& entry : batch.at("items").get_ref<const Json::array_t&>()) {
      store::ItemChange& change = changes.emplace_back(store::ItemChange{entry.at("item")});
      if (!entry.at("revision").is_number_integer()) {
        throw Error(Code::invalid_argument,
                    "the revision of the item " + to_text(change.item) +
                        " must be the whole number that came with its text");
      }
      revisions.push_back(entry.at("revision"));
      std::vector<float> numbers;
      // JSON has no NaN, and its writers put null or text in its place.
      for (const Json& number : entry.at("vector").get_ref<const Json::array_t&>())
        numbers.push_back(number.is_number() ? number.get<float>() : NAN);
      if (numbers.empty()) {
        throw Error(Code::invalid_argument,
                    "the vector of the item " + to_text(change.item) + " is empty");
      }
      change.vector = store::pack_vector(numbers, change.item);
    }
  } catch (const Json::exception&) {
    throw Error(Code::invalid_argument,
                R"(embeddings must be {"model": name, "items": [{"item": id, "revision": number, )"
                R"("vector": [numbers]}]})");
  }
  check_id(model, "the model's name");
  std::int64_t stored = 0;
  engine.store.write([&](store::Connection& db) {
    stored = store::put_embeddings(db, changes, revisions, model);
  });
  return to_text({{"vectors", stored}});
}

std::string clear_vectors(Engine& engine) {
  std::int64_t cleared = 0;
  engine.store.write([&](store::Connection& db) { cleared = store::clear_vectors(db); });
  return to_text({{"vectors", cleared}});
}

}  // namespace footpath::engine
