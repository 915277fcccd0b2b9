// One pass over the events gives everyone's affinity to the item. The model is then asked about the
// best of them, since its scores for different people cannot be compared.
#include "engine/audience/audience.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "engine/audience/related_items.hpp"
#include "engine/serving/plugin_query.hpp"
#include "error/limits.hpp"
#include "platform/clock.hpp"
#include "sessions/feedback.hpp"
#include "store/events.hpp"

namespace footpath::engine {
namespace {

constexpr double age_at_half_interest = 30 * 86'400'000.0;
constexpr double weight_of_activity = 1e-4;  // orders those whom nothing links to the item
constexpr double affinity_unit = 0x1p-32;    // sums are integers, so that their order is no matter
constexpr std::size_t most_users_asked = 2000;
constexpr std::uint32_t depth_of_lists = 100;
constexpr double rank_at_half_bonus = 10;
constexpr std::size_t people_per_step = 4096;

struct Prospect {
  std::string user;
  std::size_t person = 0;
  double score = 0;
};

// Everyone's interests, and those of them who may be in the audience.
struct Population {
  std::vector<std::vector<Interest>> people;
  std::vector<Prospect> prospects;
};

std::vector<Interest> interests_of(const store::Timeline& timeline, const Snapshot& snapshot,
                                   const sessions::TypeChoice& types) {
  const auto signals = sessions::read_signals(timeline, snapshot.rules().sessions);
  const std::int64_t now = snapshot.revisions().now;
  std::map<ItemId, double> sums;
  for (std::size_t at = 0; at < signals.size(); ++at) {
    const store::Event& event = timeline.events()[at];
    if (event.item == ItemId::none || signals[at].interest() == 0 || !types.has(event.type))
      continue;
    const double age = store::has_time(event.time) ? std::max<double>(now - event.time, 0) : 0;
    sums[event.item] += signals[at].interest() / (1 + (age / age_at_half_interest));
  }
  for (const ItemId item : sessions::refused_items(timeline, signals)) sums[item] = -1;
  std::vector<Interest> interests;
  interests.reserve(sums.size());
  for (const auto& [item, sum] : sums) {
    interests.push_back({item, static_cast<float>(sum < 0 ? sum : std::sqrt(sum))});
  }
  return interests;
}

bool is_ruled_out(const store::Timeline& timeline, ItemId item, const Query& query,
                  const sessions::Rules& rules) {
  if (std::ranges::count(timeline.events(), item, &store::Event::item) == 0) return false;
  const store::Feedback feedback = sessions::feedback_of(timeline, rules);
  if (std::ranges::binary_search(sessions::refused_items(feedback), item)) return true;
  const sessions::TypeChoice types(rules, query.seen_types);
  return !query.keep_seen &&
         std::ranges::any_of(sessions::actions_on(feedback, item), [&](const store::Action& one) {
           return sessions::makes_seen(one, types);
         });
}

Population read_population(const Snapshot& snapshot, ItemId item, const Query& query,
                           const sessions::TypeChoice& types, Progress& progress) {
  Population all;
  const std::int64_t horizon = clock_horizon();
  const auto add = [&](const store::Owner& owner, const store::Timeline& timeline) {
    if (all.people.size() % people_per_step == 0) progress.step("reading", all.people.size(), 0);
    if (!owner.anonymous && !is_ruled_out(timeline, item, query, snapshot.rules().sessions)) {
      all.prospects.push_back({owner.name, all.people.size()});
    }
    all.people.push_back(interests_of(timeline, snapshot, types));
  };
  store::for_each_timeline(snapshot.db(), snapshot.revisions().sequence,
                           [&](const store::Owner& owner, const store::Timeline& timeline) {
                             if (timeline.first_after(horizon) == store::never)
                               return add(owner, timeline);
                             store::Timeline mended = timeline;
                             mended.set_aside_after(horizon);
                             add(owner, mended);
                           });
  return all;
}

double affinity(std::span<const Interest> interests, std::span<const double> related) {
  std::int64_t sum = 0;
  double taken = 0;
  for (const auto& [item, strength] : interests) {
    sum += std::llround(strength * related[static_cast<std::size_t>(item)] / affinity_unit);
    taken += strength > 0 ? 1 : 0;
  }
  return (sum * affinity_unit) + (weight_of_activity * taken / (taken + 1));
}

void keep_best_prospects(std::vector<Prospect>& prospects, std::size_t count) {
  const auto end = prospects.begin() + std::ptrdiff_t(std::min(count, prospects.size()));
  std::ranges::partial_sort(prospects, end, {}, [](const Prospect& prospect) {
    return std::pair(-prospect.score, std::string_view(prospect.user));
  });
  prospects.erase(end, prospects.end());
}

// From 2, if the item heads the user's own list, down to 1. It need not be servable yet.
double model_factor(Engine& engine, const Query& query, const std::string& item) {
  Serving::Lease lease(engine.serving, query.model, query.user);
  const ServedModel& served = lease.live_model(query.model);
  const PluginQuery plugin_query(lease, served, query);
  const std::uint32_t number = served.numbering().number(lease.catalogue().find(item));
  ItemMask allowed = served.servable();
  plugin_query.remove_seen(query, allowed);
  for (const ItemId id : plugin_query.refused()) allowed.remove(served.numbering().number(id));
  allowed.add(number);
  const auto hits = served.model().recommend(plugin_query.raw(allowed), depth_of_lists);
  const auto found = std::ranges::find(hits, number, &fp_hit::item);
  return found == hits.end() ? 1 : 1 + (1 / (1 + ((found - hits.begin()) / rank_at_half_bonus)));
}

Query audience_query(const Settings& options) {
  Query query{.model = options.text("model")};
  const std::vector<std::string> seen = options.list("seen");
  for (const std::string& type : seen) check_id(type, "a type in seen");
  query.keep_seen = seen.size() == 1 && seen[0] == "keep";
  if (seen.size() != 1 || (seen[0] != "keep" && seen[0] != "drop")) query.seen_types = seen;
  return query;
}

std::vector<Prospect> by_affinity(Engine& engine, const std::string& name, const Query& query,
                                  std::span<const std::string> model_types, Progress& progress) {
  Snapshot snapshot(engine.store, &progress);
  const ItemId item = snapshot.catalogue().find(name);
  if (item == ItemId::none || snapshot.catalogue()[item].deleted) {
    throw Error(Code::not_found,
                fmt::format("no item has the id \"{}\"; check it, or add the item first", name));
  }
  if (query.seen_types) {
    sessions::check_seen_types(*query.seen_types, snapshot.rules().sessions.types,
                               snapshot.rules().stored);
  }
  Population all = read_population(
      snapshot, item, query, sessions::TypeChoice::of_model(snapshot.rules().sessions, model_types),
      progress);
  const std::vector<double> related = relatedness(snapshot, item, all.people, progress);
  snapshot.done_reading();
  for (Prospect& prospect : all.prospects) {
    prospect.score = affinity(all.people[prospect.person], related);
  }
  return std::move(all.prospects);
}

}  // namespace

std::string audience(Engine& engine, const std::string& item, const Settings& options,
                     Progress& progress) {
  check_id(item, "the item");
  Query query = audience_query(options);
  const store::ModelRow model = Serving::Lease(engine.serving).model(query.model).row();
  query.model = model.name;
  const auto count = static_cast<std::size_t>(options.integer("k"));

  std::vector<Prospect> prospects = by_affinity(engine, item, query, model.types, progress);
  const std::size_t asked = std::min({(2 * count) + 200, most_users_asked, prospects.size()});
  keep_best_prospects(prospects, std::max(count, asked));
  for (std::size_t at = 0; at < asked && prospects[at].score > 0; ++at) {
    progress.step("asking the model", at, asked);
    query.user = prospects[at].user;
    prospects[at].score *= model_factor(engine, query, item);
  }
  keep_best_prospects(prospects, count);
  Json users = Json::array();
  for (const Prospect& one : prospects) users.push_back({{"user", one.user}, {"score", one.score}});
  return to_text({{"users", users}});
}

}  // namespace footpath::engine
