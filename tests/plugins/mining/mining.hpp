// Made-up visitors, and plain readings of what the usage-mining plugins answer.
#pragma once

#include <cmath>
#include <map>
#include <random>
#include <set>

#include "support/engine.hpp"

namespace mining {

using test::Json;
using test::Names;
using Group = std::set<std::string>;
using Groups = std::set<Group>;
using Values = std::map<std::string, double>;  // by page: seconds, or scores

inline constexpr std::int64_t kStart = 1'700'000'000'000;

inline Groups groups_of(const Json& listing) {
  Groups groups;
  for (const Json& cluster : listing.at("clusters"))
    groups.insert(cluster.at("members").get<Group>());
  return groups;
}

inline void expect_near(const Values& found, const Values& wanted) {
  EXPECT_EQ(found.size(), wanted.size()) << Json(found);
  for (const auto& [page, value] : wanted) {
    ASSERT_TRUE(found.contains(page)) << page << " is not in " << Json(found);
    EXPECT_NEAR(found.at(page), value, 1e-5) << page;
  }
}

inline std::mt19937 seeded(unsigned seed) { return std::mt19937(seed); }

// Visitor "t2u5" reads "/t2/0" to "/t2/7". Every fourth also glances at "/t2/aside".
inline std::map<std::string, Values> readers_by_topic(int topics, int each) {
  std::mt19937 random = seeded(0);
  std::map<std::string, Values> visitors;
  for (int topic = 0; topic < topics; ++topic) {
    const std::string name = "t" + std::to_string(topic);
    for (int user = 0; user < each; ++user) {
      Values& seconds = visitors[name + "u" + std::to_string(user)];
      for (int page = 0; page < 8; ++page) {
        seconds["/" + name + "/" + std::to_string(page)] = static_cast<double>(20 + random() % 90);
      }
      if (user % 4 == 0) seconds["/" + name + "/aside"] = 1;
    }
  }
  return visitors;
}

inline Groups by_topic(const std::map<std::string, Values>& visitors) {
  std::map<std::string, Group> topics;
  for (const auto& [user, seconds] : visitors) topics[user.substr(0, user.find('u'))].insert(user);
  Groups groups;
  for (const auto& [topic, users] : topics) groups.insert(users);
  return groups;
}

// Visitors with no groups to be found, so that every choice of a clusterer shows in its result.
inline std::map<std::string, Values> random_readers(int count, unsigned seed) {
  std::mt19937 random = seeded(seed);
  std::map<std::string, Values> visitors;
  for (int user = 0; user < count; ++user) {
    Values& seconds = visitors["u" + std::to_string(user)];
    while (seconds.size() < 4) {
      const std::string page = "/" + std::to_string(random() % 12);
      seconds[page] = static_cast<double>(2 + random() % 200);
    }
  }
  return visitors;
}

struct Mining : testing::Test {
  // The visitor stays on each page for its seconds, then leaves by "/exit", which has no dwell.
  void stay(const std::string& visitor, const Values& seconds, bool anonymous = false) const {
    footpath_event event{.size = sizeof event, .time = kStart};
    (anonymous ? event.session : event.user) = visitor.c_str();
    std::vector<footpath_event> events;
    for (const auto& [page, dwell] : seconds) {
      event.item = page.c_str();
      events.push_back(event);
      event.time += std::llround(dwell * 1000);
    }
    event.item = "/exit";
    events.push_back(event);
    test::check(footpath_observe(engine.get(), events.data(), events.size()));
  }

  void stay(const std::map<std::string, Values>& visitors) const {
    for (const auto& [visitor, seconds] : visitors) stay(visitor, seconds);
  }

  // Each is a new user's only visit, and starts a second after the one before.
  void visit(const Names& pages, int times = 1) {
    for (; times > 0; --times, ++visits) {
      engine.view("v" + std::to_string(visits), pages, kStart + visits * 1000);
    }
  }

  [[nodiscard]] Values scores(const Names& session, const char* seen = "keep") const {
    const Json answer =
        engine.answer({{"session", session}, {"k", 100}, {"seen", seen}, {"fallback", false}});
    Values found;
    for (const Json& hit : answer.at("items")) found[hit.at("item")] = hit.at("score");
    return found;
  }

  [[nodiscard]] Json segment(const Json& query) const {
    return test::call(footpath_segment, engine.get(), query.dump().c_str()).at("segment");
  }

  [[nodiscard]] Json fitted_clusters(const std::string& model, const Json& settings = {}) const {
    engine.train(model, settings);
    return engine.clusters(model);
  }

  [[nodiscard]] std::string refusal(const std::string& model, const Json& settings) const {
    return test::failure_of([&] { engine.train(model, settings); });
  }

  test::Folder folder;
  test::Engine engine{folder / "site.db", {{"plugin_paths", {TEST_BUILD_DIR "/tests/mining"}}}};
  std::int64_t visits = 0;
};

}  // namespace mining
