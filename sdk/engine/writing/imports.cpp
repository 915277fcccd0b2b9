#include "engine/writing/imports.hpp"

#include <fmt/ranges.h>

#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>

#include "engine/privacy/privacy.hpp"
#include "engine/upkeep/due.hpp"
#include "engine/writing/changes.hpp"
#include "engine/writing/import_review.hpp"
#include "ingest/ingest.hpp"
#include "platform/iso_time.hpp"
#include "store/census.hpp"
#include "store/erasure.hpp"
#include "store/import_writer.hpp"
#include "store/imports.hpp"
#include "store/joining.hpp"
#include "store/tombstones.hpp"

namespace footpath::engine {
namespace {

// The first of these that an import has leads its report.
constexpr std::array import_kinds{"events", "items", "pages", "users"};

using PathsByKind = std::map<std::string, std::vector<std::string>>;

PathsByKind paths_by_kind(std::span<const std::string> paths, const Settings& options) {
  PathsByKind all;
  for (const std::string kind : import_kinds) {
    std::vector<std::string> own;
    if (kind == options.text("kind")) own.assign(paths.begin(), paths.end());
    if (kind != "events") std::ranges::move(options.list(kind), std::back_inserter(own));
    if (!own.empty()) all[kind] = std::move(own);
  }
  if (all.empty()) throw Error(Code::invalid_argument, "there is no file to import");
  return all;
}

store::AttributeCounts stored_attribute_counts(Engine& engine) {
  const store::Store::Reader reader(engine.store);
  const store::Transaction transaction(*reader, store::Transaction::Kind::read);
  return store::count_attributes(*reader);
}

template <class Change>
Json take_listing(ingest::Listing<Change> listing, std::vector<Change>& into) {
  Json report = Json::parse(listing.report);
  report["sample"] = sample_of(listing.changes);
  std::ranges::move(listing.changes, std::back_inserter(into));
  return report;
}

// One call's files: all are read before any is stored.
class Import {
 public:
  Import(Engine& engine, PathsByKind paths, const Settings& options, Progress& progress)
      : engine_(engine), paths_(std::move(paths)), options_(options), progress_(progress) {
    using Mode = store::ImportWriter::Mode;
    if (paths_.contains("events")) {
      writer_.emplace(engine.store, progress, options.flag("dry_run") ? Mode::dry_run : Mode::real);
    }
  }

  Json run() {
    // Read with the writer's lock held, since a restore may have come first.
    const Rules rules = changed_rules(engine_, options_.value("settings"));
    // The events come last, as they take longest.
    for (const std::string kind : {"items", "pages", "users", "events"}) {
      if (paths_.contains(kind)) reports_[kind] = read(kind, rules);
    }
    Json report = joined_report();
    const std::string doubt =
        doubt_about_catalogue(engine_.store, lists_.items, writer_ ? &*writer_ : nullptr, events_);
    if (!doubt.empty()) report["warnings"].push_back(doubt);
    report["import"] = nullptr;
    if (options_.flag("dry_run")) return report;
    progress_.step("saving", 0, 0);
    const std::int64_t id = publish(changes_to_store(rules, options_.value("settings")));
    if (id != 0) report["import"] = id;
    return report;
  }

 private:
  Json read(const std::string& kind, const Rules& rules) {
    const Settings options = options_.with({{"kind", kind}});
    const ingest::ImportJob job{paths_.at(kind),
                                options,
                                rules.stored,
                                rules.site,
                                engine_.environment.threads,
                                progress_,
                                paths_.contains("events")};
    if (kind == "items") {
      Json report =
          take_listing(ingest::read_items(job, stored_attribute_counts(engine_)), lists_.items);
      review_vectors(report, engine_.store, lists_.items);
      return report;
    }
    const auto is_stored = [&](const std::string& item) {
      const store::Store::Reader reader(engine_.store);
      return store::is_declared(*reader, store::find_item(*reader, item));
    };
    const auto is_erased = [&](const std::string& user) {
      return store::was_erased(*store::Store::Reader(engine_.store), user);
    };
    if (kind == "pages") return take_listing(ingest::read_pages(job, is_stored), lists_.items);
    if (kind == "users") return take_listing(ingest::read_users(job, is_erased), lists_.users);
    events_ = ingest::stage_events(job, writer_.value());
    Json report = Json::parse(events_.report);
    review_types(report, rules.stored);
    return report;
  }

  [[nodiscard]] Json joined_report() const {
    Json joined;
    for (const char* kind : import_kinds) {
      if (!reports_.contains(kind)) continue;
      const Json& report = reports_.at(kind);
      if (joined.is_null()) {
        joined = report;
        continue;
      }
      joined["also"][kind] = report;
      for (const Json& warning : report.at("warnings")) joined["warnings"].push_back(warning);
    }
    return joined;
  }

