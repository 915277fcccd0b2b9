#include "engine/sharding/shards.hpp"

#include <fmt/core.h>

#include <optional>

#include "engine/models/model_parts.hpp"
#include "engine/sharding/count_parcels.hpp"
#include "engine/sharding/sharder.hpp"
#include "engine/site/snapshot.hpp"
#include "error/limits.hpp"

namespace footpath::engine {
namespace {

std::vector<ItemId> ids_for_names(const Catalogue& catalogue, store::Blob names) {
  std::vector<ItemId> ids;
  for (const std::string_view name : names_in(names)) {
    if (ids.emplace_back(catalogue.find(name)) != ItemId::none) continue;
    throw Error(Code::not_found,
                fmt::format(R"(the database lacks the item "{}"; unpack the "items" first)", name));
  }
  return ids;
}

}  // namespace

void sum_shard(const Engine& engine, const Settings& options, store::Blob counts,
               const ParcelSink& sink, Progress& progress) {
  const Parcels given(counts, {"counts"});
  require_alike(given.all());
  Json header = given.all().front().header;
  if (const Json& fullest = fullest_header(given.all()); fullest.contains("rating_scale")) {
    header["rating_scale"] = fullest.at("rating_scale");
  }
  header.erase("origin");
  header.erase("earliest_ahead");
  for (const Parcel& parcel : given.all().subspan(1)) {
    require_of_shards(parcel.header.at("shard") == header.at("shard"),
                      "counts to be summed must be of one shard");
    for (const char* key : {"sessions", "views"}) {
      header[key] =
          header.at(key).get<std::uint64_t>() + parcel.header.at(key).get<std::uint64_t>();
    }
  }
  const bool prune = options.flag("prune");
  if (prune) header["kind"] = "pruned";
  const auto sum = [&](const Sharder& sharder, ShardSection section) {
    host::Bytes total = sharder.sum(sections_of(given.all(), section));
    if (prune) total = sharder.prune(total);
    return total;
  };
  const Sharders sharders(engine, header, progress);
  const host::Bytes fallback = sharders.fallback && header.at("shard") == 0
                                   ? sum(*sharders.fallback, fallback_rows)
                                   : host::Bytes();
  const std::string parcel = make_parcel(header, {sum(sharders.model, model_rows), fallback,
                                                  given.all().front().section(numbered_names)});
  sink(parcel);
}

std::string merge_shards(Engine& engine, const Settings& options, store::Blob shards,
                         Progress& progress) {
  const Parcels given(shards, {"pruned", "pilot"});
  std::vector<Parcel> pruned(given.all().begin(), given.all().end());
  const std::optional<Parcel> given_pilot = take_parcel_of(pruned, "pilot");
  require_every_shard(pruned);
  const Parcel& first = pruned.front();
  const Sharders sharders(engine, first.header, progress);
  const std::string plugin(sharders.plugin.name());
  const std::string name = options.text("as").empty() ? plugin : options.text("as");
  check_id(name, "the model's name");
  // One database may lack a type, so only now is it known that all do.
  const Json& types = first.header.at("types");
  require_of_shards(
      types.empty() || first.header.at("views") != 0,
      fmt::format("no event that shows interest has one of the types {}", to_text(types)));
  engine.store.require_writable();
  Snapshot snapshot(engine.store);
  snapshot.done_reading();
  const auto items = ids_for_names(snapshot.catalogue(), first.section(numbered_names));

  const Parcel* pilot =
      sharders.model.is_piloted() ? &require_pilots(given_pilot, "pilot", first.header) : nullptr;
  host::Fitted fitted = sharders.model.merge(sections_of(pruned, model_rows),
                                             pilot == nullptr ? store::Blob() : pilot->section(0));
  const host::Fitted fallback =
      sharders.fallback ? sharders.fallback->merge(sections_of({&first, 1}, fallback_rows))
                        : host::Fitted();
  Json report = Json::parse(fitted.report);
  if (pilot != nullptr) {
    report.update(pilot->header.at("report"));
    report["sampled_views"] = pilot->header.at("views");
    for (const Json& warning : pilot->header.at("warnings")) fitted.warnings.push_back(warning);
  }
  for (const char* key : {"plugin", "shards", "sessions", "views"}) {
    report[key] = first.header.at(key);
  }
  report.update({{"model", name}, {"items", items.size()}, {"warnings", fitted.warnings}});
  const store::ModelRow row{.name = name,
                            .plugin = plugin,
                            .settings = to_text(sharders.settings.values()),
                            .report = to_text(report),
                            .fitted_at = snapshot.revisions(),
                            .types = types.get<std::vector<std::string>>()};
  if (!publish_fitted(engine.store, engine.environment, row, items, std::move(fitted), fallback, {},
                      progress)) {
    throw Error(Code::busy,
                "the database was restored, or people were erased, meanwhile; try again");
  }
  engine.serving.swap_in(name);
  return row.report;
}

}  // namespace footpath::engine
