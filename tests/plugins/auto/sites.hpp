// Invented sites whose visitors follow known habits, and ways to read an answer or a report.
#pragma once

#include <algorithm>
#include <footpath/random.hpp>
#include <map>

#include "support/engine.hpp"
#include "support/sql.hpp"

namespace sites {

using test::Json;
using test::Names;
using Visits = std::vector<Names>;

inline constexpr std::int64_t kStart = 1'700'000'000'000;
inline constexpr std::int64_t kHour = 3'600'000;

// Ids sort as their numbers do.
inline std::string page(std::uint32_t number) { return "p" + std::to_string(10'000 + number); }
inline std::uint32_t number_of(const std::string& item) {
  return std::stoi(item.substr(1)) - 10'000;
}

// Visit n is by the user "u<n>", n hours from the start.
inline void add(const test::Engine& engine, const Visits& visits, std::size_t first = 0) {
  Names users;
  users.reserve(visits.size());
  std::vector<footpath_event> events;
  for (const Names& visit : visits) {
    const std::size_t number = first + users.size();
    users.push_back("u" + std::to_string(number));
    std::int64_t time = kStart + static_cast<std::int64_t>(number) * kHour;
    for (const std::string& item : visit) {
      events.push_back({.size = sizeof(footpath_event),
                        .user = users.back().c_str(),
                        .item = item.c_str(),
                        .time = time += 1000});
    }
  }
  test::check(footpath_observe(engine.get(), events.data(), events.size()));
}

inline constexpr std::uint32_t kPages = 60;
inline std::uint32_t linked(std::uint32_t from) { return (from * 7 + 1) % kPages; }

// A step follows the page's link five times in eight, goes back twice, and goes anywhere once.
inline Visits browsing(std::size_t count, std::uint64_t seed = 1) {
  fp::Random random(seed);
  Visits visits(count);
  for (Names& visit : visits) {
    std::uint32_t here = random.below(kPages);
    std::uint32_t before = linked(here);
    while (visit.size() < 6) {
      visit.push_back(page(here));
      const std::uint32_t dice = random.below(8);
      const std::uint32_t next = dice < 5 ? linked(here) : dice < 7 ? before : random.below(kPages);
      before = std::exchange(here, next);
    }
  }
  return visits;
}

struct Case {
  Json query;
  std::string wanted;
};

inline double mean_reciprocal_rank(const test::Engine& engine, const std::string& model,
                                   const std::vector<Case>& cases) {
  double sum = 0;
  for (Case one : cases) {
    one.query["model"] = model;
    one.query["k"] = 5;
    const Names items = engine.recommend(one.query);
    const auto found = std::ranges::find(items, one.wanted);
    if (found != items.end()) sum += 1 / static_cast<double>(found - items.begin() + 1);
  }
  return sum / static_cast<double>(cases.size());
}

inline std::vector<Case> fourth_views(const Visits& visits) {
  std::vector<Case> cases;
  for (const Names& visit : visits) {
    cases.push_back(
        {{{"session", Names(visit.begin(), visit.begin() + 3)}, {"seen", "keep"}}, visit[3]});
  }
  return cases;
}

inline std::map<std::string, double> scores(const test::Engine& engine, Json query) {
  query["fallback"] = false;
  const Json answer = engine.answer(query);
  std::map<std::string, double> found;
  for (const Json& hit : answer.at("items")) found[hit.at("item")] = hit.at("score");
  return found;
}

inline auto scored(const std::string& item, double score) {
  return testing::Pair(item, testing::DoubleNear(score, 1e-5));
}

inline Json member_of(const Json& report, const std::string& name) {
  for (const Json& member : report.at("members")) {
    if (member.at("name") == name) return member;
  }
  throw std::runtime_error("the report does not list " + name);
}

// The checksums of the named model's chunks.
inline std::string fingerprint(const std::string& path, const std::string& name) {
  return test::Sql(path)(
      "SELECT checksum FROM models JOIN model_parts ON model = id JOIN part_chunks USING (part)"
      " WHERE model_parts.name GLOB 'model*' AND models.name = '" +
      name + "' ORDER BY model_parts.name, number");
}

}  // namespace sites
