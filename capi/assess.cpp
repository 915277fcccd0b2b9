// Judging models on held-out sessions, and plugins against their contract.
#include <nlohmann/json.hpp>

#include "boundary.hpp"
#include "conformance/suite.hpp"
#include "evaluate/evaluate.hpp"
#include "options.hpp"

using namespace footpath;        // NOLINT(google-build-using-namespace)
using namespace footpath::capi;  // NOLINT(google-build-using-namespace)

footpath_error* footpath_evaluate(footpath_engine* engine, const char* options,
                                  footpath_progress progress, void* context, char** report) {
  return guarded(report, [&] {
    Progress listener = progress_for(progress, context);
    return to_text(evaluate::compare_models(required(engine, "engine"),
                                            options_for("evaluate", options), listener));
  });
}

footpath_error* footpath_check_plugin(const char* path, const char* options,
                                      footpath_progress progress, void* context, char** report) {
  return guarded(report, [&] {
    Progress listener = progress_for(progress, context);
    return to_text(conformance::check_plugin(required_text(path, "path"),
                                             options_for("check_plugin", options), listener));
  });
}

footpath_error* footpath_check_plugin_entry(const fp_plugin* plugin, const char* options,
                                            footpath_progress progress, void* context,
                                            char** report) {
  return guarded(report, [&] {
    Progress listener = progress_for(progress, context);
    return to_text(conformance::check_plugin(required(plugin, "plugin"),
                                             options_for("check_plugin", options), listener));
  });
}