  // Counts alone are kept, as anything quoted from a file must not outlive a user's erasure.
  [[nodiscard]] std::string record() const {
    const auto part_of = [](const Json& whole, std::initializer_list<const char*> keys) {
      Json part = Json::object();
      for (const char* key : keys) {
        if (whole.contains(key)) part[key] = whole.at(key);
      }
      return part;
    };
    const Json events = reports_.value("events", Json::object());
    Json record = part_of(events, {"lines", "events", "skipped", "already_imported"});
    for (const Json& file : events.value("files", Json())) {
      record["files"].push_back(part_of(file, {"path", "format", "lines", "events", "skipped",
                                               "malformed_lines", "malformed_causes"}));
    }
    for (const auto& [kind, paths] : paths_) {
      if (kind == "events") continue;
      for (const std::string& path : paths)
        record["files"].push_back({{"path", ingest::shown_name(path, options_)}});
    }
    if (!lists_.items.empty()) record["items"] = lists_.items.size();
    if (!lists_.users.empty()) record["users"] = lists_.users.size();
    for (const auto& setting : options_.value("settings").items()) {
      record["settings"].push_back(setting.key());
    }
    return to_text(record);
  }

  std::int64_t publish(const std::string& settings) {
    events_.report = record();
    std::int64_t id = writer_ ? writer_->id() : 0;
    const auto put_rest = [&](store::Connection& db) {
      if (!writer_) {
        id = store::begin_import(db);
        store::publish_import(db, id, events_.report);
      }
      if (writer_) engine_.attribution.credit_import(db, id, events_.requests);
      store::put_lists(db, id, lists_);
      if (!settings.empty()) store::change_settings(db, settings);
      if (options_.flag("growing") && writer_ && paths_.size() == 1)
        id = store::join_earlier_import(db, id);
    };
    // Lists alone need no writer, so a change of stock does not wait for a long import.
    if (writer_) {
      writer_->publish(events_, put_rest);
    } else {
      engine_.store.write(put_rest);
    }
    return id;
  }

  Engine& engine_;
  PathsByKind paths_;
  const Settings& options_;
  Progress& progress_;
  std::optional<store::ImportWriter> writer_;
  store::ImportResult events_;
  store::Lists lists_;
  Json reports_ = Json::object();
};

}  // namespace

std::string import_files(Engine& engine, std::span<const std::string> paths,
                         const Settings& options, Progress& progress) {
  PathsByKind all = paths_by_kind(paths, options);
  if (!options.flag("dry_run")) engine.store.require_writable();
  Json report = Import(engine, std::move(all), options, progress).run();
  if (options.flag("dry_run") || !report.contains("events")) return to_text(report);
  // A log is read too often to rewrite the database each time, so that is left to maintain.
  if (options.flag("growing")) return to_text(report);
  // The import has happened, so a failure from here on must not say otherwise.
  try {
    if (const std::int64_t expired = drop_expired_events(engine)) report["expired"] = expired;
    // Some event expires at nearly every import, so models are fitted only as often as by maintain.
    if (find_due(engine).expiry) {
      finish_erasing(engine, progress);
      store::find_oldest_time(engine.store);
    } else {
      store::sweep_items(engine.store);
      store::scrub_if_due(engine.store);
    }
  } catch (const Error& error) {
    report["warnings"].push_back(
        fmt::format("old events, or traces of them, are left: {}", error.what()));
  }
  return to_text(report);
}

std::string list_imports(Engine& engine) {
  Json imports = Json::array();
  for (const store::ImportRow& row : store::read_imports(*store::Store::Reader(engine.store))) {
    const Json record = parse_json(row.report, "a stored import's report");
    Json entry{{"import", row.id},
               {"time", row.time == 0 ? Json() : Json(iso_time(row.time))},
               {"files", Json::array()}};
    for (const char* count : {"events", "items", "users"})
      entry[count] = record.value(count, Json(0));
    for (const Json& file : record.value("files", Json()))
      entry["files"].push_back(file.at("path"));
    imports.push_back(std::move(entry));
  }
  return to_text({{"imports", imports}});
}

std::string undo_import(Engine& engine, std::int64_t import, Progress& progress) {
  engine.store.require_writable();
  const store::UndoneImport undone = store::undo_import(engine.store, import, progress);
  Json warnings = Json::array();
  if (undone.lists.were_too_old) {
    warnings.push_back("its lists of items and users are too old to be undone, and stay");
  }
  const Json record = parse_json(undone.report, "a stored import's report");
  if (record.contains("settings")) {
    warnings.push_back(fmt::format(
        "the settings that it stored still apply ({}); `footpath settings` changes them",
        fmt::join(record.at("settings").get<std::vector<std::string>>(), ", ")));
  }
  try {
    finish_erasing(engine, progress);
  } catch (const Error& error) {
    throw Error(error.code(),
                fmt::format("import {} is undone, but models may hold what they "
                            "learned from it until `maintain` or `train` succeeds: {}",
                            import, error.what()));
  }
  return to_text({{"import", import},
                  {"events", undone.events},
                  {"items", undone.lists.items},
                  {"users", undone.lists.users},
                  {"shared_with", undone.shared_with},
                  {"warnings", warnings}});
}

}  // namespace footpath::engine
