#include "engine/upkeep/maintain.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <optional>

#include "engine/placements/folding.hpp"
#include "engine/privacy/privacy.hpp"
#include "engine/upkeep/due.hpp"
#include "platform/file_lock.hpp"
#include "store/backup.hpp"
#include "store/census.hpp"
#include "store/space.hpp"

namespace footpath::engine {
namespace {

class Maintenance {
 public:
  Maintenance(Engine& engine, Progress& progress) : engine_(engine), progress_(progress) {}

  // Each task changes what is due after it, so each looks again.
  void run() {
    if (find_due(engine_).folding) attempt("folding impressions", [&] { fold(); });
    if (find_due(engine_).expiry) attempt("expiring", [&] { expire_old_events(); });
    if (find_due(engine_).erasure) attempt("erasing", [&] { erase_traces(); });
    for (const DueFit& fit : find_due(engine_).fits)
      attempt("fitting " + fit.model.name, [&] { renew(fit); });
    for (const std::string& model : find_due(engine_).checkpoints)
      attempt("catching up " + model, [&] { checkpoint(model); });
    if (find_due(engine_).shrinking) attempt("shrinking the file", [&] { shrink(); });
    if (find_due(engine_).log) attempt("emptying the log", [&] { empty_log(); });
    if (failure_) throw Error(failure_->code(), failure_->what());
  }

  [[nodiscard]] std::string report() const {
    return to_text({{"done", done_}, {"warnings", warnings_}});
  }

 private:
  // One task's failure does not keep the others from being done.
  void attempt(const std::string& stage, const std::function<void()>& task) {
    progress_.step(stage.c_str(), 0, 0);
    try {
      task();
    } catch (const Error& error) {
      if (error.code() == Code::cancelled) throw;
      // A lock will be free later, and another process may have the plugin that this one lacks.
      if (error.code() == Code::busy || error.code() == Code::not_found) {
        warnings_.push_back(fmt::format("{} is left for a later call: {}", stage, error.what()));
      } else if (!failure_) {
        failure_.emplace(error.code(), fmt::format("{} failed: {}", stage, error.what()));
      }
    }
  }

  void expire_old_events() {
    const std::int64_t events = drop_expired_events(engine_);
    if (events > 0) done_.push_back({{"task", "expire"}, {"events", events}});
    store::find_oldest_time(engine_.store);
  }

  void fold() {
    done_.push_back({{"task", "fold"}, {"impressions", fold_old_impressions(engine_.store)}});
  }

  void erase_traces() {
    finish_erasing(engine_, progress_);
    done_.push_back({{"task", "erase"}});
  }

  // A blend would go on without a member that this process lacks, and lose it for the others too.
  void require_members(const store::ModelRow& model) const {
    const Json report = Json::parse(model.report, nullptr, false);
    if (!report.contains("members")) return;
    for (const Json& member : report.at("members")) {
      if (!member.contains("name") || !member.contains("role") || member.at("role") != "blended")
        continue;
      const Json& name = member.at("name");
      if (!name.is_string() || engine_.plugins.find(name.get<std::string>()) != nullptr) continue;
      throw Error(Code::not_found,
                  fmt::format("its member {} is missing here; train it to go on without that",
                              to_text(name)));
    }
  }

  void renew(const DueFit& fit) {
    require_members(fit.model);
    const auto taken = renew_model(engine_, fit.model, fit.renewal, progress_);
    if (!taken) return;
    done_.push_back(
        {{"task", taken == Renewal::update ? "update" : "fit"}, {"model", fit.model.name}});
  }

  void checkpoint(const std::string& model) {
    if (!Serving::Lease(engine_.serving).keep_up(model)) return;
    done_.push_back({{"task", "checkpoint"}, {"model", model}});
  }

  void shrink() {
    store::give_back_free_pages(engine_.store);
    done_.push_back({{"task", "shrink"}});
  }

  // One short try, since a long export may be reading it.
  void empty_log() {
    store::empty_log(engine_.store.path(), {});
    done_.push_back({{"task", "empty_log"}});
  }

  Engine& engine_;
  Progress& progress_;
  Json done_ = Json::array();
  Json warnings_ = Json::array();
  std::optional<Error> failure_;
};

}  // namespace

std::string maintain(Engine& engine, Progress& progress) {
  Maintenance maintenance(engine, progress);
  if (!find_due(engine).any()) return maintenance.report();
  engine.store.require_writable();
  struct Taken : std::exception {};
  try {
    const FileLock lock(engine.store.path() + "-maintain", [] { throw Taken(); });
    maintenance.run();
  } catch (const Taken&) {  // NOLINT(bugprone-empty-catch)
    // Whoever has the lock does the same work.
  }
  return maintenance.report();
}

}  // namespace footpath::engine
