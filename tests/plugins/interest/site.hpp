// A site with the interest model, and its profiles as maps.
#pragma once

#include <map>
#include <string>

#include "support/engine.hpp"

namespace test {

using Interests = std::map<std::string, double>;
using Titles = std::map<std::string, std::string>;

inline void expect_near(const Interests& found, const Interests& expected) {
  ASSERT_EQ(found.size(), expected.size()) << Json(found);
  for (const auto& [name, interest] : expected) {
    ASSERT_TRUE(found.contains(name)) << name << " is not in " << Json(found);
    EXPECT_NEAR(found.at(name), interest, 1e-4) << name;
  }
}

struct InterestSite : WithEngine {
  void publish(const Titles& titles) const {
    for (const auto& [item, title] : titles) {
      engine.put_item({.item = item.c_str(), .title = title.c_str()});
    }
  }

  // Each session is a day after the one before.
  std::int64_t next_day() { return clock += 86'400'000; }
  void add_session(const std::string& user, const Names& items) {
    engine.view(user, items, next_day());
  }
  void search(const char* user, const char* text) {
    engine.observe({.user = user, .text = text, .time = next_day()});
  }
  void enrol(const char* user, const char* text) const {
    check(footpath_put_user(engine.get(), user, text));
  }
  void mute(const char* user, const Json& options) const {
    check(footpath_mute(engine.get(), user, options.dump().c_str()));
  }

  [[nodiscard]] Interests terms(const std::string& user) const {
    Interests found;
    const Json profile = engine.profile(user);
    for (const Json& group : profile.at("classes")) {
      for (const Json& term : group.at("terms")) found[term.at("term")] = term.at("interest");
    }
    return found;
  }

  [[nodiscard]] Interests classes(const std::string& user) const {
    Interests found;
    const Json profile = engine.profile(user);
    for (const Json& group : profile.at("classes")) found[group.at("name")] = group.at("interest");
    return found;
  }

  [[nodiscard]] Json hits(const std::string& user) const {
    return engine.answer({{"user", user}, {"fallback", false}}).at("items");
  }
  [[nodiscard]] Names offers(const std::string& user) const {
    return engine.recommend({{"user", user}, {"fallback", false}});
  }

  std::int64_t clock = 1'700'000'000'000;
};

// Two subjects that share no word.
struct Newspaper : InterestSite {
  void SetUp() override {
    publish({{"s1", "rocket launch orbit"},
             {"s2", "rocket orbit telescope"},
             {"s3", "telescope orbit planet"},
             {"s4", "planet launch rocket"},
             {"f1", "football goal striker"},
             {"f2", "football league goal"},
             {"f3", "striker league referee"},
             {"f4", "referee goal football"}});
    engine.train("interest", {{"class_count", 2}});
  }
};

}  // namespace test
