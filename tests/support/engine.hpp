// The C API as tests like it: JSON values in and out, and errors as exceptions.
#pragma once

#include <footpath.h>
#include <gmock/gmock.h>

#include <cstdint>
#include <memory>
#include <nlohmann/json.hpp>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace test {

using Json = nlohmann::json;
using Names = std::vector<std::string>;

// what() is the code's name, a colon, and the message.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void check(footpath_error* raw) {
  const std::unique_ptr<footpath_error, void (*)(footpath_error*)> error(raw, footpath_error_free);
  if (error)
    throw Failure(footpath_error_name(raw) + (": " + std::string(footpath_error_message(raw))));
}

// The Failure that the body throws, as text; "" if it throws none.
template <class Body>
std::string failure_of(const Body& body) {
  try {
    body();
  } catch (const Failure& failure) {
    return failure.what();
  }
  return "";
}

// For a function whose last parameter returns text.
template <class Function, class... Arguments>
std::string call_for_text(Function function, Arguments... arguments) {
  char* raw = nullptr;
  check(function(arguments..., &raw));
  const std::unique_ptr<char, void (*)(char*)> text(raw, footpath_free);
  return text.get();
}

template <class Function, class... Arguments>
Json call(Function function, Arguments... arguments) {
  return Json::parse(call_for_text(function, arguments...));
}

inline std::vector<const char*> pointers(const Names& names) {
  std::vector<const char*> all;
  all.reserve(names.size());
  for (const std::string& name : names) all.push_back(name.c_str());
  return all;
}

inline Names items_of(const Json& answer) {
  Names items;
  for (const Json& hit : answer.at("items")) items.push_back(hit.at("item"));
  return items;
}

class Engine {
 public:
  explicit Engine(const std::string& path, const Json& options = {}) {
    footpath_engine* opened = nullptr;
    check(footpath_open(path.c_str(), options.dump().c_str(), &opened));
    engine_.reset(opened);
  }

  [[nodiscard]] footpath_engine* get() const { return engine_.get(); }
  void close() { engine_.reset(); }

  Json configure(const Json& changes) const {
    return call(footpath_configure, get(), changes.dump().c_str());
  }
  [[nodiscard]] Json stats() const { return call(footpath_stats, get()); }

  Json import(const Names& paths, const Json& options = {}) const {
    return call(footpath_import, get(), pointers(paths).data(), paths.size(),
                options.dump().c_str(), nullptr, nullptr);
  }

  [[nodiscard]] Json imports() const { return call(footpath_imports, get()).at("imports"); }
  Json undo(std::int64_t import) const {
    return call(footpath_undo_import, get(), import, nullptr, nullptr);
  }

  void observe(footpath_event event) const {
    event.size = sizeof event;
    check(footpath_observe(get(), &event, 1));
  }

  // The user views the items a minute apart, from `time` (milliseconds) on.
  void view(const std::string& user, const Names& items,
            std::int64_t time = 1'700'000'000'000) const {
    std::vector<footpath_event> events;
    for (const std::string& item : items) {
      events.push_back({.size = sizeof(footpath_event),
                        .user = user.c_str(),
                        .item = item.c_str(),
                        .time = time});
      time += 60'000;
    }
    check(footpath_observe(get(), events.data(), events.size()));
  }

  void put_item(footpath_item item, const Names& categories = {}) const {
    const auto names = pointers(categories);
    item.size = sizeof item;
    item.categories = names.empty() ? nullptr : names.data();
    item.category_count = names.size();
    check(footpath_put_items(get(), &item, 1));
  }

  Json forget(const Names& users) const {
    return call(footpath_forget, get(), pointers(users).data(), users.size());
  }

  // `more` holds further options, such as {{"update", true}}.
  Json train(const std::string& model, const Json& settings = {}, Json more = {}) const {
    more["model"] = model;
    more["settings"] = settings;
    return call(footpath_train, get(), more.dump().c_str(), nullptr, nullptr);
  }

  [[nodiscard]] Json answer(const Json& query) const {
    return call(footpath_recommend_json, get(), query.is_null() ? "{}" : query.dump().c_str(),
                nullptr);
  }
  [[nodiscard]] Names recommend(const Json& query) const { return items_of(answer(query)); }

  [[nodiscard]] Json clusters(const std::string& model) const {
    return call(footpath_clusters, get(), Json{{"model", model}}.dump().c_str());
  }

  [[nodiscard]] Json profile(const std::string& user, const Json& options = {}) const {
    return call(footpath_profile, get(), user.c_str(), options.dump().c_str());
  }

  [[nodiscard]] std::string export_text(const Json& options = {}) const {
    std::string text;
    const auto sink = [](void* context, const char* data, size_t size) {
      static_cast<std::string*>(context)->append(data, size);
      return 0;
    };
    check(footpath_export(get(), options.dump().c_str(), sink, &text));
    return text;
  }

  [[nodiscard]] std::vector<Json> exported(const Json& options = {}) const {
    std::vector<Json> rows;
    std::istringstream lines(export_text(options));
    for (std::string line; std::getline(lines, line);) rows.push_back(Json::parse(line));
    return rows;
  }

 private:
  std::unique_ptr<footpath_engine, void (*)(footpath_engine*)> engine_{nullptr, footpath_close};
};

// A fixture with a new database.
struct WithEngine : testing::Test {
  Folder folder;
  std::string path = folder / "site.db";
  Engine engine{path};
};

}  // namespace test
