// Calling into a plugin: its failures become Errors, and its output becomes values.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "error/error.hpp"
#include "error/progress.hpp"
#include "host/host.hpp"

namespace footpath::host {

// A plugin's answer to an update that cannot be exact. The message says why.
struct Refit : Error {
  explicit Refit(const std::string& reason) : Error(Code::plugin, reason) {}
};

// Throws unless a plugin has kept its contract.
void require_of_plugin(const Plugin& plugin, bool kept, const char* fault);

[[noreturn]] void throw_as_error(const Plugin& plugin, const fp::Failure& failure);

// Runs a call of the C++ wrapper, and turns its Failure into an Error.
template <class Call>
auto guarded(const Plugin& plugin, const Call& call) try {
  return call();
} catch (const fp::Failure& failure) {
  throw_as_error(plugin, failure);
}

// call(error) returns an fp_status.
template <class Call>
void call_plugin(const Plugin& plugin, const Call& call) {
  guarded(plugin, [&] { fp::checked(call); });
}

// The JSON object that a plugin wrote; an empty one for no text.
Json plugin_object(const Plugin& plugin, std::string_view text);

struct Fitted {
  Bytes model;
  Bytes state;
  std::string report;  // a JSON object
  std::vector<std::string> warnings;
  Parts parts;
};

// Whether a plugin is offered fp_job.part. Only a model that is to be stored gains by it.
enum class Layout : std::uint8_t { whole, in_parts };

// For any function that takes an fp_job.
Fitted run_job(const Plugin& plugin, Progress& progress,
               const std::function<fp_status(const fp_job*, fp_error*)>& call,
               Layout layout = Layout::whole);

inline bool groups_by(const Plugin& plugin, std::uint32_t kind) {
  const auto* groups = plugin.offer<fp_groups>(FP_GROUPS);
  return groups != nullptr && groups->kind == kind;
}
inline bool groups_users(const Plugin& plugin) { return groups_by(plugin, FP_GROUPS_OF_USERS); }

// Throws if the plugin is no recommender.
const fp_recommender& recommender_of(const Plugin& plugin);

// Throws if a call has refused a setting that the user gave. Otherwise it passes the status on.
fp_status blame_settings(const Host& host, fp_status status, fp_error& error);

Fitted fit(const Host& host, const fp_view& view, Progress& progress,
           Layout layout = Layout::whole);
// Throws Refit if the plugin cannot update.
Fitted update(const Host& host, fp::Bytes model, fp::Bytes state, const fp_change& change,
              Progress& progress, Layout layout = Layout::whole);

}  // namespace footpath::host
