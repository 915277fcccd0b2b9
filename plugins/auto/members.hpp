// Finds the plugins that can be members, and fits them.
#pragma once

#include <footpath/member.hpp>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "ensemble.hpp"
#include "member_failure.hpp"

namespace footpath::blend {

// The recommenders that the setting "members" names or, if it names none, all that are installed
// but for the blend itself, those that segment users and those that are only a tail. In order of
// name, with what "member_settings" has for them.
std::vector<MemberSpec> find_members(const fp::Host& host, const fp::Job& job);

// What call(job, error) writes as its model. Progress and warnings go to `job`.
template <class Call>
fp::Buffer model_from(const fp::Job& job, const Call& call) {
  const fp_job& outer = *job.raw();
  fp::JobRecorder inner({.should_stop =
                             [&](const char* stage, std::uint64_t done, std::uint64_t total) {
                               return outer.progress(outer.context, stage, done, total) != 0;
                             },
                         .warn = [&](const char* message) { job.warn(message); },
                         .keeps_state = false});
  fp::checked([&](fp_error* error) { return call(inner.raw(), error); });
  return inner.take().model;
}

struct MemberFit {
  fp::Buffer model;
  std::vector<std::string> warnings;
};

// The list in a member's fp_plugin.settings.
nlohmann::json declared_settings(const fp::Host& host, const MemberSpec& spec);

// Only a final fit is served. The others take the settings' "trial" values.
enum class FitPurpose : std::uint8_t { kFinal, kTrial, kTuning };

// Fits members on one view.
class Fitter {
 public:
  Fitter(const fp::Host& host, const fp::View& view, bool joins_sessions);

  // The sessions that members are fitted on.
  fp::View sequences() const { return histories_ ? histories_->view() : view_; }

  // A profiler has its own account of how one session follows another, and gets them single.
  fp::View view_for(const fp::Member& member) const {
    return member.offer<fp_profiler>(FP_PROFILER) == nullptr ? sequences() : view_;
  }

  // Throws if the member fails, or the job is cancelled.
  MemberFit fit(const MemberSpec& spec, const fp::Job& job, FitPurpose purpose) const;

 private:
  fp::Host host_;
  fp::View view_;
  std::optional<fp::DerivedView> histories_;
};

}  // namespace footpath::blend
