// Models and plugins.
#include "boundary.hpp"
#include "engine/audience/audience.hpp"
#include "engine/models/listings.hpp"
#include "engine/serving/profiles.hpp"
#include "engine/training/train.hpp"
#include "options.hpp"
#include "report/report.hpp"

using namespace footpath;        // NOLINT(google-build-using-namespace)
using namespace footpath::capi;  // NOLINT(google-build-using-namespace)

footpath_error* footpath_train(footpath_engine* engine, const char* options,
                               footpath_progress progress, void* context, char** report) {
  return guarded(report, [&] {
    Progress listener = progress_for(progress, context);
    return train(required(engine, "engine"), options_for("train", options), listener);
  });
}

footpath_error* footpath_models(footpath_engine* engine, char** json) {
  return guarded(json, [&] { return list_models(required(engine, "engine")); });
}

footpath_error* footpath_drop_model(footpath_engine* engine, const char* model) {
  return guarded([&] { drop_model(required(engine, "engine"), required_text(model, "model")); });
}

footpath_error* footpath_clusters(footpath_engine* engine, const char* options, char** json) {
  return guarded(json, [&] {
    return list_clusters(required(engine, "engine"),
                         options_for("clusters", options).text("model"));
  });
}

footpath_error* footpath_segment(footpath_engine* engine, const char* query, char** json) {
  return guarded(json, [&] {
    return segment(required(engine, "engine"), engine::parse_query(required_text(query, "query")));
  });
}

footpath_error* footpath_audience(footpath_engine* engine, const char* item, const char* options,
                                  footpath_progress progress, void* context, char** json) {
  return guarded(json, [&] {
    Progress listener = progress_for(progress, context);
    return audience(required(engine, "engine"), required_text(item, "item"),
                    options_for("audience", options), listener);
  });
}

footpath_error* footpath_report(footpath_engine* engine, const char* options, footpath_sink sink,
                                footpath_progress progress, void* context, char** summary) {
  return guarded(summary, [&] {
    Progress listener = progress_for(progress, context);
    return report::write_report(required(engine, "engine"), options_for("report", options),
                                sink_for(sink, context), listener);
  });
}

footpath_error* footpath_plugins(const char* options, char** json) {
  return guarded(json, [&] {
    return engine::list_plugins(
        host::Plugins(options_for("plugins", options).list("plugin_paths")));
  });
}

footpath_error* footpath_register_plugin(footpath_engine* engine, const fp_plugin* plugin) {
  return guarded([&] { required(engine, "engine").register_plugin(required(plugin, "plugin")); });
}
