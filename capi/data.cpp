// The engine, and the events, items and users in it.
#include <nlohmann/json.hpp>

#include "boundary.hpp"
#include "engine/models/listings.hpp"
#include "engine/privacy/privacy.hpp"
#include "engine/serving/profiles.hpp"
#include "engine/upkeep/maintain.hpp"
#include "engine/writing/changes.hpp"
#include "engine/writing/embeddings.hpp"
#include "engine/writing/imports.hpp"
#include "error/limits.hpp"
#include "options.hpp"
#include "store/vectors.hpp"

using namespace footpath;        // NOLINT(google-build-using-namespace)
using namespace footpath::capi;  // NOLINT(google-build-using-namespace)

namespace {

std::optional<std::int64_t> date_change(std::int64_t time) {
  if (time == 0) return std::nullopt;
  return time == FOOTPATH_NO_TIME ? 0 : time;
}

store::ItemChange item_change(const footpath_item& item) {
  store::ItemChange change{required_text(item.item, "an item's id")};
  if (item.title != nullptr) change.title = item.title;
  if (item.text != nullptr) change.text = item.text;
  if (item.categories != nullptr || item.category_count > 0) {
    change.categories = text_list(item.categories, item.category_count, "a category");
  }
  if (item.visibility > FOOTPATH_HIDDEN) {
    throw Error(Code::invalid_argument, "an item's visibility is not one that footpath.h defines");
  }
  if (item.visibility != FOOTPATH_UNCHANGED) change.hidden = item.visibility == FOOTPATH_HIDDEN;
  change.published = date_change(item.published);
  change.expires = date_change(item.expires);
  if (item.attributes != nullptr) change.attributes = item.attributes;
  if (item.vector != nullptr || item.vector_size > 0) {
    change.vector = store::pack_vector(
        {&required(item.vector, "an item's vector"), item.vector_size}, change.item);
  }
  return change;
}

}  // namespace

footpath_error* footpath_describe(char** json) { return guarded(json, describe_options); }

footpath_error* footpath_open(const char* path, const char* options, footpath_engine** engine) {
  if (engine != nullptr) *engine = nullptr;
  return guarded([&] {
    footpath_engine*& opened = required(engine, "engine");
    const std::string file = required_text(path, "path");
    // Whoever knows SQLite means no file by this, and would find last run's events in one.
    if (file == ":memory:") {
      throw Error(Code::invalid_argument,
                  "a database cannot be in memory; name a file, perhaps in a temporary folder");
    }
    opened = new footpath_engine(file, options_for("open", options));
  });
}

// In a child that may not use Footpath, the engine is left as it is.
void footpath_close(footpath_engine* engine) {
  footpath_error_free(guarded([&] { delete engine; }));
}

footpath_error* footpath_configure(footpath_engine* engine, const char* changes, char** settings) {
  return guarded(settings,
                 [&] { return configure(required(engine, "engine"), optional_text(changes)); });
}

footpath_error* footpath_warnings(footpath_engine* engine, char** json) {
  return guarded(json, [&] { return to_text(required(engine, "engine").warnings.take()); });
}

footpath_error* footpath_stats(footpath_engine* engine, char** json) {
  return guarded(json, [&] { return stats(required(engine, "engine")); });
}

footpath_error* footpath_maintain(footpath_engine* engine, footpath_progress progress,
                                  void* context, char** report) {
  return guarded(report, [&] {
    Progress listener = progress_for(progress, context);
    return maintain(required(engine, "engine"), listener);
  });
}

footpath_error* footpath_backup(footpath_engine* engine, const char* path,
                                footpath_progress progress, void* context) {
  return guarded([&] {
    Progress listener = progress_for(progress, context);
    required(engine, "engine").store.back_up(required_text(path, "path"), listener);
  });
}

footpath_error* footpath_import(footpath_engine* engine, const char* const* paths, size_t count,
                                const char* options, footpath_progress progress, void* context,
                                char** report) {
  return guarded(report, [&] {
    Progress listener = progress_for(progress, context);
    return import_files(required(engine, "engine"), text_list(paths, count, "a path"),
                        options_for("import", options), listener);
  });
}

footpath_error* footpath_imports(footpath_engine* engine, char** json) {
  return guarded(json, [&] { return list_imports(required(engine, "engine")); });
}

footpath_error* footpath_undo_import(footpath_engine* engine, int64_t import_id,
                                     footpath_progress progress, void* context, char** report) {
  return guarded(report, [&] {
    Progress listener = progress_for(progress, context);
    return undo_import(required(engine, "engine"), import_id, listener);
  });
}

