// What is done to a database's file without an engine, as it may be too damaged to open.
#include <fmt/core.h>

#include <chrono>
#include <cmath>
#include <nlohmann/json.hpp>

#include "boundary.hpp"
#include "options.hpp"
#include "store/check.hpp"
#include "store/restore.hpp"

using namespace footpath;        // NOLINT(google-build-using-namespace)
using namespace footpath::capi;  // NOLINT(google-build-using-namespace)

namespace {

std::chrono::milliseconds busy_timeout_of(const Settings& options) {
  return std::chrono::milliseconds(std::llround(options.number("busy_timeout") * 1000));
}

// A file's name, or what is quoted from a damaged one, need not be UTF-8.
std::string mended_text(const Json& report) {
  return report.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

footpath_error* footpath_restore(const char* path, const char* backup, const char* options,
                                 footpath_progress progress, void* context, char** report) {
  return guarded(report, [&] {
    Progress listener = progress_for(progress, context);
    const std::string kept =
        store::restore(required_text(path, "path"), required_text(backup, "backup"),
                       busy_timeout_of(options_for("restore", options)), listener);
    Json warnings = Json::array();
    if (!kept.empty()) {
      warnings.push_back(fmt::format(
          "{} could not be recognized as a database, so its bytes are kept in {}", path, kept));
    }
    return mended_text({{"warnings", warnings}});
  });
}

footpath_error* footpath_check(const char* path, const char* options, footpath_progress progress,
                               void* context, char** report) {
  return guarded(report, [&] {
    Progress listener = progress_for(progress, context);
    const store::StoreOptions chosen{.busy_timeout =
                                         busy_timeout_of(options_for("check", options))};
    Progress::Relay relay(listener);
    const auto problems = store::check(required_text(path, "path"), chosen, listener);
    relay.finish();
    return mended_text({{"sound", problems.empty()}, {"problems", problems}});
  });
}
