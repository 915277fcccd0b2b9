#include "engine/serving/profiles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

#include "engine/models/listings.hpp"
#include "engine/serving/plugin_query.hpp"
#include "error/limits.hpp"

namespace footpath::engine {
namespace {

constexpr std::size_t recent_items_shown = 10;

Json recent_items(const UserState& state, const Catalogue& catalogue) {
  Json items = Json::array();
  for (const sessions::Session& session : std::views::reverse(state.history->sessions)) {
    for (const sessions::PageView& view : std::views::reverse(session.views)) {
      if (items.size() == recent_items_shown) return items;
      if (catalogue.may_name(view.item)) items.push_back(catalogue[view.item].name);
    }
  }
  return items;
}

// The model's description of the user, or null if it finds no interests.
Json interests_under(Engine& engine, const std::string& model, const std::string& user) {
  Serving::Lease lease(engine.serving);
  const ServedModel& served = lease.model(model);
  if (!served.model().loaded().keeps_profiles()) return {};
  const PluginQuery plugin_query(lease, served, {.user = user});
  const ItemMask nothing(served.numbering().size());
  Json description = served.model().describe(plugin_query.raw(nothing));
  if (description["classes"].empty()) return {};
  description["model"] = served.row().name;
  return description;
}

void change_mutes(std::vector<std::string>& muted, const std::vector<std::string>& given,
                  bool add) {
  std::erase_if(muted, [&](const std::string& one) { return std::ranges::count(given, one) > 0; });
  if (add) muted.insert(muted.end(), given.begin(), given.end());
  std::ranges::sort(muted);
  muted.erase(std::unique(muted.begin(), muted.end()), muted.end());
}

}  // namespace

std::string describe_user(Engine& engine, const std::string& user, const std::string& model) {
  check_id(user, "the user");
  Json profile{{"classes", Json::array()}};
  for (const std::string& name :
       model.empty() ? models_offering(engine, FP_PROFILER) : std::vector{model}) {
    Json interests = interests_under(engine, name, user);
    if (interests.is_null()) continue;
    profile = std::move(interests);
    break;
  }
  const Serving::Lease lease(engine.serving);
  const auto state = lease.user_state(user);
  profile.update({{"user", user},
                  {"events", state->history->digest.events},
                  {"recent", recent_items(*state, lease.catalogue())},
                  {"muted_terms", state->row.muted_terms},
                  {"muted_classes", state->row.muted_classes}});
  if (!state->row.text.empty()) profile["registration"] = state->row.text;
  return to_text(profile);
}

std::string segment(Engine& engine, const Query& query) {
  check_query(query);
  const std::string name = query.model.empty() ? grouping_model(engine) : query.model;
  Serving::Lease lease(engine.serving);
  const ServedModel& served = lease.model(name);
  if (!served.model().loaded().can_assign()) {
    throw Error(Code::invalid_argument,
                fmt::format("the model \"{}\" does not put people into segments", name));
  }
  const PluginQuery plugin_query(lease, served, query);
  const ItemMask nothing(served.numbering().size());
  const std::uint32_t group = served.model().assign(plugin_query.raw(nothing));
  return to_text({{"model", name}, {"segment", group == FP_NONE ? Json() : Json(group)}});
}

void mute(Engine& engine, const std::string& user, const Settings& options) {
  check_id(user, "the user");
  const auto terms = options.list("terms");
  const auto classes = options.list("classes");
  for (const std::string& term : terms) check_id(term, "a term");
  for (const std::string& name : classes) check_id(name, "a class");
  engine.store.write([&](store::Connection& db) {
    store::UserRow row = store::read_user(db, user).value_or(store::UserRow{});
    change_mutes(row.muted_terms, terms, options.flag("muted"));
    change_mutes(row.muted_classes, classes, options.flag("muted"));
    store::put_mutes(db, user, row);
  });
}

}  // namespace footpath::engine