footpath_error* footpath_observe(footpath_engine* engine, const footpath_event* events,
                                 size_t count) {
  return guarded([&] {
    constexpr std::size_t least = offsetof(footpath_event, weight) + sizeof(double);
    std::vector<engine::Observation> observations;
    for (std::size_t at = 0; at < count; ++at) {
      const footpath_event event = read_struct(events, at, least, "footpath_event");
      observations.push_back({optional_text(event.user), optional_text(event.session),
                              optional_text(event.item), optional_text(event.type),
                              optional_text(event.text), event.time, event.weight, event.bytes});
      if (event.time_text != nullptr) observations.back().time_text = event.time_text;
      observations.back().request = optional_text(event.request);
      observations.back().quantity = event.quantity;
      if (event.rating != 0 || event.has_rating != 0) observations.back().rating = event.rating;
    }
    observe(required(engine, "engine"), observations);
  });
}

footpath_error* footpath_observe_json(footpath_engine* engine, const char* events,
                                      const char* options, char** report) {
  return guarded(report, [&] {
    return observe_json(required(engine, "engine"), &required(events, "events"),
                        options_for("observe_json", options));
  });
}

footpath_error* footpath_export(footpath_engine* engine, const char* options, footpath_sink sink,
                                void* context) {
  return guarded([&] {
    const Settings chosen = options_for("export", options);
    // An empty id, as from an unset variable, must not hand one person everyone's events.
    if (chosen.was_set("user")) check_id(chosen.text("user"), "the user");
    export_events(required(engine, "engine"), chosen.text("user"), sink_for(sink, context));
  });
}

footpath_error* footpath_expire(footpath_engine* engine, char** report) {
  return guarded(report, [&] { return to_text({{"events", expire(required(engine, "engine"))}}); });
}

footpath_error* footpath_visitor_id(footpath_engine* engine, const char* address,
                                    const char* user_agent, char** user) {
  return guarded(user, [&] {
    const engine::Serving::Lease lease(required(engine, "engine").serving);
    return lease.rules().site.visitor_id(required_text(address, "address"),
                                         optional_text(user_agent));
  });
}

footpath_error* footpath_item_id(footpath_engine* engine, const char* url, char** item) {
  return guarded(item, [&] {
    check_text(required_text(url, "url"), "the URL", max_line_bytes);
    const engine::Serving::Lease lease(required(engine, "engine").serving);
    return lease.rules().site.item_id(url);
  });
}

footpath_error* footpath_put_items(footpath_engine* engine, const footpath_item* items,
                                   size_t count) {
  return guarded([&] {
    constexpr std::size_t least = offsetof(footpath_item, category_count) + sizeof(size_t);
    std::vector<store::ItemChange> changes;
    changes.reserve(count);
    for (std::size_t at = 0; at < count; ++at) {
      changes.push_back(item_change(read_struct(items, at, least, "footpath_item")));
    }
    put_items(required(engine, "engine"), changes);
  });
}

footpath_error* footpath_put_items_json(footpath_engine* engine, const char* items, char** report) {
  return guarded(report, [&] {
    return put_items_json(required(engine, "engine"), &required(items, "items"));
  });
}

footpath_error* footpath_delete_items(footpath_engine* engine, const char* const* items,
                                      size_t count) {
  return guarded(
      [&] { delete_items(required(engine, "engine"), text_list(items, count, "an item")); });
}

footpath_error* footpath_clear_vectors(footpath_engine* engine, char** report) {
  return guarded(report, [&] { return clear_vectors(required(engine, "engine")); });
}

footpath_error* footpath_texts_to_embed(footpath_engine* engine, const char* options, char** json) {
  return guarded(json, [&] {
    return texts_to_embed(required(engine, "engine"), options_for("texts_to_embed", options));
  });
}

footpath_error* footpath_put_embeddings(footpath_engine* engine, const char* json, char** report) {
  return guarded(
      report, [&] { return put_embeddings(required(engine, "engine"), &required(json, "json")); });
}

footpath_error* footpath_put_user(footpath_engine* engine, const char* user, const char* text) {
  return guarded([&] {
    const store::UserChange change{required_text(user, "user"), required_text(text, "text")};
    put_users(required(engine, "engine"), {&change, 1});
  });
}

footpath_error* footpath_merge_users(footpath_engine* engine, const char* visitor,
                                     const char* user) {
  return guarded([&] {
    merge_users(required(engine, "engine"), required_text(visitor, "visitor"),
                required_text(user, "user"));
  });
}

footpath_error* footpath_forget(footpath_engine* engine, const char* const* users, size_t count,
                                char** report) {
  return guarded(report, [&] {
    return forget(required(engine, "engine"), text_list(users, count, "a user"));
  });
}

footpath_error* footpath_profile(footpath_engine* engine, const char* user, const char* options,
                                 char** json) {
  return guarded(json, [&] {
    return describe_user(required(engine, "engine"), required_text(user, "user"),
                         options_for("profile", options).text("model"));
  });
}

footpath_error* footpath_mute(footpath_engine* engine, const char* user, const char* options) {
  return guarded([&] {
    mute(required(engine, "engine"), required_text(user, "user"), options_for("mute", options));
  });
}
