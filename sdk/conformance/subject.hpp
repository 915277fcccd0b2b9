// The plugin under test, and the fit on the made-up site that most checks share.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "conformance/site.hpp"
#include "host/model.hpp"

namespace footpath::conformance {

inline constexpr unsigned many_threads = 3;

using Ranking = std::vector<std::pair<std::uint32_t, float>>;  // items with their scores
using JobCall = std::function<fp_status(const fp_host*, const fp_job*, fp_error*)>;

class Subject {
 public:
  Subject(const host::Plugins& plugins, const host::Plugin& plugin, Settings settings,
          Progress& progress);

  // Throws if the caller has cancelled.
  void begin(const char* check);
  // What a check that passes has to say.
  void note(std::string text) { note_ = std::move(text); }
  std::string take_note() { return std::exchange(note_, {}); }
  // Names an undeclared setting that was first read since the last call, or is empty.
  std::string take_undeclared() { return std::exchange(undeclared_fault_, {}); }

  [[nodiscard]] const host::Plugin& plugin() const { return plugin_; }
  [[nodiscard]] const Probes& probes() const { return probes_; }
  [[nodiscard]] host::Host host(bool threaded = false) const;

  host::Fitted run(const JobCall& call, bool threaded = false,
                   host::Layout layout = host::Layout::whole);
  host::Fitted fit(const fp_view& view, bool threaded = false,
                   host::Layout layout = host::Layout::whole);
  [[nodiscard]] std::unique_ptr<host::Model> load(host::Bytes bytes, bool threaded = false) const;

  // As serving loads it: with its parts, and its tail started.
  [[nodiscard]] std::unique_ptr<host::Model> load_live(const host::Fitted& fitted,
                                                       std::uint32_t item_count) const;

  // Of the whole site. The view is gone before the model is loaded.
  const host::Fitted& fitted();
  const host::Fitted& fitted_in_parts();
  const host::Model& model();

 private:
  void note_undeclared(const char* setting);

  const host::Plugin& plugin_;
  Settings settings_;
  host::Environment alone_;
  host::Environment threaded_;
  Progress& caller_;
  const char* check_ = "";
  std::string note_;
  std::mutex undeclared_mutex_;
  std::set<std::string> undeclared_;
  std::string undeclared_fault_;
  Probes probes_ = site_probes();
  std::optional<host::Fitted> fitted_;
  std::optional<host::Fitted> fitted_in_parts_;
  std::unique_ptr<host::Model> model_;
};

// All that the model offers unless `capacity` is given. Throws if the hits break a rule.
Ranking ranking_of(const host::Model& model, const fp_query& query, std::uint32_t capacity = 0);
std::vector<Ranking> rankings_of(const host::Model& model, const Probes& probes);

// Throws unless the job reports progress, and stops when told to, early or late.
void expect_to_cancel(Subject& subject, const JobCall& call);

// Calls use(bytes) for copies that are cut short or have bytes changed. It may fail with an Error.
void with_damaged_copies(const host::Bytes& bytes, std::size_t places,
                         const std::function<void(host::Bytes)>& use);

}  // namespace footpath::conformance
