#include "host/calls.hpp"

#include <fmt/core.h>

#include <atomic>
#include <footpath/wrapper/job_recorder.hpp>
#include <nlohmann/json.hpp>

#include "error/limits.hpp"
#include "platform/heap.hpp"

namespace footpath::host {

void require_of_plugin(const Plugin& plugin, bool kept, const char* fault) {
  guarded(plugin, [&] { fp::expect_of(*plugin.entry, kept, fault); });
}

void throw_as_error(const Plugin& plugin, const fp::Failure& failure) {
  if (failure.status() == FP_REFIT) throw Refit(failure.what());
  if (dynamic_cast<const fp::Breach*>(&failure) != nullptr)
    throw Error(Code::plugin, failure.what());
  throw Error(Code::plugin, fmt::format("the plugin {} failed: {}", plugin.name(), failure.what()));
}

Json plugin_object(const Plugin& plugin, std::string_view text) {
  if (text.empty()) return Json::object();
  Json object;
  try {
    object = parse_json(text, "its output");
  } catch (const Error& error) {
    throw Error(Code::plugin, fmt::format("the plugin {} failed: {}", plugin.name(), error.what()));
  }
  require_of_plugin(plugin, object.is_object(), "JSON that is not an object");
  return object;
}

Fitted run_job(const Plugin& plugin, Progress& progress,
               const std::function<fp_status(const fp_job*, fp_error*)>& call, Layout layout) {
  std::atomic<bool> cancelled = false;
  HeapTrimmer heap;
  Fitted fitted;
  fp::JobRecorder job({.should_stop =
                           [&](const char* stage, std::uint64_t done, std::uint64_t total) {
                             heap.trim_if_due();
                             if (progress.should_stop(stage, done, total)) cancelled = true;
                             return cancelled.load();
                           },
                       .warn = [&](const char* message) { fitted.warnings.emplace_back(message); },
                       .takes_parts = layout == Layout::in_parts});
  call_plugin(plugin, [&](fp_error* error) {
    const fp_status status = call(job.raw(), error);
    // Whatever the plugin made of it, the caller has cancelled.
    if (cancelled) progress.step("", 0, 0);
    return status;
  });
  fp::Fitted written = job.take();
  fitted.model = written.model.take();
  fitted.state = written.state.take();
  fitted.report = to_text(plugin_object(plugin, written.report));
  for (auto& [name, part] : written.parts) {
    require_of_plugin(plugin, is_text(name), "a part whose name is not UTF-8");
    fitted.parts[name] = part.take();
  }
  return fitted;
}

const fp_recommender& recommender_of(const Plugin& plugin) {
  if (const auto* table = plugin.offer<fp_recommender>(FP_RECOMMENDER)) return *table;
  throw Error(Code::invalid_argument,
              fmt::format("the plugin {} does not offer {}, so it cannot be a model", plugin.name(),
                          FP_RECOMMENDER));
}

fp_status blame_settings(const Host& host, fp_status status, fp_error& error) {
  // A plugin that refuses its own defaults is itself at fault.
  if (status != FP_BAD_SETTING || host.has_defaults()) return status;
  throw Error(Code::invalid_argument,
              fmt::format("{}: {}", host.plugin().name(), fp::reason_in(error)));
}

Fitted fit(const Host& host, const fp_view& view, Progress& progress, Layout layout) {
  const fp_recommender& table = recommender_of(host.plugin());
  return run_job(
      host.plugin(), progress,
      [&](const fp_job* job, fp_error* error) {
        return blame_settings(host, table.fit(host.raw(), &view, job, error), *error);
      },
      layout);
}

Fitted update(const Host& host, fp::Bytes model, fp::Bytes state, const fp_change& change,
              Progress& progress, Layout layout) {
  const auto* table = host.plugin().offer<fp_updater>(FP_UPDATER);
  if (table == nullptr) throw Refit("the plugin cannot update");
  return run_job(
      host.plugin(), progress,
      [&](const fp_job* job, fp_error* error) {
        return table->update(host.raw(), fp::to_raw(model), fp::to_raw(state), &change, job, error);
      },
      layout);
}

}  // namespace footpath::host
