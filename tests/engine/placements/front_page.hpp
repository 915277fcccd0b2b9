// A site with 30 items, of which i00 is the most popular and i29 the least.
#pragma once

#include <fmt/core.h>

#include <ctime>

#include "store/impressions.hpp"
#include "store/store.hpp"
#include "support/engine.hpp"
#include "support/sql.hpp"

namespace test {

struct FrontPage : WithEngine {
  FrontPage() {
    std::string events = "user,item\n";
    for (int item = 0; item < 30; ++item) {
      for (int user = item; user < 60; ++user)
        events += fmt::format("reader{},i{:02}\n", user, item);
    }
    engine.import({folder.write("events.csv", events)});
    engine.train("popular");
  }

  Json show(const std::string& user, Json more = Json::object()) const {
    more.update({{"user", user}, {"placement", more.value("placement", "home")}});
    return engine.answer(more);
  }
  // By position, from 1.
  void click(const std::string& user, const Json& answer, std::size_t position,
             const char* type = nullptr) const {
    const std::string item = items_of(answer).at(position - 1);
    const std::string request = answer.at("request");
    engine.observe(
        {.user = user.c_str(), .item = item.c_str(), .type = type, .request = request.c_str()});
  }
  [[nodiscard]] Json results(const Json& options = {}) const {
    return call(footpath_results, engine.get(), options.dump().c_str());
  }
  // Impressions, clicks and conversions.
  static std::string counts(const Json& part) {
    return fmt::format("{} {} {}", part["impressions"].dump(), part["clicks"].dump(),
                       part["conversions"].dump());
  }
  [[nodiscard]] std::string counts() const { return counts(results()["placements"][0]); }

  void shift_impressions(std::int64_t days) const {
    footpath::store::Store(path, {}).write([&](footpath::store::Connection& db) {
      const std::int64_t shift = footpath::store::first_request_at(days * 86'400'000);
      db.run("UPDATE impressions SET id = id + ?", shift);
      db.run("UPDATE responses SET impression = impression + ?", shift);
    });
  }

  // As a month would.
  void fold_all() const {
    engine.configure({{"impression_days", 0}});
    const std::timespec pause{.tv_nsec = 3'000'000};
    nanosleep(&pause, nullptr);
    call(footpath_maintain, engine.get(), nullptr, nullptr);
    engine.configure({{"impression_days", nullptr}});
  }
};

}  // namespace test
