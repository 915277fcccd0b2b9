#include "engine/models/listings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

#include "engine/models/model_parts.hpp"
#include "engine/site/snapshot.hpp"
#include "sessions/split.hpp"
#include "store/events.hpp"
#include "store/experiments.hpp"
#include "store/vectors.hpp"

namespace footpath::engine {
namespace {

Json item_names(std::span<const std::uint32_t> numbers, const ServedModel& served,
                const Catalogue& catalogue) {
  Json names = Json::array();
  for (const std::uint32_t number : numbers) {
    const ItemId item = served.numbering()[number];
    if (catalogue.serves(item)) names.push_back(catalogue[item].name);
  }
  return names;
}

Json user_names(std::span<const std::uint32_t> numbers,
                const std::map<std::uint32_t, std::string>& users) {
  Json names = Json::array();
  for (const std::uint32_t number : numbers) {
    if (const auto user = users.find(number); user != users.end()) names.push_back(user->second);
  }
  return names;
}

// A plugin's own "size" may count members that it cannot list, such as sessions without a user.
std::size_t unnamed_members(const Json& details, const host::Group& group) {
  const auto size = details.find("size");
  if (size == details.end() || !size->is_number_unsigned()) return 0;
  return std::max(size->get<std::size_t>(), group.members.size()) - group.members.size();
}

// The default model makes clusters only through a member, so it is no sure cure.
std::string cure_for_no_clusters(const host::Plugins& plugins) {
  std::string names;
  for (const host::Plugin& plugin : plugins.all()) {
    if (plugin.name() == default_plugin || !plugin.offers(FP_GROUPS)) continue;
    names.append(names.empty() ? "" : ", ").append(plugin.name());
  }
  return names.empty() ? "no installed plugin does" : "train one that does: " + names;
}

}  // namespace

std::string stats(Engine& engine) {
  const Snapshot snapshot(engine.store);
  std::size_t events = 0;
  std::size_t sessions = 0;
  std::int64_t users = store::count_silent_users(snapshot.db());
  store::for_each_timeline(snapshot.db(), snapshot.revisions().sequence,
                           [&](const store::Owner& owner, const store::Timeline& timeline) {
                             events += timeline.events().size();
                             sessions += sessions::split(timeline, snapshot.rules().sessions).count;
                             users += owner.anonymous ? 0 : 1;
                           });
  const auto items = std::ranges::count_if(
      snapshot.catalogue().by_id(), [&](ItemId id) { return !snapshot.catalogue()[id].deleted; });
  Json stats{{"events", events}, {"users", users}, {"items", items}, {"sessions", sessions}};
  if (const store::VectorSpace space = store::read_vector_space(snapshot.db()); space.size > 0) {
    stats["vectors"] = {{"items", store::count_vectors(snapshot.db())},
                        {"size", space.size},
                        {"model", space.model.empty() ? Json() : Json(space.model)}};
  }
  return to_text(stats);
}

std::string list_plugins(const host::Plugins& plugins) {
  Json listing{{"plugins", Json::array()}, {"errors", Json::array()}};
  for (const host::Plugin& plugin : plugins.all()) {
    Json offers = Json::array();
    for (const fp_offer* offer = plugin.entry->offers; offer->id != nullptr; ++offer) {
      offers.push_back(offer->id);
    }
    listing["plugins"].push_back({{"name", plugin.name()},
                                  {"description", plugin.entry->description},
                                  {"file", plugin.file},
                                  {"offers", offers},
                                  {"settings", plugin.defaults.declarations()}});
  }
  for (const auto& [file, message] : plugins.failures()) {
    listing["errors"].push_back({{"file", file}, {"message", message}});
  }
  return to_text(listing);
}

std::string list_models(Engine& engine) {
  const store::Store::Reader reader(engine.store);
  const store::Transaction transaction(*reader, store::Transaction::Kind::read);
  Json models = Json::array();
  const auto stored = store::read_models(*reader);
  for (const store::ModelRow& row : stored) {
    models.push_back({{"name", row.name},
                      {"plugin", row.plugin},
                      {"settings", parse_json(row.settings, "a stored model's settings")},
                      {"bytes", store::model_size(*reader, row)},
                      {"report", parse_json(row.report, "a stored model's report")}});
    if (!row.types.empty()) models.back()["types"] = row.types;
  }
  Json untrained = Json::array();
  for (const store::ModelRow& row : untrained_models(engine.plugins, stored))
    untrained.push_back(row.name);
  return to_text({{"models", models}, {"untrained", untrained}});
}

void drop_model(Engine& engine, const std::string& name) {
  engine.store.write([&](store::Connection& db) {
    if (const std::string experiment = store::experiment_that_runs_model(db, name);
        !experiment.empty()) {
      throw Error(
          Code::invalid_argument,
          fmt::format(R"(an arm of the experiment "{}" uses the model "{}"; stop that first)",
                      experiment, name));
    }
    std::vector<std::string> names;
    for (const store::ModelRow& row : store::read_models(db)) {
      if (row.name == name) return store::drop_model(db, row);
      names.push_back(row.name);
    }
    throw Error(Code::not_found,
                fmt::format("no model is named \"{}\"{}", name, suggest(name, names)));
  });
  store::free_room_of_models(engine.store);
}

std::string list_clusters(Engine& engine, const std::string& model) {
  const std::string name = model.empty() ? grouping_model(engine) : model;
  const Serving::Lease lease(engine.serving);
  const ServedModel& served = lease.model(name);
  const auto listing = served.model().groups(served.model().loaded().item_count());
  if (!listing) {
    throw Error(Code::invalid_argument, fmt::format("the model \"{}\" makes no clusters; {}", name,
                                                    cure_for_no_clusters(engine.plugins)));
  }
  const host::Plugin& plugin = served.model().plugin();
  const auto users = store::read_model_users(lease.db(), served.row());
  Json clusters = Json::array();
  for (const host::Group& group : listing->groups) {
    Json cluster = host::plugin_object(plugin, group.details);
    const std::size_t unnamed = unnamed_members(cluster, group);
    cluster["members"] = listing->of_users ? user_names(group.members, users)
                                           : item_names(group.members, served, lease.catalogue());
    cluster["typical"] = item_names(group.typical, served, lease.catalogue());
    cluster["size"] = cluster["members"].size() + unnamed;
    clusters.push_back(std::move(cluster));
  }
  return to_text({{"model", name},
                  {"of", listing->of_users ? "users" : "items"},
                  {"clusters", clusters},
                  {"quality", host::plugin_object(plugin, listing->quality)}});
}

std::vector<std::string> models_offering(Engine& engine, std::string_view ability) {
  const auto rows = store::read_models(*store::Store::Reader(engine.store));
  std::vector<std::string> names;
  for (const store::ModelRow& row : std::views::reverse(rows)) {
    const host::Plugin* plugin = engine.plugins.find(row.plugin);
    if (plugin != nullptr && plugin->offers(ability)) names.push_back(row.name);
  }
  return names;
}

std::string grouping_model(Engine& engine) {
  const auto names = models_offering(engine, FP_GROUPS);
  if (names.empty()) {
    throw Error(Code::not_found,
                "no stored model makes clusters; " + cure_for_no_clusters(engine.plugins));
  }
  return names.front();
}

}  // namespace footpath::engine
