#include "engine/sharding/shards.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "engine/models/model_parts.hpp"
#include "engine/privacy/privacy.hpp"
#include "engine/training/chosen_types.hpp"
#include "engine/training/dataset.hpp"
#include "error/limits.hpp"
#include "store/arrays.hpp"
#include "store/models.hpp"
#include "store/transfer.hpp"

namespace footpath::engine {
namespace {

// A parcel of "counts" or of "pruned" rows has these sections. All but the first are empty outside
// shard 0. Its header has "shard", "sessions", "views", and the keys that require_alike compares.
// Until it is summed it also has an "origin": the state of the database that was counted, and
// the "earliest_ahead" of its Dataset, if there is one.
enum ShardSection : std::uint8_t { model_rows, fallback_rows, numbered_names, origin_item_ids };

// The functions of sharder/1, for one plugin under its settings.
class Sharder {
 public:
  Sharder(const Engine& engine, const host::Plugin& plugin, const Settings& settings,
          Progress& progress)
      : host_(engine.environment, plugin, settings),
        table_(plugin.offer<fp_sharder>(FP_SHARDER)),
        progress_(progress) {
    if (table_ != nullptr) return;
    std::string able;
    for (const host::Plugin& other : engine.plugins.all()) {
      if (other.offer<fp_sharder>(FP_SHARDER) == nullptr) continue;
      able += fmt::format("{}{}", able.empty() ? "; these can: " : ", ", other.name());
    }
    throw Error(Code::invalid_argument,
                fmt::format("the plugin {} cannot be fitted in shards{}", plugin.name(), able));
  }

  // `earlier` holds every shard's counts before the change, or none.
  [[nodiscard]] host::Bytes count(std::span<const fp_bytes> earlier, const fp_change& change,
                                  std::uint32_t shard, std::uint32_t shards) const {
    const auto from = [&](fp_bytes counts) {
      return run(table_->count, counts, &change, shard, shards).model;
    };
    if (earlier.empty()) return from({});
    if (shards == 1 || change.old_item_count == change.added->item_count) {
      return from(earlier[shard]);
    }
    // New items have moved rows between shards.
    std::vector<host::Bytes> parts(earlier.size());
    std::ranges::transform(earlier, parts.begin(), from);
    std::vector<fp_bytes> raw(parts.size());
    std::ranges::transform(parts, raw.begin(), fp::to_raw);
    return sum(raw);
  }

  [[nodiscard]] host::Bytes sum(std::span<const fp_bytes> counts) const {
    return run(table_->sum, counts.data(), static_cast<std::uint32_t>(counts.size())).model;
  }
  [[nodiscard]] host::Bytes prune(const host::Bytes& counts) const {
    return run(table_->prune, fp::to_raw(counts)).model;
  }
  [[nodiscard]] host::Fitted merge(std::span<const fp_bytes> shards) const {
    return run(table_->merge, shards.data(), static_cast<std::uint32_t>(shards.size()));
  }

 private:
  template <class Function, class... Arguments>
  host::Fitted run(Function function, Arguments... arguments) const {
    return host::run_job(host_.plugin(), progress_, [&](const fp_job* job, fp_error* error) {
      return function(host_.raw(), arguments..., job, error);
    });
  }

  host::Host host_;
  const fp_sharder* table_;
  Progress& progress_;
};

// The model's sharder and its fallback's. The fallback is small, and is all in shard 0.
struct Sharders {
  Sharders(const Engine& engine, const Json& header, Progress& progress)
      : plugin(engine.plugins.get(header.at("plugin").get<std::string>())),
        settings(plugin.defaults.with(header.at("settings"))),
        model(engine, plugin, settings, progress) {
    if (header.at("fallback") == false) return;
    const host::Plugin& other = engine.plugins.get(fallback_plugin);
    fallback.emplace(engine, other, other.defaults, progress);
  }

