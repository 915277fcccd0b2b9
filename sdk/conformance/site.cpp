#include "conformance/site.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <footpath/random.hpp>
#include <map>

namespace footpath::conformance {
namespace {

constexpr std::uint32_t walk_count = 240;
constexpr std::uint32_t walker_count = 60;
constexpr std::int64_t opening_time = 1'700'000'000'000;
constexpr std::int64_t hour = 3'600'000;
constexpr std::int64_t untimed = 2 * FP_FIRST_TIME;

constexpr std::array<std::array<const char*, 6>, topic_count> topic_words{{
    {"rocket", "orbit", "launch", "shuttle", "satellite", "moon"},
    {"bread", "flour", "oven", "yeast", "dough", "crust"},
    {"violin", "melody", "concert", "rhythm", "piano", "chord"},
    {"garden", "tulip", "compost", "seed", "hedge", "rose"},
    {"کتاب", "شعر", "داستان", "图书", "诗歌", "故事"},
}};

const char* word_of(std::uint32_t topic, std::uint32_t index) {
  const auto& words = topic_words[topic % topic_count];
  return words[index % words.size()];
}

// Mostly a step or two along the topic, so that some pairs are common.
std::uint32_t next_item(std::uint32_t item, std::uint32_t item_count, fp::Random& random) {
  if (random.below(12) == 0) return random.below(item_count);
  return (item + (topic_count * (random.below(4) == 0 ? 2 : 1))) % item_count;
}

}  // namespace

std::vector<Walk> site_walks(std::uint64_t seed, std::uint32_t scale) {
  const std::uint32_t item_count = viewed_item_count * scale;
  fp::Random random(seed);
  std::vector<Walk> walks(walk_count * scale);
  std::int64_t start = opening_time;
  for (Walk& walk : walks) {
    const std::uint32_t user = random.below(walker_count * scale);
    walk.user = random.below(10) == 0 ? FP_NONE : user;
    walk.start = start += hour;
    std::uint32_t item = (user + (topic_count * random.below(item_count))) % item_count;
    for (std::uint32_t left = 1 + random.below(8); left > 0; --left) {
      walk.items.push_back(item);
      item = next_item(item, item_count, random);
    }
    if (random.below(8) == 0) walk.items.push_back(walk.items.front());
    if (random.below(10) == 0) walk.search = word_of(user, random.below(6));
  }
  return walks;
}

std::vector<Walk> later_walks() {
  constexpr std::uint32_t long_walk = 50;  // more views than a hurried event shows
  std::vector<Walk> walks = site_walks(1, later_item_count / viewed_item_count);
  walks.resize(walk_count / 2);
  for (Walk& walk : walks) walk.start += walk_count * hour;
  for (const std::size_t at : {walks.size() / 4, walks.size() * 3 / 4}) {
    for (std::uint32_t step = 0; step < long_walk; ++step) walks[at].items.push_back(at + step);
  }
  return walks;
}

std::unique_ptr<host::ItemContent> site_item(std::uint32_t item, std::uint32_t vector_size) {
  const std::uint32_t place = item / topic_count;
  if (item % 37 == 36)
    return std::make_unique<host::ItemContent>("", "", std::vector<std::string>());
  auto content = std::make_unique<host::ItemContent>(
      fmt::format("{} {}", word_of(item, place), item),
      fmt::format("{} \"{}\"\n{} \\ {}", word_of(item, place), word_of(item, place + 1),
                  word_of(item, place * 2), word_of(item, place / 3)),
      std::vector<std::string>{word_of(item, 0)});
  if (item % 11 == 10) return content;
  // Near its topic's axis, and of no one norm.
  content->set_vector(vector_size, [item](std::span<float> numbers) {
    fp::Random random(item);
    for (float& number : numbers) number = (static_cast<float>(random.below(2001)) / 1000) - 1;
    numbers[item % topic_count] += static_cast<float>(4 + (item % 3));
  });
  return content;
}

fp::SessionBuilder sessions_of(std::span<const Walk> walks) {
  fp::SessionBuilder sessions;
  for (const Walk& walk : walks) {
    const bool timed = walk.start >= FP_FIRST_TIME;
    std::int64_t time = walk.start;
    std::uint32_t step = 0;
    for (const std::uint32_t item : walk.items) {
      ++step;
      sessions.add({time, item, step % 5 == 0 ? 3.0F : 1.0F, timed ? 700 * (step % 4) : 0});
      time += timed ? 4000 + (9000 * (step % 3)) : 1;
    }
    if (!walk.search.empty()) sessions.add_search(walk.search);
    sessions.end_session(walk.user);
  }
  return sessions;
}

std::unique_ptr<host::View> view_of(std::vector<Walk> walks, std::uint32_t item_count,
                                    std::uint32_t skipped_items) {
  std::map<std::uint32_t, std::uint32_t> numbers;
  std::vector<std::uint32_t> users;
  for (Walk& walk : walks) {
    for (std::uint32_t& item : walk.items) item -= skipped_items;
    if (walk.user == FP_NONE) continue;
    const auto [place, is_new] = numbers.try_emplace(walk.user, users.size());
    if (is_new) users.push_back(walk.user);
    walk.user = place->second;
  }
  host::View::Texts texts{
      [=](std::uint32_t item) { return site_item(item + skipped_items); },
      [users](std::uint32_t user) { return users[user] % 3 == 0 ? word_of(users[user], 1) : ""; }};
  return std::make_unique<host::View>(sessions_of(walks), item_count - skipped_items, users.size(),
                                      std::move(texts));
}

Probe::Probe(std::string about, std::span<const Walk> visits, std::uint32_t item_count)
    : about(std::move(about)), everything(item_count), sessions_(sessions_of(visits)) {
  for (std::uint32_t item = 0; item < item_count; ++item) everything.add(item);
  query = {.size = sizeof(fp_query),
           .visits = sessions_.raw(),
           .item_count = item_count,
           .allowed = everything.words(),
           .registration = ""};
}

fp_query Probe::under(const engine::ItemMask& mask) const {
  fp_query masked = query;
  masked.allowed = mask.words();
  return masked;
}

Probes site_probes(std::uint32_t item_count) {
  Probes probes;
  const auto add = [&](std::string about, std::vector<Walk> visits) -> fp_query& {
    for (Walk& visit : visits)
      std::erase_if(visit.items, [&](auto item) { return item >= item_count; });
    // Only the live visit may be empty.
    const Walk live = visits.back();
    visits.pop_back();
    std::erase_if(visits, [](const Walk& visit) { return visit.items.empty(); });
    visits.push_back(live);
    return probes.emplace_back(std::make_unique<Probe>(std::move(about), visits, item_count))
        ->query;
  };
  const auto at = [](std::int64_t hours) { return opening_time + ((walk_count + hours) * hour); };
  add("a session of one view", {{.start = untimed, .items = {0}}});
  add("a session of three views", {{.start = untimed, .items = {56, 61, 66}}});
  add("a session with a repeated item", {{.start = untimed, .items = {12, 17, 12, 22}}});
  add("a session over several topics", {{.start = at(1), .items = {3, 8, 24, 29, 70}}});
  const std::vector<Walk> history{{.start = at(1), .items = {1, 6, 11}, .search = "bread"},
                                  {.start = at(9), .items = {21, 26, 4}},
                                  {.start = at(30), .items = {31, 36}}};
  add("a user with three visits", history).registration = "oven yeast";
  add("a user whose live visit is empty", {history[0], {}});
  add("a visitor of whom nothing is known", {{}});
  add("a user with registration text alone", {{}}).registration = "piano concert";
  add("a visit with a search alone", {{.search = "tulip"}});
  add("items similar to one", {{.start = untimed, .items = {7}}}).flags = FP_QUERY_SIMILAR;
  return probes;
}

}  // namespace footpath::conformance
