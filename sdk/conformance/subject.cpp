#include "conformance/subject.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <footpath/random.hpp>
#include <footpath/wrapper/job_recorder.hpp>
#include <nlohmann/json.hpp>
#include <set>

#include "conformance/checks.hpp"

namespace footpath::conformance {
namespace {

struct CountedRun {
  fp_status status;
  std::uint64_t progress_calls;
};

// Asks to stop from the call of progress with this number on.
CountedRun run_until(const Subject& subject, const JobCall& call, std::uint64_t stop_at) {
  std::atomic<std::uint64_t> calls = 0;
  fp::JobRecorder job({.should_stop = [&](auto&&...) { return ++calls >= stop_at; }});
  fp_error error{};
  const fp_status status = call(subject.host().raw(), job.raw(), &error);
  return {status, calls};
}

}  // namespace

Subject::Subject(const host::Plugins& plugins, const host::Plugin& plugin, Settings settings,
                 Progress& progress)
    : plugin_(plugin),
      settings_(std::move(settings)),
      alone_{plugins, 1},
      threaded_{plugins, many_threads},
      caller_(progress) {
  alone_.on_undeclared =
      threaded_.on_undeclared = [this](const host::Plugin& reader, const char* setting) {
        if (reader.entry == plugin_.entry) note_undeclared(setting);
      };
}

void Subject::note_undeclared(const char* setting) {
  const std::scoped_lock lock(undeclared_mutex_);
  if (!undeclared_fault_.empty() || !undeclared_.insert(setting).second) return;
  std::vector<std::string> declared;
  for (const Json& one : settings_.declarations()) declared.push_back(one.at("name"));
  undeclared_fault_ = fmt::format("it reads the setting \"{}\", which it does not declare{}",
                                  setting, suggest(setting, declared));
}

void Subject::begin(const char* check) {
  check_ = check;
  note_.clear();
  caller_.step(check, 0, 0);
}

host::Host Subject::host(bool threaded) const {
  return {threaded ? threaded_ : alone_, plugin_, settings_};
}

host::Fitted Subject::run(const JobCall& call, bool threaded, host::Layout layout) {
  Progress progress(
      [&](const char*, std::uint64_t, std::uint64_t) { return caller_.should_stop(check_, 0, 0); });
  const host::Host services = host(threaded);
  return host::run_job(
      plugin_, progress,
      [&](const fp_job* job, fp_error* error) { return call(services.raw(), job, error); }, layout);
}

host::Fitted Subject::fit(const fp_view& view, bool threaded, host::Layout layout) {
  const fp_recommender& table = host::recommender_of(plugin_);
  return run([&](const fp_host* services, const fp_job* job,
                 fp_error* error) { return table.fit(services, &view, job, error); },
             threaded, layout);
}

std::unique_ptr<host::Model> Subject::load(host::Bytes bytes, bool threaded) const {
  return std::make_unique<host::Model>(threaded ? threaded_ : alone_, plugin_, settings_,
                                       std::move(bytes));
}

std::unique_ptr<host::Model> Subject::load_live(const host::Fitted& fitted,
                                                std::uint32_t item_count) const {
  auto model = std::make_unique<host::Model>(alone_, plugin_, settings_, fitted.model, fitted.parts,
                                             item_count);
  model->start_tail(item_count, {});
  return model;
}

const host::Fitted& Subject::fitted() {
  if (!fitted_) fitted_ = fit(*view_of(site_walks())->raw());
  return *fitted_;
}

const host::Fitted& Subject::fitted_in_parts() {
  if (!fitted_in_parts_) {
    fitted_in_parts_ = fit(*view_of(site_walks())->raw(), false, host::Layout::in_parts);
  }
  return *fitted_in_parts_;
}

const host::Model& Subject::model() {
  if (!model_) model_ = load(fitted().model);
  return *model_;
}

Ranking ranking_of(const host::Model& model, const fp_query& query, std::uint32_t capacity) {
  Ranking ranking;
  for (const fp_hit& hit : model.recommend(query, capacity > 0 ? capacity : query.item_count + 1)) {
    ranking.emplace_back(hit.item, hit.score);
  }
  return ranking;
}

std::vector<Ranking> rankings_of(const host::Model& model, const Probes& probes) {
  std::vector<Ranking> rankings;
  for (const auto& probe : probes) rankings.push_back(ranking_of(model, probe->query));
  return rankings;
}

void expect_to_cancel(Subject& subject, const JobCall& call) {
  const std::uint64_t calls = run_until(subject, call, UINT64_MAX).progress_calls;
  expect(calls > 0, "it never called job->progress, so it cannot be cancelled");
  for (const std::uint64_t stop_at : std::set<std::uint64_t>{1, (calls + 1) / 2, calls}) {
    const CountedRun run = run_until(subject, call, stop_at);
    // A plugin may pace its reports by the clock, and so make fewer this time.
    expect(run.status == FP_CANCELLED || run.progress_calls < stop_at,
           fmt::format("told to stop at call {} of job->progress, it returned {} and not "
                       "FP_CANCELLED",
                       stop_at, run.status));
  }
}

void with_damaged_copies(const host::Bytes& bytes, std::size_t places,
                         const std::function<void(host::Bytes)>& use) {
  const auto attempt = [&](host::Bytes damaged) {
    try {
      use(std::move(damaged));
    } catch (const Error& refusal) {
      if (refusal.code() != Code::plugin) throw;
    }
  };
  attempt({});
  if (bytes.empty()) return;
  fp::Random random(bytes.size());
  for (std::size_t round = 0; round < places; ++round) {
    // Counts and offsets gather at the start, so half of the damage is done there, word by word.
    const std::size_t place =
        round % 2 == 0 ? (round * 2) % bytes.size() : random.below(bytes.size());
    attempt({bytes.begin(), bytes.begin() + static_cast<std::ptrdiff_t>(place)});
    host::Bytes changed = bytes;
    changed[place] ^= 1U << random.below(8);
    attempt(changed);
    const std::size_t word = place - (place % 4);
    for (auto at = word; at < std::min(word + 4, bytes.size()); ++at) {
      changed[at] = at % 4 == 3 ? 0x7f : 0xff;
    }
    attempt(std::move(changed));
  }
}

}  // namespace footpath::conformance