  const host::Plugin& plugin;
  Settings settings;
  Sharder model;
  std::optional<Sharder> fallback;
};

std::vector<fp_bytes> sections_of(std::span<const Parcel> parcels, ShardSection section) {
  std::vector<fp_bytes> all;
  for (const Parcel& parcel : parcels) all.push_back(fp::to_raw(parcel.section(section)));
  return all;
}

// What keeps two headers' counts apart, items aside; null if nothing does.
const char* difference(const Json& one, const Json& other) {
  const auto differ = [&](const char* key) { return one.at(key) != other.at(key); };
  if (differ("plugin") || differ("fallback")) return "the plugins differ";
  if (differ("settings")) return "the model's settings differ";
  if (differ("types")) return "the model's types differ";
  if (one.contains("rating_scale") && other.contains("rating_scale") && differ("rating_scale")) {
    return "the ratings seem to be on different scales, which the setting rating_scale can settle";
  }
  if (differ("rules")) return "the database's settings differ";
  return differ("shards") ? "the number of shards differs" : nullptr;
}

void require_of_shards(bool holds, std::string_view fault) {
  if (!holds) throw Error(Code::invalid_argument, std::string(fault));
}

// A database without ratings has no scale, and goes with any other.
const Json& fullest_header(std::span<const Parcel> parcels) {
  const auto rated = std::ranges::find_if(
      parcels, [](const Parcel& parcel) { return parcel.header.contains("rating_scale"); });
  return (rated == parcels.end() ? parcels.front() : *rated).header;
}

Json header_of_rules(const Rules& rules) {
  Json others = rules.stored.values();
  others.erase("rating_scale");
  Json header{{"rules", digest_of(to_text(others))}};
  if (const std::string& scale = rules.stored.text("rating_scale"); !scale.empty()) {
    header["rating_scale"] = scale;
  }
  return header;
}

void require_alike(std::span<const Parcel> parcels) {
  require_of_shards(!parcels.empty(), "there are no parcels to join");
  const Json& fullest = fullest_header(parcels);
  for (const Parcel& parcel : parcels) {
    if (const char* fault = difference(parcel.header, fullest)) {
      require_of_shards(false, fmt::format("the counts do not belong together: {}", fault));
    }
    require_of_shards(parcel.header.at("items") == parcels.front().header.at("items"),
                      "the counts are of different items; before counting, unpack every "
                      "database's \"items\" into all the others");
  }
}

void require_every_shard(std::span<const Parcel> parcels) {
  require_alike(parcels);
  for (std::size_t shard = 0; shard < parcels.size(); ++shard) {
    const Json& header = parcels[shard].header;
    if (header.at("shard") == shard && header.at("shards") == parcels.size()) continue;
    require_of_shards(false, fmt::format("give each of the {} shards once, in order",
                                         to_text(header.at("shards"))));
  }
}

Json origin_at(const Snapshot& snapshot, std::int64_t sequence) {
  return {{"sequence", sequence},
          {"rewrites", snapshot.revisions().rewrites},
          {"last_block", digest_of(store::describe_last_block(snapshot.db(), sequence))}};
}

// Counts one snapshot's shards: from earlier counts while that is exact, and else from nothing.
class ShardCounter {
 public:
  ShardCounter(const Engine& engine, const Snapshot& snapshot, Json header, Progress& progress)
      : snapshot_(snapshot),
        progress_(progress),
        header_(std::move(header)),
        sharders_(engine, header_, progress),
        types_(header_.at("types").get<std::vector<std::string>>()),
        ids_(snapshot.catalogue().by_name()) {
    header_.update(header_of_rules(snapshot.rules()));
    for (const ItemId id : ids_) append_name(names_, snapshot.catalogue()[id].name);
    header_.update({{"items", digest_of(names_)},
                    {"origin", origin_at(snapshot, snapshot.revisions().sequence)}});
  }

  void start_from(std::span<const Parcel> earlier) {
    require_every_shard(earlier);
    const Json& then = earlier.front().header;
    for (const Parcel& parcel : earlier) {
      require_of_shards(then.contains("origin") && parcel.header.contains("origin") &&
                            parcel.header.at("origin") == then.at("origin"),
                        "earlier counts must be those of one count of this database, unsummed");
    }
    const std::int64_t since = then.at("origin").at("sequence");
    if (const char* fault = difference(then, header_)) {
      report_["refit_reason"] = fault;
    } else if (then.at("origin").at("rewrites") != snapshot_.revisions().rewrites) {
      report_["refit_reason"] = "events were erased, expired or merged";
    } else if (since > snapshot_.revisions().sequence ||
               then.at("origin") != origin_at(snapshot_, since)) {
      report_["refit_reason"] = "the earlier counts are of another database";
    } else {
      const auto old_items = store::as_array<ItemId>(earlier.front().section(origin_item_ids));
      try {
        change_.emplace(snapshot_, since, old_items, progress_,
                        then.value("earliest_ahead", store::never), clock_horizon(), types_);
        earlier_ = earlier;
      } catch (const host::Refit& refit) {
        report_["refit_reason"] = refit.what();
      }
    }
  }

  std::string count(std::uint32_t shard) {
    if (change_) {
      try {
        return count_change(change_->raw(), shard);
      } catch (const host::Refit& refit) {
        change_->rethrow_failure();
        report_["refit_reason"] = refit.what();
        change_.reset();
        earlier_ = {};
      }
    }
    if (!everything_) everything_.emplace(snapshot_, progress_, clock_horizon(), types_);
    fp::SessionBuilder none;
    return count_change({.size = sizeof(fp_change),
                         .added = &everything_->view(),
                         .removed = none.raw(),
                         .everything = [](const fp_change* change) { return change->added; }},
                        shard);
  }

