// Databases in temporary folders, used through the C API alone.
#pragma once

#include <footpath.h>

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "fuzz/harness.hpp"

namespace footpath::fuzz {

// Frees the error, which must have one of these codes. Returns whether there was none.
inline bool succeeds(footpath_error* error, std::initializer_list<std::int32_t> codes = {}) {
  if (error == nullptr) return true;
  require(std::ranges::count(codes, footpath_error_code(error)) > 0, footpath_error_message(error));
  footpath_error_free(error);
  return false;
}

// The same, for an error that must blame the input.
inline bool is_accepted(footpath_error* error) {
  return succeeds(
      error, {FOOTPATH_INVALID_ARGUMENT, FOOTPATH_BAD_INPUT, FOOTPATH_NOT_FOUND, FOOTPATH_LIMIT});
}

// Frees the text, which must be JSON.
inline nlohmann::json take_json(char* text) {
  nlohmann::json value = nlohmann::json::parse(text, nullptr, false);
  require(!value.is_discarded(), text);
  footpath_free(text);
  return value;
}

class Database {
 public:
  Database() { require(mkdtemp(folder_.data()) != nullptr, "no temporary folder can be made"); }
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database() {
    close();
    std::filesystem::remove_all(folder_);
  }

  [[nodiscard]] std::string path() const { return folder_ + "/site.db"; }
  [[nodiscard]] footpath_engine* engine() const { return engine_; }

  footpath_error* open() { return footpath_open(path().c_str(), R"({"threads": 1})", &engine_); }
  void close() { footpath_close(std::exchange(engine_, nullptr)); }

  // Nothing if the query is refused.
  [[nodiscard]] std::optional<nlohmann::json> recommend(const std::string& query) const {
    char* answer = nullptr;
    if (!succeeds(footpath_recommend_json(engine_, query.c_str(), nullptr, &answer),
                  {FOOTPATH_INVALID_ARGUMENT, FOOTPATH_NOT_FOUND, FOOTPATH_LIMIT})) {
      return {};
    }
    return take_json(answer);
  }

 private:
  std::string folder_ = std::filesystem::temp_directory_path() / "footpath-fuzz-XXXXXX";
  footpath_engine* engine_ = nullptr;
};

// Users u0 to u19 view, buy and rate items a to l, which are in the categories news and sport. Most
// have attributes and vectors. The last events come after the fits.
inline void fill_shop(const Database& database) {
  footpath_engine* engine = database.engine();
  const auto item_name = [](int number) {
    return std::string(1, static_cast<char>('a' + (number % 12)));
  };
  const nlohmann::json extras = nlohmann::json::parse(R"([
    {"price": 5, "brand": "acme", "stock": true, "tags": ["x", "y"], "vector": [1, 2, 0]},
    {"price": 7.5, "brand": 3, "tags": [], "vector": [0, 1, -1], "published": "2023-11-01"}, {}])");
  nlohmann::json items;
  for (int number = 0; number < 12; ++number) {
    items.push_back({{"item", item_name(number)},
                     {"title", number % 3 == 0 ? "solar power" : "wind and water power"},
                     {"category", number % 2 == 0 ? "news" : "sport"}});
    items.back().update(extras[number % 3]);
  }
  succeeds(footpath_put_items_json(engine, items.dump().c_str(), nullptr));
  nlohmann::json events;
  for (int number = 0; number < 100; ++number) {
    events.push_back({{"user", "u" + std::to_string(number / 5)},
                      {"item", item_name((number / 5) + (number % 5))},
                      {"type", number % 15 < 2 ? "purchase" : "view"},
                      {"time", 1'700'000'000 + (number * 60)}});
  }
  succeeds(footpath_observe_json(engine, events.dump().c_str(), nullptr, nullptr));
  for (const char* options : {"{}", R"({"model": "pino"})", R"({"model": "interest"})"}) {
    succeeds(footpath_train(engine, options, nullptr, nullptr, nullptr));
  }
  succeeds(footpath_observe_json(engine, R"([
    {"user": "u2", "item": "c", "type": "dislike", "time": 1700006100},
    {"user": "u2", "item": "h", "rating": 4, "time": 1700006160},
    {"session": "s", "item": "b", "time": 1700006220}])",
                                 nullptr, nullptr));
}

}  // namespace footpath::fuzz
