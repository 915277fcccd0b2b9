// Every recommender, fitted on a small made-up shop, and what serving does with a loaded model.
#pragma once

#include <array>
#include <cstdint>
#include <footpath/orders.hpp>
#include <footpath/random.hpp>
#include <footpath/toolkit/event_stream.hpp>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "fuzz/harness.hpp"
#include "host/model.hpp"
#include "host/view.hpp"

namespace footpath::fuzz {

inline constexpr std::uint32_t fitted_items = 70;  // more than one word of a mask
inline constexpr std::uint32_t all_items = 73;
inline constexpr std::uint32_t user_count = 40;
inline constexpr std::uint32_t fitted_sessions = 600;
inline constexpr fp::StreamRules usual_rules{.session_gap = 1'800'000,
                                             .max_session_duration = 86'400'000,
                                             .max_views_per_user = 3,
                                             .machine_run = 5};

// Each user keeps to one of two circles of items, so that there are groups to find.
inline fp::SessionBuilder sessions_of(std::uint32_t first, std::uint32_t count,
                                      std::uint32_t item_count) {
  fp::SessionBuilder sessions;
  for (std::uint32_t session = first; session < first + count; ++session) {
    fp::Random random(session);
    std::int64_t time = 1'700'000'000'000 + (session * 240'000LL);
    auto item = static_cast<std::uint32_t>((session % 2) + (2 * random.below(item_count)));
    for (std::uint32_t step = 0; step < 4; ++step) {
      const bool buys = session % 7 == 0 && step > 0;
      item += 2 + (2 * random.below(4));
      sessions.add({time += 60'000, item % item_count, buys ? 3.0F : 1.0F, 1000,
                    buys ? FP_TYPE_PURCHASE : FP_TYPE_VIEW});
    }
    sessions.end_session(session % user_count);
  }
  return sessions;
}

inline std::unique_ptr<host::ItemContent> content_of(std::uint32_t item) {
  auto content = std::make_unique<host::ItemContent>(
      item % 2 == 0 ? "solar power" : "chess openings",
      item % 3 == 0 ? "history and news" : "a guide",
      std::vector<std::string>{item % 2 == 0 ? "energy" : "games"},
      host::ItemOrigin{item % 4 == 0 ? 1'700'000'000'000 + item : 0, true},
      std::vector<host::ItemAttribute>{{"brand", std::to_string(item % 4), 0, FP_ATTRIBUTE_TEXT},
                                       {"price", "", 1.5 * item, FP_ATTRIBUTE_NUMBER},
                                       {"stock", "", item % 2 * 1.0, FP_ATTRIBUTE_BOOLEAN}});
  content->set_vector(item % 11 == 10 ? 0 : 5, [item](std::span<float> numbers) {
    fp::Random random(item);
    for (float& number : numbers) number = static_cast<float>(random.uniform());
    numbers[item % 2] += 2;
  });
  return content;
}

struct FittedPlugin {
  const host::Environment& environment;
  const host::Plugin& plugin;
  Settings settings;
  std::uint32_t item_count;
  host::Fitted fitted;

  // It has been told of the items since its fit, if it takes any.
  [[nodiscard]] std::unique_ptr<host::Model> load(SharedBytes bytes, host::Parts parts) const {
    auto model = std::make_unique<host::Model>(environment, plugin, settings, std::move(bytes),
                                               std::move(parts), item_count);
    if (!model->loaded().takes_items()) return model;
    for (std::uint32_t item = item_count; item < all_items; ++item) {
      model->put_item(item, *content_of(item)->raw());
    }
    model->put_item(1, *content_of(2)->raw());
    return model;
  }
};

// Those that offer this ability. One that answers untrained is also fitted on nothing.
inline std::vector<FittedPlugin> fit_plugins(const char* ability) {
  static const host::Plugins plugins{std::vector<std::string>()};
  static const host::Environment environment{plugins};
  // These bring out the layouts that only large data gets by default.
  const std::map<std::string_view, const char*> changes{
      {"auto", R"({"tune": false, "screen": false, "encoder_from": 1, "queries": 900})"},
      {"markov", R"({"clusters": 2})"},
      {"vectors", R"({"index_from": 1, "beam": 16})"}};
  const host::View shop(sessions_of(0, fitted_sessions, fitted_items), fitted_items, user_count,
                        {content_of, [](std::uint32_t /*user*/) { return std::string(); }});
  const host::View nothing({}, 0, 0, {});
  std::vector<FittedPlugin> all;
  const auto fit = [&](const host::Plugin& plugin, const char* changed, const fp_view& view) {
    const Settings settings = plugin.defaults.with_text(changed);
    Progress progress;
    all.push_back(
        {environment, plugin, settings, view.item_count,
         host::fit({environment, plugin, settings}, view, progress, host::Layout::in_parts)});
  };
  for (const host::Plugin& plugin : plugins.all()) {
    if (!plugin.offers(ability)) continue;
    fit(plugin, changes.contains(plugin.name()) ? changes.at(plugin.name()) : "{}", *shop.raw());
    if (plugin.stands_alone()) fit(plugin, "{}", *nothing.raw());
  }
  require(!all.empty(), "no plugin was found");
  return all;
}

// The views of some sessions after the fit.
inline std::vector<fp::Arrival> later_arrivals(std::uint32_t first, std::uint32_t count) {
  const host::View view(sessions_of(fitted_sessions + first, count, all_items), all_items,
                        user_count, {});
  std::vector<fp::Arrival> arrivals = fp::newest_arrivals(fp::View(view.raw()), SIZE_MAX);
  for (fp::Arrival& arrival : arrivals) {
    arrival.from_log = arrival.visitor % 2 == 0;
    if (arrival.from_log) arrival.session = 0;
  }
  return arrivals;
}

using Hits = std::vector<std::pair<std::uint32_t, float>>;

// Asks queries of every kind, and gives all their hits.
inline Hits ask(const host::Model& model, std::int64_t now) {
  // On the heap and no longer than it must be, so that a read past it is seen.
  const std::vector<std::uint64_t> allowed{UINT64_MAX, (1U << (all_items - 64)) - 1};
  fp::SessionBuilder history = sessions_of(fitted_sessions, 3, all_items);
  fp::SessionBuilder one;
  one.add(fp::listed_event(4, 0));
  one.end_session();
  fp::SessionBuilder none;
  none.end_session();
  const std::array<std::pair<std::uint32_t, const fp_sessions*>, 5> kinds{
      {{0, history.raw()},
       {FP_QUERY_NEXT_SESSION, history.raw()},
       {FP_QUERY_SIMILAR, one.raw()},
       {FP_QUERY_TOGETHER, one.raw()},
       {0, none.raw()}}};
  Hits all;
  for (const auto& [flags, visits] : kinds) {
    const fp_query query{.size = sizeof query,
                         .flags = flags,
                         .visits = visits,
                         .item_count = all_items,
                         .allowed = allowed.data(),
                         .registration = visits == history.raw() ? "solar" : "",
                         .now = now};
    std::vector<fp_hit> hits = model.recommend(query, 5);
    for (const fp_hit& hit : hits) all.emplace_back(hit.item, hit.score);
    static_cast<void>(model.explain(query, hits));
    if (flags != 0) continue;
    if (model.loaded().gives_signals()) {
      host::guarded(model.plugin(), [&] { model.loaded().gather(fp::Query(&query)); });
    }
    if (model.loaded().can_assign()) static_cast<void>(model.assign(query));
    if (model.loaded().keeps_profiles()) static_cast<void>(model.describe(query));
    if (model.loaded().keeps_profiles()) static_cast<void>(model.fold(query));
  }
  return all;
}

}  // namespace footpath::fuzz
