// Events, items and embeddings as JSON. What is stored must not keep a query from being answered.
#include <memory>

#include "fuzz/database.hpp"
#include "fuzz/mutate_json.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace footpath::fuzz;
  // A new database for each input would take most of the time, and one for all would grow slow.
  constexpr int inputs_per_database = 200;
  static std::unique_ptr<Database> database;
  static int inputs = 0;
  if (inputs++ % inputs_per_database == 0) {
    database = std::make_unique<Database>();
    succeeds(database->open());
    succeeds(
        footpath_put_items_json(database->engine(), R"([{"item": "a", "title": "Mug"}])", nullptr));
  }
  footpath_engine* engine = database->engine();
  const std::string json(reinterpret_cast<const char*>(data), size);
  bool is_stored = is_accepted(footpath_observe_json(engine, json.c_str(), nullptr, nullptr));
  is_stored |= is_accepted(footpath_put_items_json(engine, json.c_str(), nullptr));
  is_stored |= is_accepted(footpath_put_embeddings(engine, json.c_str(), nullptr));
  if (!is_stored) return 0;
  require(database->recommend(R"({"user": "u", "seen": "keep", "fields": ["title"]})").has_value(),
          "a sound query was refused");
  return 0;
}