  [[nodiscard]] const Json& report() const { return report_; }

 private:
  std::string count_change(const fp_change& change, std::uint32_t shard) {
    const fp_sessions& added = *change.added->sessions;
    const fp_sessions& removed = *change.removed;
    const auto before = [&](const char* key) {
      return earlier_.empty() ? 0 : earlier_.front().header.at(key).get<std::uint64_t>();
    };
    const Json totals{
        {"sessions", before("sessions") + added.count - removed.count},
        {"views", before("views") + added.starts[added.count] - removed.starts[removed.count]}};
    header_.update(totals);
    header_["shard"] = shard;
    const std::int64_t ahead = change_ ? change_->earliest_ahead() : everything_->earliest_ahead();
    if (ahead != store::never) header_["earliest_ahead"] = ahead;
    report_.update(totals);
    report_["updated"] = !earlier_.empty();

    const host::Bytes rows = sharders_.model.count(sections_of(earlier_, model_rows), change, shard,
                                                   header_.at("shards"));
    if (shard != 0) return make_parcel(header_, {rows, {}, {}});
    const auto first = earlier_.first(earlier_.empty() ? 0 : 1);
    const host::Bytes fallback =
        sharders_.fallback
            ? sharders_.fallback->count(sections_of(first, fallback_rows), change, 0, 1)
            : host::Bytes();
    return make_parcel(header_, {rows, fallback, text_blob(names_), store::as_blob(ids_)});
  }

  const Snapshot& snapshot_;
  Progress& progress_;
  Json header_;
  Sharders sharders_;
  std::vector<std::string> types_;
  std::vector<ItemId> ids_;
  std::string names_;
  std::span<const Parcel> earlier_;
  std::optional<Change> change_;
  std::optional<Dataset> everything_;
  Json report_;
};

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

std::string count_shards(Engine& engine, const Settings& options, store::Blob earlier,
                         const ParcelSink& sink, Progress& progress) {
  require_of_shards(!options.text("model").empty(), "name the model's plugin, such as \"pino\"");
  const host::Plugin& plugin = engine.plugins.get(options.text("model"));
  const host::Plugin* fallback = engine.plugins.find(fallback_plugin);
  const Settings settings = plugin.defaults.with(options.value("settings"));
  const std::int64_t shards = options.integer("shards");
  const std::int64_t only = options.integer("shard");
  require_of_shards(only < shards, "the shard must be below the number of shards");
  const Parcels given(earlier, {"counts"});
  drop_expired_events(engine);

  Snapshot snapshot(engine.store, &progress);
  require_of_shards(snapshot.rules().sessions.min_support <= 1,
                    "min_support depends on all the data, so it must be 1 for a fit in shards");
  ShardCounter counter(engine, snapshot,
                       {{"kind", "counts"},
                        {"plugin", plugin.name()},
                        {"fallback", fallback != nullptr && fallback != &plugin},
                        {"settings", settings.values()},
                        {"types", listed_types(options)},
                        {"shards", shards}},
                       progress);
  if (!given.all().empty()) counter.start_from(given.all());
  // Counting any shard may have to read the file, so none is sent until all are counted.
  std::vector<std::string> parcels;
  for (std::uint32_t shard = 0; shard < shards; ++shard) {
    if (only < 0 || shard == only) parcels.push_back(counter.count(shard));
  }
  snapshot.done_reading();
  for (std::string& parcel : parcels) sink(std::exchange(parcel, {}));
  return to_text(counter.report());
}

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
  const Parcels given(shards, {"pruned"});
  require_every_shard(given.all());
  const Parcel& first = given.all().front();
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

  host::Fitted fitted = sharders.model.merge(sections_of(given.all(), model_rows));
  const host::Bytes fallback =
      sharders.fallback ? sharders.fallback->merge(sections_of({&first, 1}, fallback_rows)).model
                        : host::Bytes();
  // A model that its own plugin cannot load must not replace one that works.
  const host::Model loaded(engine.environment, sharders.plugin, sharders.settings,
                           std::move(fitted.model));
  Json report = Json::parse(fitted.report);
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
  const auto parts = std::to_array<store::ModelPart>({{part::items, store::as_blob(items)},
                                                      {part::model, loaded.bytes()},
                                                      {part::state, {}},
                                                      {part::fallback, fallback},
                                                      {part::fallback_state, {}}});
  if (!store::publish_model(engine.store, row, parts, {}, progress)) {
    throw Error(Code::busy,
                "the database was restored, or people were erased, meanwhile; try again");
  }
  engine.serving.swap_in(name);
  return row.report;
}

}  // namespace footpath::engine
