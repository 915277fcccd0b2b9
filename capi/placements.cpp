// Experiments, and the results of placements.
#include "boundary.hpp"
#include "engine/placements/experiments.hpp"
#include "options.hpp"

using namespace footpath;        // NOLINT(google-build-using-namespace)
using namespace footpath::capi;  // NOLINT(google-build-using-namespace)

footpath_error* footpath_start_experiment(footpath_engine* engine, const char* name,
                                          const char* definition, char** json) {
  return guarded(json, [&] {
    return start_experiment(required(engine, "engine"), required_text(name, "name"),
                            &required(definition, "definition"));
  });
}

footpath_error* footpath_stop_experiment(footpath_engine* engine, const char* name, char** json) {
  return guarded(json, [&] {
    return stop_experiment(required(engine, "engine"), required_text(name, "name"));
  });
}

footpath_error* footpath_results(footpath_engine* engine, const char* options, char** json) {
  return guarded(
      json, [&] { return results(required(engine, "engine"), options_for("results", options)); });
}
