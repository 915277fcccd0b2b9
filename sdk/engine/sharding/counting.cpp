// The calls of shards.hpp that read a database's sessions.
#include <fmt/core.h>

#include <optional>

#include "engine/models/model_parts.hpp"
#include "engine/privacy/privacy.hpp"
#include "engine/sharding/count_parcels.hpp"
#include "engine/sharding/sharder.hpp"
#include "engine/sharding/shards.hpp"
#include "engine/training/chosen_types.hpp"
#include "engine/training/dataset.hpp"
#include "store/arrays.hpp"
#include "store/transfer.hpp"

namespace footpath::engine {
namespace {

const host::Plugin& chosen_plugin(const Engine& engine, const Settings& options) {
  require_of_shards(!options.text("model").empty(), "name the model's plugin, such as \"pino\"");
  return engine.plugins.get(options.text("model"));
}

void require_full_support(const Snapshot& snapshot) {
  require_of_shards(snapshot.rules().sessions.min_support <= 1,
                    "min_support depends on all the data, so it must be 1 for a fit in shards");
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
        ids_(snapshot.catalogue().by_name()),
        names_(names_of(snapshot.catalogue(), ids_)) {
    header_.update(header_of_rules(snapshot.rules()));
    header_.update({{"items", digest_of(names_)},
                    {"origin", origin_at(snapshot, snapshot.revisions().sequence)}});
  }

  // `given` has the counts of an earlier call, if any, and the plan of a plugin that needs one.
  void start_from(std::span<const Parcel> given) {
    given_.assign(given.begin(), given.end());
    const std::optional<Parcel> plan = take_parcel_of(given_, "plan");
    if (sharders_.model.is_piloted()) {
      const Parcel& own = require_pilots(plan, "plan", header_);
      header_["plan"] = own.header.at("plan");
      plan_ = own.section(0);
      return;
    }
    const std::span<const Parcel> earlier = given_;
    if (earlier.empty()) return;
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

    const host::Bytes rows = sharders_.model.count(sections_of(earlier_, model_rows), plan_, change,
                                                   shard, header_.at("shards"));
    if (shard != 0) return make_parcel(header_, {rows, {}, {}});
    const auto first = earlier_.first(earlier_.empty() ? 0 : 1);
    const host::Bytes fallback =
        sharders_.fallback
            ? sharders_.fallback->count(sections_of(first, fallback_rows), {}, change, 0, 1)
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
  std::vector<Parcel> given_;
  std::span<const Parcel> earlier_;
  store::Blob plan_;
  std::optional<Change> change_;
  std::optional<Dataset> everything_;
  Json report_;
};

}  // namespace

void pack_pilot(Engine& engine, const Settings& options, const ParcelSink& sink,
                Progress& progress) {
  const host::Plugin& plugin = chosen_plugin(engine, options);
  const Sharder sharder(engine, plugin, plugin.defaults.with(options.value("settings")), progress);
  require_of_shards(sharder.is_piloted(),
                    fmt::format("the plugin {} needs no pilot", plugin.name()));
  drop_expired_events(engine);
  std::optional<store::Store> other;
  std::optional<Snapshot> describer;
  if (const std::string& path = options.text("described_by"); !path.empty()) {
    describer.emplace(other.emplace(path, store::StoreOptions{.read_only = true})).done_reading();
  }
  Snapshot snapshot(engine.store, &progress);
  require_full_support(snapshot);
  const Dataset sample(snapshot, progress, clock_horizon(), listed_types(options),
                       describer ? &*describer : nullptr);
  snapshot.done_reading();
  const host::Fitted pilot = sharder.fit_pilot(sample.view());
  Json header{{"kind", "plan"},
              {"plugin", plugin.name()},
              {"plan", digest_of(blob_text(pilot.state))},
              {"items", digest_of(names_of(snapshot.catalogue(), sample.numbering().items()))}};
  sink(make_parcel(header, {pilot.state}));
  header.update({{"kind", "pilot"},
                 {"report", Json::parse(pilot.report)},
                 {"warnings", pilot.warnings},
                 {"views", fp::View(&sample.view()).sessions().event_count()}});
  sink(make_parcel(header, {pilot.model}));
}

std::string count_shards(Engine& engine, const Settings& options, store::Blob earlier,
                         const ParcelSink& sink, Progress& progress) {
  const host::Plugin& plugin = chosen_plugin(engine, options);
  const host::Plugin* fallback = engine.plugins.find(fallback_plugin);
  const Settings settings = plugin.defaults.with(options.value("settings"));
  const std::int64_t shards = options.integer("shards");
  const std::int64_t only = options.integer("shard");
  require_of_shards(only < shards, "the shard must be below the number of shards");
  const Parcels given(earlier, {"counts", "plan"});
  drop_expired_events(engine);

  Snapshot snapshot(engine.store, &progress);
  require_full_support(snapshot);
  ShardCounter counter(engine, snapshot,
                       {{"kind", "counts"},
                        {"plugin", plugin.name()},
                        {"fallback", fallback != nullptr && fallback != &plugin},
                        {"settings", settings.values()},
                        {"types", listed_types(options)},
                        {"shards", shards}},
                       progress);
  counter.start_from(given.all());
  // Counting any shard may have to read the file, so none is sent until all are counted.
  std::vector<std::string> parcels;
  for (std::uint32_t shard = 0; shard < shards; ++shard) {
    if (only < 0 || shard == only) parcels.push_back(counter.count(shard));
  }
  snapshot.done_reading();
  for (std::string& parcel : parcels) sink(std::exchange(parcel, {}));
  return to_text(counter.report());
}

}  // namespace footpath::engine
